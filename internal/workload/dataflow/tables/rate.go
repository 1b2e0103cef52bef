package tables

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// period returns the time between the iterations of the slowest source that runs to the end, or 0 if none is paced.
func (r *run) period() (period sim.Time) {
	for _, a := range r.sources {
		if a.firings/a.repeats == r.blocks {
			period = max(period, a.period*sim.Time(a.repeats))
		}
	}
	return period
}

// measuredRate returns how many blocks a second really finish.
//
// It leaves out the first half of the blocks, during which the pipeline fills, and those that finish after the sources
// have stopped, which meet less traffic. But where a backlog has formed, blocks may finish in a burst as that drains; and
// where blocks are lost, they may stop finishing. Then it takes the whole run from the first block's finish on.
func (r *run) measuredRate() float64 {
	const fewest = 4
	firstEmission := slices.MinFunc(r.sources, func(a, b *actor) int { return cmp.Compare(a.Source.Start, b.Source.Start) }).Source.Start
	lastEmission := firstEmission + sim.Time(r.blocks-1)*r.period()
	done, count := r.completions, len(r.completions)-1
	if r.lost == 0 && !r.hasBacklog() {
		if meanwhile := slices.IndexFunc(done, func(c completion) bool { return c.at > lastEmission+r.period() }); meanwhile >= fewest {
			done = done[:meanwhile]
		}
		count = len(done) / 2
	}
	// Hosts that take blocks in turn finish them in groups, so whole turns are counted.
	if cycle := r.cycle(); count > cycle && r.lost == 0 {
		count -= count % cycle
	}
	if count > 0 {
		begins, ends := done[len(done)-1-count].at, done[len(done)-1].at
		if r.lost > 0 {
			ends = r.lastSettled
		}
		if ends > begins {
			return float64(count) / (ends - begins).Seconds()
		}
	}
	return workload.Ratio(float64(len(r.completions)), (r.lastSettled - firstEmission).Seconds())
}

// hasBacklog reports whether some block waited over a period longer than the first did.
func (r *run) hasBacklog() bool {
	return len(r.completions) > 0 && r.maxLatency > r.completions[0].latency+r.period()
}

// fallsBehind reports whether latency is still growing at the end of the run: each of the last quarter of the blocks took
// notably longer than the matching block some turns earlier. Chance alone seldom does that.
func (r *run) fallsBehind() bool {
	const fewestCompared, many = 4, 100
	done := slices.SortedFunc(slices.Values(r.completions), func(a, b completion) int { return cmp.Compare(a.number, b.number) })
	compared := len(done) / 4
	distance := units.CeilDiv(compared, r.cycle()) * r.cycle()
	if compared < fewestCompared || compared+distance > len(done) {
		return false
	}
	notableGrowth := 1e-3
	if compared >= many && r.hasDelays() { // A loop that is a little too slow falls behind by the same time in every round.
		notableGrowth = 1e-6
	}
	for i := len(done) - compared; i < len(done); i++ {
		if float64(done[i].latency-done[i-distance].latency) <= notableGrowth*float64(distance)*float64(r.period()) {
			return false
		}
	}
	return true
}

// theNetwork is the place of an overload that no one part accounts for.
const theNetwork = "the network"

// overload says why the pipeline cannot go on for ever at its sources' rate, if it cannot. The bottleneck allows at most
// the rate limit.
func (r *run) overload(bottleneck string, limit, measured float64) (_ workload.Finding, isOverloaded bool) {
	const rounding = 1e-9
	offered := workload.Ratio(1, r.period().Seconds())
	inBlocks := func(iterations float64) string { return units.FormatNumber(iterations * float64(r.perIteration)) }
	finding := workload.Finding{Kind: workload.Overloaded, Where: bottleneck, Remedy: "a faster bottleneck, more hosts to share its work, or fewer blocks a second"}
	switch {
	case offered > 0 && limit > 0 && offered > limit*(1+rounding):
		finding.Text = fmt.Sprintf("%s blocks a second come in, but at most %s get past %s", inBlocks(offered), inBlocks(limit), bottleneck)
	case r.lost > 0:
		finding.Where, finding.Text = r.worstDropper(), fmt.Sprintf("%d of %s are dropped or lost", r.lost*r.perIteration, units.Count(r.blocks*r.perIteration, "block"))
		if finding.Where == theNetwork {
			finding.Remedy = "a network that loses no packet, or that resends them"
		}
	case offered > 0 && r.fallsBehind():
		finding.Where = theNetwork
		finding.Text = fmt.Sprintf("%s blocks a second come in, but only %s finish, so the latency grows without end", inBlocks(offered), inBlocks(measured))
		if i := slices.IndexFunc(r.actors, r.overfillsInterface); i >= 0 {
			finding.Where, finding.Remedy = r.fabric.Name(r.actors[i].host), "more nic.memory, smaller blocks or shorter delays"
			finding.Text += fmt.Sprintf("; the delayed blocks of %s do not fit in nic.memory", r.nameOf(r.actors[i]))
		}
	default:
		return finding, false
	}
	if r.hasBacklog() && r.lost == 0 {
		finding.Cost, finding.Remedy = new((r.maxLatency - r.completions[0].latency).Seconds()), "a bottleneck that keeps up"
	}
	finding.Text = "the pipeline cannot keep up: " + finding.Text
	return finding, true
}

// worstDropper names the host whose queue dropped the most blocks, or else the network.
func (r *run) worstDropper() string {
	worst := slices.MaxFunc(r.workers, func(a, b *worker) int { return cmp.Compare(a.drops, b.drops) })
	if worst.drops == 0 {
		return theNetwork
	}
	return r.fabric.Name(worst.host)
}
