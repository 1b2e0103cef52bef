package e2e

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

const hplOnGPUs = "workload={kind: hpl, n: 200000, nb: 1024, p: 4, q: 4, bcast: 1, swap: 1}"

func TestDGEMMRunsInTheGPUsMemory(t *testing.T) {
	const cube = "workload={kind: dgemm, m: 32768, n: 32768, k: 32768}"
	run := func(set ...string) *cutthrough.Result { return e2e.Run(t, append([]string{cube}, set...), "dgx-a100") }
	testkit.Near(t, run().Metrics["gflops"], 8*0.9*19.5e3, 0.02, "eight GPUs in FP64")
	testkit.Near(t, run(onCard+"bus.bandwidth=1 MB/s").Seconds, run().Seconds, 1e-9, "the time with a slow bus")
	testkit.Near(t, run("workload.precision=bf16", onCard+"gpu.long_run=1").Metrics["efficiency"], 0.805, 0.01, "the share of the BF16 peak")
	testkit.Near(t, run("machine.gpus.n0/gpu5.slowdown=1.5").Seconds, 1.5*run().Seconds, 1e-3, "the time with one slow GPU")
	if warnings := fmt.Sprint(run("workload.k=327680").Warnings); !strings.Contains(warnings, "a GPU of n0 needs 97.71 GB") {
		t.Errorf("got %s", warnings)
	}
}

func TestWhatAGPUCannotDoIsRefused(t *testing.T) {
	_, err := e2e.Try(t, []string{"workload.precision=fp8"}, "dgx-a100", "dgemm")
	testkit.ErrorHas(t, err, "has no fp8", "fp64, fp32, tf32, fp16, bf16")
	_, err = e2e.Try(t, []string{"workload.precision=bf16"}, "fermi", "dgemm")
	testkit.ErrorHas(t, err, "only GPUs multiply in bf16")
	_, err = e2e.Try(t, nil, "h100", "dgemm")
	testkit.ErrorHas(t, err, "a GPU without a machine")
	_, err = e2e.Try(t, []string{onCard + "chips=2"}, "dgx-a100", "dgemm")
	testkit.ErrorHas(t, err, "a GPU is one")
	_, err = e2e.Try(t, []string{onCard + "memory=null", "workload.n=80%"}, "dgx-a100", "hpl")
	testkit.ErrorHas(t, err, "how much its GPUs have", "accelerator.memory")
}

func TestAGPUTakesThePlaceOfAnyCard(t *testing.T) {
	const workload = "workload={kind: dgemm, m: 8192, n: 8192, k: 8192, precision: bf16}"
	want := e2e.Run(t, []string{workload}, "pc", "h100").Seconds
	for _, machine := range []string{"grape-dr", "fermi", "grape-6", "dgx-b200"} {
		testkit.Near(t, e2e.Run(t, []string{workload, onCard + "cards=1"}, machine, "h100").Seconds, want, 1e-9, "an H100 in %s", machine)
	}
}

func TestNBodyRunsOnAGPUsVectorUnits(t *testing.T) {
	const workload = "workload={kind: nbody, particles: 1e6, softening: 0.01}"
	run := func(share string) float64 {
		return e2e.Run(t, []string{workload, onCard + "gpu.kernel_efficiency=" + share}, "pc", "h100").Seconds
	}
	testkit.Near(t, run("10%")/run("20%"), 2, 0.05, "the gain from twice the share")
	testkit.Near(t, run("20%")/e2e.Run(t, []string{workload, onCard + "gpu.kernel_efficiency=20%", "nodes=1"}, "dgx-h100").Seconds, 8, 0.1, "the gain from eight GPUs")
}

func TestHPLOnGPUsEndsOnEveryGridAndStaysUnderThePeak(t *testing.T) {
	testkit.Property(t, 60, func(r *rapid.T) {
		draw := func(name string, least, most int) int { return rapid.IntRange(least, most).Draw(r, name) }
		workload := fmt.Sprintf("workload={kind: hpl, n: %d, nb: %d, p: %d, q: %d, bcast: %d, depth: %d, swap: %d, ranks_per_host: %d, pmap: %s, aggregate: %t, "+
			"hide_row_communication: %t, hide_column_communication: %t}",
			draw("n", 1, 700), draw("nb", 8, 64), draw("p", 1, 5), draw("q", 1, 7), draw("bcast", 0, 5), draw("depth", 0, 3), draw("swap", 0, 2), draw("ranks", 1, 10),
			rapid.SampledFrom([]string{"row", "column"}).Draw(r, "pmap"), rapid.Bool().Draw(r, "aggregate"), rapid.Bool().Draw(r, "rows"), rapid.Bool().Draw(r, "columns"))
		result, err := e2e.Try(t, []string{workload}, rapid.SampledFrom([]string{"dgx-h100", "frontier", "gb200-nvl72"}).Draw(r, "machine"))
		if err != nil {
			r.Fatalf("%s: %v", workload, err)
		}
		if m := result.Metrics; m["efficiency"] > 1 || m["communication_s"] < 0 {
			r.Fatalf("%s gives %v", workload, m)
		}
	})
}

