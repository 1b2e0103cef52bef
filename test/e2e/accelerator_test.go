package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

const (
	onCard     = "machine.node.accelerator."
	luOfOne    = "workload={kind: lu, n: 43008, nb: 2048}"
	hplOfMany  = "workload={kind: hpl, n: 245760, nb: 2048, p: 8, q: 8, bcast: 2, depth: 0, swap: 0}"
	dgemmShape = "workload={kind: dgemm, m: %d, n: %d, k: %d}"
)

func TestGRAPEDRsPeakFollowsFromItsParts(t *testing.T) {
	for set, want := range map[string][2]string{
		"cards=1":                         {"204.8 Gflop/s", "819.2 Gflop/s"},
		onCard + "simd.elements=16":       {"102.4 Gflop/s", "409.6 Gflop/s"},
		onCard + "simd.multiply_cycles=1": {"307.2 Gflop/s", "1.229 Tflop/s"},
	} {
		text := fmt.Sprint(cutthrough.Check(e2e.Load(t, []string{set}, "grape-dr")).Parts)
		if !strings.Contains(text, "{chips peak "+want[0]) || !strings.Contains(text, "4 chips, peak "+want[1]) {
			t.Errorf("with %s, want %v in %s", set, want, text)
		}
	}
}

func TestTimersAddUpToTheRun(t *testing.T) {
	lu, sum := e2e.Run(t, []string{luOfOne, "workload.solve_as_dgemm=false"}, "grape-dr"), 0.0
	for _, timer := range lu.Breakdown {
		sum += timer.Seconds
	}
	testkit.Near(t, sum, lu.Seconds, 1e-9, "the timers")
}

func TestEachTechniqueOffSlowsHPL(t *testing.T) {
	best := e2e.Run(t, []string{hplOfMany}, "grape-dr").Seconds
	for _, key := range []string{"solve_as_dgemm", "contiguous_rows", "transposed_panels", "hide_row_communication", "hide_column_communication"} {
		inWorkload := e2e.Run(t, []string{hplOfMany, "workload." + key + "=false"}, "grape-dr").Seconds
		if inMachine := e2e.Run(t, []string{hplOfMany, "machine.linear_algebra." + key + "=false"}, "grape-dr").Seconds; inWorkload <= best*1.005 || inMachine != inWorkload {
			t.Errorf("without %s it takes %g s, or %g s as the machine's default; with it %g s", key, inWorkload, inMachine, best)
		}
	}
	if slow := e2e.Run(t, []string{hplOfMany, "machine.link.bandwidth=1 Gb/s"}, "grape-dr").Seconds; slow < 2*best {
		t.Errorf("a slow network stays hidden: %g s against %g s", slow, best)
	}
}

func TestDGEMMsRateFallsWithEverySize(t *testing.T) {
	for side := range 3 {
		var rates []float64
		for _, size := range []int{256, 512, 1024, 2048} {
			shape := []any{8192, 8192, 2048}
			shape[side] = size
			rates = append(rates, e2e.Run(t, []string{fmt.Sprintf(dgemmShape, shape...)}, "grape-dr").Metrics["gflops"])
		}
		if !slices.IsSorted(rates) || rates[2] > 0.95*rates[3] || rates[0]*2 > rates[3] {
			t.Errorf("side %d: %v", side, rates)
		}
	}
}

// Each of 8 passes has 8 MB of A, 16.8 ms in the chips and 32 MB of results. B has 32 MB.
func TestACardsPipelineTakesTheTimesWorkedByHand(t *testing.T) {
	machine := testkit.Files(t, "m.yaml", `cutthrough: 1
machine:
  topology: {kind: star, hosts: 1}
  link: {bandwidth: 1 GB/s}
  node: {accelerator: {generic: {peak: 512 Gflop/s, memory_bandwidth: 1 TB/s}, bus: {bandwidth: 4 GB/s}}}
workload: {kind: dgemm, m: 8192, n: 4096, k: 1024}
`)
	const a, b, c, chips = 1024 * 1024 * 8 / 4e9, 1024 * 4096 * 8 / 4e9, 1024 * 4096 * 8 / 4e9, 2 * 1024 * 1024 * 4096 / 512e9
	const fast, hide = onCard + "generic.peak=100 Tflop/s", "workload.hide_a=true"
	for _, test := range []struct {
		set  []string
		want float64
	}{
		{nil, b + 8*(a+chips)},
		{[]string{hide}, b + a + 8*chips},
		{[]string{onCard + "packing=4 GB/s"}, 2*b + 8*(2*a+chips)},
		{[]string{onCard + "bus.setup=1 ms"}, b + 8*(a+chips) + 9e-3},
		{[]string{onCard + "cards=2"}, b + 4*(a+chips)},
		{[]string{fast, hide}, b + a + 8*c},
		{[]string{fast, hide, onCard + "bus.overlap=false"}, b + 8*(a+c)},
		{[]string{fast, onCard + "cards=2", onCard + "bus.host_limit=4 GB/s"}, 2*b + 8*(a+c)},
		{[]string{fast, "machine.node.memory_bandwidth=4 GB/s"}, b + 8*(a+4*c)},
		{[]string{fast, onCard + "adding=2 GB/s"}, b + 8*(a+2*c)},
		{[]string{onCard + "memory=32 MiB"}, b + 8*(2*a+chips)},
	} {
		testkit.Near(t, e2e.Run(t, test.set, machine).Seconds, test.want, 1e-6, "with %v", test.set)
	}
}

