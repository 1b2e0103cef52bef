package reference

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

const (
	luOfOne   = "workload={kind: lu, n: 43008, nb: 2048}"
	hplOfMany = "workload={kind: hpl, n: 245760, nb: 2048, p: 8, q: 8, bcast: 2, depth: 0, swap: 0}"
)

// Six constants were fitted to these figures, so they guard against regression, and validate nothing.
func TestMyrinetsStillMeetTheFiguresTheyWereFittedTo(t *testing.T) {
	for _, c := range []struct {
		machine, card                  string
		microseconds, oneWay, bothWays float64
	}{{"hpvm", "", 13, 84, 0}, {"myrinet-2000", "PCI64B", 8.5, 240, 340}, {"myrinet-2000", "PCI64C", 6.7, 246, 421}} {
		metrics := func(set ...string) map[string]float64 {
			if c.card != "" {
				set = append(set, "card="+c.card)
			}
			return e2e.Run(t, set, c.machine, "ping-pong").Metrics
		}
		testkit.Compare(t, c.machine+" "+c.card+" latency", metrics("workload.size=0")["one_way_s"]*1e6, c.microseconds, 0.1)
		testkit.Compare(t, c.machine+" "+c.card+" one way", metrics()["bytes_per_s"]/1e6, c.oneWay, 0.1)
		if c.bothWays != 0 {
			testkit.Compare(t, c.machine+" "+c.card+" both ways", metrics("workload.both_ways=true")["bytes_per_s"]/1e6, c.bothWays, 0.1)
		}
	}
}

// The host's rates were fitted to these figures, so they guard against regression, and validate nothing.
func TestOneGRAPEDRCardStillMeetsTheFiguresItWasFittedTo(t *testing.T) {
	testkit.Near(t, e2e.Run(t, nil, "grape-dr", testkit.Data("models/dgemm.yaml")).Metrics["gflops"], 722, 0.1, "DGEMM")
	lu := e2e.Run(t, []string{luOfOne}, "grape-dr")
	testkit.Near(t, lu.Metrics["gflops"], 489, 0.1, "LU")
	testkit.Near(t, lu.Metrics["dgemm_nb_s"], 82.3, 0.15, "its DGEMM with k = 2048")
}

func TestGRAPEDRsClusterMeetsItsPublishedFigures(t *testing.T) {
	testkit.Near(t, e2e.Run(t, []string{hplOfMany}, "grape-dr").Metrics["gflops"], 23400, 0.1, "HPL on 64 cards")
	testkit.Near(t, e2e.Run(t, []string{hplOfMany, "workload.n=442368", "workload.p=9", "workload.q=9"}, "grape-dr").Metrics["gflops"], 37400, 0.1, "HPL on 81")
}
