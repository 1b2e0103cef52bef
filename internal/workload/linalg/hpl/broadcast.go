package hpl

import "github.com/cutthrough-sim/cutthrough/internal/host/cpu"

// These are HPL's codes for the broadcasts other than the increasing ring. Each odd code is the modified form of the one before:
// the root first serves the next column, which has the next panel to factor and so passes nothing on.
const (
	twoRings = 2
	long     = 4
)

func (p *process) isModified() bool   { return p.caseRun.Bcast%2 == 1 }
func (p *process) bcastTopology() int { return p.caseRun.Bcast &^ 1 }

// startsARing reports whether the root sends straight to a member of a row of some size.
func (p *process) startsARing(member, size int) bool {
	return member == 1 || member == 2 && p.isModified() || p.bcastTopology() == twoRings && member == (size+1)/2
}

func (p *process) sourceIn(r ring) int {
	if p.startsARing(r.me, r.size) {
		return r.rank(0)
	}
	return r.rank(r.me - 1)
}

// probedSource returns the rank whose message the process probes for, or noRank if it takes part at once. The long broadcasts do
// not probe, as in HPL since 2.1.
func (p *process) probedSource() int {
	if r := p.alongRow(p.awaited); r.me != 0 && p.bcastTopology() != long {
		return p.sourceIn(r)
	}
	return noRank
}

// panelBytes returns the bytes of a panel's top block and pivots, which a swap and a solve need, and the bytes of its L.
func (p *process) panelBytes(panel int) (head, rest int64) {
	width := int64(p.width(panel))
	return cpu.DoubleBytes * (width*(width+1) + 1), cpu.DoubleBytes * width * int64(p.rowsFrom(panel+1))
}

// planBroadcastStart begins a panel's broadcast. With HideRows a helper thread does it, except for the head at depth 0.
func (p *process) planBroadcastStart(panel int) {
	switch head, rest := p.panelBytes(panel); {
	case !p.HideRows:
		p.steps.add(step{kind: awaiting, count: int32(panel)})
	case p.caseRun.Depth == 0:
		p.planBroadcast(&p.steps, panel, head)
		if rest > 0 {
			p.planBroadcast(p.fork(rowThread), panel, rest)
		}
	default:
		p.planBroadcast(p.fork(rowThread), panel, head+rest)
	}
}

// planBroadcastEnd waits for the broadcast to end.
func (p *process) planBroadcastEnd() {
	if p.HideRows {
		p.steps.join(rowThread)
	} else {
		p.steps.add(step{kind: receiving})
	}
}

// joinBroadcast puts the process's part in the awaited broadcast before all its other steps.
func (p *process) joinBroadcast() {
	head, rest := p.panelBytes(p.awaited)
	p.isAwaiting = false
	p.planBroadcast(&p.broadcastSteps, p.awaited, head+rest)
}

func (p *process) planBroadcast(q *stepQueue, panel int, bytes int64) {
	switch r := p.alongRow(panel); {
	case r.size == 1:
	case p.bcastTopology() == long:
		p.planLong(q, r, bytes)
	case r.me == 0:
		for member := 1; member < r.size; member++ {
			if p.startsARing(member, r.size) {
				q.send(r.rank(member), bytes)
			}
		}
	default:
		q.receive(p.sourceIn(r))
		if r.me+1 < r.size && !p.startsARing(r.me+1, r.size) {
			q.send(r.rank(r.me+1), bytes)
		}
	}
}

func (p *process) planLong(q *stepQueue, r ring, bytes int64) {
	if p.isModified() {
		switch r.me {
		case 0:
			q.send(r.rank(1), bytes)
		case 1:
			q.receive(r.rank(0))
			return
		}
		r.me, r.size, r.skips = max(r.me-1, 0), r.size-1, true
	}
	r.spread(q, bytes/int64(r.size))
	r.roll(q, bytes/int64(r.size), p.Aggregate)
}
