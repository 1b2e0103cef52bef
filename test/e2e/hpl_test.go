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

func smallCluster(t *testing.T) string {
	return testkit.Files(t, "cluster.yaml", `cutthrough: 1
network: flow
machine:
  node: {cores: 4, speed: 10 Gflop/s, memory: 1 GB}
  link: {bandwidth: 5 GB/s, latency: 1 us}
  loopback: {bandwidth: 5 GB/s, latency: 0.3 us}
  mpi: {eager_limit: 16 KiB, send_overhead: 0.2 us, receive_overhead: 0.2 us}
  topology: {kind: star, hosts: 16}
`)
}

func TestHPLEndsOnEveryGridAndDoesItsFlops(t *testing.T) {
	machine := smallCluster(t)
	testkit.Property(t, 150, func(r *rapid.T) {
		draw := func(name string, least, most int) int { return rapid.IntRange(least, most).Draw(r, name) }
		n := draw("n", 1, 700)
		workload := fmt.Sprintf("workload={kind: hpl, n: %d, nb: %d, p: %d, q: %d, bcast: %d, depth: %d, swap: %d, pfact: %d, rfact: %d, pmap: %s, aggregate: %t}",
			n, draw("nb", 8, 64), draw("p", 1, 5), draw("q", 1, 7), draw("bcast", 0, 5), draw("depth", 0, 3), draw("swap", 0, 2), draw("pfact", 0, 2), draw("rfact", 0, 2),
			rapid.SampledFrom([]string{"row", "column"}).Draw(r, "pmap"), rapid.Bool().Draw(r, "aggregate"))
		result, err := e2e.Try(t, []string{workload}, machine)
		if err != nil {
			r.Fatalf("%s: %v", workload, err)
		}
		if efficiency := result.Metrics["efficiency"]; n > 100 && (efficiency <= 0 || efficiency > 1) {
			r.Fatalf("%s has an efficiency of %g", workload, efficiency)
		}
	})
	alone := e2e.Run(t, []string{"workload={kind: hpl, n: 4000, nb: 100, p: 1, q: 1}"}, machine)
	crowded := e2e.Run(t, []string{"workload={kind: hpl, n: 4000, nb: 100, p: 2, q: 4, ranks_per_host: 8}"}, machine).Metrics
	testkit.Near(t, crowded["efficiency"], crowded["gflops"]/40, 1e-9, "eight ranks on four cores")
	testkit.Near(t, alone.Seconds, 2.0/3*4000*4000*4000/10e9, 0.01, "one rank's time")
}

func TestAColumnThatALongBroadcastLeavesOutMayRunAhead(t *testing.T) {
	const workload = "workload={kind: hpl, n: 513, nb: 256, p: 1, q: 5, bcast: 5, depth: 0}"
	fast, literal := e2e.Run(t, []string{workload, "cards=0"}, "grape-dr"), e2e.Run(t, []string{workload, "cards=0", "workload.aggregate=false"}, "grape-dr")
	testkit.Near(t, fast.Seconds, literal.Seconds, 0.02, "the time")
}

func TestAggregatingHPLsSmallExchangesChangesLittle(t *testing.T) {
	machine := smallCluster(t)
	for bcast := range 6 {
		for _, grid := range []string{"p: 4, q: 4, depth: 0, swap: 1", "p: 3, q: 8, depth: 1, swap: 0", "p: 8, q: 2, depth: 1, swap: 2"} {
			workload := fmt.Sprintf("workload={kind: hpl, n: 4096, nb: 64, bcast: %d, %s}", bcast, grid)
			fast, literal := e2e.Run(t, []string{workload}, machine), e2e.Run(t, []string{workload, "workload.aggregate=false"}, machine)
			testkit.Compare(t, workload, fast.Seconds, literal.Seconds, 0.02)
			if fast.Engine.Events*2 > literal.Engine.Events {
				t.Errorf("%s: %d events, against %d", workload, fast.Engine.Events, literal.Engine.Events)
			}
		}
	}
}

func TestHPLDatRunsEveryCombinationInHPLsOrder(t *testing.T) {
	lines := []string{"HPLinpack benchmark input file", "a site", "HPL.out", "6", "2 sizes", "1000 2000 9999 Ns", "1", "50 NBs", "0 PMAP", "2 grids", "2 1 Ps", "2 8 Qs",
		"16.0", "1", "2", "1", "4", "1", "2", "1", "1", "1", "3 BCASTs", "1", "1", "2", "64", "0", "0", "1", "8"}
	var got []string
	for _, r := range e2e.Run(t, nil, smallCluster(t), testkit.Files(t, "HPL.dat", strings.Join(lines, "\n"))).HPL {
		got = append(got, fmt.Sprint(r.Variant, " ", r.N, r.P, r.Q))
	}
	if want := []string{"WR13C2R4 1000 2 2", "WR13C2R4 2000 2 2", "WR13C2R4 1000 1 8", "WR13C2R4 2000 1 8"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	_, err := e2e.Try(t, nil, smallCluster(t), testkit.Files(t, "HPL.dat", strings.Join(lines[:11], "\n")))
	testkit.ErrorHas(t, err, "HPL.dat:")
}

func TestSitesHPLDatFilesLoad(t *testing.T) {
	for _, site := range []string{"alaska-all", "ampere-altra", "csd3-all"} {
		d := cutthrough.Check(e2e.Load(t, []string{"machine.topology.hosts=auto", "machine.node.cores=64"}, smallCluster(t), testkit.Shared(t, "data/site-files/"+site+".HPL.dat")))
		if !slices.ContainsFunc(d.Warnings, func(w string) bool { return strings.Contains(w, "the real run would swap or fail") }) {
			t.Errorf("%s fits in 1 GB a host: %q", site, d.Warnings)
		}
	}
}

func TestSeedsGiveTheMeanAndSpreadOfSingleRuns(t *testing.T) {
	machine, set := smallCluster(t), []string{"workload={kind: hpl, n: 1000, nb: 50, p: 2, q: 2}", "machine.node.spread=5%", "machine.node.variation=3%"}
	figure, mean := e2e.RunWith(t, cutthrough.RunOptions{Seeds: 3}, set, machine).Seeds.Figures["time_s"], 0.0
	for seed := 1; seed <= 3; seed++ {
		mean += e2e.Run(t, append(set, fmt.Sprint("seed=", seed)), machine).Seconds / 3
	}
	testkit.Near(t, figure.Mean, mean, 1e-12, "the mean")
	if figure.Deviation == 0 {
		t.Errorf("no spread: %+v", figure)
	}
}
