package property

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

var steadyRanks = flag.Int("ranks", 256, "the most ranks of the steady collectives that are compared with their expansion")

const lateCollective = `
def main(rank, ranks):
    size, op = params["size"], params["op"]
    for _ in range(params["calls"]):
        sleep({"none": 0, "one": int(rank == ranks // 3), "all": random()}[params["late"]] * params["by"] * us)
        if op in ("allreduce", "bcast"):
            {"allreduce": allreduce, "bcast": bcast}[op](size * ranks + 5)
        else:
            {"allgather": allgather, "reduce-scatter": reduce_scatter, "alltoall": alltoall}[op](size)
`

// drawCollective returns a model of one of some collectives, with tapers, slow links, shared hosts and late ranks among the cases.
func drawCollective(t *rapid.T, algorithms []string, sizes ...int) string {
	oneOf := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	numberOf := func(choices ...int) int { return rapid.SampledFrom(choices).Draw(t, "number") }
	ranks, cores, size, algorithm := *steadyRanks-numberOf(0, 16, 48), numberOf(1, 1, 4, 16), numberOf(sizes...), oneOf(algorithms...)
	network := fmt.Sprintf("routing: %s, topology: {kind: fat-tree, hosts: %d, radix: %s, taper: %s}",
		oneOf("destination-mod-k", "destination-mod-k", "destination-mod-k", "random", "adaptive"), ranks/cores, oneOf("8", "32"), oneOf("1", "3"))
	switch oneOf("star", "tree", "tree", "torus") {
	case "star":
		network = fmt.Sprintf("topology: {kind: star, hosts: %d}", ranks/cores)
	case "torus":
		network = fmt.Sprintf("topology: {kind: torus, shape: [4, 4], hosts_per_switch: %d}", (ranks/cores+15)/16)
	}
	op, _, _ := strings.Cut(algorithm, ":")
	return fmt.Sprintf(`{cutthrough: 1, network: flow, machine: {%s, node: {cores: %d, speed: 50 Gflop/s}, switch: {latency: 100 ns},
		link: {bandwidth: 100 Gb/s, latency: %s ns}, links: {n1: {bandwidth: %s Gb/s}}, nic: {mtu: 4 KiB, header: %s B},
		mpi: {%s send_overhead: %s ns, collectives: {%s}}},
		workload: {kind: script, file: late.star, ranks: %d, placement: %s, params: {op: %s, size: %d, calls: %d, late: %s, by: %d}}}`,
		network, cores, oneOf("50", "500"), oneOf("100", "100", "25", "70"), oneOf("0", "64"),
		oneOf("eager_limit: 16 KiB,", "eager_limit: 16 KiB,", "", "eager_limit: 16 KiB, rendezvous: simgrid,"), oneOf("0", "200"), algorithm,
		ranks, oneOf("block", "block", "random"), op, size, numberOf(1, 1, 2), oneOf("none", "one", "all"), ranks*(1+size/12500)/numberOf(2, 20))
}

func TestSteadyCollectivesStayNearTheirExpansion(t *testing.T) {
	rings := []string{"allreduce: ring", "allgather: ring", "reduce-scatter: ring", "bcast: ring", "allgather: neighbour-exchange"}
	t.Run("rings", func(t *testing.T) { compareWithExpansion(t, rings, 64<<10, 1<<20, 16<<10, 512) })
	t.Run("exchanges", func(t *testing.T) {
		compareWithExpansion(t, []string{"alltoall: pairwise", "alltoall: pairwise-xor"}, 512, 8<<10, 64<<10, 1<<20)
	})
}

