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

func summarise(r *cutthrough.Result) string {
	placed := units.Count(r.Hosts, "host")
	if r.Ranks != r.Hosts {
		placed = units.Count(r.Ranks, "rank") + " on " + placed
	}
	text := fmt.Sprintf("Finished in %s: %s, %s, %s (%s level).\n",
		units.FormatSeconds(r.Seconds), units.Count(r.Messages, "message"), units.Format(float64(r.Bytes), "B"), placed, r.Network)
	text += describeFindings(r.Findings)
	for _, paragraph := range r.Explanation {
		text += wrap("", paragraph)
	}
	if first, last := slices.Min(r.RankFinish), r.Seconds; len(r.Metrics) == 0 && r.Explanation == nil && first < last {
		text += fmt.Sprintf("Rank %d finished first, at %s, and rank %d last.\n",
			slices.Index(r.RankFinish, first), units.FormatSeconds(first), slices.Index(r.RankFinish, last))
	}
	text += describeAssumptions(r.Assumptions) + describeCost(r)
	if r.ComputeRule != "" {
		text += wrap("", r.ComputeRule)
	}
	if r.LimitedBy != "" {
		text += fmt.Sprintf("The highest rate is set by %s.\n", diag.Printable(r.LimitedBy))
	}
	return text + describeFaults(r.Faults) + describeMapper(r.Mapper) + notHonoured(r.NotHonoured) + describeUnused(r.Unused) + columns(metricRows(untimed(r))) +
		describeHPL(r.HPL) + describeBreakdown(r.Breakdown) + describeSeeds(r.Seeds) + describePath(r) + describeHotspots(r) + describeShares(r) + describeUse(r.Utilisation) + describeRemedies(r.WhatIf) + describeLevels(r.Compare)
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
	var rows [][2]string
	for _, timer := range timers {
		if text := units.FormatSeconds(timer.Seconds); timer.Gflops > 0 {
			rows = append(rows, [2]string{timer.Name, fmt.Sprintf("%-10s at %s", text, units.FlopRate(timer.Gflops*1e9))})
		} else if timer.Seconds > 0 {
			rows = append(rows, [2]string{timer.Name, text})
		}
	}
	if rows == nil {
		return ""
	}
	return "\nWhere a rank's time goes:\n" + columns(rows)
}

func describeSeeds(study *cutthrough.Seeds) string {
	if study == nil {
		return ""
	}
	var rows [][2]string
	for _, name := range slices.Sorted(maps.Keys(study.Figures)) {
		f, spell := study.Figures[name], func(value float64) string { _, text := formatMetric(name, value); return text }
		label, _ := formatMetric(name, 0)
		rows = append(rows, [2]string{label, fmt.Sprintf("mean %s, standard deviation %s (%.2g%%), from %s to %s",
			spell(f.Mean), spell(f.Deviation), 100*workload.Ratio(f.Deviation, math.Abs(f.Mean)), spell(f.Least), spell(f.Most))})
	}
	if !study.Varies {
		return fmt.Sprintf("\nAll %d seeds give the same: nothing in this model is random.\n", study.Count)
	}
	return fmt.Sprintf("\nOver %d seeds:\n", study.Count) + columns(rows)
}

func describeFaults(f *cutthrough.Faults) string {
	if f == nil || *f == (cutthrough.Faults{}) {
		return ""
	}
	return fmt.Sprintf("Packets: %d damaged, %d cut off by dead links, %d reset, %d corrupt but unnoticed; %d resent, %d of them needlessly.\n"+
		"Messages lost: %d.\n", f.Damaged, f.Severed, f.Reset, f.Corrupt, f.Resends, f.Duplicates, f.MessagesLost)
}

func describeMapper(m *cutthrough.Mapper) string {
	if m == nil {
		return ""
	}
	text := fmt.Sprintf("The mapper took %s before the run, and explored %s with %s.",
		units.FormatSeconds(m.FirstMap), units.Count(m.Explorations, "time"), units.Count(m.Probes, "probe"))
	var times []string
	for _, at := range m.Remaps {
		times = append(times, units.FormatSeconds(at))
	}
	if times != nil {
		text += " It changed the routes at " + diag.List(times, 4) + "."
	}
	return text + "\n"
}
