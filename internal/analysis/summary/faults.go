package summary

import (
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

func faults(f *result.Faults) Section {
	s := Section{ID: "faults"}
	if f != nil && *f != (result.Faults{}) {
		s.Sayf("Packets lost, acknowledgements included: %d to bit errors, %d to dead links, %d to timeouts in switches.", f.Damaged, f.Severed, f.Reset)
		s.Sayf("Retransmissions: %d, of which %d were duplicates. Undetected bit errors: %d. Messages lost: %d.", f.Resends, f.Duplicates, f.Corrupt, f.MessagesLost)
	}
	return s
}

func mapper(m *result.Mapper) Section {
	s := Section{ID: "mapper"}
	if m == nil {
		return s
	}
	text := fmt.Sprintf("The mapper took %s to find the routes before the run. In all, it explored the network %s with %s.",
		units.FormatSeconds(m.FirstMap), units.Count(m.Explorations, "time"), units.Count(m.Probes, "probe"))
	var times []string
	for _, at := range m.Remaps {
		times = append(times, units.FormatSeconds(at))
	}
	if times != nil {
		text += " The routes changed at " + diag.List(times, 4) + "."
	}
	s.Say(text)
	var takeovers []string
	for _, t := range m.Takeovers {
		span := "at " + units.FormatSeconds(t.At)
		if t.Until != 0 {
			span = "from " + units.FormatSeconds(t.At) + " to " + units.FormatSeconds(t.Until)
		}
		takeovers = append(takeovers, diag.Printable(t.Host)+" "+span)
	}
	if takeovers != nil {
		s.Sayf("Hosts that no longer heard a mapper took over its work: %s.", diag.List(takeovers, 4))
	}
	return s
}
