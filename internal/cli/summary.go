package cli

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// summarise gives the answer first, then what qualifies it, then the tables.
func summarise(r *cutthrough.Result) string {
	return describeAnswer(r) + describeAssumptions(r.Assumptions) + describeCost(r) + describeFaults(r.Faults) + describeMapper(r.Mapper) +
		notHonoured(r.NotHonoured) + describeUnused(r.Unused) + columns(metricRows(r)) +
		describeHPL(r.HPL) + describeBreakdown(r.Breakdown) + describeSeeds(r.Seeds) +
		describePath(r) + describeHotspots(r) + describeShares(r) + describeUtilisation(r.Utilisation) +
		describeRemedies(r.WhatIf) + describeLevels(r.Compare)
}

func describeAnswer(r *cutthrough.Result) string {
	placed := units.Count(r.Hosts, "host")
	if r.Ranks != r.Hosts {
		placed = units.Count(r.Ranks, "rank") + " on " + placed
	}
	text := fmt.Sprintf("Finished in %s: %s, %s, %s (%s level).\n",
		units.FormatSeconds(r.Seconds), units.Count(r.Messages, "message"), units.Format(float64(r.Bytes), "B"), placed, r.Network)
	for _, f := range r.Findings {
		verdict, _, _ := strings.Cut(f.Text, ": ") // A warning has the figures.
		text += strings.ToUpper(verdict[:1]) + verdict[1:] + ".\n"
	}
	if r.LimitedBy != "" {
		text += paragraph("Maximum throughput is limited by " + r.LimitedBy + ".")
	}
	for _, sentences := range r.Explanation {
		text += paragraph(sentences)
	}
	if first, last := slices.Min(r.RankFinish), r.Seconds; len(r.Metrics) == 0 && r.Explanation == nil && first < last {
		text += fmt.Sprintf("Rank %d finished first, at %s, and rank %d last.\n",
			slices.Index(r.RankFinish, first), units.FormatSeconds(first), slices.Index(r.RankFinish, last))
	}
	if r.ComputeRule != "" {
		text += paragraph(r.ComputeRule)
	}
	return text
}

// describeAssumptions leaves out the assumptions whose share rounds to nothing.
func describeAssumptions(assumptions []cutthrough.Assumption) (text string) {
	for _, a := range assumptions {
		if a.Share >= 0.005 {
			text += paragraph(fmt.Sprintf("The model does not state %s, so a typical %s is assumed; %.0f%% of the time depends on that value.", a.Key, units.Bandwidth(a.Value), 100*a.Share))
		}
	}
	return text
}

func describeUnused(unused []cutthrough.Unused) string {
	var keys []string
	for _, u := range unused {
		keys = append(keys, u.Key)
	}
	return listSettings("No effect in this run", keys, 24)
}

func describeHPL(runs []cutthrough.HPLRun) (text string) {
	for i, r := range runs {
		if i == 0 {
			text = fmt.Sprintf("\n%-10s %10s %5s %5s %5s %18s %22s\n%s\n", "T/V", "N", "NB", "P", "Q", "Time", "Gflops", strings.Repeat("-", 81))
		}
		text += fmt.Sprintf("%-10s %10d %5d %5d %5d %18.2f %22.4e\n", r.Variant, r.N, r.NB, r.P, r.Q, r.Seconds, r.Gflops)
	}
	return text
}

func describeBreakdown(timers []cutthrough.Timer) string {
	var rows [][]string
	for _, timer := range timers {
		if text := units.FormatSeconds(timer.Seconds); timer.Gflops > 0 {
			rows = append(rows, []string{timer.Name, text, "at " + units.FlopRate(timer.Gflops*1e9).String()})
		} else if timer.Seconds > 0 {
			rows = append(rows, []string{timer.Name, text, ""})
		}
	}
	if rows == nil {
		return ""
	}
	return "\nWhere the average rank's time goes:\n" + columns(rows)
}

func describeSeeds(study *cutthrough.Seeds) string {
	if study == nil {
		return ""
	}
	if !study.Varies {
		return fmt.Sprintf("\nAll %d seeds give the same result: nothing in this model is random.\n", study.Count)
	}
	rows := [][]string{{"", "mean", "standard deviation", "range"}}
	for _, name := range slices.Sorted(maps.Keys(study.Figures)) {
		f := study.Figures[name]
		deviation := fmt.Sprintf("%s (%.2g%%)", formatMetric(name, f.Deviation), 100*workload.Ratio(f.Deviation, math.Abs(f.Mean)))
		rows = append(rows, []string{metricLabel(name), formatMetric(name, f.Mean), deviation, formatMetric(name, f.Least) + " to " + formatMetric(name, f.Most)})
	}
	return fmt.Sprintf("\nOver %d seeds:\n", study.Count) + columns(rows)
}

func describeFaults(f *cutthrough.Faults) string {
	if f == nil || *f == (cutthrough.Faults{}) {
		return ""
	}
	return fmt.Sprintf("Packets lost, acknowledgements included: %d to bit errors, %d to dead links, %d to timeouts in switches.\n"+
		"Retransmissions: %d, of which %d were duplicates. Undetected bit errors: %d. Messages lost: %d.\n",
		f.Damaged, f.Severed, f.Reset, f.Resends, f.Duplicates, f.Corrupt, f.MessagesLost)
}

func describeMapper(m *cutthrough.Mapper) string {
	if m == nil {
		return ""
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
	return paragraph(text)
}
