package accel

import (
	"fmt"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/host/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// pairsOn prices a kernel that multiplies a target of one word by a source of one word.
func pairsOn(t *testing.T, keys string) *Pairs {
	t.Helper()
	g := &kernel.Graph{Name: "product", Inputs: []kernel.Port{{Width: 1}, {Width: 1}}, Outputs: []kernel.Port{{Width: 1}}, Ops: []kernel.Op{
		{Code: kernel.Read}, {Code: kernel.Read, Port: 1}, {Code: kernel.Multiply, Args: [3]int32{0, 1}}, {Code: kernel.Write, Args: [3]int32{2}}}}
	var a model.Accelerator
	tree, err := config.Parse(fmt.Appendf(nil, "{bus: {bandwidth: 1 GB/s}, %s}", keys), "card.yaml", "")
	if err == nil {
		err = config.Decode(tree, "accelerator", &a)
	}
	if err != nil {
		t.Fatal(err)
	}
	p, err := NewPairs(&a, g)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func addedUp(jobs ...Job) (all Round) {
	for _, job := range jobs {
		all.In += job.Shared
		for _, r := range job.Rounds {
			all = all.Plus(r)
		}
	}
	return all
}

func TestEachLimitSetsTheTimeOfPairs(t *testing.T) {
	const many, fast = 1 << 20, "port: 1000 TB/s"
	// An interaction takes a SIMD chip of 512 elements so long.
	each := float64(pairsOn(t, "simd: {}").Schedule.Interval) * 2.5e-9 / 512
	for _, c := range []struct {
		limit, keys string
		call        Call
		want        float64
	}{
		{"the peak", "chips: 2, generic: {peak: 1 Gflop/s, memory_bandwidth: 1 TB/s, kernel_efficiency: 0.5}", Call{1000, 1000}, 2e-3},
		{"the memory", "generic: {peak: 1 Tflop/s, memory_bandwidth: 8 MB/s}", Call{10, 980}, 1e-3},
		{"the pipelines", "chips: 2, pipelines: {count: 5, cycle: 10 ns}", Call{1000, 1000}, 1e-3},
		{"the elements", "chips: 4, simd: {}", Call{many, many}, each * many * many / 4},
		{"all blocks and chips, for few targets", "chips: 4, simd: {block_words: 1000000, " + fast + "}", Call{32, many}, each * 32 * many / 4},
		{"one block, for one target", "simd: {blocks: 1, block_words: 1000000, " + fast + "}", Call{1, many}, each * 512 * many},
		{"the port", "simd: {port: 8 MB/s}", Call{32, many}, many * 1e-6},
		{"the port, in each of two passes", "simd: {port: 8 MB/s, memory_words: 2}", Call{1024, many}, 2 * many * 1e-6},
		{"the ring", "chips: 4, ring: 8 MB/s, simd: {}", Call{32, many}, many * 1e-6},
		{"the reduction tree", "simd: {tree_rate: 0.001, " + fast + "}", Call{many, 1}, many * 2.5e-6},
	} {
		testkit.Near(t, addedUp(pairsOn(t, c.keys).SplitCall(c.call, 1)...).Chips, c.want, 0.01, "limited by %s", c.limit)
	}
}

func TestPairsLoseNothingToPartsOrCards(t *testing.T) {
	const chips = "generic: {peak: 2 Gflop/s, memory_bandwidth: 1000 TB/s}"
	for _, parts := range []float64{1, 4, 100} {
		p := pairsOn(t, fmt.Sprintf("memory: %g B, %s", 8*1000/parts, chips))
		for _, cards := range []int{1, 3, 8} {
			shared := addedUp(p.SplitCall(Call{7, 1000}, cards)...)
			testkit.Near(t, shared.Chips, 7000e-9, 1e-12, "%g parts on %d cards: the chips", parts, cards)
			testkit.Near(t, shared.In, 8*(1000+7*parts), 1e-12, "%g parts on %d cards: the input", parts, cards)
			testkit.Near(t, shared.Out, 8*7*parts, 1e-12, "%g parts on %d cards: the output", parts, cards)

			var calls []Call
			for targets := range 500 {
				calls = append(calls, Call{1 + targets, 1000})
			}
			dealt := addedUp(p.DistributeCalls(calls, cards))
			testkit.Near(t, dealt.Chips, 125250e-6, 1e-12, "%g parts on %d cards: the chips, for lists", parts, cards)
			testkit.Near(t, dealt.In, 8*(500*1000+125250*parts), 1e-12, "%g parts on %d cards: the lists", parts, cards)
			testkit.Near(t, dealt.Times, 2*500*parts, 0, "%g parts on %d cards: the transfers", parts, cards)
		}
	}
}
