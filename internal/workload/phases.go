package workload

import (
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
	// IsRandom is set if chance decides whom a rank sends to.
	IsRandom bool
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
	return Phase{Issue: issue, Weight: weight}
}

// Collective is a phase in which all ranks call one collective.
func Collective(w *mpi.World, call collective.Call) Phase {
	return Phase{
		Issue:  func(t *sched.Task, _ int) { w.Collective(t, 0, call) },
		Weight: func() float64 { return w.CollectiveWeight(call, w.All.Size) },
	}
}