func TestGPUsUpdateWhileTheHostFactors(t *testing.T) {
	run := func(depth int) map[string]float64 {
		return e2e.Run(t, []string{fmt.Sprintf("workload={kind: hpl, n: 100000, nb: 1024, p: 1, q: 1, depth: %d}", depth), onCard + "cards=1"}, "dgx-a100").Metrics
	}
	inTurn, atOnce := run(0), run(1)
	testkit.Near(t, inTurn["dgemm_nb_s"], 2.0/3*1e15/(0.9*19.5e12), 0.06, "the updates")
	testkit.Near(t, inTurn["panel_bus_s"], 2*8*1e10/2/25e9, 0.02, "half the matrix over the bus and back")
	testkit.Near(t, inTurn["communication_s"], inTurn["panels_s"]+inTurn["panel_bus_s"], 1e-6, "the GPU's waiting without look-ahead")
	if atOnce["communication_s"] > inTurn["communication_s"]/5 {
		t.Errorf("with look-ahead the GPU waits for %g s, and without for %g s", atOnce["communication_s"], inTurn["communication_s"])
	}
}

func TestAHostLendsItsCoresToTheRanksThatFactor(t *testing.T) {
	rate := func(p, q int) float64 {
		const workload = "workload={kind: hpl, n: 65536, nb: 512, p: %d, q: %d}"
		return e2e.Run(t, []string{fmt.Sprintf(workload, p, q)}, "dgx-h100").Metrics["panels_s"]
	}
	// In a column all eight ranks factor at once. In a row one does, on all the cores, and so the mean rank for an eighth of the time.
	testkit.Near(t, rate(1, 8), rate(8, 1)/8, 0.1, "the mean rank's time on panels")
}

func TestHPLFillsTheGPUsMemoryWithARankForEach(t *testing.T) {
	for _, perHost := range []string{"null", "2", "16"} {
		r := e2e.Run(t, []string{"workload={kind: hpl, n: 80%, nb: 4096}", "nodes=2", "workload.ranks_per_host=" + perHost}, "dgx-a100-40gb")
		testkit.Near(t, r.Metrics["n"], math.Sqrt(0.8*16*(40<<30)/8), 0.02, "the order with %s ranks on a host", perHost)
		if text := fmt.Sprint(r.Warnings); strings.Contains(text, "does not fit") || perHost == "null" && r.HPL[0].P*r.HPL[0].Q != 16 {
			t.Errorf("%s ranks on a host: %s, %+v", perHost, text, r.HPL)
		}
	}
	r := e2e.Run(t, []string{"workload={kind: hpl, n: 327680, nb: 4096}", "nodes=2"}, "dgx-a100-40gb")
	if text := fmt.Sprint(r.Warnings); !strings.Contains(text, "a GPU of n0 needs 53.69 GB") {
		t.Errorf("got %s", text)
	}
}

func TestHPLsMessagesGoFromGPUToGPU(t *testing.T) {
	run := func(setting string) float64 { return e2e.Run(t, []string{hplOnGPUs, setting}, "dgx-h100").Seconds }
	usual := run("nodes=2")
	testkit.Near(t, run("machine.loopback.bandwidth=1 MB/s"), usual, 1e-9, "the time with slow copying in the hosts")
	for _, setting := range []string{"machine.links.n1/gpu5.bandwidth=1 GB/s", "machine.links.n1:5.bandwidth=1 GB/s", "machine.gpus.n1/gpu5.slowdown=2"} {
		if slowed := run(setting); slowed < 1.3*usual {
			t.Errorf("with %s the run takes %g s, against %g s", setting, slowed, usual)
		}
	}
}

func TestASampleOfHPLOnGPUsIsWithinItsErrorAndCountsEveryMessage(t *testing.T) {
	testkit.Property(t, 12, func(r *rapid.T) {
		draw := func(name string, least, most int) int { return rapid.IntRange(least, most).Draw(r, name) }
		workload := fmt.Sprintf("workload={kind: hpl, n: %d, nb: 512, p: %d, q: %d, bcast: %d, depth: %d, swap: %d}",
			draw("n", 200_000, 400_000), draw("p", 1, 5), draw("q", 2, 9), draw("bcast", 0, 5), draw("depth", 0, 2), draw("swap", 0, 2))
		if problem := disagreement(sampledAndWhole(t, cutthrough.RunOptions{}, "frontier", workload)); problem != "" {
			r.Fatalf("%s: %s", workload, problem)
		}
	})
}
