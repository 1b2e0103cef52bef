package cli

import (
	"fmt"
	"math"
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

func first[T any](all []T, most int) []T { return all[:min(len(all), most)] }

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
	rows := [][]string{{"duration", "start", "longest steps"}}
	for _, step := range first(path.Steps, shown) {
		rows = append(rows, []string{units.FormatSeconds(step.Duration), units.FormatSeconds(step.Start), step.What})
	}
	return "\n" + paragraph("Critical path: "+strings.Join(parts, ", ")+".") + columns(rows)
}

func describeHotspots(r *cutthrough.Result) string {
	if len(r.Hotspots) == 0 {
		return ""
	}
	var rows [][]string
	for _, h := range first(r.Hotspots, shown) {
		text := units.FormatSeconds(h.Delay)
		if len(h.Flows) > 0 {
			text += " behind " + listFlows(h.Flows)
		}
		if len(h.Victims) > 0 {
			text += fmt.Sprintf("; %s of that was lost by %s, bound for other ports (head-of-line blocking)", units.FormatSeconds(h.VictimDelay), listFlows(h.Victims))
		}
		rows = append(rows, []string{explain.Label(h.Port, h.To), text})
	}
	return fmt.Sprintf("\nHotspots. Summed over all traffic, waiting is %s in the network and %s at the senders. By port:\n",
		units.FormatSeconds(*r.Waiting), units.FormatSeconds(*r.SenderQueue)) + columns(rows)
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

func describeUtilisation(u *cutthrough.Utilisation) string {
	if u == nil {
		return ""
	}
	var rows [][]string
	for _, l := range first(u.Links, shown) {
		rows = append(rows, []string{"link " + explain.Label(l.Port, l.To), explain.Percent(l.Share), "carries " + units.Format(float64(l.Bytes), "B")})
	}
	for _, n := range first(u.Nodes, shown) {
		if n.Busy > 0 {
			rows = append(rows, []string{"node " + n.Host, explain.Percent(n.Share), "cores busy for " + units.FormatSeconds(n.Busy) + " in all"})
		}
		if n.ChipsBusy > 0 {
			rows = append(rows, []string{"cards of " + n.Host, explain.Percent(n.ChipsShare), "busy for " + units.FormatSeconds(n.ChipsBusy) + " in all"})
		}
	}
	return "\nUtilisation of the busiest links and nodes (--json lists all):\n" + columns(rows)
}

var measures = map[string]string{"time_s": "time", "mean_latency_s": "mean latency"}

func describeRemedies(study *cutthrough.WhatIf) string {
	if study == nil {
		return ""
	}
	text := fmt.Sprintf("What if one thing changed? Each change was simulated alone, and is ranked by the %s saved.", measures[study.Measure])
	if study.Spread > 0 {
		text += " Changing only the random seed makes a difference of up to " + units.FormatSeconds(study.Spread) + "."
	}
	text = "\n" + paragraph(text)
	for i, r := range study.Remedies {
		var outcome string
		switch change := math.Abs(r.Saved); {
		case r.Failure != "":
			outcome = "no result: " + r.Failure
		case r.Saved == 0:
			outcome = "no effect"
		default:
			verb := map[bool]string{true: "saves", false: "adds"}[r.Saved > 0]
			outcome = fmt.Sprintf("%s %s (%s)", verb, units.FormatSeconds(change), explain.Percent(workload.Ratio(change, study.Base)))
		}
		if r.WithinSpread {
			outcome += ", which may be random noise"
		}
		var words []string
		for _, setting := range r.Set {
			words = append(words, "--set", setting)
		}
		text += diag.Printable(fmt.Sprintf("  %d. %s: %s, with %s", i+1, r.Change, outcome, fileio.ShellWords(words))) + "\n"
	}
	return text
}

func describeLevels(study *cutthrough.Comparison) string {
	if study == nil {
		return ""
	}
	var rows [][]string
	for _, l := range study.Levels {
		text := "no result: " + l.Failure
		if l.Failure == "" {
			text = fmt.Sprintf("%s (took %s to simulate, with %s). %s", units.FormatSeconds(l.Value),
				units.FormatSeconds(l.Took.Round(100*time.Microsecond).Seconds()), units.Count(l.Events, "event"), l.Misses)
		}
		rows = append(rows, []string{l.Network, text})
	}
	return fmt.Sprintf("\nThe predicted %s at each level of detail, coarsest first:\n", measures[study.Measure]) + columns(rows)
}

// describeShares says where a recorded program's time goes.
func describeShares(r *cutthrough.Result) (text string) {
	const sharesShown = 6
	if r.CriticalPath == nil {
		return ""
	}
	withShare := func(seconds float64) string {
		return fmt.Sprintf("%s (%s)", units.FormatSeconds(seconds), explain.Percent(workload.Ratio(seconds, r.Seconds)))
	}
	list := func(title, when string, shares []cutthrough.Share) {
		var rows [][]string
		for _, s := range first(shares, sharesShown) {
			use := fmt.Sprintf("%s in %s, %s computing", withShare(s.MPI), units.Count(s.Calls, "MPI call"), withShare(s.Compute))
			if s.Blocked > 0 {
				use += " and " + withShare(s.Blocked) + " blocked"
			}
			rows = append(rows, []string{s.Name, use + when})
		}
		if rows != nil {
			text += "\n" + listTitle(title, len(shares), sharesShown) + ":\n" + columns(rows)
		}
	}
	list("The average rank's time by phase", "", r.Phases)
	list("The average rank's time by call site", " beforehand", r.CallSites)
	return text
}
