package summary

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

func hotspots(r *result.Result) Section {
	s := Section{ID: "hotspots", Title: "Hotspots"}
	if len(r.Hotspots) == 0 {
		return s
	}
	t := Table{Header: []string{"port", "time lost", "all its waiting, summed over the traffic"}, Shown: shown}
	for _, h := range first(r.Hotspots, mostRows) {
		text := units.FormatSeconds(h.Delay)
		if h.SRAMDelay > h.Delay/2 {
			text += ", mostly before the full SRAM of " + h.To
		} else if len(h.Flows) > 0 {
			text += " behind " + listFlows(h.Flows)
		}
		if len(h.Victims) > 0 {
			text += fmt.Sprintf("; %s of that was lost by %s, bound for other ports (head-of-line blocking)", units.FormatSeconds(h.VictimDelay), listFlows(h.Victims))
		}
		lost := units.FormatSeconds(h.Lost)
		if r.Partial != "" && h.Lost == 0 {
			lost = "unknown"
		}
		t.AddCells(Cell{Text: explain.Label(h.Port, h.To), Place: h.Port}, Cell{Text: lost}, Cell{Text: text})
	}
	s.AddTable(t)
	if !slices.IsSortedFunc(first(r.Hotspots, shown), func(a, b explain.Hotspot) int { return cmp.Compare(b.Lost, a.Lost) }) {
		s.Say("Ports whose losses are nearly equal rank by all their waiting.")
	}
	s.Sayf("Summed over all traffic, waiting is %s in the network and %s at the senders.", units.FormatSeconds(*r.Waiting), units.FormatSeconds(*r.SenderQueue))
	return s
}

func listFlows(flows []explain.FlowDelay) string {
	switch len(flows) {
	case 1:
		return "flow " + flows[0].String()
	case 2:
		return fmt.Sprintf("flows %s and %s", flows[0], flows[1])
	}
	return fmt.Sprintf("flows %s, %s and others", flows[0], flows[1])
}
