package cutthrough_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestClusterHasThePricesInItsHeaderAndFeelsItsTaper(t *testing.T) {
	cluster := testkit.Shared(t, "models/cluster.yaml")
	for taper, price := range map[int]float64{1: 10572800, 3: 9450800, 7: 9080600} {
		testkit.Near(t, run(t, []string{fmt.Sprint("taper=", taper), "workload.steps=1"}, cluster).Price, price, 0, "taper %d", taper)
	}
	alltoall := func(taper string) float64 {
		return run(t, []string{taper, "workload.ranks=128"}, cluster, testkit.Shared(t, "models/collective.yaml")).Metrics["mean_s"]
	}
	if full, tapered := alltoall("taper=1"), alltoall("taper=7"); !(tapered > 1.5*full) {
		t.Errorf("an alltoall takes %g s, and %g s when tapered", full, tapered)
	}
}

func TestEnergyIsTheStatedPowerForTheWholeRun(t *testing.T) {
	r := run(t, []string{"hosts=4", "machine.node.power=100W", "machine.switch.power=50W", "machine.link.power=2W"}, "fat-tree", "ping-pong")
	testkit.Near(t, *r.Energy, (4*100+50+4*2)*r.Seconds, 1e-12, "energy")
}

func TestHaloEqualsTheSameStepsWrittenAsATrace(t *testing.T) {
	const wide, high = 4, 3
	var trace strings.Builder
	for rank := range wide * high {
		x, y := rank%wide, rank/wide
		peers := []int{(x+1)%wide + y*wide, (x+wide-1)%wide + y*wide, x + (y+1)%high*wide, x + (y+high-1)%high*wide}
		for range 2 {
			fmt.Fprintf(&trace, "%d compute 5e7\n", rank)
			for face, peer := range peers {
				fmt.Fprintf(&trace, "%d irecv %d %d 131072\n", rank, peer, face^1)
			}
			for face, peer := range peers {
				fmt.Fprintf(&trace, "%d isend %d %d 131072\n", rank, peer, face)
			}
			fmt.Fprintf(&trace, "%[1]d waitall\n%[1]d allreduce 8 0\n", rank)
		}
	}
	for _, level := range []string{"network=flow", "network=packet"} {
		set := []string{level, "hosts=12", "machine.topology.radix=4"}
		want := run(t, set, "fat-tree", testkit.Files(t, "trace", trace.String()))
		got := run(t, append(set, "workload.dimensions=2", "workload.steps=2"), "fat-tree", "halo")
		if got.Seconds != want.Seconds || got.Messages != want.Messages {
			t.Errorf("%s: got %+v, want %+v", level, got, want)
		}
	}
}

func TestACollectiveTakesItsAlgorithm(t *testing.T) {
	// Among four ranks, each round of 1 kB takes 3 us. A linear alltoall sends all three at once.
	for algorithm, microseconds := range map[string]float64{"pairwise": 9, "linear": 5} {
		set := "workload={kind: collective, op: alltoall, size: 1 kB, ranks: 4, algorithm: " + algorithm + "}"
		testkit.Near(t, run(t, []string{set, "network=flow"}, testkit.Files(t, "m", plainMachine)).Metrics["mean_s"]*1e6, microseconds, 1e-9, "%s", algorithm)
	}
	_, err := tryRun(t, []string{"workload={kind: collective, op: bcast, size: 0, algorithm: binomal}"}, "fat-tree")
	testkit.ErrorHas(t, err, `did you mean "binomial"`)
}

func TestAMessageAloneTakesAsLongAsAFlowAsItDoesInPackets(t *testing.T) {
	for _, set := range [][]string{
		{}, {"size=0"}, {"machine.nic.mtu=1000B", "machine.nic.header=20B"}, {"size=64500B", "machine.nic.mtu=1kB", "machine.myrinet={}"},
		{"machine.links={c: {bandwidth: 7 MB/s}}", "machine.nic.mtu=1kB"}, {"machine.links={a: {bandwidth: 7 MB/s}}"},
	} {
		set = append(set, `workload.hosts={a: {source: {}, transmit: [{size: "${size}", to: c}]}}`)
		testkit.Near(t, run(t, append(set, "network=flow"), "blocking").Seconds, run(t, set, "blocking").Seconds, 1e-6, "%v", set)
	}
}
