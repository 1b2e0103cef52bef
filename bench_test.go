package cutthrough_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// BenchmarkFatTree is our side of the comparison with BookSim in docs/performance.md. A flit is 1 B and a cycle 1 ns.
func BenchmarkFatTree(b *testing.B) {
	for _, c := range []struct {
		name    string
		flits   int
		explain bool
	}{{"16-flits", 16, false}, {"256-flits", 256, false}, {"16-flits-explained", 16, true}, {"256-flits-explained", 256, true}} {
		flits := c.flits
		b.Run(c.name, func(b *testing.B) {
			model, err := cutthrough.Load(b.Context(), []string{"mesh-traffic"}, cutthrough.LoadOptions{Set: []string{
				"machine.topology={kind: fat-tree, down: [4, 4, 4, 4, 4], up: [1, 4, 4, 4, 4]}", "machine.routing=random", "load=0.15",
				fmt.Sprintf("workload.size=%d B", flits), "workload.warmup=0", fmt.Sprintf("workload.measure=%d us", 4*flits),
			}})
			if err != nil {
				b.Fatal(err)
			}
			var result *cutthrough.Result
			for b.Loop() {
				if result, err = cutthrough.Run(b.Context(), model, cutthrough.RunOptions{Explain: c.explain}); err != nil {
					b.Fatal(err)
				}
			}
			perRun, cycles := float64(b.Elapsed())/float64(b.N), float64(4000*flits)
			b.ReportMetric(perRun/cycles, "ns/cycle")
			b.ReportMetric(perRun/float64(result.Engine.PacketHops), "ns/hop")
			b.ReportMetric(float64(result.Engine.Events)/float64(result.Engine.PacketHops), "events/hop")
			b.ReportMetric(result.Metrics["mean_latency_s"]*1e9, "cycles-latency")
		})
	}
}

// BenchmarkHalo is a halo exchange on a large cluster at the flow level.
func BenchmarkHalo(b *testing.B) {
	var result *cutthrough.Result
	for b.Loop() {
		result = run(b, []string{"network=flow", "hosts=65536", "workload.steps=2"}, "fat-tree", "halo")
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(result.Messages), "ns/message")
}

// BenchmarkMillionRanks is a recursive-doubling allreduce at the loggp level.
func BenchmarkMillionRanks(b *testing.B) {
	var result *cutthrough.Result
	for b.Loop() {
		result = run(b, []string{"workload={kind: collective, op: allreduce, size: 8 B, ranks: 1048576}"}, "loggops")
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(result.Messages), "ns/message")
}

// BenchmarkGOAL reads and runs a dissemination among 65,536 ranks, as LogGOPSim's schedgen writes it.
func BenchmarkGOAL(b *testing.B) {
	const ranks, rounds = 1 << 16, 16
	var text strings.Builder
	fmt.Fprintf(&text, "num_ranks %d\n", ranks)
	for rank := range ranks {
		fmt.Fprintf(&text, "\nrank %d {\n", rank)
		for round := range rounds {
			fmt.Fprintf(&text, "l%d: send 1024b to %d tag 0\n", 2*round+1, (rank+1<<round)%ranks)
			if round > 0 {
				fmt.Fprintf(&text, "l%d requires l%d\n", 2*round+1, 2*round)
			}
			fmt.Fprintf(&text, "l%d: recv 1024b from %d tag 0\n", 2*round+2, (rank+ranks-1<<round)%ranks)
		}
		text.WriteString("}\n")
	}
	for path := testkit.Files(b, "d.goal", text.String()); b.Loop(); {
		run(b, nil, "loggops", path)
	}
}

// BenchmarkHPL is 1,024 ranks of Dahu at N = 250,000.
func BenchmarkHPL(b *testing.B) {
	for b.Loop() {
		run(b, []string{"workload.n=250000"}, "dahu", "hpl")
	}
}

// BenchmarkWater has 900 molecules on each node of Merrimac.
func BenchmarkWater(b *testing.B) {
	for _, nodes := range []int{1, 16384} {
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			for b.Loop() {
				run(b, []string{fmt.Sprint("nodes=", nodes), fmt.Sprint("workload.molecules=", 900*nodes)}, "merrimac", "water")
			}
		})
	}
}
