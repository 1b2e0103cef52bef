package calibrate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/fit"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/timings"
)

// candidates lists the algorithms that libraries use for each collective. The first is usual for small messages, and the
// second for large ones.
var candidates = map[string][]string{
	"barrier":   {"dissemination", "dissemination", "hierarchical"},
	"bcast":     {"binomial", "ring", "hierarchical"},
	"reduce":    {"binomial", "rabenseifner", "hierarchical"},
	"allreduce": {"recursive-doubling", "rabenseifner", "ring", "hierarchical"},
	"gather":    {"binomial", "binomial", "linear", "hierarchical"},
	"scatter":   {"binomial", "binomial", "linear", "hierarchical"},
	"allgather": {"bruck", "ring", "recursive-doubling", "hierarchical"},
	"alltoall":  {"bruck", "pairwise", "hierarchical"},
}

const (
	// smallMessage is about where libraries turn from one to the other.
	smallMessage = 512
	// A library's copies inside a host are believed within this factor of the plain algorithm's.
	mostCopies = 4
	// When all ranks send at once, a link is believed to keep this much of the rate that it gives one.
	leastEfficiency = 0.5
	// A timing is met within this share.
	closeEnough = 0.005
)

func (c *calibration) simulateCollective(t timings.Timing, settings ...string) (float64, error) {
	return c.simulate("mean_s", fmt.Sprintf("{kind: collective, op: %s, size: %d B, ranks: %d, ranks_per_host: %d}", t.Call, t.Bytes, t.Ranks, perNode(t.Ranks, t.Nodes)), settings...)
}

// fitMemory takes a host's bandwidth and latency from the collectives that do best on one node.
func (c *calibration) fitMemory() {
	const memoryBound = 16 << 10
	local := c.where(func(t timings.Timing) bool { return isCollective(t) && t.Nodes == 1 })
	rates, latency := map[string][]float64{}, math.Inf(1)
	for _, t := range local {
		ranks := float64(t.Ranks)
		if t.Bytes >= memoryBound && (t.Call == "allgather" || t.Call == "alltoall") {
			rates[t.Call] = append(rates[t.Call], ranks*(ranks-1)*float64(t.Bytes)/t.Seconds)
		}
		if t.Bytes <= smallMessage {
			latency = min(latency, t.Seconds/math.Ceil(math.Log2(ranks)))
		}
	}
	if len(rates) > 0 {
		c.keep("node.memory_bandwidth", sources(local), "%s", units.Bandwidth(max(fit.Median(rates["allgather"]), fit.Median(rates["alltoall"]))))
	}
	if c.fitted.Get("machine", "loopback", "latency") == nil && !math.IsInf(latency, 1) {
		c.keep("loopback.latency", sources(local), "%s", spellTime(latency))
	}
}

func (c *calibration) fitCollectives() error {
	c.fitMemory()
	for _, op := range slices.Sorted(maps.Keys(candidates)) {
		all, bySize := c.where(func(t timings.Timing) bool { return t.Call == op }), map[int64][]timings.Timing{}
		for _, t := range all {
			bySize[t.Bytes] = append(bySize[t.Bytes], t)
		}
		if len(all) == 0 {
			continue
		}
		rows, err := c.fitTable(bySize)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(all, func(t timings.Timing) bool { return t.Nodes != all[0].Nodes }) {
			c.cannotTell("the library's algorithms for %s, and so how it scales; timings on other numbers of nodes would tell", op)
		}
		c.keep("mpi.collectives."+op, sources(all), "[%s]", strings.Join(rows, ", "))
	}
	return nil
}

// chooseRow takes the algorithm that best explains the timings of one size.
func (c *calibration) chooseRow(same []timings.Timing) (row, error) {
	best := row{misfit: math.Inf(1)}
	for _, algorithm := range slices.Compact(slices.Clone(candidates[same[0].Call])) {
		r, err := c.fitRow(algorithm, same, best.misfit)
		if err != nil {
			return best, err
		}
		if r.misfit < best.misfit || best.algorithm == "" {
			best = r
		}
	}
	return c.stretch(best, same)
}

