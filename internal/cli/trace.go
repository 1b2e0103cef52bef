package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/replay/recording"
)

const (
	functionsShown = 10
	sharesShown    = 6
	// matrixSide is the most rows and columns that fit on a screen.
	matrixSide = 16
)

// checkTrace is check for a recorded program without a machine.
func checkTrace(command *cobra.Command, path string, asJSON bool) error {
	r, err := recording.Load(command.Context(), path, diag.Pos{})
	if err != nil {
		return err
	}
	summary, err := r.Summary()
	if err != nil {
		return err
	}
	warnings := new(diag.Warnings).Clone()
	r.Tally.Warn(r.Header, warnings)
	return present(command, map[string]any{"format": 1, "trace": summary, "warnings": warnings.Texts}, warnings.Texts, asJSON,
		func() string { return strings.TrimPrefix(describeTrace(summary), "\n") })
}

func describeTrace(s *cutthrough.TraceSummary) string {
	if s == nil {
		return ""
	}
	article := "A"
	if s.Incomplete != "" {
		article = "An incomplete"
	}
	text := fmt.Sprintf("\n%s trace of %s, with %s in %s.\n", article, units.Count(s.Ranks, "rank"), units.Count(s.Calls, "call"), units.Count(s.Communicators, "communicator"))
	var rows [][2]string
	if s.Program != "" {
		rows = append(rows, [2]string{"program", s.Program})
	}
	if s.Library != "" && s.IsWallTime {
		rows = append(rows, [2]string{"traced by", s.Library})
	} else if s.Library != "" {
		rows = append(rows, [2]string{"library", s.Library})
	}
	computing := units.FormatSeconds(s.Compute) + " of " + mpitrace.Clock(s.IsWallTime) + ", over all ranks"
	if s.Awaited > 0 {
		computing += fmt.Sprintf(", of which %s in threads and child processes that a rank waited for", units.FormatSeconds(s.Awaited))
	}
	if s.Polling > 0 {
		computing += fmt.Sprintf("; %s more, between polls, counts as waiting", units.FormatSeconds(s.Polling))
	}
	rows = append(rows, [2]string{"computing", computing})
	if s.LacksBlocked {
		rows = append(rows, [2]string{"blocked", "not measured when this trace was recorded"})
	} else if s.Blocked > 0 {
		rows = append(rows, [2]string{"blocked", units.FormatSeconds(s.Blocked) + " over all ranks, asleep or on a disk or a device"})
	}
	rows = append(rows, [2]string{"messages", fmt.Sprintf("%s of %s in all, besides those inside collectives", units.Count(s.Messages, "message"), units.Format(float64(s.Bytes), "B"))})
	text += columns(rows) + "\n" + mostOf("Calls", len(s.Functions), functionsShown) + ":\n"
	rows = nil
	for _, f := range s.Functions[:min(len(s.Functions), functionsShown)] {
		use := units.Count(f.Calls, "call")
		if f.Bytes > 0 {
			use += ", " + units.Format(float64(f.Bytes), "B")
		}
		if f.Unmodelled > 0 {
			use += ", not modelled"
		}
		rows = append(rows, [2]string{f.Name, use})
	}
	return text + columns(rows) + describeTraffic(s)
}

func mostOf(title string, count, shown int) string {
	if count > shown {
		return fmt.Sprintf("%s (--json lists all %d)", title, count)
	}
	return title
}

// describeTraffic draws the matrix, in blocks of ranks if it is large.
func describeTraffic(s *cutthrough.TraceSummary) string {
	if s.Messages == 0 {
		return ""
	}
	block := units.CeilDiv(s.Ranks, matrixSide)
	side := units.CeilDiv(s.Ranks, block)
	var cells [matrixSide][matrixSide]mpitrace.Traffic
	for _, t := range s.Traffic {
		cell := &cells[t.From/block][t.To/block]
		cell.Messages, cell.Bytes = cell.Messages+t.Messages, cell.Bytes+t.Bytes
	}
	text := "\nBytes from each rank (down) to each (across):\n"
	if block > 1 {
		text = fmt.Sprintf("\nBytes from each block of %d ranks (down) to each (across); --json has every pair:\n", block)
	}
	line := func(label string, cell func(column int) string) {
		text += fmt.Sprintf("  %5s", label)
		for column := range side {
			text += fmt.Sprintf(" %5s", cell(column))
		}
		text += "\n"
	}
	line("", func(to int) string { return strconv.Itoa(to * block) })
	for from := range side {
		line(strconv.Itoa(from*block), func(to int) string {
			if cells[from][to].Messages == 0 {
				return "."
			}
			return threeDigits(float64(cells[from][to].Bytes))
		})
	}
	return text
}

// threeDigits spells a number in at most five characters, as "1.25M".
func threeDigits(value float64) string {
	return strings.ReplaceAll(units.Format(units.Round(value, 3), ""), " ", "")
}

// describeShares says where a recorded program's time goes.
func describeShares(r *cutthrough.Result) (text string) {
	if r.CriticalPath == nil {
		return ""
	}
	spell := func(seconds float64) string {
		return fmt.Sprintf("%s (%s)", units.FormatSeconds(seconds), explain.Percent(workload.Ratio(seconds, r.Seconds)))
	}
	list := func(title, when string, shares []cutthrough.Share) {
		var rows [][2]string
		for _, s := range shares[:min(len(shares), sharesShown)] {
			use := fmt.Sprintf("%s in %s, %s computing", spell(s.MPI), units.Count(s.Calls, "call"), spell(s.Compute))
			if s.Blocked > 0 {
				use += " and " + spell(s.Blocked) + " blocked"
			}
			rows = append(rows, [2]string{s.Name, use + when})
		}
		if rows != nil {
			text += "\n" + mostOf(title, len(shares), sharesShown) + ":\n" + columns(rows)
		}
	}
	list("A mean rank's time by phase", "", r.Phases)
	list("A mean rank's time by call site", " before", r.CallSites)
	return text
}
