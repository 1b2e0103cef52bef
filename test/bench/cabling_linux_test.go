package bench

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/fit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// onSite runs the command on a site's file, on one thread. It returns the CPU seconds and the peak megabytes.
func onSite(b *testing.B, binary string, args ...string) (seconds, peak float64) {
	const canDeadlock = 3
	for _, setting := range siteSettings {
		args = append(args, "--set", setting)
	}
	command := exec.Command(binary, args...)
	command.Env = append(os.Environ(), "GOMAXPROCS=1")
	out, err := command.CombinedOutput()
	state := command.ProcessState
	if err != nil && state.ExitCode() != canDeadlock {
		b.Fatalf("%v: %v: %s", args, err, out)
	}
	return (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1e3
}

// BenchmarkCheckCabling gives how many times as long ten times the cabling takes to check, and the time and memory of the larger.
func BenchmarkCheckCabling(b *testing.B) {
	binary := testkit.BuildCommand(b)
	for _, hosts := range []int{20_000, 100_000} {
		b.Run(fmt.Sprint(hosts), func(b *testing.B) {
			eachCabling(b, func(b *testing.B, file func(hosts int) string) {
				var seconds, peaks [2][]float64
				for paths := []string{file(hosts / 10), file(hosts)}; b.Loop(); {
					// The smaller is timed more often, since it is the noisier.
					for _, i := range []int{0, 0, 1, 0} {
						took, peak := onSite(b, binary, "check", paths[i])
						seconds[i], peaks[i] = append(seconds[i], took), append(peaks[i], peak)
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(fit.Median(seconds[1]), "cpu-s")
				b.ReportMetric(slices.Max(peaks[1]), "peak-MB")
				b.ReportMetric(fit.Median(seconds[1])/fit.Median(seconds[0]), "times")
			})
		})
	}
}

// BenchmarkRunCabling times one step of a halo exchange on 20,000 hosts, which needs the routes to every one of them.
func BenchmarkRunCabling(b *testing.B) {
	binary := testkit.BuildCommand(b)
	eachCabling(b, func(b *testing.B, file func(hosts int) string) {
		var seconds, peak float64
		for path := file(20_000); b.Loop(); {
			seconds, peak = onSite(b, binary, "run", path, "--set", "workload={kind: halo, dimensions: 1, face: 1 kB}")
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(seconds, "cpu-s")
		b.ReportMetric(peak, "peak-MB")
	})
}
