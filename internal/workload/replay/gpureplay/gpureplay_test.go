package gpureplay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
	. "github.com/cutthrough-sim/cutthrough/internal/testkit/gputraces"
)

const (
	machine = "dgx-a100-40gb"
	mega    = 1 << 20
)

func run(t *testing.T, path string, set ...string) *cutthrough.Result {
	t.Helper()
	return e2e.Run(t, set, machine, path)
}

// folder writes a Chakra trace with a file for each rank, and perhaps one of groups.
func folder(t *testing.T, groups string, ranks ...string) string {
	var files []string
	for rank, content := range ranks {
		files = append(files, fmt.Sprintf("t.%d.et", rank), content)
	}
	if groups != "" {
		files = append(files, "t.json", groups)
	}
	return filepath.Dir(testkit.Files(t, files...))
}

// benchmark returns the time of one collective on its own.
func benchmark(t *testing.T, op string, bytes, ranks int) float64 {
	return e2e.Run(t, []string{fmt.Sprintf("workload={kind: nccl-test, op: %s, size: %d B, ranks: %d}", op, bytes, ranks)}, machine).Metrics["operation_s"]
}

func warns(r *cutthrough.Result, text string) bool {
	return slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, text) })
}

func TestACollectiveTakesTheBenchmarksTimeAndNotItsRecordedOne(t *testing.T) {
	for op, c := range map[string]struct{ number, whole int }{
		"all_reduce": {AllReduce, 1}, "all_gather": {AllGather, 4}, "reduce_scatter": {ReduceScatter, 1}, "alltoall": {AllToAll, 1}, "broadcast": {Broadcast, 1},
	} {
		call := Call(2, c.number, 64*mega, 1)
		call.Microseconds = 1e6
		got := run(t, folder(t, "", slices.Repeat([]string{Chakra(Kernel(1, 100), call)}, 4)...))
		testkit.Near(t, got.Seconds, 100e-6+benchmark(t, op, c.whole*64*mega, 4), 0.02, "%s", op)
	}
}

func TestTheCollectivesOfAGroupTakeTurns(t *testing.T) {
	one, two := Chakra(Call(1, AllReduce, 8)), Chakra(Call(1, AllReduce, 8), Call(2, AllReduce, 8))
	testkit.Near(t, run(t, folder(t, "", two, two)).Seconds, 2*run(t, folder(t, "", one, one)).Seconds, 1e-6, "two calls")
}

func TestAPipelineWaitsForItsSends(t *testing.T) {
	first, second := Chakra(Kernel(1, 1000), SendTo(2, 1, 8, 1)), Chakra(ReceiveFrom(1, 0, 8), Kernel(2, 2000, 1))
	testkit.Near(t, run(t, folder(t, "", first, second)).Seconds, 3e-3, 0.01, "two stages")
	// Both send before they receive, which only a buffer allows.
	exchange := func(peer int) string {
		return Chakra(SendTo(1, peer, 8), ReceiveFrom(2, peer, 8, 1), Kernel(3, 2000, 2))
	}
	testkit.Near(t, run(t, folder(t, "", exchange(1), exchange(0))).Seconds, 2e-3, 0.01, "an exchange")
}

func TestTheSymbolicGeneratorCountsElementsAndMultiplyAdds(t *testing.T) {
	trace := func(schema string, scale int) string {
		file := ChakraOf("", schema, Kernel(1, 0).With("num_ops", scale<<40), Kernel(2, 0, 1).With("tensor_size", scale<<30), Call(3, AllReduce, scale<<28, 2))
		return folder(t, "", file, file)
	}
	inBytes := run(t, trace("", 2))
	testkit.Near(t, run(t, trace("symbolic_tensor_network", 1)).Seconds, inBytes.Seconds, 1e-9, "in elements")
	testkit.Near(t, run(t, trace("", 1), "workload.sizes=elements").Seconds, inBytes.Seconds, 1e-9, "said to be in elements")
	if faster := e2e.Run(t, nil, "dgx-h100", trace("", 2)); faster.Seconds > 0.6*inBytes.Seconds || faster.Seconds < (2<<40)/989e12 {
		t.Errorf("%g s on a faster GPU, against %g s", faster.Seconds, inBytes.Seconds)
	}
}

