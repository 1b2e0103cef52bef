package bench

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/validate"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// sampledFigures are the runs that are too long to simulate whole.
func sampledFigures() []figure {
	return []figure{{"hpl-32768", builtIn("archer2"), []string{"workload={kind: hpl, n: 2800000, nb: 256, p: 128, q: 256}"}}}
}

// BenchmarkSampleError compares samples of HPL with the whole runs. It gives the errors in docs/concepts/sampling.md.
func BenchmarkSampleError(b *testing.B) {
	b.Run("dahu", func(b *testing.B) {
		cases, err := validate.Settings("dahu")
		if err != nil {
			b.Fatal(err)
		}
		compareSamples(b, "dahu", cases)
	})
	b.Run("archer2", func(b *testing.B) {
		var cases [][]string
		for _, keys := range []string{
			"n: 100000, nb: 64, p: 16, q: 32, bcast: 1", "n: 300000, nb: 128, p: 32, q: 32, bcast: 5, depth: 0",
			"n: 300000, nb: 200, p: 64, q: 16, bcast: 4, swap: 1", "n: 400000, nb: 192, p: 16, q: 128, bcast: 0",
			"n: 400000, nb: 256, p: 24, q: 80, bcast: 2, depth: 2, swap: 0", "n: 500000, nb: 256, p: 32, q: 64, bcast: 1",
			"n: 600000, nb: 256, p: 16, q: 256, bcast: 1", "n: 700000, nb: 384, p: 64, q: 64, bcast: 3, swap: 1",
			"n: 1000000, nb: 256, p: 64, q: 128, bcast: 1",
		} {
			cases = append(cases, []string{fmt.Sprintf("workload={kind: hpl, %s}", keys)})
		}
		compareSamples(b, "archer2", cases)
	})
}

func compareSamples(b *testing.B, machine string, cases [][]string) {
	var misses []float64
	var beyond float64
	for b.Loop() {
		misses, beyond = nil, 0
		for _, set := range cases {
			sampled, whole := e2e.Run(b, append(slices.Clip(set), "sampling=always"), machine), e2e.Run(b, append(slices.Clip(set), "sampling=off"), machine)
			miss := math.Abs(sampled.Seconds/whole.Seconds - 1)
			if misses = append(misses, miss); miss > sampled.Sample.Error {
				beyond++
			}
		}
	}
	slices.Sort(misses)
	b.ReportMetric(100*misses[len(misses)/2], "median-%")
	b.ReportMetric(100*slices.Max(misses), "worst-%")
	b.ReportMetric(beyond, "beyond-estimate")
}
