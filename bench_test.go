package cutthrough_test

import (
	"fmt"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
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
		result = run(b, []string{"network=flow", "hosts=65536", "workload.steps=1"}, "fat-tree", "halo")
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
