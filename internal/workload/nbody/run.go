package nbody

import (
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel/offload"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// The tags of a tree's messages.
const migrants, essentials = 0, 1

type run struct {
	workload.Run
	spec    *Spec
	env     *workload.Env
	world   *mpi.World
	drivers []*offload.Driver
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{spec: s, env: env, world: env.NewWorld(), drivers: make([]*offload.Driver, s.Size())}
	// All ranks give as many particles as the fullest has.
	between := []workload.Phase{r.collective(collective.Allgather, units.CeilDiv(s.count, s.Size())*pointBytes)}
	if s.Method == tree {
		between = []workload.Phase{
			r.collective(collective.Allgather, 2*vectorBytes), // the box round each domain
			r.exchange(migrants, func(own *share) exchange { return own.migrants }),
			{Issue: func(t *sched.Task, step int) { compute(t, r.share(t, step).tree) }},
			r.exchange(essentials, func(own *share) exchange { return own.essentials }),
			{Issue: func(t *sched.Task, step int) { compute(t, r.share(t, step).lists) }},
		}
	}
	r.Run = s.Repeat(r.world, s.Steps+1, slices.Concat([]workload.Phase{{Issue: r.move}}, between, []workload.Phase{{Issue: r.interact}, {Issue: r.sumEnergies}})...)
	return r
}

func (s *Spec) evaluation(step int) *evaluation {
	return &s.evaluations[min(step, len(s.evaluations)-1)]
}

func (r *run) share(t *sched.Task, step int) *share { return &r.spec.evaluation(step).shares[t.ID] }

// move is a leapfrog's step. Before the first, a rank takes its cores and cards.
func (r *run) move(t *sched.Task, step int) {
	if s := r.spec; step == 0 {
		t.Core.Helpers = s.Threads - 1
		r.drivers[t.ID] = r.env.Cards.Driver(t.Host, s.neighbours[t.ID])
	} else {
		compute(t, work(task{s.owned(int(t.ID)), s.Host.Step, stepBytes}))
	}
}

func (r *run) interact(t *sched.Task, step int) {
	r.env.Usage.MarkIf(r.drivers[t.ID] != nil, usage.CardKernels)
	switch share, driver := r.share(t, step), r.drivers[t.ID]; {
	case driver == nil:
		compute(t, cpu.Work{Flops: share.interactions * float64(r.spec.Host.Pair)})
	case share.hidden != cpu.Work{}:
		job := share.jobs[0]
		job.Rounds = slices.Clone(job.Rounds) // Runs share the plan.
		job.Spread(r.env.Price(share.hidden, t.Core).Seconds())
		driver.Run(t, 0, job)
	case share.jobs != nil:
		driver.Run(t, 0, share.jobs...)
	}
}

func (r *run) sumEnergies(t *sched.Task, step int) {
	if step == r.spec.Steps {
		r.collective(collective.Allreduce, 2*model.WordBytes).Issue(t, step)
	}
}

func compute(t *sched.Task, w cpu.Work) {
	if w != (cpu.Work{}) {
		t.Compute(0, w)
	}
}

func (r *run) collective(op collective.Op, bytes int) workload.Phase {
	return workload.Collective(r.world, collective.Call{Op: op, Bytes: int64(bytes)})
}

// exchange has each rank begin with the peer after itself, so that they do not all send to the same one at once.
func (r *run) exchange(tag int, of func(*share) exchange) workload.Phase {
	issue := func(t *sched.Task, step int) {
		e := of(r.share(t, step))
		for _, b := range e.from {
			r.world.Receive(t, 0, mpi.Receive{From: b.peer, Tag: tag})
		}
		next := max(slices.IndexFunc(e.to, func(b border) bool { return b.peer > int(t.ID) }), 0)
		for i := range e.to {
			b := e.to[(next+i)%len(e.to)]
			r.world.Send(t, 0, mpi.Send{To: b.peer, Tag: tag, Bytes: b.bytes})
		}
	}
	weight := func() (mean float64) {
		shares := r.spec.evaluation(r.spec.Steps).shares
		for i := range shares {
			for _, b := range of(&shares[i]).to {
				mean += mpi.Weight(b.bytes) / float64(len(shares))
			}
		}
		return mean
	}
	return workload.Phase{Issue: issue, Weight: weight}
}

func (r *run) Finish() (workload.Outcome, error) {
	outcome, err := r.Run.Finish()
	if err != nil {
		return outcome, err
	}
	s, interactions := r.spec, 0.0
	for step := range s.Steps + 1 {
		interactions += s.evaluation(step).interactions
	}
	rate := workload.Ratio(interactions, slices.Max(outcome.Ends).Seconds())
	m := outcome.Metrics
	m["interactions"], m["interactions_per_s"], m["gflops"] = interactions, rate, rate*float64(s.Counted)/1e9
	if s.Method == tree {
		m["mean_list_length"] = interactions / float64(s.Steps+1) / float64(s.count)
	}
	if s.pairs != nil && s.pairs.Schedule != nil {
		m["pair.interval"], m["pair.registers"] = float64(s.pairs.Schedule.Interval), float64(s.pairs.Schedule.Registers)
	}
	maps.Copy(m, s.figures)
	return outcome, nil
}
