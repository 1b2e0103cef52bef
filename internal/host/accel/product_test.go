package accel_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

func TestTheBlockingComputesTheProductAndMovesWhatIsPriced(t *testing.T) {
	testkit.Property(t, 300, func(r *rapid.T) {
		draw := func(name string, most int) int { return rapid.IntRange(1, most).Draw(r, name) }
		chip := fmt.Sprintf("simd: {blocks: %d, elements: %d, registers: %d, memory_words: %d}", draw("blocks", 5), draw("elements", 4), draw("registers", 6), draw("words", 12))
		if rapid.Bool().Draw(r, "generic") {
			chip = "generic: {peak: 1 Gflop/s, memory_bandwidth: 1 GB/s}"
		}
		machine, _ := machines.Build(r, fmt.Sprintf("topology: {kind: star, hosts: 2}, link: {bandwidth: 1 GB/s}, node: {accelerator: {%s, chips: %d, memory: %d B, bus: {bandwidth: 1 GB/s}}}",
			chip, draw("chips", 3), 8*draw("memory", 2000)))
		m, n, k, rng := draw("m", 40), draw("n", 40), draw("k", 70), sim.NewRandom(1, "test")
		whole := func(words int) (matrix []float64) {
			for range words {
				matrix = append(matrix, float64(rng.Uint64()%19)-9)
			}
			return matrix
		}
		a, b, got := whole(m*k), whole(k*n), whole(m*n)
		want := slices.Clone(got)
		for i := range want {
			for l := range k {
				want[i] += a[i/n*k+l] * b[l*n+i%n]
			}
		}
		blocking := accel.Block(machine.Node.Accelerator, m, n, k, draw("cards", 3))
		moved := blocking.Multiply(got, a, b)
		if !slices.Equal(got, want) {
			r.Fatalf("got %v, want %v", got, want)
		}
		var shared float64
		var all accel.Round
		for _, job := range blocking.Jobs(1, draw("few", 20), false) {
			shared += job.Shared
			for _, round := range job.Rounds {
				all = all.Plus(round)
			}
		}
		testkit.Near(r, shared, 8*float64(moved.Shared), 1e-12, "bytes of B")
		testkit.Near(r, all.In, 8*float64(moved.In), 1e-12, "bytes of A")
		testkit.Near(r, all.Out, 8*float64(moved.Out), 1e-12, "bytes of C")
		if least := 2 * float64(m*n*k) / float64(machine.Node.Accelerator.Peak()); all.Chips < least*(1-1e-12) {
			r.Fatalf("the chips take %g s, and their peak allows %g s", all.Chips, least)
		}
	})
}
