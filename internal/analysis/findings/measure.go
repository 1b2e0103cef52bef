package findings

import (
	"context"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/parallel"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// measureAll runs the model once without each suspect. Two faults can hide each other, so that mending either alone saves
// nothing; where there are several, each is therefore also priced as the last to be mended.
func (f *finder) measureAll(ctx context.Context, suspects []*suspect) error {
	suspects = slices.DeleteFunc(slices.Clone(suspects), func(s *suspect) bool { return s.Set == nil })
	faults := slices.DeleteFunc(slices.Clone(suspects), func(s *suspect) bool { return !s.isFault })
	mendingAllBut := func(left *suspect) (settings []string) {
		for _, s := range faults {
			if s != left {
				settings = append(settings, s.Set...)
			}
		}
		return settings
	}
	var trials [][]string
	trial := func(settings []string) int {
		i := slices.IndexFunc(trials, func(known []string) bool { return slices.Equal(known, settings) })
		if i < 0 {
			i, trials = len(trials), append(trials, settings)
		}
		return i
	}
	for _, s := range suspects {
		trial(s.Set)
	}
	if len(faults) < 2 {
		faults = nil
	}
	for _, s := range faults {
		trial(mendingAllBut(s))
		trial(mendingAllBut(nil))
	}
	results := make([]*simulation.Result, len(trials))
	err := parallel.Each(ctx, len(trials), func(float64) {}, func(ctx context.Context, i int) error {
		results[i], _ = f.simulation.TryWith(ctx, trials[i]) // A suspect whose mended model fails keeps its estimate.
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	for _, s := range suspects {
		f.price(s, f.Result, results[trial(s.Set)])
	}
	for _, s := range faults {
		asLast := *s
		f.price(&asLast, results[trial(mendingAllBut(s))], results[trial(mendingAllBut(nil))])
		if asLast.IsMeasured && asLast.share() > 2*s.share()+leastShare {
			*s = asLast
			s.isMasked = true
		}
	}
	return nil
}

// price gives a suspect the difference between two runs, if both ended and had as many ranks. A part of the run, such as one job,
// may gain notably more than the whole, and then counts instead.
func (f *finder) price(s *suspect, with, without *simulation.Result) {
	if with == nil || without == nil || len(with.Ends) != len(without.Ends) {
		return
	}
	s.whole, s.wholeName = f.whole()
	s.Cost, s.IsMeasured = new(f.simulation.Value(with)-f.simulation.Value(without)), true
	consider := func(name string, whole, saved float64) {
		if workload.Ratio(saved, whole) > s.share()+leastShare {
			s.Cost, s.whole, s.wholeName = &saved, whole, name
		}
	}
	for i, job := range f.Jobs {
		consider("the time of job "+job.Name, job.Seconds, with.Jobs[i].Seconds-without.Jobs[i].Seconds)
	}
	if latency := "max_latency_s"; f.isStaged() && s.share() < graveShare {
		consider("the worst latency of a block", f.Metrics[latency], with.Metrics[latency]-without.Metrics[latency])
	}
}
