package summary

import (
	"fmt"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/compare"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// Levels is the section of --compare, which is all that a deadlocked run has to show.
func Levels(study *compare.Study) Section {
	if study == nil {
		return Section{}
	}
	var t Table
	for _, l := range study.Levels {
		text := "no result: " + l.Failure
		if l.Failure == "" {
			effort := units.Count(l.Events, "event")
			if l.Took > 0 {
				effort = fmt.Sprintf("took %s to simulate, with %s", units.FormatSeconds(l.Took.Round(100*time.Microsecond).Seconds()), effort)
			}
			text = fmt.Sprintf("%s (%s). %s", units.FormatSeconds(l.Value), effort, l.Misses)
		}
		t.Add(l.Network, text)
	}
	s := Section{ID: "levels", Title: fmt.Sprintf("The predicted %s at each level of detail, coarsest first", measures[study.Measure])}
	s.AddTable(t)
	return s
}
