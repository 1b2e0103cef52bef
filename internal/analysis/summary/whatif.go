package summary

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/whatif"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

var measures = map[string]string{"time_s": "time", "mean_latency_s": "mean latency"}

func whatIf(study *whatif.Study) Section {
	s := Section{ID: "what-if", Title: "What if one thing changed?"}
	if study == nil {
		return s
	}
	text := fmt.Sprintf("Each change was simulated alone, and is ranked by the %s saved.", measures[study.Measure])
	if study.Spread > 0 {
		text += " Changing only the random seed makes a difference of up to " + units.FormatSeconds(study.Spread) + "."
	}
	s.Say(text)
	t := Table{Prose: true}
	for i, r := range study.Remedies {
		var outcome string
		base := cmp.Or(r.Base, study.Base)
		switch {
		case strings.HasPrefix(r.Failure, "untried"):
			outcome = r.Failure
		case r.Failure != "":
			outcome = "no result: " + r.Failure
		case r.Saved == 0:
			outcome = "no effect"
		case r.Saved > 0:
			outcome = "saves " + withShare(r.Saved, base)
		default:
			outcome = "adds " + withShare(-r.Saved, base)
		}
		if r.WithinSpread {
			outcome += ", which may be random noise"
		}
		if r.Network != "" && r.Failure == "" {
			outcome = "at the " + r.Network + " level, which gives " + units.FormatSeconds(r.Base) + " without it, " + outcome
		}
		var words []string
		for _, setting := range r.Set {
			words = append(words, "--set", setting)
		}
		t.AddCells(Cell{Text: fmt.Sprintf("%d. %s: %s, with", i+1, r.Change, outcome)}, Cell{Text: fileio.ShellWords(words), Code: true})
	}
	s.AddTable(t)
	return s
}
