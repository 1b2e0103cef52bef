package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

func TestAFullTreeOfAnyRadixRunsAnAlltoallAtFullRate(t *testing.T) {
	for _, radix := range []int{32, 40, 48} {
		r := e2e.Run(t, []string{"network=flow", "hosts=240", fmt.Sprint("machine.topology.radix=", radix), "workload={kind: collective, op: alltoall, size: 1 MiB}"}, "fat-tree")
		testkit.Near(t, r.Seconds, 20.4e-3, 0.005, "radix %d", radix)
	}
}

func TestEachLibraryChoosesBySizeAndRanks(t *testing.T) {
	for _, c := range []struct{ call, openMPI, mpich string }{
		{"op: allreduce, ranks: 16, size: 8 B", "recursive-doubling", "recursive-doubling"},
		{"op: allreduce, ranks: 16, size: 4095 B", "recursive-doubling", "rabenseifner"},
		{"op: allreduce, ranks: 16, size: 4 KiB", "rabenseifner", "rabenseifner"},
		{"op: allreduce, ranks: 64, size: 128 KiB", "recursive-doubling", "rabenseifner"},
		{"op: allreduce, ranks: 1024, size: 1 MiB", "rabenseifner", "rabenseifner"},
		{"op: allreduce, ranks: 256, size: 64 B", "reduce-bcast", "recursive-doubling"},
		{"op: alltoall, ranks: 64, size: 256 B", "bruck", "bruck"},
		{"op: alltoall, ranks: 64, size: 32 KiB", "linear", "batched"},
		{"op: alltoall, ranks: 64, size: 256 KiB", "pairwise", "pairwise"},
		{"op: allgather, ranks: 16, size: 1 MiB", "recursive-doubling", "ring"},
		{"op: allgather, ranks: 48, size: 64 B", "bruck", "bruck"},
		{"op: allgather, ranks: 64, size: 4 KiB", "neighbour-exchange", "recursive-doubling"},
		{"op: allgather, ranks: 64, size: 64 KiB", "ring", "ring"},
		{"op: bcast, ranks: 8, size: 32 KiB", "linear", "scatter-allgather"},
		{"op: bcast, ranks: 24, size: 1 MiB", "scatter-allgather", "ring"},
		{"op: bcast, ranks: 64, size: 12 KiB", "binomial", "binomial"},
		{"op: reduce, ranks: 16, size: 1 KiB", "binary", "binomial"},
		{"op: reduce, ranks: 16, size: 1 MiB", "binomial", "rabenseifner"},
		{"op: reduce-scatter, ranks: 16, size: 1 KiB", "rabenseifner", "rabenseifner"},
		{"op: reduce-scatter, ranks: 16, size: 32 KiB", "ring", "pairwise"},
		{"op: barrier, ranks: 24", "recursive-doubling", "hierarchical"},
		{"op: barrier, ranks: 300", "binomial", "hierarchical"},
	} {
		for library, algorithm := range map[string]string{"open-mpi": c.openMPI, "mpich": c.mpich} {
			set := []string{"network=flow", "machine.node.cores=2", "workload={kind: collective, " + c.call + "}"}
			if library != "open-mpi" {
				set = append(set, "machine.mpi.library="+library)
			}
			chosen, named := e2e.Run(t, set, "fat-tree"), e2e.Run(t, append(set, "workload.algorithm="+algorithm), "fat-tree")
			if !slices.Equal(chosen.RankFinish, named.RankFinish) {
				t.Errorf("%s, %s: it takes %g s, and %s takes %g s", library, c.call, chosen.Seconds, algorithm, named.Seconds)
			}
		}
	}
}

func TestADragonflyDetoursWithinAGroup(t *testing.T) {
	for _, level := range []string{"packet", "flow"} {
		for routing, detours := range map[string]bool{"minimal": false, "adaptive": true, "ugal": true, "valiant": true} {
			model := e2e.Load(t, []string{"network=" + level, "workload.ranks=32", "machine.routing=" + routing}, caseFile("dragonfly.yaml"), caseFile("neighbours.star"))
			r, err := cutthrough.Run(t.Context(), model, cutthrough.RunOptions{})
			if err != nil || detours != (r.Seconds < 0.7e-3) || !cutthrough.Check(model).DeadlockFree {
				t.Errorf("%s at the %s level: got %+v, %v", routing, level, r, err)
			}
		}
	}
}

func TestAnEagerBroadcastServesItsLargestSubtreeFirst(t *testing.T) {
	for _, level := range []string{"loggp", "flow", "packet"} {
		r := e2e.Run(t, []string{"network=" + level, "machine.ranks_per_host=1", "workload={kind: collective, op: bcast, ranks: 1024, size: 256KiB}"}, "archer2")
		testkit.Near(t, r.Seconds, 0.35e-3, 0.03, "the %s level", level)
	}
}

func TestEmptyCollectivesSendNothing(t *testing.T) {
	// Ranks take turns to work, and only a collective that synchronises makes them wait for each other.
	for call, seconds := range map[string]float64{
		"allreduce(0)": 0.2, "bcast(0)": 0.2, "alltoall(0)": 0.2, "allgatherv([0, 0])": 0.2, "allreduce(1)": 0.4, "barrier()": 0.4,
	} {
		script := testkit.Files(t, "turns.star", "def main(rank, ranks):\n    for i in range(20):\n        if i % 2 == rank: compute(20 * ms)\n        "+call+"\n")
		testkit.Near(t, e2e.Run(t, []string{"hosts=2"}, "fat-tree", script).Seconds, seconds, 1e-3, "%s", call)
	}
	sparse := testkit.Files(t, "sparse.star", "def main(rank, ranks):\n    alltoallv([100 if peer == (rank + 1) % ranks else 0 for peer in range(ranks)])\n")
	r := e2e.Run(t, []string{"hosts=16", "machine.mpi.send_overhead=1ms"}, "fat-tree", sparse)
	testkit.Near(t, r.Seconds, 1e-3, 1e-3, "a sparse alltoallv")
	if r.Messages != 16 {
		t.Errorf("a sparse alltoallv has %d messages", r.Messages)
	}
}