func TestALoneRankStandsForAll(t *testing.T) {
	// Pairs of neighbours hold a copy of the model, and two groups join the copies.
	const ranks = 16
	var files, groups []string
	for rank := range ranks {
		pair, across := strconv.Itoa(10+rank/2), strconv.Itoa(1+rank%2)
		files = append(files, Chakra(Kernel(1, 100), Call(2, AllReduce, 64*mega, 1).With("pg_name", pair), Call(3, AllReduce, 256*mega, 2).With("pg_name", across)))
		if rank%2 == 0 {
			groups = append(groups, fmt.Sprintf("%q: [%d, %d]", pair, rank, rank+1))
		}
	}
	listed := `{"1": [0, 2, 4, 6, 8, 10, 12, 14], "2": [1, 3, 5, 7, 9, 11, 13, 15], ` + strings.Join(groups, ", ") + "}"
	all, smaller := run(t, folder(t, listed, files...)), folder(t, `{"1": [0, 2], "2": [1, 3], "10": [0, 1]}`, files[0])
	for what, got := range map[string]*cutthrough.Result{
		"alone":    run(t, folder(t, listed, files[0])),
		"expanded": run(t, folder(t, listed, files[0]), "collectives=expanded"),
		"grown":    run(t, smaller, "workload.ranks=16"),
	} {
		testkit.Near(t, got.Seconds, all.Seconds, 0.01, "%s", what)
		if got.Ranks != ranks || got.Bytes != all.Bytes {
			t.Errorf("%s: %d ranks send %d bytes, want %d", what, got.Ranks, got.Bytes, all.Bytes)
		}
	}
	_, err := e2e.Try(t, []string{"workload.ranks=7"}, machine, smaller)
	testkit.ErrorHas(t, err, "one rank cannot stand for 7")
}

func TestShardsShrinkOnMoreRanks(t *testing.T) {
	gather := Chakra(Call(1, AllGather, 64*mega))
	testkit.Near(t, run(t, folder(t, "", gather, gather), "workload.ranks=8").Seconds, benchmark(t, "all_gather", 128*mega, 8), 0.02, "on 8 ranks")
}

func TestAProfilesStepFollowsTheMachine(t *testing.T) {
	const floats = 4 * mega
	path := testkit.Files(t, "rank0.json", DataParallel(0, 2, floats).String(), "rank1.json", DataParallel(1, 2, floats).String())
	// All of the step is fixed but the last bucket, and what the first takes beyond the 300 us of computing beside it.
	expected := func(allReduce float64) float64 { return 900e-6 + allReduce + max(allReduce-300e-6, 0) }
	for _, ranks := range []int{2, 8, 64} {
		testkit.Near(t, run(t, path, fmt.Sprint("workload.ranks=", ranks)).Metrics["step_s"], expected(benchmark(t, "all_reduce", 4*floats, ranks)), 0.02, "%d ranks", ranks)
	}
	base := run(t, path).Metrics
	testkit.Near(t, run(t, filepath.Dir(path)).Metrics["step_2_s"], base["step_2_s"], 0.01, "from both ranks' files")
	for _, c := range []struct {
		setting     string
		least, most float64
	}{
		{"machine.scale_up.link.bandwidth=10 GB/s", 3, 5},
		{"machine.gpus.n0/gpu1.slowdown=2", 1.7, 2},
		{"workload.speedup=2", 0.5, 0.7},
		{"workload.host_speedup=0.05", 1.5, 3},
	} {
		if ratio := run(t, path, c.setting).Metrics["step_s"] / base["step_s"]; ratio < c.least || ratio > c.most {
			t.Errorf("%s makes the step %.3g times as long, want %g to %g", c.setting, ratio, c.least, c.most)
		}
	}
}

