package hpl

import "github.com/cutthrough-sim/cutthrough/internal/host/cpu"

// A tally counts what some of a case's program does.
type tally struct {
	messages, bytes int64
	// steps counts what the simulator takes one by one: a message that stands for several is one, and so is an update.
	steps, flops float64
	// payload is bytes again, but cannot overflow.
	payload float64
}

func (t *tally) add(other tally, times int) {
	t.messages, t.bytes = t.messages+other.messages*int64(times), t.bytes+other.bytes*int64(times)
	t.steps += float64(other.steps * float64(times))
	t.flops += float64(other.flops * float64(times))
	t.payload += float64(other.payload * float64(times))
}

// A counter finds a case's traffic without running it. The messages down a process column depend only on the columns that it
// holds, and those along a row on its rows, so the counter plans each size once, with the ranks' own code.
type counter struct {
	process
	known map[operation]tally
}

const mostKnown = 64

// An operation is what all the members of a process row or column do together, for a panel of some width.
type operation struct {
	kind        operationKind
	width, size int
}

type operationKind uint8

const (
	pivotSearch operationKind = iota
	rowSwap
	broadcast
)

func (r *run) newCounter(c *caseRun) *counter {
	return &counter{process{run: r, caseRun: c}, map[operation]tally{}}
}

func (t *tally) addSends(steps []step) {
	for _, s := range steps {
		if s.kind == forking {
			t.addSends(s.forked.steps)
		} else if s.kind == exchanging && s.to != noRank {
			t.add(tally{messages: 1, bytes: s.bytes, payload: float64(s.bytes)}, int(s.count))
			t.steps++
		}
	}
}

// once counts the messages of an operation, which plan adds to the steps of each of so many members, unless they are known.
func (k *counter) once(op operation, member *int, members int, plan func()) tally {
	sum, isKnown := k.known[op]
	if isKnown {
		return sum
	}
	for *member = range members {
		k.steps.steps = k.steps.steps[:0]
		plan()
		sum.addSends(k.steps.steps)
	}
	// The matrix only shrinks, so an old size is not needed again.
	if len(k.known) == mostKnown {
		clear(k.known)
	}
	k.known[op] = sum
	return sum
}

// shares yields how many indexes between two the processes hold, with one of those processes and how many hold as many.
func shares(from, to, block, processes int, yield func(held, process, alike int)) {
	heldBy := func(process int) int {
		return owned(to, block, process, processes) - owned(from, block, process, processes)
	}
	// The number changes only at the two processes that hold the ends.
	low, high := min(from/block%processes, to/block%processes), max(from/block%processes, to/block%processes)
	first := 0
	for _, end := range [...]int{low, low + 1, high, high + 1, processes} {
		if end > first {
			yield(heldBy(first), first, end-first)
			first = end
		}
	}
}

// stageOf counts a stage, over all ranks.
func (k *counter) stageOf(stage int) (sum tally) {
	c := k.caseRun
	early, late := c.updatesAt(stage)
	for _, u := range [...]update{early, late} {
		for panel := u.first; panel < u.last; panel++ {
			width := c.width(panel)
			shares(u.from, u.to, c.NB, c.Q, func(columns, _, alike int) {
				if columns > 0 {
					sum.add(k.once(operation{rowSwap, width, columns}, &k.row, c.P, func() { k.planSwaps(panel, columns) }), alike)
					sum.add(tally{steps: float64(c.P), flops: float64(width) * float64(columns) * float64(2*(c.N-c.start(panel+1))+c.P*width)}, alike)
				}
			})
		}
	}
	width := c.width(stage)
	sum.add(k.once(operation{pivotSearch, width, 0}, &k.row, c.P, func() { k.planPivots(stage) }), 1)
	sum.add(tally{steps: float64(c.P * len(c.shapesOf(width))), flops: float64(c.N-c.start(stage)) * float64(width*width)}, 1)
	shares(c.start(stage+1), c.N, c.NB, c.P, func(rows, row, alike int) {
		k.row = row
		sum.add(k.once(operation{broadcast, width, rows}, &k.column, c.Q, func() { k.planWholeBroadcast(stage) }), alike)
	})
	return sum
}

func (k *counter) planWholeBroadcast(panel int) {
	if k.planBroadcastStart(panel); !k.HideRows {
		head, rest := k.panelBytes(panel)
		k.planBroadcast(&k.steps, panel, head+rest)
	}
}

// sumOf counts all the stages of some windows, unless the run is interrupted.
func (k *counter) sumOf(windows []window) (sum tally) {
	for _, w := range windows {
		for stage := w.first; stage < w.last && k.env.Context.Err() == nil; stage++ {
			sum.add(k.stageOf(stage), 1)
		}
	}
	return sum
}

// solveTally counts the messages of some blocks of the back substitution: a solution up a column, and partial sums along each row.
func (c *caseRun) solveTally(blocks window) (sum tally) {
	for block := blocks.first; block < blocks.last; block++ {
		sum.add(tally{messages: 1, bytes: cpu.DoubleBytes * int64(c.width(block))}, c.P-1)
		if block > blocks.first && c.Q > 1 {
			sum.add(tally{messages: int64(c.P), bytes: cpu.DoubleBytes * int64(c.start(block)-c.start(max(block-c.Q, 0)))}, 1)
		}
	}
	return sum
}
