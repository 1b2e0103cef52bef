package gpureplay

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
)

// ComputeRule says which of the trace's times are used, and which are replaced.
func (r *Replay) ComputeRule() string {
	s := r.summary
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if s.Kernels.Seconds > 0 {
		say("Kernels take the times recorded on %s%s.", cmp.Or(s.GPU, "an unnamed GPU"), divided(r.Speedup))
	}
	if s.Untimed > 0 {
		say("Kernels with no recorded time are priced by this GPU's roofline in %s.", r.precision)
	}
	if r.trace.CountsElements {
		say("The trace's sizes are taken as elements of %s, and its operations as multiply-adds.", r.precision)
	}
	if s.Host.Seconds > 0 {
		say("The host's work takes its recorded time%s.", divided(r.HostSpeedup))
	}
	if s.Collectives.Seconds+s.Sends.Seconds+s.Receives.Seconds > 0 {
		say("Communication is simulated, and its recorded times are not used.")
	} else if len(r.trace.Calls) > 0 {
		say("Communication is simulated.")
	}
	if first := r.trace.Ranks[0].Number; r.isResized() {
		say("Rank %d of %d stands for %s, each with the same work.", first, r.trace.WorldSize, units.Count(r.Size(), "rank"))
	} else if r.hasStandIn() && r.Size() > 1 {
		say("Rank %d stands for all %s.", first, units.Count(r.Size(), "rank"))
	}
	if s.Steps != nil {
		var total float64
		for _, step := range s.Steps {
			total += step.Seconds
		}
		say("When recorded, a step took %s.", units.FormatSeconds(total/float64(len(s.Steps))))
	}
	return strings.Join(sentences, " ")
}

func divided(speedup float64) string {
	if speedup == 1 {
		return ""
	}
	return ", divided by a speedup of " + units.FormatNumber(speedup)
}

// warnOfTimes names the recorded times that may not be this machine's, and the keys that find none to scale.
func (r *Replay) warnOfTimes(warnings *diag.Warnings) {
	const remedy = "workload.speedup says how much faster this machine's GPU runs them"
	switch recorded := r.trace.Device; {
	case r.summary.Kernels.Seconds == 0 && r.Has("speedup"):
		warnings.Ignore(r.At("speedup"), "workload.speedup", "no kernel of the trace has a recorded time")
	case r.summary.Kernels.Seconds == 0 || r.Has("speedup"):
	case recorded.Multiprocessors == 0:
		warnings.Addf("%s does not say on which GPU it was recorded, and its kernels keep their times, so this is a prediction only for that GPU; %s", r.trace.At(), remedy)
	case !r.isLike(recorded):
		warnings.Addf("%s was recorded on another GPU than this machine's (%s, with %d multiprocessors and %s, against %d and %s), "+
			"and its kernels keep their times, so this is no prediction for this GPU; %s", r.trace.At(), recorded.Name, recorded.Multiprocessors,
			gibibytes(float64(recorded.MemoryBytes)), r.accelerator.GPU.Multiprocessors, gibibytes(float64(r.accelerator.Memory)), remedy)
	}
	if r.summary.Host.Seconds == 0 && r.Has("host_speedup") {
		warnings.Ignore(r.At("host_speedup"), "workload.host_speedup", "the trace has no work on the host")
	}
	if r.summary.Collectives.Seconds > 0 && r.summary.Kernels.Count > 0 && !slices.ContainsFunc(r.trace.Ranks, (*gputrace.Rank).WaitsForCommunication) {
		warnings.Addf("%s: no work in the trace waits for its communication, so any that did in the real program, such as the optimizer, runs too early", r.trace.At())
	}
}

func gibibytes(bytes float64) string { return fmt.Sprintf("%.0f GiB", bytes/(1<<30)) }

// isLike tells a kind of GPU by its multiprocessors and its memory, of which the driver keeps a little for itself.
func (r *Replay) isLike(d gputrace.Device) bool {
	const tolerance = 0.1
	memory := float64(r.accelerator.Memory)
	return d.Multiprocessors == r.accelerator.GPU.Multiprocessors && (d.MemoryBytes == 0 || math.Abs(float64(d.MemoryBytes)-memory) <= tolerance*memory)
}

func (r *Replay) warnOfRanks(warnings *diag.Warnings) {
	switch {
	case r.Ranks == 0 && r.trace.WorldSize == 0:
		warnings.Addf("%s does not say how many ranks it had, so it runs on all %s of the machine; set workload.ranks", r.trace.At(), units.Count(r.Size(), "GPU"))
	case r.isResized() && len(r.trace.Calls) == 0:
		warnings.Addf("%s has no communication, so its copies on %s exchange nothing; trace the program on at least two", r.trace.At(), units.Count(r.Size(), "GPU"))
	}
}

// label shortens the name of a kernel, which C++ spells with its templates and parameters.
func label(n *gputrace.Node) string {
	const longest = 60
	name := strings.ReplaceAll(strings.TrimPrefix(n.Name, "void "), "(anonymous namespace)::", "")
	if end := strings.IndexAny(name, "<("); end > 0 {
		name = strings.TrimSpace(name[:end])
	}
	return cmp.Or(diag.Printable(strings.ToValidUTF8(name[:min(len(name), longest)], "")), "unnamed")
}
