package summary

import (
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// answer holds the first lines: the time, the findings, the limit and the explanation.
func answer(r *result.Result) Section {
	s := Section{ID: "answer"}
	placed := units.Count(r.Hosts, "host")
	if r.Ranks != r.Hosts {
		placed = units.Count(r.Ranks, "rank") + " on " + placed
	}
	s.Sayf("Finished in %s: %s, %s, %s (%s level).",
		units.FormatSeconds(r.Seconds), units.Count(r.Messages, "message"), units.Format(float64(r.Bytes), "B"), placed, r.Network)
	for _, f := range r.Findings {
		verdict, _, _ := strings.Cut(f.Text, ": ") // A warning has the figures.
		s.Say(strings.ToUpper(verdict[:1]) + verdict[1:] + ".")
	}
	if r.LimitedBy != "" {
		s.Say("Maximum throughput is limited by " + r.LimitedBy + ".")
	}
	for _, sentences := range r.Explanation {
		s.Say(sentences)
	}
	if first, last := slices.Min(r.RankFinish), r.Seconds; len(r.Metrics) == 0 && r.Explanation == nil && first < last {
		s.Sayf("Rank %d finished first, at %s, and rank %d last.",
			slices.Index(r.RankFinish, first), units.FormatSeconds(first), slices.Index(r.RankFinish, last))
	}
	s.Say(r.ComputeRule)
	return s
}