// fitRow tunes an algorithm to the timing on the fewest nodes, and takes the tuning whose misfit on all the timings is least.
// It gives up on a tuning once that passes a bound. A smaller correction, and being the usual algorithm, count a little in
// its favour.
func (c *calibration) fitRow(algorithm string, same []timings.Timing, bound float64) (best row, _ error) {
	const forCorrection, forUnusual = 0.05, 0.03
	first := slices.MinFunc(same, func(a, b timings.Timing) int { return cmp.Or(a.Nodes-b.Nodes, b.Ranks-a.Ranks) })
	tunings, plain, err := c.tune(algorithm, first)
	handicap := forCorrection * math.Abs(math.Log(plain/first.Seconds))
	if usual := candidates[first.Call][min(first.Bytes/(smallMessage+1), 1)]; algorithm != usual {
		handicap += forUnusual
	}
	for i, r := range tunings {
		r.misfit = handicap
		for j := 0; j < len(same) && err == nil && r.misfit < bound; j++ {
			var seconds float64
			seconds, err = c.tryRow(r, same[j])
			r.misfit += math.Abs(math.Log(seconds / same[j].Seconds))
		}
		// A second tuning must do better by more than the tolerance to which each timing is met.
		if i == 0 || r.misfit < best.misfit-2*closeEnough*float64(len(same)) {
			best = r
		}
	}
	return best, err
}

// stretch makes a row meet the timing on the most nodes too, since predictions go on from there. It lowers the
// efficiency between hosts if that explains the timing, and otherwise lets the copies take up a small difference.
func (c *calibration) stretch(r row, same []timings.Timing) (row, error) {
	const small = 0.1
	t := slices.MaxFunc(same, byNodes)
	if !slices.ContainsFunc(same, func(other timings.Timing) bool { return other.Nodes < t.Nodes }) {
		return r, nil
	}
	now, err := c.tryRow(r, t)
	if err != nil {
		return r, err
	}
	slower := r
	if isMet, err := c.solve(&slower, &slower.efficiency, t, now, now/t.Seconds, leastEfficiency, 1); isMet || err != nil {
		return slower, err
	}
	if math.Abs(now/t.Seconds-1) < small {
		_, err = c.solve(&r, &r.copies, t, now, r.copies*t.Seconds/now, r.copies*(1-small), r.copies*(1+small))
	}
	return r, err
}

// tryRow leaves a reduction's arithmetic to the row's costs, as a run on the fitted machine will.
func (c *calibration) tryRow(r row, t timings.Timing) (float64, error) {
	seconds, err := c.simulateCollective(t, "workload.algorithm={"+r.String()+"}", "machine.mpi.reduction_rate=unlimited")
	return max(seconds, 1e-12), err
}

// tune returns the ways to make an algorithm meet a timing: by a believable number of copies, and by overhead if it is
// too fast. It also returns the plain algorithm's time.
func (c *calibration) tune(algorithm string, t timings.Timing) (tunings []row, plain float64, err error) {
	byCopies := row{algorithm: algorithm, copies: 1, efficiency: 1}
	byOverhead := byCopies
	if plain, err = c.tryRow(byCopies, t); err != nil {
		return nil, 0, err
	}
	isMet, err := c.solve(&byCopies, &byCopies.copies, t, plain, t.Seconds/plain, 1.0/mostCopies, mostCopies)
	if isMet || plain > t.Seconds {
		tunings = append(tunings, byCopies)
	}
	// Copies explain the time of large messages, whose overhead would be absurd.
	if err == nil && plain <= t.Seconds && (!isMet || t.Bytes <= smallMessage) {
		_, err = c.solve(&byOverhead, &byOverhead.overhead, t, plain, (t.Seconds-plain)/float64(t.Ranks), 0, t.Seconds)
		tunings = append(tunings, byOverhead)
	}
	return tunings, plain, err
}

// solve moves one value of a row, between bounds, until the row meets a timing. It follows secants, from the time that
// the row takes as it is, through a first guess.
func (c *calibration) solve(r *row, value *float64, t timings.Timing, then, guess, least, most float64) (isMet bool, _ error) {
	const mostSteps = 5
	for step := 0; math.Abs(then/t.Seconds-1) >= closeEnough; step++ {
		before := *value
		*value = min(max(guess, least), most)
		if *value == before || step == mostSteps {
			return false, nil
		}
		now, err := c.tryRow(*r, t)
		if err != nil || now == then {
			return false, err
		}
		guess, then = *value+(t.Seconds-now)*(*value-before)/(now-then), now
	}
	return true, nil
}
