package workload

import (
	"slices"
	"sync"

	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

// A Phase is a part of a step. The next begins when all of its operations have ended.
type Phase struct {
	Issue func(t *sched.Task, step int)
	// Weight returns the mpi.Weight of what a rank sends in it, on average. It is nil for a phase without messages.
	Weight func() float64
}

// Computing is a phase in which every rank does the same work.
func Computing(work cpu.Work) Phase {
	return Phase{Issue: func(t *sched.Task, _ int) { t.Compute(0, work) }}
}

// A Message is one that a rank sends to a peer, or receives from it.
type Message struct {
	Peer  int
	Bytes int64
}

// An Exchange lists one rank's messages in a phase, in the order in which it issues them.
type Exchange struct{ Receives, Sends []Message }

// Exchanging is a phase in which each rank posts its receives and then sends. Its weight is that of a typical step.
func Exchanging(w *mpi.World, tag, typicalStep int, of func(rank, step int) Exchange) Phase {
	issue := func(t *sched.Task, step int) {
		e := of(int(t.ID), step)
		for _, m := range e.Receives {
			w.Receive(t, 0, mpi.Receive{From: m.Peer, Tag: tag})
		}
		for _, m := range e.Sends {
			w.Send(t, 0, mpi.Send{To: m.Peer, Tag: tag, Bytes: m.Bytes})
		}
	}
	weight := func() (mean float64) {
		for rank := range w.All.Size {
			for _, m := range of(rank, typicalStep).Sends {
				mean += mpi.Weight(m.Bytes) / float64(w.All.Size)
			}
		}
		return mean
	}
	return Phase{issue, weight}
}

// Collective is a phase in which all ranks call one collective.
func Collective(w *mpi.World, call collective.Call) Phase {
	return Phase{
		Issue:  func(t *sched.Task, _ int) { w.Collective(t, 0, call) },
		Weight: func() float64 { return w.CollectiveWeight(call, w.All.Size) },
	}
}

// Repeat has every rank go through the phases in every step. The run's metric is step_s.
func (p *Placed) Repeat(world *mpi.World, steps int, phases ...Phase) Run {
	r := &repetition{world: world, steps: steps, phases: float64(steps) * float64(len(phases)) * float64(p.ranks)}
	r.weight = sync.OnceValue(func() (sum float64) {
		for _, phase := range phases {
			if phase.Weight != nil {
				sum += phase.Weight() * float64(steps) * float64(p.ranks)
			}
		}
		return sum
	})
	take := func(t *sched.Task, i int) {
		r.ended += float64(min(i, 1))
		phases[i%len(phases)].Issue(t, i/len(phases))
	}
	p.Launch(world, func(int) sched.Program { return &sched.Steps{Count: steps * len(phases), Take: take} })
	return r
}

type repetition struct {
	world         *mpi.World
	steps         int
	ended, phases float64
	// weight returns the mpi.Weight of all the run's messages.
	weight func() float64
}

// Progress goes by messages, since those are what the simulator spends its time on.
func (r *repetition) Progress() float64 {
	switch moved := r.world.Moved(); {
	case r.world.Messages == 0 && r.ended < r.phases/float64(r.steps):
		return 0
	case r.weight() == 0:
		return r.ended / r.phases
	default:
		return moved / r.weight()
	}
}

func (r *repetition) Finish() (Outcome, error) {
	outcome, err := FinishWorld(r.world)
	if err == nil {
		outcome.Metrics["step_s"] = slices.Max(outcome.Ends).Seconds() / float64(r.steps)
	}
	return outcome, err
}
