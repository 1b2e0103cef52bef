//go:build linux

package tracer_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

const callsInAStep = 4

// BenchmarkRecording times a loop of calls with the recorder and without.
func BenchmarkRecording(b *testing.B) {
	const steps = 250_000
	for _, m := range []mpi{openMPI, mpich} {
		b.Run(string(m), func(b *testing.B) {
			// With one rank no call waits, so nothing hides the cost.
			command := m.run(b, 1, m.build(b, "regular.c", "-O2"), strconv.Itoa(steps))
			var added, size float64
			for b.Loop() {
				plain, err := exec.Command(command[0], command[1:]...).Output()
				r, recorded := trace(b, command)
				var before, after float64
				if _, garbled := fmt.Sscan(string(plain)+recorded, &before, &after); err != nil || garbled != nil {
					b.Fatal(err, garbled)
				}
				added, size = added+(after-before)/(steps*callsInAStep), size+float64(r.Size)/float64(r.Calls)
			}
			b.ReportMetric(1e9*added/float64(b.N), "ns/call")
			b.ReportMetric(size/float64(b.N), "B/call")
		})
	}
}

// BenchmarkTenMillionCalls gives the peak memory of the command that replays them.
func BenchmarkTenMillionCalls(b *testing.B) {
	const ranks = 2
	r, _ := trace(b, openMPI.run(b, ranks, openMPI.build(b, "regular.c", "-O2"), strconv.Itoa(10_000_000/ranks/callsInAStep)))
	binary := testkit.BuildCommand(b)
	for _, flags := range []string{"--network=packet", "--network=flow", "--explain"} {
		b.Run(flags[2:], func(b *testing.B) {
			for b.Loop() {
				run := exec.Command(binary, "run", "fat-tree", r.Path, flags)
				if out, err := run.CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
				b.ReportMetric(float64(run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, "peak-MB")
			}
			b.ReportMetric(float64(r.Size)/float64(r.Calls), "B/call")
		})
	}
}

// BenchmarkHPCC records the HPC Challenge at 16 ranks, and replays it.
func BenchmarkHPCC(b *testing.B) {
	// The lines are those of an HPL.dat with N = 400 on 4 x 4 ranks, and then no further sizes for PTRANS.
	const input = "HPL;input;out;8;1;400;1;80;0;1;4;4;16.0;1;2;1;4;1;2;1;1;1;1;1;1;2;64;0;0;1;8;PTRANS;0;1;0;1"
	command := openMPI.run(b, 16, need(b, "hpcc"))
	b.Chdir(filepath.Dir(testkit.Files(b, "hpccinf.txt", strings.ReplaceAll(input, ";", "\n")+"\n")))
	r, _ := trace(b, command)
	if out, _ := os.ReadFile("hpccoutf.txt"); !strings.Contains(string(out), "Success=1") || !strings.Contains(string(out), "HPL_N=400") {
		b.Fatalf("hpcc failed:\n%s", out)
	}
	for _, level := range []string{"packet", "flow"} {
		b.Run(level, func(b *testing.B) {
			for b.Loop() {
				result := replay(b, r, level)
				b.ReportMetric(result.Seconds, "predicted-s")
				b.ReportMetric(float64(result.Messages), "messages")
			}
			b.ReportMetric(float64(r.Calls), "calls")
			b.ReportMetric(float64(r.Size)/float64(r.Calls), "B/call")
		})
	}
}
