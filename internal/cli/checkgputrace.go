package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/chakra"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
	"github.com/cutthrough-sim/cutthrough/internal/formats/kineto"
)

// checkGPUTrace is check for a trace of GPUs without a machine.
func checkGPUTrace(command *cobra.Command, kind, path string, asJSON bool) (err error) {
	var trace *gputrace.Trace
	warnings := new(diag.Warnings).Clone()
	if kind == "chakra" {
		trace, err = chakra.Read(command.Context(), path, "", diag.Pos{}, warnings)
	} else {
		trace, err = kineto.Read(command.Context(), path, diag.Pos{}, warnings)
	}
	if err != nil {
		return err
	}
	summary := trace.Summary()
	return present(command, map[string]any{"format": 1, "gpu_trace": summary, "warnings": warnings.Texts}, warnings.Texts, asJSON,
		func() string { return strings.TrimPrefix(describeGPUTrace(summary), "\n") })
}

func describeGPUTrace(s *cutthrough.GPUTraceSummary) string {
	if s == nil {
		return ""
	}
	ranks := units.Count(s.Ranks, "rank")
	if s.Ranks == 0 {
		ranks = "one rank, which does not say how many there were"
	} else if s.Files < s.Ranks {
		ranks = "one rank, which stands for all " + ranks
	}
	var rows [][]string
	add := func(name, text string) { rows = append(rows, []string{name, text}) }
	if s.GPU != "" {
		add("recorded on", diag.Printable(s.GPU))
	}
	if s.Host.Count > 0 {
		add("host", describeTally(s.Host, "operation", s))
	}
	if s.Kernels.Count > 0 {
		text := describeTally(s.Kernels, "kernel", s)
		if s.Untimed > 0 {
			text += fmt.Sprintf("; %s with work to be priced, and no recorded time", units.Grouped(float64(s.Untimed)))
		}
		add("computing", text)
	}
	if s.Collectives.Count > 0 {
		add("collectives", describeTally(s.Collectives, "call", s))
	}
	if s.Sends.Count > 0 {
		add("sends", describeTally(s.Sends, "send", s)+", each with its receive")
	}
	streams := units.Count(s.Streams, "stream") + " on a GPU"
	if s.InfersWaits {
		streams += "; the trace does not say what each waited for, so that is inferred"
	}
	add("streams", streams)
	if s.Steps != nil {
		add("steps", describeSteps(s.Steps))
	}
	over := ""
	if s.Files > 1 {
		over = " Over all ranks:"
	}
	return fmt.Sprintf("\nA %s trace of %s.%s\n", s.Format, ranks, over) + columns(rows) + describeCommunicators(s)
}

func describeTally(t gputrace.Tally, noun string, s *cutthrough.GPUTraceSummary) string {
	text := units.Count(t.Count, noun)
	if t.Size > 0 {
		text += " with " + describeSize(t.Size, s)
	}
	if t.Seconds > 0 {
		text += ", " + units.FormatSeconds(t.Seconds) + " when recorded"
	}
	return text
}

func describeSize(size float64, s *cutthrough.GPUTraceSummary) string {
	if s.SizeUnit == "bytes" {
		return units.Format(size, "B")
	}
	return units.Format(size, "") + " " + s.SizeUnit
}

func describeSteps(steps []gputrace.StepSummary) string {
	var texts []string
	for _, step := range steps {
		texts = append(texts, fmt.Sprintf("#%d took %s", step.Number, units.FormatSeconds(step.Seconds)))
	}
	return abridge(texts)
}

// abridge joins a list, or its first few and its last.
func abridge(texts []string) string {
	const shown = 8
	if len(texts) > shown {
		texts = append(texts[:3:3], "...", texts[len(texts)-1])
	}
	return strings.Join(texts, ", ")
}

func describeCommunicators(s *cutthrough.GPUTraceSummary) string {
	var rows [][]string
	for _, c := range s.Communicators[:min(len(s.Communicators), functionsShown)] {
		var ranks, calls []string
		for _, rank := range c.Ranks {
			ranks = append(ranks, strconv.Itoa(int(rank)))
		}
		members := "ranks " + abridge(ranks)
		if len(ranks) == s.Ranks {
			members = "all ranks"
		}
		for _, call := range c.Calls {
			calls = append(calls, fmt.Sprintf("%s (%s)", units.Count(call.Count, call.Op), describeSize(call.Size, s)))
		}
		rows = append(rows, []string{"group " + diag.Printable(c.Name), members + ": " + strings.Join(calls, ", ")})
	}
	if rows == nil {
		return ""
	}
	return "\n" + listTitle("The communicators, with the sum of one member's inputs", len(s.Communicators), functionsShown) + ":\n" + columns(rows)
}
