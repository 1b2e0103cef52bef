package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

const (
	longHPL  = "workload={kind: hpl, n: 16000, nb: 16, p: 3, q: 4}"
	longHalo = "workload={kind: halo, ranks: 27, steps: 200, work: 1 Mflop, face: 100 KiB, allreduce: 8 B}"
)

// sampledAndWhole runs a model both ways.
func sampledAndWhole(t *testing.T, options cutthrough.RunOptions, machine string, set ...string) (sampled, whole *cutthrough.Result) {
	t.Helper()
	run := func(sampling string) *cutthrough.Result {
		return e2e.RunWith(t, options, append(slices.Clip(set), "sampling="+sampling), machine)
	}
	return run("always"), run("off")
}

// disagreement says how a sample differs from the whole run by more than it admits, or returns "".
func disagreement(sampled, whole *cutthrough.Result) string {
	if sampled.Sample == nil {
		return "the run is not sampled"
	}
	switch miss := math.Abs(sampled.Seconds/whole.Seconds - 1); {
	case whole.Sample != nil:
		return "sampling: off gives a sample"
	case sampled.Messages != whole.Messages || sampled.Bytes != whole.Bytes:
		return fmt.Sprintf("%d messages of %d B, not %d of %d B", sampled.Messages, sampled.Bytes, whole.Messages, whole.Bytes)
	case miss > sampled.Sample.Error:
		return fmt.Sprintf("the time is off by %.2f%%, but the run says: %s", 100*miss, sampled.Sample)
	case sampled.Engine.Events > whole.Engine.Events*2/3:
		return fmt.Sprintf("the sample takes %d events of %d", sampled.Engine.Events, whole.Engine.Events)
	}
	return ""
}

func TestASampleOfHPLIsWithinItsErrorAndCountsEveryMessage(t *testing.T) {
	machine := smallCluster(t)
	testkit.Property(t, 40, func(r *rapid.T) {
		draw := func(name string, least, most int) int { return rapid.IntRange(least, most).Draw(r, name) }
		nb := draw("nb", 8, 40)
		workload := fmt.Sprintf("workload={kind: hpl, n: %d, nb: %d, p: %d, q: %d, bcast: %d, depth: %d, swap: %d, pmap: %s, hide_row_communication: %t, hide_column_communication: %t}",
			draw("n", 400*nb, 700*nb), nb, draw("p", 1, 5), draw("q", 2, 9), draw("bcast", 0, 5), draw("depth", 0, 3), draw("swap", 0, 2),
			rapid.SampledFrom([]string{"row", "column"}).Draw(r, "pmap"), draw("rows", 0, 3) == 3, draw("columns", 0, 3) == 3)
		sampled, whole := sampledAndWhole(t, cutthrough.RunOptions{}, machine, workload)
		if problem := disagreement(sampled, whole); problem != "" {
			r.Fatalf("%s: %s", workload, problem)
		}
	})
}

func TestEachWindowBeginsAfreshIfTheProcessRowIsTooLongToSkipWholeTurns(t *testing.T) {
	for _, bcast := range []int{1, 5} {
		workload := fmt.Sprintf("workload={kind: hpl, n: 12801, nb: 32, p: 1, q: 63, bcast: %d}", bcast)
		if problem := disagreement(sampledAndWhole(t, cutthrough.RunOptions{}, smallCluster(t), workload)); problem != "" {
			t.Errorf("%s: %s", workload, problem)
		}
	}
}

func TestASampleOfStepsIsWithinItsErrorOrElseIsTheWholeRun(t *testing.T) {
	machine, samples := smallCluster(t), 0
	testkit.Property(t, 60, func(r *rapid.T) {
		kind := rapid.SampledFrom([]string{
			"halo, work: 1 Mflop, face: 64 KiB, steps", "halo, work: 1 Mflop, face: 1 KiB, allreduce: 8 B, steps", "cg, grid: [64, 64, 64], steps",
			"fft, grid: [32, 32, 32], steps", "monte-carlo, work: 1 Mflop, spread: 3%, walkers: 8 KiB, steps",
			"collective, op: allreduce, size: 32 KiB, iterations", "collective, op: bcast, size: 8 B, iterations",
		}).Draw(r, "kind")
		set := []string{
			fmt.Sprintf("workload={kind: %s: %d, ranks: %d}", kind, rapid.IntRange(20, 300).Draw(r, "steps"), rapid.SampledFrom([]int{8, 12, 16}).Draw(r, "ranks")),
			rapid.SampledFrom([]string{"network=loggp", "network=packet", "machine.node.variation=2%", "machine.nodes.n1.slowdown=1.3"}).Draw(r, "setting"),
		}
		sampled, whole := sampledAndWhole(t, cutthrough.RunOptions{}, machine, set...)
		if sampled.Sample == nil {
			if !slices.Equal(sampled.RankFinish, whole.RankFinish) || !slices.Contains(sampled.NotHonoured, "sampling") {
				r.Fatalf("%v is not sampled, but takes %g s for %g s, and does not honour %v", set, sampled.Seconds, whole.Seconds, sampled.NotHonoured)
			}
			return
		}
		samples++
		if problem := disagreement(sampled, whole); problem != "" {
			r.Fatalf("%v: %s", set, problem)
		}
		for name, value := range whole.Metrics {
			if math.Abs(sampled.Metrics[name]/value-1) > sampled.Sample.Error {
				r.Fatalf("%v: %s is %g, not %g", set, name, sampled.Metrics[name], value)
			}
		}
	})
	if samples == 0 {
		t.Error("no run was sampled")
	}
}

