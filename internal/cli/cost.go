package cli

import (
	"fmt"
	"strings"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

func describeCost(r *cutthrough.Result) (text string) {
	subject := "The whole machine"
	if r.Energy != nil {
		text += wrap("", fmt.Sprintf("%s takes %s at %s%s%s.", subject, units.Format(*r.Energy, "J"), units.Watts(r.MeanPower),
			flopsFor(r.FlopsPerWatt, "watt"), shares(r.CostByPart, r.MeanPower, func(p cutthrough.PartCost) float64 { return p.MeanPower })))
		subject = "It"
	}
	if r.Price > 0 {
		text += wrap("", fmt.Sprintf("%s costs %s%s%s.", subject, units.Dollars(r.Price),
			flopsFor(r.FlopsPerDollar, "dollar"), shares(r.CostByPart, r.Price, func(p cutthrough.PartCost) float64 { return p.Price })))
	}
	if r.TotalCost > r.Price {
		text += fmt.Sprintf("With a lifetime's electricity, its total cost is %s.\n", units.Dollars(r.TotalCost))
	}
	return text
}

func flopsFor(rate float64, noun string) string {
	if rate == 0 {
		return ""
	}
	return fmt.Sprintf(", or %s a %s", units.FlopRate(rate), noun)
}

// shares says how a total divides among the kinds of part.
func shares(parts []cutthrough.PartCost, total float64, of func(cutthrough.PartCost) float64) string {
	var each []string
	for _, p := range parts {
		if of(p) > 0 {
			each = append(each, units.Count(p.Count, p.Part)+" "+explain.Percent(of(p)/total))
		}
	}
	if each == nil {
		return ""
	}
	return " (" + strings.Join(each, ", ") + ")"
}
