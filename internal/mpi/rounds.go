package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

// rounds is the program of one rank in one collective.
type rounds struct {
	task sched.Task
	*instance
	schedule collective.Schedule
	next     int
	work     *cpu.Work
	tuning   *model.Rule
	// received is nil unless the collective has arithmetic to price.
	received *Status
	// steady is nil until the rank comes to rounds that are merged.
	steady                  *steadyMember
	isUncounted, skipsEmpty bool
	sendsNothing            func(from int) bool
}

func (p *rounds) Begin(t *sched.Task) {
	for w := p.comm.world; t.IsIdle(); {
		switch s := p.steady; {
		case p.received != nil && p.received.combined > 0:
			t.Reduce(0, w.reduction(p.received.combined))
			p.received.combined = 0
			if s != nil {
				s.reducing = w.runtime.Now()
			}
		case s != nil && s.current != nil:
			s.end(w.runtime.Now())
		case s != nil && s.isInRing:
			s.isInRing = s.awaitDelays(w, t, s.endsStretch && (p.next == p.schedule.Rounds || !w.isSteady(p.fill(p.next).Stretch)))
		case p.next < p.schedule.Rounds:
			p.advance(t)
		case p.work != nil:
			t.Compute(0, *p.work)
			p.work = nil
		default:
			return
		}
	}
}

func (p *rounds) Ended(t *sched.Task, _ int) { p.Begin(t) }

// fill returns a round, which lasts until any rank's next call.
func (p *rounds) fill(number int) *collective.Round {
	round := &p.comm.world.round
	round.Clear()
	p.schedule.Fill(number, round)
	return round
}

// advance posts the next round, or the next span of rounds.
func (p *rounds) advance(t *sched.Task) {
	w, round := p.comm.world, p.fill(p.next)
	if !w.isSteady(round.Stretch) {
		p.post(t, round, 1, nil)
		return
	}
	if p.steady == nil {
		p.steady = &steadyMember{spanPlan: &p.plan}
	}
	p.plan.sharesCore = p.plan.sharesCore || w.runtime.IsInUse(t.Core) && p.needsCore()
	span := p.steady.begin(p.comm, round)
	if span.sample > 0 {
		round = p.fill(p.next + span.sample)
	}
	if span.count == 1 && round.IsExchange() {
		p.post(t, round, 1, nil) // Nothing needs its timings.
	} else {
		p.post(t, round, span.count, p.steady)
	}
}

// needsCore reports whether a round may cost time on the rank's core.
func (p *rounds) needsCore() bool {
	rules := p.comm.world.rules
	return p.received != nil || p.tuning != nil || rules.SendOverhead+rules.ReceiveOverhead > 0 || len(rules.BetweenHosts)+len(rules.WithinHost) > 0
}

// post issues the messages of a round that stands for so many.
func (p *rounds) post(t *sched.Task, round *collective.Round, times int, steady *steadyMember) {
	c, w := p.comm, p.comm.world
	p.next += times
	for _, from := range round.Receives {
		if p.sendsNothing != nil && p.sendsNothing(from) {
			continue
		}
		w.post(t, receive{envelope: envelope{source: int32(c.Rank(from)), comm: c.id, call: p.number}, op: t.Open(0), status: p.received})
	}
	from := envelope{source: t.ID, comm: c.id, call: p.number}
	for _, send := range round.Sends {
		if p.skipsEmpty && send.Bytes == 0 {
			if p.sendsNothing == nil {
				w.sendNothing(c.Rank(send.To), from)
			}
			continue
		}
		w.send(t, 0, &Send{
			To: c.Rank(send.To), Bytes: send.Bytes, IsImmediate: !send.Blocks, Times: times,
			tuning: p.tuning, combines: send.Combines, isUncounted: p.isUncounted, steady: steady,
		}, from)
	}
}