func TestTheTotalsOfASampleAreThoseOfTheWholeRun(t *testing.T) {
	const tolerance = 0.05
	machine := smallCluster(t)
	for name, set := range map[string][]string{
		"hpl":               {longHPL},
		"several hpl cases": {longHPL, "workload.n=[3000, 12000, 1000, 16000]"},
		"halo":              {longHalo},
		"halo in packets":   {longHalo, "network=packet", "machine.nic.mtu=16 KiB", "workload.steps=600"},
	} {
		t.Run(name, func(t *testing.T) {
			set = append(set, "machine.node.power=100 W", "machine.node.idle_power=20 W", "machine.link.bandwidth=1 GB/s")
			sampled, whole := sampledAndWhole(t, cutthrough.RunOptions{Explain: true, Utilisation: true}, machine, set...)
			if problem := disagreement(sampled, whole); problem != "" {
				t.Fatal(problem)
			}
			figures := func(r *cutthrough.Result) map[string]float64 {
				all := map[string]float64{"energy": *r.Energy, "waiting": *r.Waiting, "worst port's delay": r.Hotspots[0].Delay,
					"busiest link": r.Utilisation.Links[0].Busy, "busiest node": r.Utilisation.Nodes[0].Busy, "limit": r.Limit.Share}
				for _, row := range r.HPL {
					all[fmt.Sprint("rate at ", row.N)] = row.Gflops
				}
				for _, a := range r.Assumptions {
					all[a.Key] = 1 + a.Share
				}
				return all
			}
			got := figures(sampled)
			for figure, want := range figures(whole) {
				testkit.Near(t, got[figure], want, 2*tolerance, "%s", figure)
			}
			parts, sum := map[string]float64{}, 0.0
			for part, seconds := range sampled.CriticalPath.All {
				parts[part], sum = seconds, sum+seconds
			}
			testkit.Near(t, sum, sampled.Seconds, 1e-9, "the sum of the critical path")
			for part, seconds := range whole.CriticalPath.All {
				if math.Abs(parts[part]-seconds) > tolerance*whole.Seconds {
					t.Errorf("the critical path has %g s of %s, not %g s", parts[part], part, seconds)
				}
			}
		})
	}
}

func TestASampledFactorisationKeepsItsBreakdown(t *testing.T) {
	sampled, whole := sampledAndWhole(t, cutthrough.RunOptions{}, smallCluster(t), "workload={kind: lu, n: 9000, nb: 16}")
	if sampled.Sample == nil {
		t.Fatal("the run is whole")
	}
	for i, timer := range whole.Breakdown {
		if math.Abs(sampled.Breakdown[i].Seconds-timer.Seconds) > 0.01*whole.Seconds {
			t.Errorf("%s takes %g s, not %g s", timer.Name, sampled.Breakdown[i].Seconds, timer.Seconds)
		}
	}
}

func TestOnlyALongRunIsSampledUnasked(t *testing.T) {
	machine := smallCluster(t)
	for _, workload := range []string{longHPL, longHalo} {
		if auto, off := e2e.Run(t, []string{workload}, machine), e2e.Run(t, []string{workload, "sampling=off"}, machine); !reflect.DeepEqual(auto, off) {
			t.Errorf("%s gives another result than with sampling: off", workload)
		}
	}
	r := e2e.Run(t, []string{"workload={kind: halo, dimensions: 1, face: 8 B, ranks: 50000, steps: 1000000}"}, "loggops")
	if r.Sample == nil || r.Messages != 2*50_000*1_000_000 {
		t.Errorf("a million steps have %d messages, and the sample %v", r.Messages, r.Sample)
	}
}

func TestARunThatNoPartCanStandForIsNotSampled(t *testing.T) {
	machine := smallCluster(t)
	for why, set := range map[string][]string{
		"faults":       {longHalo, "network=packet", "machine.nic.reliable={}", "machine.faults.bit_error_rate=1e-12"},
		"token bucket": {longHPL, "machine.mpi.burst={size: 1 GB, rate: 1 GB/s}"},
		"jobs":         {"workload={kind: jobs, jobs: {a: {kind: halo, ranks: 8, steps: 100, face: 1 KiB}}}"},
		"steady pace":  {longHalo, "machine.noise={every: 1 s, takes: 1 ms}"},
		"long enough":  {longHPL, "machine.noise={every: 100 s, takes: 1 s}"},
		"only hpl":     {"workload={kind: ping-pong, size: 1 KiB, iterations: 1000}"},
	} {
		r := e2e.Run(t, append(set, "sampling=always"), machine)
		if warnings := strings.Join(r.Warnings, "\n"); r.Sample != nil || !strings.Contains(warnings, why) {
			t.Errorf("%v has the sample %v, and warns: %s", set, r.Sample, warnings)
		}
	}
}