func compareWithExpansion(t *testing.T, algorithms []string, sizes ...int) {
	var percents []float64
	merged := 0
	testkit.Property(t, 15, func(draws *rapid.T) {
		text := strings.Join(strings.Fields(drawCollective(draws, algorithms, sizes...)), " ")
		file := testkit.Files(t, "m.yaml", text, "late.star", lateCollective)
		want, got := e2e.Run(t, []string{"collectives=expanded"}, file), e2e.Run(t, []string{"collectives=steady"}, file)
		if got.Messages != want.Messages || got.Bytes != want.Bytes {
			draws.Fatalf("%d messages of %d B, want %d of %d B", got.Messages, got.Bytes, want.Messages, want.Bytes)
		}
		percents = append(percents, 100*math.Abs(got.Seconds/want.Seconds-1))
		if percents[len(percents)-1] > 2 {
			t.Logf("%g s, want %g s: %s", got.Seconds, want.Seconds, text)
		}
		if got.Steady != "" {
			merged++
		}
	})
	slices.Sort(percents)
	within, _ := slices.BinarySearch(percents, 2)
	t.Logf("%d of %d within 2%%, median %.2f%%, worst %.1f%%; %d had rounds merged", within, len(percents), percents[len(percents)/2], slices.Max(percents), merged)
	if within < len(percents)*9/10 || slices.Max(percents) > 10 || merged == 0 {
		t.Error("nine in ten must be within 2%, all within 10%, and some merged")
	}
}

// Only a large program merges rounds that are irregular.
func TestIrregularRoundsOfALargeProgramAreMerged(t *testing.T) {
	if !*all {
		t.Skip("it takes half a minute, so it runs with -all")
	}
	for _, call := range []string{"alltoall, algorithm: pairwise", "allgather, algorithm: ring"} {
		set := []string{"machine.topology.hosts=2048", "workload={kind: collective, size: 8 KiB, placement: random, op: " + call + "}"}
		file := testkit.Files(t, "m.yaml", ringMachine)
		want, got := e2e.Run(t, append(set, "collectives=expanded"), file), e2e.Run(t, append(set, "collectives=steady"), file)
		testkit.Near(t, got.Seconds, want.Seconds, 0.03, "%s", call)
		if got.Steady != "irregular" || want.Steady != "" || got.Messages != want.Messages {
			t.Errorf("%s: steady is %q with %d messages, and %q with %d when expanded", call, got.Steady, got.Messages, want.Steady, want.Messages)
		}
	}
}

const ringMachine = `{cutthrough: 1, network: flow, machine: {topology: {kind: fat-tree, hosts: 256, radix: 32, taper: 3}, link: {bandwidth: 100 Gb/s, latency: 50 ns},
  node: {speed: 50 Gflop/s}, mpi: {eager_limit: 16 KiB, collectives: {allgather: ring}}}}`

// runBothWays returns a script's result with expanded collectives, and with steady ones.
func runBothWays(t *testing.T, script string, set ...string) (want, got *cutthrough.Result) {
	run := func(how string) *cutthrough.Result {
		return e2e.RunWith(t, cutthrough.RunOptions{Explain: true}, append(set, "workload.ranks=256", "collectives="+how),
			testkit.Files(t, "m.yaml", ringMachine), testkit.Files(t, "s.star", "def main(rank, ranks):\n"+script))
	}
	return run("expanded"), run("steady")
}

func TestEveryRankOfASteadyRingWaitsForALateRankAndASlowLink(t *testing.T) {
	for _, late := range []int{0, 3} {
		want, got := runBothWays(t, fmt.Sprintf("  sleep(int(rank == 100) * %d * ms)\n  allgather(64 * KiB)\n", late), "machine.links.n20.bandwidth=40 Gb/s")
		for rank := range want.RankFinish {
			testkit.Near(t, got.RankFinish[rank], want.RankFinish[rank], 0.04, "%d ms late, the end of rank %d", late, rank)
		}
	}
}

func TestASteadyRingContendsWithOtherTrafficAndIsExplained(t *testing.T) {
	const alone = "  allgather(256 * KiB)\n"
	const beside = "  others = [isend(200, 40 * MB)] if rank == 7 else [irecv(7)] if rank == 200 else []\n" + alone + "  wait(others)\n"
	quiet, _ := runBothWays(t, alone)
	want, got := runBothWays(t, beside)
	if want.Seconds < 1.3*quiet.Seconds {
		t.Fatalf("the other traffic hardly matters: %g s beside %g s", want.Seconds, quiet.Seconds)
	}
	testkit.Near(t, got.Seconds, want.Seconds, 0.02, "the time")
	testkit.Near(t, got.CriticalPath.Contention, want.CriticalPath.Contention, 0.1, "contention on the critical path")
	if got.Hotspots[0].Port != want.Hotspots[0].Port {
		t.Errorf("the worst hotspot is %s, want %s", got.Hotspots[0].Port, want.Hotspots[0].Port)
	}
}

