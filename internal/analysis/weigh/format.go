package weigh

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// String gives the runs, and then a table for each kind of cost.
func (r *Result) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  machine\ttime\tuseful rate\tmean power\tparts\tinitial cost")
	for _, m := range r.Machines {
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\t%s\n", diag.Printable(m.Name), units.FormatSeconds(m.Seconds), orNone(units.FlopRate(m.FlopRate)),
			orNone(units.Watts(m.MeanPower)), orNone(units.Dollars(m.PartsPrice)), orNone(units.Dollars(m.InitialCost)))
	}
	write := func(basis string, of func(*Machine) *Standing) {
		fmt.Fprintf(table, "\nPerformance per dollar of %s, relative to %s, by the number of machines built:\n  machine", basis, diag.Printable(r.Machines[0].Name))
		for _, volume := range r.Volumes {
			fmt.Fprint(table, "\t", units.Grouped(float64(volume)))
		}
		fmt.Fprintf(table, "\tis best\treaches %g\n", r.Goal)
		for _, m := range r.Machines {
			fmt.Fprint(table, "  ", diag.Printable(m.Name))
			for _, times := range of(m).Times {
				fmt.Fprint(table, "\t", units.FormatExact(units.Round(times, 3)))
			}
			fmt.Fprintf(table, "\t%s\t%s\n", formatRanges(of(m).Wins), formatRanges(of(m).MeetsGoal))
		}
	}
	write("price", func(m *Machine) *Standing { return &m.ByPrice })
	if r.Machines[0].ByTotalCost != nil {
		write("total cost", func(m *Machine) *Standing { return m.ByTotalCost })
	}
	table.Flush()
	return r.answer() + "\n\n" + text.String()
}

// answer names the winners by price, in the order of their volumes.
func (r *Result) answer() string {
	from := map[int]string{}
	for _, m := range r.Machines {
		for _, won := range m.ByPrice.Wins {
			from[won.From] = diag.Printable(m.Name) + " (" + won.String() + ")"
		}
	}
	var winners []string
	for _, volume := range slices.Sorted(maps.Keys(from)) {
		winners = append(winners, from[volume])
	}
	return "Best performance per dollar, with the numbers of machines built at which it holds: " + strings.Join(winners, "; ") + "."
}

func (r Range) String() string {
	from, to := units.Grouped(float64(r.From)), units.Grouped(float64(r.To))
	switch {
	case r == Range{From: 1}:
		return "always"
	case r.To == 0:
		return "from " + from
	case r.To == r.From:
		return "at " + from
	}
	return from + " to " + to
}

func formatRanges(ranges []Range) string {
	var each []string
	for _, r := range ranges {
		each = append(each, r.String())
	}
	return cmp.Or(strings.Join(each, " and "), "never")
}

func orNone[Figure ~float64](figure Figure) string {
	if figure == 0 {
		return "-"
	}
	return fmt.Sprint(figure)
}