func TestASampledRunIsRefusedWhereTheWholeWouldBe(t *testing.T) {
	for _, workload := range []string{"steps: 40000, work: 1 Tflop, face: 8 B", "steps: 1e17, face: 1 MB"} {
		_, err := e2e.Try(t, []string{"workload={kind: halo, ranks: 2, " + workload + "}", "sampling=always"}, smallCluster(t))
		if !errors.Is(err, cutthrough.ErrInput) || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s ends with %v", workload, err)
		}
	}
}

func TestTheChartOfASampleSaysWhatItShows(t *testing.T) {
	var report, trace bytes.Buffer
	r := e2e.RunWith(t, cutthrough.RunOptions{Report: &report, Trace: &trace}, []string{longHalo, "sampling=always"}, smallCluster(t))
	want := fmt.Sprintf("the trace is of a sample: only the %d of 200 steps", r.Sample.Simulated)
	if warnings := strings.Join(r.Warnings, "\n"); !strings.Contains(warnings, want) {
		t.Errorf("the warnings are: %s", warnings)
	}
}

func TestProgressFollowsTheEvents(t *testing.T) {
	machine := smallCluster(t)
	for _, workload := range []string{"workload={kind: hpl, n: 48000, nb: 16, p: 8, q: 8}", "workload={kind: cg, grid: [64, 64, 64], steps: 1000}"} {
		for _, sampling := range []string{"sampling=off", "sampling=always"} {
			var shares []float64 // The engine reports after equal numbers of events.
			e2e.RunWith(t, cutthrough.RunOptions{Progress: func(_, done float64) { shares = append(shares, done) }}, []string{workload, sampling}, machine)
			for i, share := range shares {
				if want := float64(i) / float64(len(shares)); math.Abs(share-want) > 0.08 {
					t.Fatalf("%s, %s: progress is %.2f after %.2f of the events", workload, sampling, share, want)
				}
			}
		}
	}
}

func TestAnInterruptedRunGivesItsRateSoFarAndNoResult(t *testing.T) {
	machine := smallCluster(t)
	const hpl, cg = "workload={kind: hpl, n: 48000, nb: 32, p: 4, q: 4}", "workload={kind: cg, grid: [1024, 1024, 512], steps: 50}"
	for _, set := range [][]string{{hpl}, {hpl, "sampling=always"}, {hpl, "workload.n=[1000, 48000]"}, {cg}} {
		ctx, stop := context.WithCancel(t.Context())
		result, err := cutthrough.Run(ctx, e2e.Load(t, set, machine), cutthrough.RunOptions{Progress: func(_, done float64) {
			if done > 0.6 {
				stop()
			}
		}})
		stop()
		forecast := regexp.MustCompile(`\npartial answer, not a result: .* would take ([\d.]+) s`).FindStringSubmatch(fmt.Sprint(err))
		if result != nil || !errors.Is(err, context.Canceled) || forecast == nil {
			t.Fatalf("%v ends with %v", set, err)
		}
		seconds, _ := strconv.ParseFloat(forecast[1], 64)
		testkit.Near(t, seconds, e2e.Run(t, set, machine).Seconds, 0.05, "the forecast of %v", set)
	}
}

func TestHPLsOrderMayBeAShareOfItsHostsMemory(t *testing.T) {
	machine := smallCluster(t)
	// Six ranks take two hosts of 1 GB, and sixteen take four.
	r := e2e.Run(t, []string{"workload={kind: hpl, n: [10%, 1000], nb: [300, 128], p: [2, 4], q: [3, 4]}"}, machine)
	var orders []int
	for _, row := range r.HPL {
		orders = append(orders, row.N)
	}
	if want := []int{4800, 4992, 1000, 1000, 6900, 7040, 1000, 1000}; !slices.Equal(orders, want) || !slices.Contains(want[4:6], int(r.Metrics["n"])) {
		t.Errorf("the orders are %v, not %v, and that of the fastest is %g", orders, want, r.Metrics["n"])
	}
	for setting, want := range map[string]string{
		"workload.n=0%": "over 0%", "workload.n=101%": "at most 100%", "workload.n=-5%": "over 0%", "workload.n=0.8": "whole",
		"workload.n=0.001%": "one block", "machine.node.memory=null": "machine.node.memory=",
	} {
		_, err := e2e.Try(t, []string{"workload={kind: hpl, n: 80%, nb: 128, p: 2, q: 2}", setting}, machine)
		if !errors.Is(err, cutthrough.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s ends with %v", setting, err)
		}
	}
}
