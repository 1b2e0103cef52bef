//go:build linux

package tracer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/fit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// BenchmarkGroundTruth prints the table in docs/evidence/validation.md. It needs root, Debian's lammps, and a quiet machine with two cores.
// Recordings and real runs take turns, since the speed of a virtual machine drifts.
func BenchmarkGroundTruth(b *testing.B) {
	const runs = 5
	rates := []string{"200mbit", "1gbit"}
	shaped, binary, folder := testkit.Shared(b, "tools/shaped-mpirun"), testkit.BuildCommand(b), b.TempDir()
	output := func(words ...string) []byte {
		out, err := exec.Command(words[0], words[1:]...).Output()
		if failure, ok := err.(*exec.ExitError); ok {
			b.Fatalf("%v: %v: %s", words, err, failure.Stderr)
		} else if err != nil {
			b.Fatal(err)
		}
		return out
	}
	build := func(name string, flags ...string) string {
		path := filepath.Join(folder, name)
		output(append([]string{need(b, "mpicc.openmpi"), "-O2", "-g", "-o", path, filepath.Join("testdata", "truth", name+".c"), "-lm"}, flags...)...)
		return path
	}
	programs := []struct {
		name string
		// A stopwatch goes before a command that does not print its own time.
		command, stopwatch []string
	}{
		{name: "halo", command: []string{build("halo")}},
		{name: "alltoall", command: []string{build("alltoall")}},
		{name: "pipeline", command: []string{build("pipeline")}},
		{name: "pipeline, light second stage", command: []string{build("pipeline"), "10"}},
		{name: "cg", command: []string{build("cg")}},
		{name: "LAMMPS", command: []string{need(b, "lmp"), "-in", testkit.Data("cases/salt.in"), "-log", "none", "-screen", "none"},
			stopwatch: []string{"env", "LD_PRELOAD=" + build("stopwatch", "-shared", "-fPIC")}},
	}
	for b.Loop() {
		for _, rate := range rates {
			timings := filepath.Join(folder, rate+".csv")
			if err := os.WriteFile(timings, output(shaped, rate, build("benchmarks")), 0o666); err != nil {
				b.Fatal(err)
			}
			output(binary, "calibrate", timings, "-o", filepath.Join(folder, rate+".yaml"))
			fmt.Printf("At %s, the share of requests that are read along with the data before them is %s", rate, output(shaped, rate, build("read_along")))
		}
		fmt.Println("| program | link | communicating | real | spread of the five | predicted | error |\n|---|---|---|---|---|---|---|")
		for _, program := range programs {
			name, trace := program.name, filepath.Join(folder, "trace")
			real, predicted, alone := map[string][]float64{}, map[string][]float64{}, []float64{}
			secondsAt := func(rate string) (value float64) {
				out := output(slices.Concat([]string{shaped, rate}, program.stopwatch, program.command)...)
				if _, err := fmt.Sscan(string(out), &value); err != nil {
					b.Fatalf("%s printed %q", name, out)
				}
				return value
			}
			for range runs {
				alone = append(alone, secondsAt("shm"))
				output(append([]string{binary, "record", "-o", trace, "--mpicc", "mpicc.openmpi", "--", shaped, "shm"}, program.command...)...)
				for _, rate := range rates {
					var result cutthrough.Result
					if err := json.Unmarshal(output(binary, "run", filepath.Join(folder, rate+".yaml"), trace, "--json"), &result); err != nil {
						b.Fatal(err)
					}
					real[rate], predicted[rate] = append(real[rate], secondsAt(rate)), append(predicted[rate], result.Seconds)
				}
			}
			for _, rate := range rates {
				truth, prediction := fit.Median(real[rate]), fit.Median(predicted[rate])
				fmt.Printf("| %s | %s | %.0f%% | %.3f s | %.0f%% | %.3f s | %+.1f%% |\n", name, rate, 100*(1-fit.Median(alone)/truth), truth,
					100*(slices.Max(real[rate])-slices.Min(real[rate]))/truth, prediction, 100*(prediction/truth-1))
			}
		}
	}
}
