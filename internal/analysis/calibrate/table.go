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
	// misfit is the row's total error against the timings, with its penalties.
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
		text += ", overhead: " + formatTime(r.overhead)
	}
	return text
}

// fitTable returns the rows for one collective's timings. Between two sizes that were timed, the costs are interpolated, so
// the time has no step that the timings do not show.
func (c *calibration) fitTable(all []timings.Timing) (rows []string, _ error) {
	bySize := map[int64][]timings.Timing{}
	for _, t := range all {
		bySize[t.Bytes] = append(bySize[t.Bytes], t)
	}
	sizes := slices.Sorted(maps.Keys(bySize))
	best := make([]row, len(sizes))
	err := parallel.Each(c.ctx, len(sizes), nil, func(_ context.Context, i int) (err error) {
		best[i], err = c.chooseRow(bySize[sizes[i]])
		return err
	})
	if err != nil || len(sizes) == 1 {
		return []string{"{" + best[0].String() + "}"}, err
	}
	intervals := make([][]string, len(sizes))
	intervals[0] = []string{best[0].upTo(sizes[0], false)}
	err = parallel.Each(c.ctx, len(sizes)-1, nil, func(_ context.Context, i int) (err error) {
		intervals[i+1], err = c.rowsBetween(best[i], best[i+1], bySize[sizes[i]], bySize[sizes[i+1]])
		return err
	})
	return append(slices.Concat(intervals...), "{"+best[len(best)-1].String()+"}"), err
}

// A crossover is where a table changes from one algorithm to another.
type crossover struct {
	// below is for calls up to size, and above for those of a byte more.
	size         int64
	below, above row
	// rows covers the whole interval between the two timed sizes.
	rows []string
}

// rowsBetween returns the rows from just above one timed size up to the next. Where their algorithms differ, it takes the crossover
// at which the times differ least: at either size, with the other's algorithm tuned to it; or at one between, with
// both tuned to the straight line between the timings.
func (c *calibration) rowsBetween(low, high row, lowTimings, highTimings []timings.Timing) (best []string, _ error) {
	from, to := lowTimings[0].Bytes, highTimings[0].Bytes
	if isSame := low.algorithm == high.algorithm; isSame || to-from < 4 {
		return []string{high.upTo(to, isSame)}, nil
	}
	lowRetuned, errUp := c.retune(low, highTimings)
	highRetuned, errDown := c.retune(high, lowTimings)
	if err := cmp.Or(errUp, errDown); err != nil {
		return nil, err
	}
	crossovers := []crossover{
		{from, low, highRetuned, []string{highRetuned.upTo(from+1, false), high.upTo(to, true)}},
		{to - 1, lowRetuned, high, []string{lowRetuned.upTo(to-1, true), high.upTo(to, false)}},
	}
	for _, fraction := range []float64{0.25, 0.5, 0.75} {
		size := int64(float64(from) * math.Pow(float64(to)/float64(from), fraction))
		line := interpolate(lowTimings, highTimings, size)
		if line == nil || size <= from || size+1 >= to {
			continue
		}
		below, errBelow := c.retune(low, line)
		above, errAbove := c.retune(high, line)
		if err := cmp.Or(errBelow, errAbove); err != nil {
			return nil, err
		}
		crossovers = append(crossovers, crossover{size, below, above, []string{below.upTo(size, true), above.upTo(size+1, false), high.upTo(to, true)}})
	}
	least := math.Inf(1)
	for _, x := range crossovers {
		step, err := c.largestStep(x, highTimings)
		if err != nil {
			return nil, err
		}
		if step < least {
			best, least = x.rows, step
		}
	}
	return best, nil
}

// interpolate estimates timings at a size, for each number of ranks and nodes that was timed at both ends.
func interpolate(lowTimings, highTimings []timings.Timing, size int64) (line []timings.Timing) {
	for _, high := range highTimings {
		i := slices.IndexFunc(lowTimings, func(low timings.Timing) bool { return compareScale(low, high) == 0 })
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

// retune tunes a row's algorithm to the timings of another size.
func (c *calibration) retune(r row, sameSize []timings.Timing) (row, error) {
	r, err := c.fitRow(r.algorithm, sameSize, math.Inf(1))
	if err != nil {
		return r, err
	}
	return c.matchMostNodes(r, sameSize)
}

// largestStep returns the most by which the time changes at a crossover, on any of the numbers of ranks that were timed.
func (c *calibration) largestStep(x crossover, shapes []timings.Timing) (largest float64, _ error) {
	for _, t := range shapes {
		t.Bytes = x.size
		below, errBelow := c.simulateRow(x.below, t)
		t.Bytes++
		above, err := c.simulateRow(x.above, t)
		if err := cmp.Or(errBelow, err); err != nil {
			return 0, err
		}
		largest = max(largest, math.Abs(math.Log(above/below)))
	}
	return largest, nil
}

func compareScale(a, b timings.Timing) int { return cmp.Or(a.Nodes-b.Nodes, a.Ranks-b.Ranks) }
