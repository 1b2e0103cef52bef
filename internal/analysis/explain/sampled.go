package explain

import (
	"slices"
	"sort"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
)

// The critical path of a sampled run goes only through the sample, each of whose periods stands for a part of the whole run.

// weightOf returns how many steps of the whole run's critical path a step stands for.
func (r Run) weightOf(step *timeline.PathStep) float64 {
	if r.Sample == nil {
		return step.Weight()
	}
	return step.Weight() * r.Sample.Weight(step.Start, step.End)
}

// pathTotals returns the parts of the whole run's critical path, which sum to its time.
func (r Run) pathTotals() (totals timeline.Split) {
	if r.Sample == nil {
		return r.Tracer.Last.TotalsAt(r.Time)
	}
	chain, left := r.Chain(), r.Time
	for _, period := range r.Sample.Periods {
		from, to := totalsAt(chain, period.From), totalsAt(chain, period.To)
		for part := range totals {
			time := sim.Scale(to[part]-from[part], period.Weight())
			totals[part], left = totals[part]+time, left-time
		}
	}
	totals[slices.Index(totals[:], slices.Max(totals[:]))] += left // What rounding has lost.
	return totals
}

// totalsAt returns the parts of a chain up to a time, in proportion between the ends of two steps.
func totalsAt(chain []*timeline.PathStep, t sim.Time) timeline.Split {
	i := sort.Search(len(chain), func(i int) bool { return chain[i].End > t })
	before := new(timeline.PathStep)
	if i > 0 {
		before = chain[i-1]
	}
	if i == len(chain) {
		return before.TotalsAt(t)
	}
	totals, share := before.Totals, float64(t-before.End)/float64(chain[i].End-before.End)
	for part := range totals {
		totals[part] += sim.Scale(chain[i].Totals[part]-before.Totals[part], share)
	}
	return totals
}
