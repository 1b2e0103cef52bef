package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/fit"
	"github.com/cutthrough-sim/cutthrough/internal/formats/timings"
	"github.com/cutthrough-sim/cutthrough/internal/parallel"
	"github.com/cutthrough-sim/cutthrough/internal/units"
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

// A row is a collective's entry for one size.
type row struct {
	algorithm                    string
	copies, efficiency, overhead float64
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
		sizes := slices.Sorted(maps.Keys(bySize))
		rows := make([]string, len(sizes))
		err := parallel.Each(c.ctx, len(sizes), nil, func(_ context.Context, i int) error {
			best, err := c.chooseRow(bySize[sizes[i]])
			if rows[i] = "{" + best.String() + "}"; i+1 < len(sizes) {
				rows[i] = fmt.Sprintf("{up_to: %s, %s}", units.Bytes(math.Sqrt(float64(sizes[i])*float64(sizes[i+1]))), best)
			}
			return err
		})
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

// chooseRow tunes each algorithm to the timing on the fewest nodes, and takes the one that then explains all best. A
// smaller correction, and the usual algorithm, count a little in its favour.
func (c *calibration) chooseRow(same []timings.Timing) (best row, _ error) {
	const forCorrection, forUnusual = 0.05, 0.03
	first := slices.MinFunc(same, func(a, b timings.Timing) int { return cmp.Or(a.Nodes-b.Nodes, b.Ranks-a.Ranks) })
	usual, least := candidates[first.Call][min(first.Bytes/(smallMessage+1), 1)], math.Inf(1)
	for _, algorithm := range slices.Compact(slices.Clone(candidates[first.Call])) {
		r, plain, err := c.tune(algorithm, first)
		score := forCorrection * math.Abs(math.Log(plain/first.Seconds))
		if algorithm != usual {
			score += forUnusual
		}
		for i := 0; i < len(same) && err == nil && score < least; i++ {
			var seconds float64
			seconds, err = c.tryRow(r, same[i])
			score += math.Abs(math.Log(seconds / same[i].Seconds))
		}
		if err != nil {
			return best, err
		}
		if score < least || best.algorithm == "" {
			best, least = r, score
		}
	}
	if last := slices.MaxFunc(same, func(a, b timings.Timing) int { return cmp.Or(a.Nodes-b.Nodes, a.Ranks-b.Ranks) }); last.Nodes > first.Nodes {
		return c.stretch(best, last)
	}
	return best, nil
}

// stretch makes a row meet the timing on the most nodes too, since predictions go on from there. It lowers the
// efficiency between hosts if that explains the timing, and otherwise lets the copies take up a small difference.
func (c *calibration) stretch(r row, t timings.Timing) (row, error) {
	const small = 0.1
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

func (c *calibration) tryRow(r row, t timings.Timing) (float64, error) {
	seconds, err := c.simulateCollective(t, "workload.algorithm={"+r.String()+"}")
	return max(seconds, 1e-12), err
}

// tune changes the copies if a believable number of them explains a timing, and otherwise adds overhead. It also
// returns the plain algorithm's time.
func (c *calibration) tune(algorithm string, t timings.Timing) (r row, plain float64, err error) {
	r = row{algorithm: algorithm, copies: 1, efficiency: 1}
	if plain, err = c.tryRow(r, t); err != nil {
		return r, 0, err
	}
	if isMet, err := c.solve(&r, &r.copies, t, plain, t.Seconds/plain, 1.0/mostCopies, mostCopies); isMet || err != nil || plain > t.Seconds {
		return r, plain, err
	}
	r.copies = 1
	_, err = c.solve(&r, &r.overhead, t, plain, (t.Seconds-plain)/float64(t.Ranks), 0, t.Seconds)
	return r, plain, err
}

// solve moves one value of a row, between bounds, until the row meets a timing. It follows secants, from the time that
// the row takes as it is, through a first guess.
func (c *calibration) solve(r *row, value *float64, t timings.Timing, then, guess, least, most float64) (isMet bool, _ error) {
	const mostSteps = 5
	for step := 0; math.Abs(then/t.Seconds-1) >= closeEnough; step++ {
		before := *value
		if *value = min(max(guess, least), most); *value == before || step == mostSteps {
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
