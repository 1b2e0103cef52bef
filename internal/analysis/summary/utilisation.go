package summary

import (
	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

func utilisation(u *explain.Utilisation) Section {
	s := Section{ID: "utilisation", Title: "Utilisation of the busiest links and nodes (--json lists all)"}
	if u == nil {
		return s
	}
	var t Table
	add := func(name, place string, share float64, use string) {
		t.AddCells(Cell{Text: name, Place: place}, Cell{Text: explain.Percent(share)}, Cell{Text: use})
	}
	for _, l := range first(u.Links, shown) {
		add("link "+explain.Label(l.Port, l.To), l.Port, l.Share, "carries "+units.Format(float64(l.Bytes), "B"))
	}
	for _, n := range first(u.Nodes, shown) {
		if n.Busy > 0 {
			add("node "+n.Host, n.Host, n.Share, "cores busy for "+units.FormatSeconds(n.Busy)+" in all")
		}
		if n.ChipsBusy > 0 {
			add("cards of "+n.Host, n.Host, n.ChipsShare, "busy for "+units.FormatSeconds(n.ChipsBusy)+" in all")
		}
	}
	s.AddTable(t)
	return s
}
