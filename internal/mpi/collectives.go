package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/collective"
	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/node"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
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
	unfinished sim.FIFO[firstCall]
}

// A firstCall is a collective as the first rank to reach it called it.
type firstCall struct {
	call    collective.Call
	rank    int32
	at      diag.Pos
	callers int
}

// NewComm returns a communicator of some ranks, in order.
func (w *World) NewComm(ranks []int32) *Comm {
	c := &Comm{world: w, id: int32(len(w.comms)), ranks: ranks}
	if c.Size = len(ranks); ranks == nil {
		c.Size = len(w.ranks)
	}
	c.HostOf = func(member int) int32 { return w.seats[c.Rank(member)].host }
	c.called, w.comms = make([]int32, c.Size), append(w.comms, c)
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
func (w *World) Collective(t *exec.Task, token int, call collective.Call) {
	w.All.Collective(t, token, int(t.ID), call, node.Work{})
}

// Collective starts a member's part in a collective, whose messages are followed by some work. Every member must call
// the same ones in the same order.
func (c *Comm) Collective(t *exec.Task, token, member int, call collective.Call, work node.Work) {
	p := c.join(t, member, call)
	if work != (node.Work{}) {
		p.work = new(work)
	}
	t.SpawnIn(&p.task, token, p)
}

// Setup is Collective for the library's own needs. Its messages take time, but are left out of the totals.
func (c *Comm) Setup(t *exec.Task, token, member int, call collective.Call) {
	p := c.join(t, member, call)
	p.isUncounted = true
	t.SpawnIn(&p.task, token, p)
}

func (c *Comm) join(t *exec.Task, member int, call collective.Call) *rounds {
	w := c.world
	c.called[member]++
	number := c.called[member]
	if c.callNumbered(number) == nil {
		c.unfinished.Push(firstCall{call: call, rank: t.ID, at: t.Where()})
	}
	first := c.callNumbered(number)
	if !call.Agrees(first.call) {
		w.runtime.Fail(t.Where().Errorf("rank %d calls %s where rank %d calls %s, at %s", t.ID, call, first.rank, first.call, first.at).
			Hint("%s", w.sameOrder()))
	}
	if first.callers++; first.callers == c.Size {
		c.finished++
		c.unfinished.Pop()
	}
	p := &rounds{comm: c, schedule: collective.Plan(call, &w.rules.Collectives, &c.Group, member), call: number}
	p.tuning = collective.Tuning(call, &w.rules.Collectives, c.Size)
	return p
}

// callNumbered returns a collective that some members have called and some have not, or else nil.
func (c *Comm) callNumbered(number int32) *firstCall {
	if i := int(number - c.finished - 1); i >= 0 && i < c.unfinished.Len() {
		return c.unfinished.At(i)
	}
	return nil
}

func (w *World) sameOrder() string {
	return "all ranks of a communicator must call the same collectives in the same order" + w.Advice
}

// rounds is the program of one rank in one collective.
type rounds struct {
	task        exec.Task
	comm        *Comm
	schedule    collective.Schedule
	call, next  int32
	work        *node.Work
	tuning      *model.Rule
	isUncounted bool
}

func (p *rounds) Begin(t *exec.Task) {
	c, w := p.comm, p.comm.world
	for round := &w.round; t.IsIdle() && int(p.next) < p.schedule.Rounds; p.next++ {
		round.Sends, round.Receives = round.Sends[:0], round.Receives[:0]
		p.schedule.Fill(int(p.next), round)
		for _, from := range round.Receives {
			w.post(t, receive{envelope: envelope{source: int32(c.Rank(from)), comm: c.id, call: p.call}, op: t.Open(0)})
		}
		for _, send := range round.Sends {
			w.send(t, 0, &Send{To: c.Rank(send.To), Bytes: send.Bytes, tuning: p.tuning}, envelope{source: t.ID, comm: c.id, call: p.call})
			if p.isUncounted {
				w.Count(send.Bytes, -1)
			}
		}
	}
	if t.IsIdle() && p.work != nil {
		t.Compute(0, *p.work)
		p.work = nil
	}
}

func (p *rounds) Ended(t *exec.Task, _ int) { p.Begin(t) }
