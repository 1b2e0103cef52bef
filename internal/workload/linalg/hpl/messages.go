package hpl

import (
	"math/bits"

	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
)

func (a *agenda) exchange(to, from int, bytes int64, times int) {
	a.add(step{kind: exchanging, to: int32(to), from: int32(from), bytes: bytes, count: int32(times)})
}

// probe adds none straight after another, which would find the same.
func (a *agenda) probe() {
	if last := len(a.steps) - 1; last < 0 || a.steps[last].kind != probing {
		a.add(step{kind: probing})
	}
}

func (a *agenda) send(to int, bytes int64) { a.exchange(to, nobody, bytes, 1) }
func (a *agenda) receive(from int)         { a.exchange(nobody, from, 0, 1) }

func (p *process) rank(row, column int) int {
	if p.Mapping == "column" {
		return column*p.trial.P + row
	}
	return row*p.trial.Q + column
}

// A ring is a process row or column, whose members are numbered by their distance from a root.
type ring struct {
	me, size int
	// Its members' ranks lie a stride apart from the first. The root is so many places along, among all.
	first, stride, root, all int
	// skips is set if the member after the root is left out.
	skips bool
	// probes is set if its members probe for the awaited broadcast after each step.
	probes  bool
	meeting *sched.Barrier
}

func (p *process) downColumn(root int) ring {
	size, first := p.trial.P, p.rank(0, p.column)
	return ring{(p.row - root + size) % size, size, first, p.rank(1, p.column) - first, root, size, false, p.trial.Depth > 0 && p.shape() != long, &p.columns[p.column]}
}

func (p *process) alongRow(panel int) ring {
	size, first, root := p.trial.Q, p.rank(p.row, 0), panel%p.trial.Q
	return ring{(p.column - root + size) % size, size, first, p.rank(p.row, 1) - first, root, size, false, false, &p.rows[p.row][panel%2]}
}

func (r ring) rank(member int) int {
	member = (member + r.size) % r.size
	if r.skips && member > 0 {
		member++
	}
	return r.first + (r.root+member)%r.all*r.stride
}

func (r ring) meet(a *agenda) { a.add(step{kind: meeting, meeting: r.meeting, count: int32(r.size)}) }

func (r ring) probe(a *agenda) {
	if r.probes {
		a.probe()
	}
}

// cube returns the largest power of two that the ring holds.
func (r ring) cube() int { return 1 << (bits.Len(uint(r.size)) - 1) }

// spread sends each member its piece down a binary tree from the root.
func (r ring) spread(a *agenda, piece int64) {
	for stride := 1 << bits.Len(uint(r.size-1)) / 2; stride > 0; stride /= 2 {
		if r.me%(2*stride) == stride {
			a.receive(r.rank(r.me - stride))
		} else if r.me%(2*stride) == 0 && r.me+stride < r.size {
			a.send(r.rank(r.me+stride), piece*int64(min(stride, r.size-r.me-stride)))
		}
		r.probe(a)
	}
}

// roll brings every member all the pieces, by exchanges with its two neighbours in turn. Those keep all members in
// step, so an aggregate has one exchange with each neighbour, between two meetings.
func (r ring) roll(a *agenda, piece int64, aggregates bool) {
	steps, rounds := r.size-1, r.size-1
	aggregates = aggregates && steps > 2
	if aggregates {
		r.meet(a)
		rounds = 2
	}
	for round := range rounds {
		times := (steps + rounds - 1 - round) / rounds
		if r.size%2 == 0 {
			partner := r.rank(r.me + 1 - 2*((r.me+round)%2))
			a.exchange(partner, partner, piece, times)
		} else { // An odd ring does not pair off, so pieces go round it.
			a.exchange(r.rank(r.me+1), r.rank(r.me-1), piece, times)
		}
		r.probe(a)
	}
	if aggregates {
		r.meet(a)
	}
}

// planPivots finds each column's pivot by a binary exchange of a candidate row, and of the row that it replaces.
func (p *process) planPivots(panel int) {
	r, width := p.downColumn(panel%p.trial.P), p.width(panel)
	rounds, times := width, 1
	if p.Aggregate && r.size > 1 {
		r.meet(&p.steps)
		rounds, times = 1, width
	}
	cube := r.cube()
	size := func(hasCurrentRow bool) int64 {
		if hasCurrentRow {
			return cpu.DoubleBytes * int64(4+2*width)
		}
		return cpu.DoubleBytes * int64(4+width)
	}
	for range rounds {
		if r.me >= cube {
			p.steps.exchange(r.rank(r.me-cube), nobody, size(false), times)
			p.steps.receive(r.rank(r.me - cube))
			continue
		}
		if r.me+cube < r.size {
			p.steps.receive(r.rank(r.me + cube))
		}
		for bit := 1; bit < cube; bit *= 2 {
			p.steps.exchange(r.rank(r.me^bit), r.rank(r.me^bit), size(r.me < bit), times)
		}
		if r.me+cube < r.size {
			p.steps.exchange(r.rank(r.me+cube), nobody, size(true), times)
		}
	}
}

// planSwap swaps a panel's pivot rows into so many columns, and leaves every process row with U.
func (p *process) planSwap(a *agenda, panel, columns int) {
	r := p.downColumn(panel % p.trial.P)
	r.probes = r.probes && a == &p.steps
	whole := cpu.DoubleBytes * int64(p.width(panel)) * int64(columns)
	switch {
	case r.size == 1:
	case p.Swap == 1 || p.Swap == 2 && columns > p.Threshold:
		r.spread(a, whole/int64(r.size))
		r.roll(a, whole/int64(r.size), p.Aggregate)
	default:
		r.exchangeInPairs(a, whole)
	}
}

// exchangeInPairs is the binary exchange. It has members send the pivot rows that they have collected, until U reaches them; then they send U.
// Those beyond a power of two hand in their rows, get the first U down a tree of their own, and the final one at the end.
func (r ring) exchangeInPairs(a *agenda, whole int64) {
	cube := r.cube()
	extra := r.size - cube
	rowsOf := func(first, members int) int64 {
		return whole * int64(members+min(max(extra-first, 0), members)) / int64(r.size)
	}
	own := whole / int64(r.size)
	switch partner := r.rank(r.me ^ cube); {
	case r.me == 0 && extra > 0:
		a.exchange(partner, partner, whole, 1)
	case r.me == cube:
		a.exchange(partner, partner, own, 1)
	case r.me > cube:
		a.send(partner, own)
	case r.me < extra:
		a.receive(partner)
	}
	for bit := 1; bit < cube; bit *= 2 {
		switch partner, beyond := r.rank(r.me^bit), r.me-cube; {
		case r.me < bit:
			a.exchange(partner, partner, whole, 1)
		case r.me < cube:
			a.exchange(partner, partner, rowsOf(r.me/bit*bit, bit), 1)
		case beyond < bit && beyond+bit < extra:
			a.send(partner, whole)
		case beyond >= bit && beyond < 2*bit:
			a.receive(partner)
		}
		r.probe(a)
	}
	if r.me < extra {
		a.send(r.rank(r.me+cube), whole)
	} else if r.me >= cube {
		a.receive(r.rank(r.me - cube))
	}
}
