package summary

import (
	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

// assumptions leaves out those whose share rounds to nothing.
func assumptions(all []simulation.Assumption) Section {
	s := Section{ID: "assumptions"}
	for _, a := range all {
		if a.Share >= 0.005 {
			s.Sayf("The model does not state %s, so a typical %s is assumed; %.0f%% of the time depends on that value.", a.Key, units.Bandwidth(a.Value), 100*a.Share)
		}
	}
	return s
}

// settings names those that the run did not follow.
func settings(r *result.Result) Section {
	var unused []string
	for _, u := range r.Unused {
		unused = append(unused, u.Key)
	}
	s := Section{ID: "settings"}
	s.Say(NotHonoured(r.NotHonoured))
	s.Say(listSettings("No effect in this run", unused, 24))
	return s
}

// NotHonoured returns a sentence that names the settings, if there are any.
func NotHonoured(keys []string) string { return listSettings("Not honoured", keys, 12) }

func listSettings(title string, keys []string, most int) string {
	if len(keys) == 0 {
		return ""
	}
	return title + ": " + diag.List(keys, most) + "."
}