func TestASmallProductIsReallyComputed(t *testing.T) {
	metrics := e2e.Run(t, []string{fmt.Sprintf(dgemmShape, 300, 100, 2100), "machine.node.speed=1 Gflop/s"}, "grape-dr").Metrics
	if difference, isComputed := metrics["product_error"]; !isComputed || difference != 0 {
		t.Errorf("got %v", metrics)
	}
}

func TestHPLOnCardsEndsWithAnyTechniquesAndStaysUnderThePeak(t *testing.T) {
	testkit.Property(t, 150, func(r *rapid.T) {
		draw := func(name string, least, most int) int { return rapid.IntRange(least, most).Draw(r, name) }
		set := []string{fmt.Sprintf("workload={kind: hpl, n: %d, nb: %d, p: %d, q: %d, bcast: %d, depth: %d, swap: %d, ranks_per_host: %d}",
			draw("n", 500, 9000), 1<<draw("nb", 8, 11), draw("p", 1, 4), draw("q", 1, 5), draw("bcast", 0, 5), draw("depth", 0, 2), draw("swap", 0, 2), draw("per host", 1, 3)),
			fmt.Sprint("cards=", draw("cards", 0, 3))}
		for _, key := range []string{"hide_a", "host_helps", "solve_as_dgemm", "contiguous_rows", "transposed_panels", "hide_row_communication", "hide_column_communication"} {
			set = append(set, fmt.Sprintf("workload.%s=%t", key, rapid.Bool().Draw(r, key)))
		}
		result, err := e2e.Try(t, set, rapid.SampledFrom([]string{"grape-dr", "fermi"}).Draw(r, "machine"))
		if err != nil {
			r.Fatalf("%v: %v", set, err)
		}
		if efficiency := result.Metrics["efficiency"]; efficiency <= 0 || efficiency > 1 {
			r.Fatalf("%v has an efficiency of %g", set, efficiency)
		}
	})
}

func TestSharedCardsAndBusesAreNoWorseThanNone(t *testing.T) {
	for machine, set := range map[string][]string{
		"fermi":    {fmt.Sprintf(dgemmShape, 43008, 43008, 256), onCard + "bus.host_limit=1 GB/s", "cards=4"},
		"grape-dr": {"workload={kind: hpl, n: 20480, nb: 256, p: 2, q: 2, depth: 0, ranks_per_host: 4}", onCard + "chips=1", onCard + "simd.blocks=2"},
	} {
		if with, without := e2e.Run(t, set, machine).Seconds, e2e.Run(t, append(set, "cards=0"), machine).Seconds; with > 1.01*without {
			t.Errorf("%s with %v takes %g s, and without cards %g s", machine, set, with, without)
		}
	}
	set := []string{"workload={kind: hpl, n: 40960, nb: 2048, p: 2, q: 2, depth: 0, ranks_per_host: 4}", "cards=4"}
	if helped, alone := e2e.Run(t, set, "fermi").Seconds, e2e.Run(t, append(set, "workload.host_helps=false"), "fermi").Seconds; helped > 1.01*alone {
		t.Errorf("the host's help makes %g s of %g s", helped, alone)
	}
	if warnings := fmt.Sprint(e2e.Run(t, append(set, "cards=7"), "fermi").Warnings); !strings.Contains(warnings, "3 of a host's 7 cards are idle") {
		t.Errorf("got %s", warnings)
	}
}

func TestAHostsProductFollowsItsSpeedAndItsMemory(t *testing.T) {
	slow := e2e.Run(t, []string{"cards=0", "machine.node.speed=6 Gflop/s"}, "grape-dr", "dgemm").Metrics
	testkit.Near(t, slow["gflops"], 0.95*24, 1e-9, "four slower cores")
	tuned := e2e.Run(t, []string{"cards=0", "machine.node.dgemm={speed: 24 Gflop/s}"}, "grape-dr", "dgemm").Metrics
	testkit.Near(t, tuned["efficiency"], 1, 1e-9, "a DGEMM above node.speed")
	testkit.Near(t, e2e.Run(t, []string{"cards=0", "workload.k=1"}, "grape-dr", "dgemm").Seconds, 16*43008*43008/12.8e9, 1e-3, "reading and writing C")
	ringed := e2e.Run(t, []string{onCard + "chips=4", onCard + "ring=1 GB/s", "workload.host_helps=false"}, "fermi", "dgemm").Seconds
	testkit.Near(t, ringed, 8*43008*43008/1e9, 0.02, "C round the ring")
}

func TestWhatIfOffersCardsAndNoNetworkToARunWithoutMessages(t *testing.T) {
	remedies := e2e.RunWith(t, cutthrough.RunOptions{WhatIf: true}, nil, "grape-dr", "dgemm").WhatIf.Remedies
	if text := fmt.Sprint(remedies); !strings.Contains(text, "twice the cards") || strings.Contains(text, "link") {
		t.Errorf("got %s", text)
	}
}

func TestAnAcceleratorHasOneKindOfChip(t *testing.T) {
	_, err := e2e.Try(t, []string{onCard + "generic={peak: 1 Tflop/s, memory_bandwidth: 1 TB/s}"}, "grape-dr", "dgemm")
	testkit.ErrorHas(t, err, "both simd and generic", "simd=null")
	_, err = e2e.Try(t, []string{onCard + "simd=null"}, "grape-dr", "dgemm")
	testkit.ErrorHas(t, err, "which kind of chip")
	if warnings := e2e.Run(t, nil, "asic-pipelines", "dgemm").Warnings; !strings.Contains(fmt.Sprint(warnings), "cannot multiply") {
		t.Errorf("got %v", warnings)
	}
}
