package summary

import (
	"fmt"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload/linalg/hpl"
)

// hplRuns keeps the layout of HPL's own output, for the scripts that read it.
func hplRuns(runs []hpl.Row) Section {
	s := Section{ID: "hpl"}
	if len(runs) == 0 {
		return s
	}
	text := fmt.Sprintf("%-10s %10s %5s %5s %5s %18s %22s\n%s", "T/V", "N", "NB", "P", "Q", "Time", "Gflops", strings.Repeat("-", 81))
	for _, r := range runs {
		text += fmt.Sprintf("\n%-10s %10d %5d %5d %5d %18.2f %22.4e", r.Variant, r.N, r.NB, r.P, r.Q, r.Seconds, r.Gflops)
	}
	s.AddParagraph(Cell{Text: text, Code: true})
	return s
}

func breakdown(timers []hpl.Timer) Section {
	var t Table
	for _, timer := range timers {
		if text := units.FormatSeconds(timer.Seconds); timer.Gflops > 0 {
			t.Add(timer.Name, text, "at "+units.FlopRate(timer.Gflops*1e9).String())
		} else if timer.Seconds > 0 {
			t.Add(timer.Name, text, "")
		}
	}
	s := Section{ID: "breakdown", Title: "Where the average rank's time goes"}
	s.AddTable(t)
	return s
}
