// Package findings names the causes of a run's lost time.
//
// Each file looks for one family of causes in what the run counted, and estimates their cost. On request the cost is measured
// instead, by running the model again without the cause; a suspect that then costs nothing is dropped.
package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/parallel"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

const (
	// leastShare is the cost, as a share of the run, from which a cause is worth a line.
	leastShare = 0.02
	// graveShare is the cost from which a faulty part is named before all that may be its effects.
	graveShare = 0.04
)

// A suspect is a finding that has yet to be priced and ranked. Its Text has no cost and no remedy yet.
type suspect struct {
	workload.Finding
	// whole is the time of which Cost is a share, and wholeName says what that is, as in "the run".
	whole     float64
	wholeName string
	// isFault marks a part that is worse than its peers, or broken.
	isFault bool
	// isCertain keeps the finding whatever it costs. needsProof drops it unless its cost has been measured.
	isCertain, needsProof bool
	// otherwise, unless it is nil, is what to say in its place if Set turns out to save nothing.
	otherwise *suspect
}

// A finder looks at one run.
type finder struct {
	explain.Run
	simulation *simulation.Simulation
	machine    *model.Machine
	// classes has a port of each cable, grouped with its peers. It is nil if the run has not used the network.
	classes [][]int32
}

// Find returns a run's findings, worst first. If it measures, as it always does for a short run, it reruns the model once
// for each suspect that has a remedy to try.
func Find(ctx context.Context, s *simulation.Simulation, run explain.Run, measures bool) ([]workload.Finding, error) {
	f := &finder{Run: run, simulation: s, machine: &s.Model.Machine}
	var suspects []*suspect
	for _, known := range run.Findings {
		suspects = append(suspects, &suspect{Finding: known, isCertain: true, whole: run.Time.Seconds(), wholeName: "the run"})
	}
	for _, find := range []func() *suspect{
		f.outage, f.removedCable, f.slowCable, f.longCable, f.slowNode, f.smallBuffer, f.fullSRAM, f.interference,
		f.collision, f.unevenWork, f.coarseLevel, f.idleResources,
	} {
		if found := find(); found != nil {
			suspects = append(suspects, found)
		}
	}
	if (measures || run.IsShort()) && !run.IsPartial {
		err := parallel.Each(ctx, len(suspects), func(float64) {}, func(ctx context.Context, i int) error {
			f.measure(ctx, suspects[i])
			return ctx.Err()
		})
		if err != nil {
			return nil, fmt.Errorf("interrupted while measuring what the findings cost: %w", err)
		}
	}
	return rank(suspects), nil
}

// suspect starts one whose cost is unknown.
func (f *finder) suspect(kind, where, format string, args ...any) *suspect {
	s := &suspect{Finding: workload.Finding{Kind: kind, Where: where, Text: fmt.Sprintf(format, args...)}, whole: f.simulation.Value(f.Result), wholeName: "the run"}
	if f.IsOpenLoop {
		s.wholeName = "the mean latency"
	}
	return s
}

// estimate gives a suspect the extra time for which it keeps some part busy. That says nothing of a run whose sources set its length.
func (f *finder) estimate(s *suspect, seconds float64) {
	switch {
	case seconds < leastShare*f.Time.Seconds():
		s.needsProof = true
	case !f.IsOpenLoop && !f.isStaged():
		s.Cost = new(min(seconds, f.Time.Seconds()))
	}
}

// measure leaves a suspect as it is if the model fails without the cause. A part of the run, such as one job,
// may gain notably more than the whole, and then counts instead.
func (f *finder) measure(ctx context.Context, s *suspect) {
	if s.Set == nil || s.IsMeasured {
		return
	}
	mended, err := f.simulation.With(ctx, s.Set)
	if err != nil {
		return
	}
	result, err := mended.Run(ctx, nil, nil)
	if err != nil {
		return
	}
	s.Cost, s.IsMeasured = new(s.whole-mended.Value(result)), true
	consider := func(name string, before, after float64) {
		if workload.Ratio(before-after, before) > s.share()+leastShare {
			s.Cost, s.whole, s.wholeName = new(before-after), before, name
		}
	}
	for i, job := range f.Jobs {
		consider("the time of job "+job.Name, job.Seconds, result.Jobs[i].Seconds)
	}
	if f.isStaged() && s.share() < graveShare {
		consider("the worst latency of a block", f.Metrics["max_latency_s"], result.Metrics["max_latency_s"])
	}
}

func (f *finder) isStaged() bool {
	_, is := f.simulation.Workload.(workload.Staged)
	return is
}

func (s *suspect) share() float64 {
	if s.Cost == nil {
		return 0
	}
	return workload.Ratio(*s.Cost, s.whole)
}

func (s *suspect) stands() bool {
	if s.IsMeasured {
		return s.isCertain || s.share() >= leastShare
	}
	return !s.needsProof
}

// urgency puts first what makes the run impossible, then faulty parts, since the other findings are often their effects.
func (s *suspect) urgency() int {
	switch {
	case s.Kind == workload.OutOfMemory:
		return 5
	case s.isFault && s.isCertain:
		return 4
	case s.isFault && (s.Cost == nil || s.share() >= graveShare):
		return 3
	case s.Kind == workload.Overloaded:
		return 2
	case s.Kind != workload.IdleResources:
		return 1
	}
	return 0
}

func rank(suspects []*suspect) (ranked []workload.Finding) {
	var standing []*suspect
	for _, s := range suspects {
		if s.stands() {
			standing = append(standing, s)
		} else if s.otherwise != nil {
			standing = append(standing, s.otherwise)
		}
	}
	slices.SortStableFunc(standing, func(a, b *suspect) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(b.share(), a.share()))
	})
	for _, s := range standing {
		if s.share() <= 0 { // An outage, say, is named although the run is no faster without it.
			s.Cost, s.IsMeasured = nil, false
		}
		s.Text += ". " + s.describeRemedy()
		ranked = append(ranked, s.Finding)
	}
	return ranked
}

func (s *suspect) describeRemedy() string {
	if s.Cost == nil {
		return "The remedy is " + s.Remedy
	}
	verb := "may save about"
	if s.IsMeasured {
		verb = "saves"
	}
	return fmt.Sprintf("%s%s %s %s (%s of %s)", strings.ToUpper(s.Remedy[:1]), s.Remedy[1:], verb, units.FormatSeconds(*s.Cost), explain.Percent(s.share()), s.wholeName)
}

// andOthers names the rest of a list whose first has been described.
func andOthers(names []string, noun string) string {
	if len(names) == 1 {
		return ""
	}
	return fmt.Sprintf("; so too %s (%s)", units.Count(len(names)-1, "other "+noun), diag.List(names[1:], 3))
}

// median returns the middle value. Of two, it is the later in the order.
func median[T any](values []T, order func(a, b T) int) T {
	return slices.SortedStableFunc(slices.Values(values), order)[len(values)/2]
}

// isMinority reports whether some parts are few enough among their peers to be faulty, rather than a second kind of part.
func isMinority(some, all int) bool { return some == 1 || 3*some < all }
