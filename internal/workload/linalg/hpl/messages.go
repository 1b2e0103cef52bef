package hpl

import (
	"math/bits"

	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
)

func (q *stepQueue) exchange(to, from int, bytes int64, times int) {
	q.add(step{kind: exchanging, to: int32(to), from: int32(from), bytes: bytes, count: int32(times)})
}

// probe adds a probe, but not straight after another, which would find the same.
func (q *stepQueue) probe() {
	if last := len(q.steps) - 1; last < 0 || q.steps[last].kind != probing {
		q.add(step{kind: probing})
	}
}

func (q *stepQueue) send(to int, bytes int64) { q.exchange(to, noRank, bytes, 1) }
func (q *stepQueue) receive(from int)         { q.exchange(noRank, from, 0, 1) }

func (p *process) rank(row, column int) int {
	if p.Mapping == "column" {
		return column*p.caseRun.P + row
	}
	return row*p.caseRun.Q + column
}

// A ring is a process row or column, whose members are numbered by their distance from a root.
type ring struct {
	me, size int
	// The members' ranks lie a stride apart from the first. The root is at index root among all of them.
	first, stride, root, all int
	// skips is set if the member after the root is left out.
	skips bool
	// probes is set if its members probe for the awaited broadcast after each step.
	probes  bool
	barrier *sched.Barrier
}

func (p *process) downColumn(root int) ring {
	size, first := p.caseRun.P, p.rank(0, p.column)
	return ring{me: (p.row - root + size) % size, size: size, first: first, stride: p.rank(1, p.column) - first, root: root, all: size,
		probes: p.caseRun.Depth > 0 && p.bcastTopology() != long, barrier: &p.columns[p.column]}
}

func (p *process) alongRow(panel int) ring {
	size, first, root := p.caseRun.Q, p.rank(p.row, 0), panel%p.caseRun.Q
	return ring{me: (p.column - root + size) % size, size: size, first: first, stride: p.rank(p.row, 1) - first, root: root, all: size,
		barrier: &p.rows[p.row][(panel-p.skipped)%2]}
}

func (r ring) rank(member int) int {
	member = (member + r.size) % r.size
	if r.skips && member > 0 {
		member++
	}
	return r.first + (r.root+member)%r.all*r.stride
}

func (r ring) synchronise(q *stepQueue) {
	q.add(step{kind: synchronising, barrier: r.barrier, count: int32(r.size)})
}

func (r ring) probe(q *stepQueue) {
	if r.probes {
		q.probe()
	}
}

// hypercube returns the largest power of two that the ring holds.
func (r ring) hypercube() int { return 1 << (bits.Len(uint(r.size)) - 1) }

// spread sends each member its piece down a binary tree from the root.
func (r ring) spread(q *stepQueue, piece int64) {
	for stride := 1 << bits.Len(uint(r.size-1)) / 2; stride > 0; stride /= 2 {
		if r.me%(2*stride) == stride {
			q.receive(r.rank(r.me - stride))
		} else if r.me%(2*stride) == 0 && r.me+stride < r.size {
			q.send(r.rank(r.me+stride), piece*int64(min(stride, r.size-r.me-stride)))
		}
		r.probe(q)
	}
}

// roll brings every member all the pieces, by exchanges with its two neighbours in turn. Those keep all members in
// step, so an aggregate has one exchange with each neighbour, between two barriers.
func (r ring) roll(q *stepQueue, piece int64, aggregates bool) {
	steps, rounds := r.size-1, r.size-1
	aggregates = aggregates && steps > 2
	if aggregates {
		r.synchronise(q)
		rounds = 2
	}
	for round := range rounds {
		times := (steps + rounds - 1 - round) / rounds
		if r.size%2 == 0 {
			partner := r.rank(r.me + 1 - 2*((r.me+round)%2))
			q.exchange(partner, partner, piece, times)
		} else { // An odd ring does not pair off, so pieces go round it.
			q.exchange(r.rank(r.me+1), r.rank(r.me-1), piece, times)
		}
		r.probe(q)
	}
	if aggregates {
		r.synchronise(q)
	}
}

// planPivots finds each column's pivot by a binary exchange of a candidate row, and of the row that it replaces.
func (p *process) planPivots(panel int) {
	r, width := p.downColumn(panel%p.caseRun.P), p.width(panel)
	r.barrier = &p.searches[p.column]
	rounds, times := width, 1
	if p.Aggregate && r.size > 1 {
		r.synchronise(&p.steps)
		rounds, times = 1, width
	}
	hypercube := r.hypercube()
	oneRow, twoRows := cpu.DoubleBytes*int64(4+width), cpu.DoubleBytes*int64(4+2*width)
	for range rounds {
		if r.me >= hypercube {
			p.steps.exchange(r.rank(r.me-hypercube), noRank, oneRow, times)
			p.steps.receive(r.rank(r.me - hypercube))
			continue
		}
		if r.me+hypercube < r.size {
			p.steps.receive(r.rank(r.me + hypercube))
		}
		for bit := 1; bit < hypercube; bit *= 2 {
			bytes := oneRow
			if r.me < bit { // It has the row that the pivot replaces.
				bytes = twoRows
			}
			p.steps.exchange(r.rank(r.me^bit), r.rank(r.me^bit), bytes, times)
		}
		if r.me+hypercube < r.size {
			p.steps.exchange(r.rank(r.me+hypercube), noRank, twoRows, times)
		}
	}
}

// planSwap swaps a panel's pivot rows into some columns, and leaves every process row with U.
func (p *process) planSwap(q *stepQueue, panel, columns int) {
	r := p.downColumn(panel % p.caseRun.P)
	r.probes = r.probes && q == &p.steps
	whole := cpu.DoubleBytes * int64(p.width(panel)) * int64(columns)
	switch {
	case r.size == 1:
	case p.Swap == 1 || p.Swap == 2 && columns > p.Threshold:
		r.spread(q, whole/int64(r.size))
		r.roll(q, whole/int64(r.size), p.Aggregate)
	default:
		r.binaryExchange(q, whole)
	}
}

// binaryExchange has members send the pivot rows that they have collected, until U reaches them; then they send U. Those beyond a
// power of two hand in their rows, get the first U down a tree of their own, and the final one at the end.
func (r ring) binaryExchange(q *stepQueue, whole int64) {
	hypercube := r.hypercube()
	extra := r.size - hypercube
	rowsOf := func(first, members int) int64 {
		return whole * int64(members+min(max(extra-first, 0), members)) / int64(r.size)
	}
	own := whole / int64(r.size)
	switch partner := r.rank(r.me ^ hypercube); {
	case r.me == 0 && extra > 0:
		q.exchange(partner, partner, whole, 1)
	case r.me == hypercube:
		q.exchange(partner, partner, own, 1)
	case r.me > hypercube:
		q.send(partner, own)
	case r.me < extra:
		q.receive(partner)
	}
	for bit := 1; bit < hypercube; bit *= 2 {
		switch partner, beyond := r.rank(r.me^bit), r.me-hypercube; {
		case r.me < bit:
			q.exchange(partner, partner, whole, 1)
		case r.me < hypercube:
			q.exchange(partner, partner, rowsOf(r.me/bit*bit, bit), 1)
		case beyond < bit && beyond+bit < extra:
			q.send(partner, whole)
		case beyond >= bit && beyond < 2*bit:
			q.receive(partner)
		}
		r.probe(q)
	}
	if r.me < extra {
		q.send(r.rank(r.me+hypercube), whole)
	} else if r.me >= hypercube {
		q.receive(r.rank(r.me - hypercube))
	}
}
