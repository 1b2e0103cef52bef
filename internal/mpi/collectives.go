package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/collective"
	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/node"
)

// A firstCall is a collective as the first rank to reach it called it.
type firstCall struct {
	call    collective.Call
	rank    int32
	at      diag.Pos
	callers int
}

// Collective starts a collective of all ranks, whose messages are followed by some work. Every rank must call the same
// ones in the same order.
func (w *World) Collective(t *exec.Task, token int, call collective.Call, work node.Work) {
	w.called[t.ID]++
	number, at := w.called[t.ID], t.Where()
	first := w.unfinished[number]
	if first == nil {
		first = &firstCall{call: call, rank: t.ID, at: at}
		w.unfinished[number] = first
	}
	if !call.Agrees(first.call) {
		w.runtime.Fail(at.Errorf("rank %d calls %s where rank %d calls %s, at %s", t.ID, call, first.rank, first.call, first.at).
			Hint(subCommunicators))
	}
	if first.callers++; first.callers == len(w.ranks) {
		delete(w.unfinished, number)
	}
	schedule := collective.Plan(call, &w.rules.Collectives, int(t.ID), len(w.ranks))
	t.Spawn(token, &rounds{world: w, schedule: schedule, context: number, work: work})
}

const subCommunicators = "all ranks must call the same collectives in the same order; " +
	"a SimGrid trace does not record communicators, so one made with sub-communicators cannot be replayed"

// rounds is the program of one rank in one collective.
type rounds struct {
	world               *World
	schedule            collective.Schedule
	work                node.Work
	context, next, open int
}

func (p *rounds) Begin(t *exec.Task) {
	w, round := p.world, &p.world.round
	for ; p.open == 0 && p.next < p.schedule.Rounds; p.next++ {
		round.Sends, round.Receives = round.Sends[:0], round.Receives[:0]
		p.schedule.Fill(p.next, round)
		for _, from := range round.Receives {
			w.receive(t, 0, envelope{source: int32(from), context: p.context})
		}
		for _, send := range round.Sends {
			w.send(t, 0, int32(send.To), envelope{source: t.ID, context: p.context}, send.Bytes, Standard)
		}
		p.open = len(round.Sends) + len(round.Receives)
	}
	if p.open == 0 && p.work != (node.Work{}) {
		t.Compute(0, p.work)
		p.open, p.work = 1, node.Work{}
	}
}

func (p *rounds) Ended(t *exec.Task, _ int) {
	p.open--
	p.Begin(t)
}