func TestTheDefaultSolverStaysNearTheExactOne(t *testing.T) {
	set := []string{"workload={kind: collective, op: alltoall, algorithm: linear, size: 64 KiB, ranks: 80}", "machine.mpi.send_overhead=200 ns"}
	file := testkit.Files(t, "m.yaml", ringMachine)
	want, got := e2e.Run(t, append(set, "solver=exact"), file), e2e.Run(t, set, file)
	testkit.Near(t, got.Seconds, want.Seconds, 0.005, "the time")
	if got.Engine.Events >= want.Engine.Events {
		t.Errorf("it takes %d events, and the exact solver %d", got.Engine.Events, want.Engine.Events)
	}
}

func TestAMachineThatActsOnSingleRoundsExpandsThem(t *testing.T) {
	file := testkit.Files(t, "m.yaml", ringMachine)
	set := []string{"collectives=steady", "workload={kind: collective, op: allgather, size: 64 KiB, ranks: 64}"}
	if got := e2e.Run(t, set, file); got.Steady != "regular" {
		t.Errorf("on a plain machine the collective is %q", got.Steady)
	}
	for _, setting := range []string{"network=loggp", "machine.noise={every: 1 ms, takes: 9 us}", "machine.mpi.send_buffer={size: 1 MiB}", "machine.nic.bus={bandwidth: 9 GB/s}"} {
		if got := e2e.Run(t, append(set, setting), file); got.Steady != "" || !slices.Contains(got.NotHonoured, "collectives") {
			t.Errorf("with %s the collective is %q, and these are not honoured: %v", setting, got.Steady, got.NotHonoured)
		}
	}
}

func TestOnlyUniformRoundsOfAnExchangeAreMergedUnasked(t *testing.T) {
	file := testkit.Files(t, "m.yaml", ringMachine)
	run := func(set ...string) *cutthrough.Result {
		return e2e.Run(t, append([]string{"machine.topology={kind: fat-tree, hosts: 768, radix: 64}", "workload={kind: collective, op: alltoall, algorithm: pairwise, size: 512 KiB}"}, set...), file)
	}
	got, want := run(), run("collectives=expanded")
	if testkit.Near(t, got.Seconds, want.Seconds, 1e-4, "in step"); got.Steady != "regular" || got.Engine.Events > want.Engine.Events/4 {
		t.Errorf("in step, the exchange is %q, with %d events of %d", got.Steady, got.Engine.Events, want.Engine.Events)
	}
	// These ranks fill over one pod and under two, so every round has routes of two lengths, and they drift apart.
	if got := run("machine.topology={kind: fat-tree, hosts: 2304, radix: 48}", "workload.ranks=792"); got.Steady != "" {
		t.Errorf("with routes that differ, the exchange is %q", got.Steady)
	}
}

func TestARingThatTakesTurnsOnTheCoreWithComputingIsNotMerged(t *testing.T) {
	want, got := runBothWays(t, `  request = iallreduce(20 * MiB)
  for _ in range(60):
    compute(100 * us)
    sendrecv((rank + 2) % ranks, 8, (rank - 2) % ranks)
  wait(request)
`, "machine.mpi.collectives.allreduce=ring")
	testkit.Near(t, got.Seconds, want.Seconds, 0.001, "the time")
}

func TestASteadyRingPaysForEveryHandshake(t *testing.T) {
	want, got := runBothWays(t, "  allgather(20 * KiB)\n", "machine.topology={kind: star, hosts: 256}", "machine.link.latency=1 us")
	if testkit.Near(t, got.Seconds, want.Seconds, 1e-6, "the time"); got.Steady != "regular" {
		t.Errorf("the ring is %q", got.Steady)
	}
}
