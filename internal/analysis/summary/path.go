package summary

import (
	"fmt"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

func criticalPath(r *result.Result) Section {
	s, path := Section{ID: "critical-path", Title: "Critical path"}, r.CriticalPath
	if path == nil || r.Seconds == 0 {
		return s
	}
	var parts []string
	for name, seconds := range path.All {
		if seconds > 0 {
			parts = append(parts, name+" "+withShare(seconds, r.Seconds))
		}
	}
	s.Say(strings.Join(parts, ", ") + ".")
	t := Table{Header: []string{"duration", "start", "longest steps"}, Shown: shown}
	for _, step := range first(path.Steps, mostRows) {
		t.AddCells(Cell{Text: units.FormatSeconds(step.Duration)}, Cell{Text: units.FormatSeconds(step.Start)},
			Cell{Text: step.What, Range: &Range{step.Start, step.Start + step.Duration}})
	}
	s.AddTable(t)
	return s
}

func withShare(seconds, whole float64) string {
	return fmt.Sprintf("%s (%s)", units.FormatSeconds(seconds), explain.Percent(workload.Ratio(seconds, whole)))
}