func savings(t *testing.T, set []string, inputs ...string) map[string]float64 {
	study, saved := e2e.RunWith(t, cutthrough.RunOptions{WhatIf: true}, set, inputs...).WhatIf, map[string]float64{}
	for _, remedy := range study.Remedies {
		saved[remedy.Change] = remedy.Saved / study.Base
	}
	return saved
}

func TestWhatIfChangesTheRightPart(t *testing.T) {
	onOneHost := savings(t, []string{"workload.ranks=8"}, "archer2", "fft")
	if onOneHost["links twice as fast"] != 0 || onOneHost["half the latency"] != 0 || onOneHost["memory and intra-node messages twice as fast"] < 0.1 {
		t.Errorf("on one host: %v", onOneHost)
	}
	goal := testkit.Files(t, "s.goal", "num_ranks 1\nrank 0 {\na: calc 5000\n}\n")
	jobs := "workload={kind: jobs, jobs: {a: {kind: goal, file: " + goal + "}}}"
	for name, saved := range map[string]map[string]float64{
		"a script's times": savings(t, []string{"hosts=4"}, "fat-tree", caseFile("time-compute.star")),
		"GOAL":             savings(t, nil, "loggops", goal),
		"a job":            savings(t, []string{"hosts=4", jobs}, "fat-tree"),
	} {
		testkit.Near(t, saved["nodes twice as fast"], 0.5, 0.01, "%s", name)
	}
}

// The simulator's work is its packets, which it moves at an even pace in simulated time here.
func TestProgressIsTheShareOfTheWorkThatIsDone(t *testing.T) {
	for _, workload := range []string{
		"{kind: collective, op: reduce-scatter, size: 4 MB}", "{kind: collective, op: alltoall, algorithm: linear, size: 4 MB}",
		"{kind: halo, face: 16 MB}", "{kind: fft, grid: [256, 256, 512]}", "{kind: ping-pong, size: 1 GB}",
	} {
		var times, shares []float64
		options := cutthrough.RunOptions{Progress: func(seconds, done float64) { times, shares = append(times, seconds), append(shares, done) }}
		r := e2e.RunWith(t, options, []string{"hosts=16", "machine.node={speed: unlimited, memory_bandwidth: unlimited}", "workload=" + workload}, "fat-tree")
		if len(times) < 3 {
			t.Fatalf("%s: progress was told %d times", workload, len(times))
		}
		for i, share := range shares {
			if truth := times[i] / r.Seconds; share < truth-0.15 || share > truth+0.15 {
				t.Errorf("%s: %.0f%% are said to be done at %.0f%% of the run", workload, 100*share, 100*truth)
				break
			}
		}
	}
}

func TestAnInterruptedRunSaysHowFarItGot(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	_, err := cutthrough.Run(ctx, e2e.Load(t, nil, caseFile("long-transfer.yaml")), cutthrough.RunOptions{Progress: func(_, done float64) {
		if done > 0.01 {
			stop()
		}
	}})
	stop()
	if err == nil || !strings.Contains(err.Error(), "about 1% of the way") {
		t.Errorf("got %v", err)
	}
}

func TestALargeAlltoallFillsTheLinksAtEveryLevel(t *testing.T) {
	for _, level := range []string{"packet", "flow", "loggp"} {
		r := e2e.Run(t, []string{"hosts=33", "network=" + level, "workload={kind: collective, op: alltoall, size: 1 MiB}"}, "fat-tree")
		testkit.Near(t, r.Seconds, 32*(1<<20)/12.5e9, 0.03, "the %s level", level)
	}
}

func TestPacketsFromABusLeaveInTurnAsFlowsToo(t *testing.T) {
	at := func(level string) float64 {
		return e2e.Run(t, []string{"workload.size=10kB", "network=" + level}, "myrinet-2000", "ping-pong").Seconds
	}
	testkit.Near(t, at("flow"), at("packet"), 1e-3, "the flow level")
}

func TestAMessageThatIsOneHugePacketIsNamed(t *testing.T) {
	r := e2e.Run(t, []string{"hosts=3", "machine.nic={}", "workload={kind: collective, op: gather, algorithm: linear, size: 8 MiB}"}, "fat-tree")
	testkit.ErrorHas(t, errors.New(strings.Join(r.Warnings, "\n")), "no nic.mtu, so a message of 8 MiB is one packet")
}

func TestASettingReachesIntoAMappingThatAParamGives(t *testing.T) {
	inside := e2e.Run(t, []string{"machine.node.accelerator.bus.bandwidth=1GB/s"}, "pc-gpu", "dgemm")
	whole := e2e.Run(t, []string{"bus={bandwidth: 1 GB/s, setup: 10 us}"}, "pc-gpu", "dgemm")
	if usual := e2e.Run(t, nil, "pc-gpu", "dgemm"); inside.Seconds != whole.Seconds || inside.Seconds <= usual.Seconds {
		t.Errorf("got %g s, beside %g s with the param set, and %g s with neither", inside.Seconds, whole.Seconds, usual.Seconds)
	}
	_, err := e2e.Try(t, []string{"machine.topology.hosts.count=4"}, "fat-tree", "ping-pong")
	testkit.ErrorHas(t, err, `${hosts} is a single value, and has no "count"`)
}
