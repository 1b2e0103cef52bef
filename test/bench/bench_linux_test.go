package bench

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/fit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// BenchmarkFigures gives the median CPU time and the peak memory of the command, start-up and reading included.
func BenchmarkFigures(b *testing.B) {
	binary := testkit.BuildCommand(b)
	measure := func(name string, f figure, flags ...string) {
		b.Run(name, func(b *testing.B) {
			args := slices.Concat([]string{"run", "--json"}, f.inputs(b), flags)
			for _, setting := range f.set {
				args = append(args, "--set", setting)
			}
			var result cutthrough.Result
			var seconds []float64
			var peak float64
			for b.Loop() {
				command := exec.Command(binary, args...)
				out, err := command.Output()
				if err != nil || json.Unmarshal(out, &result) != nil {
					b.Fatalf("%v: %v", args, err)
				}
				state := command.ProcessState
				seconds, peak = append(seconds, (state.UserTime()+state.SystemTime()).Seconds()), 1024*float64(state.SysUsage().(*syscall.Rusage).Maxrss)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(fit.Median(seconds), "cpu-s")
			b.ReportMetric(peak/1e6, "peak-MB")
			b.ReportMetric(result.Seconds*1e6, "simulated-us")
			if result.Messages > 0 {
				b.ReportMetric(1e9*fit.Median(seconds)/float64(result.Messages), "ns/message")
				b.ReportMetric(peak/float64(result.Messages), "B/message")
			}
			if latency, ok := result.Metrics["mean_latency_s"]; ok {
				b.ReportMetric(latency*1e9, "latency-ns")
				b.ReportMetric(float64(result.Engine.Events)/float64(result.Engine.PacketHops), "events/hop")
			}
		})
	}
	for _, f := range figures() {
		measure(f.name, f)
		if strings.HasPrefix(f.name, "booksim") {
			measure(f.name+"-explained", f, "--explain")
		}
	}
}
