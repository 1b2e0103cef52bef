package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/parallel"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/timings"
)

// A row is a collective's entry for one size.
type row struct {
	algorithm                    string
	copies, efficiency, overhead float64
	// misfit says how badly it explains the timings.
	misfit float64
}

func (r row) upTo(size int64, interpolates bool) string {
	if interpolates {
		return fmt.Sprintf("{up_to: %s, %s, interpolate: true}", units.Bytes(size), r)
	}
	return fmt.Sprintf("{up_to: %s, %s}", units.Bytes(size), r)
}

func (r row) String() string {
	text := "algorithm: " + r.algorithm
	if r.copies != 1 {
		text += ", copies: " + units.FormatNumber(r.copies)
	}
	if r.efficiency != 1 {
		text += ", efficiency: " + units.FormatNumber(r.efficiency)
	}
	if r.overhead > 0 {
		text += ", overhead: " + spellTime(r.overhead)
	}
	return text
}

// fitTable returns the rows for one collective's timings. Between two sizes that were timed, the costs are interpolated, so
// the time has no step that the timings do not show.
func (c *calibration) fitTable(bySize map[int64][]timings.Timing) (rows []string, _ error) {
	sizes := slices.Sorted(maps.Keys(bySize))
	best := make([]row, len(sizes))
	err := parallel.Each(c.ctx, len(sizes), nil, func(_ context.Context, i int) (err error) {
		best[i], err = c.chooseRow(bySize[sizes[i]])
		return err
	})
	if err != nil || len(sizes) == 1 {
		return []string{"{" + best[0].String() + "}"}, err
	}
	spans := make([][]string, len(sizes))
	spans[0] = []string{best[0].upTo(sizes[0], false)}
	err = parallel.Each(c.ctx, len(sizes)-1, nil, func(_ context.Context, i int) (err error) {
		spans[i+1], err = c.span(best[i], best[i+1], bySize[sizes[i]], bySize[sizes[i+1]])
		return err
	})
	return append(slices.Concat(spans...), "{"+best[len(best)-1].String()+"}"), err
}

// An edge is where a table changes from one algorithm to another.
type edge struct {
	// below is for calls up to size, and above for those of a byte more.
	size         int64
	below, above row
	// rows are those of the whole span in which it lies.
	rows []string
}

// span returns the rows from just above one timed size up to the next. Where their algorithms differ, it takes the edge
// at which the times differ least: at either size, with the other's algorithm tuned to it; or at one between, with
// both tuned to the straight line between the timings.
func (c *calibration) span(low, high row, lowTimings, highTimings []timings.Timing) (best []string, _ error) {
	from, to := lowTimings[0].Bytes, highTimings[0].Bytes
	if isSame := low.algorithm == high.algorithm; isSame || to-from < 4 {
		return []string{high.upTo(to, isSame)}, nil
	}
	lowCarriedUp, errUp := c.carry(low, highTimings)
	highCarriedDown, errDown := c.carry(high, lowTimings)
	if err := cmp.Or(errUp, errDown); err != nil {
		return nil, err
	}
	edges := []edge{
		{from, low, highCarriedDown, []string{highCarriedDown.upTo(from+1, false), high.upTo(to, true)}},
		{to - 1, lowCarriedUp, high, []string{lowCarriedUp.upTo(to-1, true), high.upTo(to, false)}},
	}
	for _, way := range []float64{0.25, 0.5, 0.75} {
		size := int64(float64(from) * math.Pow(float64(to)/float64(from), way))
		line := between(lowTimings, highTimings, size)
		if line == nil || size <= from || size+1 >= to {
			continue
		}
		below, errBelow := c.carry(low, line)
		above, errAbove := c.carry(high, line)
		if err := cmp.Or(errBelow, errAbove); err != nil {
			return nil, err
		}
		edges = append(edges, edge{size, below, above, []string{below.upTo(size, true), above.upTo(size+1, false), high.upTo(to, true)}})
	}
	least := math.Inf(1)
	for _, e := range edges {
		step, err := c.largestStep(e, highTimings)
		if err != nil {
			return nil, err
		}
		if step < least {
			best, least = e.rows, step
		}
	}
	return best, nil
}

// between interpolates timings at a size, for each number of ranks and nodes that was timed at both ends.
func between(lowTimings, highTimings []timings.Timing, size int64) (line []timings.Timing) {
	for _, high := range highTimings {
		i := slices.IndexFunc(lowTimings, func(low timings.Timing) bool { return byNodes(low, high) == 0 })
		if i < 0 {
			continue
		}
		t := lowTimings[i]
		t.Seconds += (high.Seconds - t.Seconds) * float64(size-t.Bytes) / float64(high.Bytes-t.Bytes)
		t.Bytes = size
		line = append(line, t)
	}
	return line
}

// carry tunes a row's algorithm to the timings of another size.
func (c *calibration) carry(r row, same []timings.Timing) (row, error) {
	r, err := c.fitRow(r.algorithm, same, math.Inf(1))
	if err != nil {
		return r, err
	}
	return c.stretch(r, same)
}

// largestStep returns the most by which the time changes at an edge, on any of the numbers of ranks that were timed.
func (c *calibration) largestStep(e edge, shapes []timings.Timing) (largest float64, _ error) {
	for _, t := range shapes {
		t.Bytes = e.size
		below, errBelow := c.tryRow(e.below, t)
		t.Bytes++
		above, err := c.tryRow(e.above, t)
		if err := cmp.Or(errBelow, err); err != nil {
			return 0, err
		}
		largest = max(largest, math.Abs(math.Log(above/below)))
	}
	return largest, nil
}

func byNodes(a, b timings.Timing) int { return cmp.Or(a.Nodes-b.Nodes, a.Ranks-b.Ranks) }
