package smpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/spool"
	"github.com/cutthrough-sim/cutthrough/internal/formats/simgrid/actions"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
)

// blocking is the token of an operation that the rank waits for at once. Any other token is a request's number.
const blocking = 0

var sendModes = [...]mpi.Mode{actions.Send: mpi.Standard, actions.SyncSend: mpi.Synchronous, actions.BufferedSend: mpi.Buffered}

// A rankProgram is the program of one rank.
type rankProgram struct {
	*run
	rank    *actions.Rank
	actions actions.Reader
	action  actions.Action

	blockedOn int
	// ended holds the named requests that have ended. The others are only counted: those that are open, and those
	// that have ended since something waited for them.
	ended           spool.Set
	open, unclaimed int
}

func (p *rankProgram) Where() diag.Pos { return diag.Pos{File: p.rank.File, Line: p.action.Line} }

func (p *rankProgram) Begin(t *sched.Task) {
	for p.completes() {
		more, err := p.actions.Next(&p.action)
		if !more {
			p.Fail(err)
			p.action.Kind = actions.Compute // Nothing is left to wait for.
			return
		}
		p.replayed++
		p.issue(t, &p.action)
	}
}

func (p *rankProgram) Ended(t *sched.Task, token int) {
	switch {
	case token == blocking:
		p.blockedOn--
	case p.rank.Named.Has(token):
		p.ended.Add(token)
	default:
		p.open--
		p.unclaimed++
	}
	p.Begin(t)
}

// completes reports whether the present action is over, and if so claims the requests that it waited for.
func (p *rankProgram) completes() bool {
	switch p.action.Kind {
	case actions.Wait:
		return p.ended.Has(p.action.Request)
	case actions.WaitAll:
		if p.open > 0 {
			return false
		}
		p.unclaimed = 0
	case actions.WaitAny:
		if p.unclaimed == 0 {
			return p.open == 0
		}
		p.unclaimed--
	}
	return p.blockedOn == 0
}

func (p *rankProgram) issue(t *sched.Task, a *actions.Action) {
	switch a.Kind {
	case actions.Compute:
		t.Compute(p.token(), cpu.Work{Flops: a.Amount})
	case actions.Sleep:
		t.Sleep(p.token(), sim.FromSeconds(a.Amount))
	case actions.Send, actions.SyncSend, actions.BufferedSend:
		p.world.Send(t, p.token(), mpi.Send{To: a.Peer, Tag: a.Tag, Bytes: a.Call.Bytes, Mode: sendModes[a.Kind], IsImmediate: a.Request != blocking, Line: a.Line})
	case actions.Receive:
		p.world.Receive(t, p.token(), mpi.Receive{From: a.Source, Tag: a.Tag, Line: a.Line})
	case actions.Exchange:
		p.exchange(t, a)
	case actions.Collective:
		p.world.All.Collective(t, p.token(), int(t.ID), a.Call, cpu.Work{Flops: a.Amount})
	}
}

// token counts one more operation of the present action.
func (p *rankProgram) token() int {
	switch request := p.action.Request; {
	case request == blocking:
		p.blockedOn++
	case !p.rank.Named.Has(request):
		p.open++
	}
	return p.action.Request
}

func (p *rankProgram) exchange(t *sched.Task, a *actions.Action) {
	self := int(t.ID)
	if a.Peer == self && a.Source == self && p.Machine.MPI.Rendezvous == model.SimGrid {
		p.world.CountFreeCopy(t.ID, a.Call.Bytes) // SimGrid copies it for free.
		return
	}
	in, out := actions.Pair{From: a.Source, To: self}, actions.Pair{From: self, To: a.Peer}
	if h := p.uneven[in]; h.OrphanReceives > 0 {
		h.OrphanReceives--
		p.uneven[in] = h
	} else {
		p.world.Receive(t, p.token(), mpi.Receive{From: a.Source, Tag: tagOf(h), Line: a.Line})
	}
	if h := p.uneven[out]; h.OrphanSends > 0 {
		h.OrphanSends--
		p.uneven[out] = h
	} else {
		p.world.Send(t, p.token(), mpi.Send{To: a.Peer, Tag: tagOf(h), Bytes: a.Call.Bytes, IsImmediate: true, Line: a.Line})
	}
}

func tagOf(h actions.Halves) int {
	if h.AnyTag {
		return mpi.Any
	}
	return 0
}
