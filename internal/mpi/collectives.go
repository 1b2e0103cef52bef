package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

// A Comm is a communicator. Its members are numbered from 0.
type Comm struct {
	collective.Group
	world *World
	id    int32
	// ranks is nil if each member's number is its rank in the world.
	ranks []int32
	// called counts each member's collectives. All have called so many, and unfinished holds those that follow.
	called     []int32
	finished   int32
	unfinished sim.FIFO[*instance]
}

// An instance is one collective of a communicator, which all its members share.
type instance struct {
	comm   *Comm
	number int32
	// The first rank to reach it made this call, at this place.
	call collective.Call
	rank int32
	at   diag.Pos
	// callers counts the members that have reached it.
	callers int
	plan    spanPlan
}

// NewComm returns a communicator of some ranks, in order.
func (w *World) NewComm(ranks []int32) *Comm {
	c := &Comm{world: w, id: int32(len(w.comms)), ranks: ranks}
	c.Size = len(ranks)
	if ranks == nil {
		c.Size = len(w.ranks)
	}
	c.HostOf = func(member int) int32 { return w.locations[c.Rank(member)].host }
	c.called = make([]int32, c.Size)
	w.comms = append(w.comms, c)
	return c
}

// NewStrided returns a communicator of so many ranks, a stride apart.
func (w *World) NewStrided(first, stride, count int) *Comm {
	ranks := make([]int32, count)
	for i := range ranks {
		ranks[i] = int32(first + i*stride)
	}
	return w.NewComm(ranks)
}

// Rank returns a member's rank in the world.
func (c *Comm) Rank(member int) int {
	if c.ranks == nil {
		return member
	}
	return int(c.ranks[member])
}

func (c *Comm) number() int32 {
	if c == nil {
		return 0
	}
	return c.id
}

// Collective starts a collective of all ranks.
func (w *World) Collective(t *sched.Task, token int, call collective.Call) {
	w.All.Collective(t, token, int(t.ID), call, cpu.Work{})
}

// Collective starts a member's part in a collective, whose messages are followed by some work. Every member must call
// the same ones in the same order.
func (c *Comm) Collective(t *sched.Task, token, member int, call collective.Call, work cpu.Work) {
	p := c.join(t, member, call)
	if work != (cpu.Work{}) {
		p.work = new(work)
	}
	t.SpawnIn(&p.task, token, p)
}

// Setup is Collective for the library's own needs. Its messages take time, but are left out of the totals.
func (c *Comm) Setup(t *sched.Task, token, member int, call collective.Call) {
	p := c.join(t, member, call)
	p.isUncounted = true
	t.SpawnIn(&p.task, token, p)
}

func (c *Comm) join(t *sched.Task, member int, call collective.Call) *rounds {
	w := c.world
	c.called[member]++
	number := c.called[member]
	if c.callNumbered(number) == nil {
		c.unfinished.Push(&instance{comm: c, number: number, call: call, rank: t.ID, at: t.Where()})
	}
	first := c.callNumbered(number)
	if !call.Agrees(first.call) {
		w.runtime.Fail(t.Where().Errorf("rank %d calls %s where rank %d calls %s, at %s", t.ID, call, first.rank, first.call, first.at).
			Hint("%s", w.orderHint()))
	}
	first.callers++
	if first.callers == c.Size {
		c.finished++
		c.unfinished.Pop()
	}
	p := &rounds{instance: first}
	sendsEmpty := w.rules.Library == model.SimGrid
	if call.IsEmpty() && !sendsEmpty {
		return p
	}
	p.schedule, p.tuning = collective.Plan(call, w.chooser, &c.Group, member), w.chooser.Costs(call, c.Size)
	p.skipsEmpty = call.Op.HasPrivateParts() && !sendsEmpty
	if p.skipsEmpty {
		p.sendsNothing = call.SendsNothing
	}
	if call.Op.Reduces() && c.Size > 1 {
		w.Mark(usage.Reductions)
		if rate := float64(w.rules.ReductionRate); rate != model.Unlimited && (rate != 0 || !w.chooser.HoldsArithmetic(call.Op)) {
			p.received = new(Status)
		}
	}
	return p
}

// reduction returns the work of combining so many bytes with a rank's own: for each double, a flop, two reads and a write.
func (w *World) reduction(bytes int64) cpu.Work {
	if rate := w.rules.ReductionRate; rate != 0 {
		return cpu.Work{Seconds: float64(bytes) / float64(rate)}
	}
	return cpu.Work{Flops: float64(bytes) / cpu.DoubleBytes, Bytes: 3 * float64(bytes)}
}

// callNumbered returns a collective that some members have called and some have not, or else nil.
func (c *Comm) callNumbered(number int32) *instance {
	if i := int(number - c.finished - 1); i >= 0 && i < c.unfinished.Len() {
		return *c.unfinished.At(i)
	}
	return nil
}

func (w *World) orderHint() string {
	return "all ranks of a communicator must call the same collectives in the same order" + w.Advice
}