func TestDoubtsAreSaid(t *testing.T) {
	recorded := Call(2, AllReduce, 8)
	recorded.Microseconds = 9
	profile, unknown := testkit.Files(t, "t.json", DataParallel(0, 2, 100).String()), folder(t, "", Chakra(Kernel(1, 5), recorded))
	if r := run(t, profile); len(r.Warnings) > 0 || !strings.Contains(r.ComputeRule, "Kernels take the times recorded on Sample GPU") {
		t.Errorf("on its own GPU: %q, %q", r.Warnings, r.ComputeRule)
	}
	for want, r := range map[string]*cutthrough.Result{
		"against 132 and 80 GiB":           e2e.Run(t, nil, "dgx-h100", profile),
		"against 108 and 80 GiB":           e2e.Run(t, nil, "dgx-a100", profile),
		"does not say on which GPU":        run(t, unknown),
		"does not say how many ranks":      run(t, unknown),
		"no work in the trace waits":       run(t, unknown),
		"precision is not honoured":        run(t, unknown, "workload.precision=fp32"),
		"host_speedup is not honoured":     run(t, unknown, "workload.host_speedup=2"),
		"workload.speedup is not honoured": run(t, folder(t, "", Chakra(Kernel(1, 0).With("num_ops", 9))), "workload.speedup=2"),
		"exchange nothing":                 run(t, folder(t, "", Chakra(Kernel(1, 5))), "workload.ranks=2"),
	} {
		if !warns(r, want) {
			t.Errorf("no warning has %q: %q", want, r.Warnings)
		}
	}
}

func TestWhatCannotRunIsRefused(t *testing.T) {
	pipeline := folder(t, "", Chakra(Kernel(1, 0).With("num_ops", 9), SendTo(2, 1, 8)), Chakra(ReceiveFrom(1, 0, 8)))
	for want, c := range map[string]struct{ machine, setting string }{
		"the machine has none": {"fat-tree", "seed=1"},
		"cannot run on 4":      {machine, "workload.ranks=4"},
		"the GPU has no fp8":   {machine, "workload.precision=fp8"},
	} {
		_, err := e2e.Try(t, []string{c.setting}, c.machine, pipeline)
		testkit.ErrorHas(t, err, want)
	}
}

func TestEverySharedChakraTraceRuns(t *testing.T) {
	// Each is no faster than its kernels, or than its data on a GPU's links.
	for name, least := range map[string]float64{"all_reduce-8": 5e-6, "all_to_all-4": 2e-6, "dp2-tp2-pp2": 20e-3, "fsdp4": 20e-3, "real-ddp": 0.292828} {
		if r := run(t, testkit.Shared(t, "data/gpu/chakra/"+name)); r.Seconds < least || r.Seconds > 15*least || r.Bytes == 0 {
			t.Errorf("%s takes %g s and sends %d bytes", name, r.Seconds, r.Bytes)
		}
	}
}

func TestTheRealProfile(t *testing.T) {
	path := testkit.Shared(t, "data/gpu/kineto/ddp-2xa100.rank0.json.gz")
	table, err := os.ReadFile(testkit.Shared(t, "data/gpu/kineto/steps.csv"))
	if err != nil {
		t.Fatal(err)
	}
	base := run(t, path).Metrics
	for _, line := range strings.Fields(string(table))[1:] {
		cells := strings.Split(line, ",")
		microseconds, _ := strconv.ParseFloat(cells[2], 64)
		testkit.Compare(t, "step "+cells[1], base["step_"+cells[1]+"_s"], microseconds/1e6, 0.1)
	}
	// At 1 GB/s its 102 MB of gradients outlast the backward pass, and more so as each rank's share nears twice that.
	two := run(t, path, "machine.scale_up.link.bandwidth=1 GB/s").Metrics["step_s"]
	eight := run(t, path, "machine.scale_up.link.bandwidth=1 GB/s", "workload.ranks=8").Metrics["step_s"]
	if two < 1.03*base["step_s"] || eight < 1.2*two {
		t.Errorf("a step takes %g s, or on slow links %g s on two ranks and %g s on eight", base["step_s"], two, eight)
	}
}
