package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// shown is how many of a list fit on one screen. The JSON has the rest.
const shown = 3

func first[T any](all []T) []T { return all[:min(len(all), shown)] }

func describePath(r *cutthrough.Result) string {
	path := r.CriticalPath
	if path == nil || r.Seconds == 0 {
		return ""
	}
	var parts []string
	for name, seconds := range path.All {
		if seconds > 0 {
			parts = append(parts, fmt.Sprintf("%s %s (%s)", name, units.FormatSeconds(seconds), explain.Percent(seconds/r.Seconds)))
		}
	}
	var rows [][2]string
	for _, step := range first(path.Steps) {
		rows = append(rows, [2]string{units.FormatSeconds(step.Duration), step.What + ", from " + units.FormatSeconds(step.Start)})
	}
	return "\n" + wrap("Critical path: ", strings.Join(parts, ", ")+". Its longest steps:") + columns(rows)
}

func describeHotspots(r *cutthrough.Result) string {
	if len(r.Hotspots) == 0 {
		return ""
	}
	var rows [][2]string
	for _, h := range first(r.Hotspots) {
		text := units.FormatSeconds(h.Delay)
		if len(h.Flows) > 0 {
			text += ", behind " + listFlows(h.Flows)
		}
		if len(h.Victims) > 0 {
			text += fmt.Sprintf("; %s of it hit %s", units.FormatSeconds(h.VictimDelay), listFlows(h.Victims))
		}
		rows = append(rows, [2]string{explain.Label(h.Port, h.To), text})
	}
	return fmt.Sprintf("\nHotspots: %s of waiting in the network, and %s more in senders' queues.\n",
		units.FormatSeconds(*r.Waiting), units.FormatSeconds(*r.SenderQueue)) + columns(rows)
}

func listFlows(flows []explain.FlowDelay) string {
	if len(flows) > 2 {
		return fmt.Sprintf("%s, %s and others", flows[0], flows[1])
	}
	if len(flows) == 2 {
		return fmt.Sprintf("%s and %s", flows[0], flows[1])
	}
	return flows[0].String()
}

func describeUse(u *cutthrough.Utilisation) string {
	if u == nil {
		return ""
	}
	var rows [][2]string
	for _, l := range first(u.Links) {
		rows = append(rows, [2]string{explain.Label(l.Port, l.To), explain.Percent(l.Share) + ", " + units.Format(float64(l.Bytes), "B")})
	}
	for _, n := range first(u.Nodes) {
		if n.Busy > 0 {
			rows = append(rows, [2]string{"node " + n.Host, explain.Percent(n.Share) + ", " + units.FormatSeconds(n.Busy)})
		}
		if n.ChipsBusy > 0 {
			rows = append(rows, [2]string{"cards of " + n.Host, explain.Percent(n.ChipsShare) + ", " + units.FormatSeconds(n.ChipsBusy)})
		}
	}
	return "\nThe busiest links and nodes (--json lists all):\n" + columns(rows)
}

var measures = map[string]string{"time_s": "time", "mean_latency_s": "mean latency"}

func describeRemedies(study *cutthrough.WhatIf) string {
	if study == nil {
		return ""
	}
	text := fmt.Sprintf("\nWhat if, by %s saved", measures[study.Measure])
	if study.Spread > 0 {
		text += " (seeds differ by " + units.FormatSeconds(study.Spread) + ")"
	}
	text += ":\n"
	for i, r := range study.Remedies {
		var outcome string
		switch change := max(r.Saved, -r.Saved); {
		case r.Failure != "":
			outcome = "no result: " + r.Failure
		case r.Saved == 0:
			outcome = "no change"
		default:
			verb := map[bool]string{true: "saves", false: "costs"}[r.Saved > 0]
			outcome = fmt.Sprintf("%s %s (%s)", verb, units.FormatSeconds(change), explain.Percent(workload.Ratio(change, study.Base)))
		}
		if r.WithinSpread {
			outcome += ", within the spread between seeds"
		}
		var words []string
		for _, setting := range r.Set {
			words = append(words, "--set", setting)
		}
		text += diag.Printable(fmt.Sprintf("  %d. %s: %s  %s", i+1, r.Change, outcome, fileio.ShellWords(words))) + "\n"
	}
	return text
}

func describeLevels(study *cutthrough.Comparison) string {
	if study == nil {
		return ""
	}
	var rows [][2]string
	for _, l := range study.Levels {
		text := "no result: " + l.Failure
		if l.Failure == "" {
			text = fmt.Sprintf("%s, for %s in %s. %s", units.FormatSeconds(l.Value), units.Count(l.Events, "event"),
				units.FormatSeconds(l.Took.Round(100*time.Microsecond).Seconds()), l.Misses)
		}
		rows = append(rows, [2]string{l.Network, text})
	}
	return fmt.Sprintf("\nThe %s at each level, and what it cost to simulate:\n", measures[study.Measure]) + columns(rows)
}
