package summary

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/seeds"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

func overSeeds(study *seeds.Study) Section {
	if study == nil {
		return Section{}
	}
	s := Section{ID: "seeds", Title: fmt.Sprintf("Over %d seeds", study.Count)}
	if !study.Varies {
		s.Say("Every seed gives the same result: nothing in this model is random.")
		return s
	}
	t := Table{Header: []string{"", "mean", "standard deviation", "range"}}
	for _, name := range slices.Sorted(maps.Keys(study.Figures)) {
		f := study.Figures[name]
		deviation := fmt.Sprintf("%s (%.2g%%)", FormatMetric(name, f.Deviation), 100*workload.Ratio(f.Deviation, math.Abs(f.Mean)))
		t.Add(MetricLabel(name), FormatMetric(name, f.Mean), deviation, FormatMetric(name, f.Least)+" to "+FormatMetric(name, f.Most))
	}
	s.AddTable(t)
	return s
}
