package topology

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// lattice returns a mesh or a torus of switches, each with a host if a draw says so, and with a share of its cables missing.
func lattice(rng *rand.Rand, shape []int, wraps bool, withHosts, missing float64) *Graph {
	switches := product(shape...)
	var cables [][2][2]int32
	var leaves []int
	for s := range switches {
		if s == 0 || rng.Float64() < withHosts {
			leaves = append(leaves, s)
		}
	}
	end := func(s, port int) [2]int32 { return [2]int32{int32(len(leaves) + s), int32(port)} }
	for host, s := range leaves {
		cables = append(cables, [2][2]int32{{int32(host), 0}, end(s, 2*len(shape))})
	}
	for s := range switches {
		stride := 1
		for dimension, size := range shape {
			at := s / stride % size
			if (wraps || at+1 < size) && rng.Float64() >= missing {
				cables = append(cables, [2][2]int32{end(s, 2*dimension), end(s+((at+1)%size-at)*stride, 2*dimension+1)})
			}
			stride *= size
		}
	}
	return FromCables(len(leaves), slices.Repeat([]int{2*len(shape) + 1}, switches), cables)
}

// A search from every host is the slow twin of landmarks and waves.
func TestDiameterAgreesWithASearchFromEveryHost(t *testing.T) {
	rng, beyondLandmarks := rand.New(rand.NewPCG(1, 1)), 0
	for range 150 {
		shape := [][]int{{150 + rng.IntN(500)}, {10 + rng.IntN(30), 10 + rng.IntN(20)}, {7 + rng.IntN(6), 7 + rng.IntN(6), 7}}[min(rng.IntN(5), rng.IntN(5), 2)]
		g := lattice(rng, shape, rng.IntN(4) > 0, []float64{1, 0.6}[rng.IntN(2)], []float64{0, 0.03, 0.1}[rng.IntN(3)])
		want := 1
		for end := range g.Ends {
			distance, _ := g.Distances(g.Neighbour(end))
			want = max(want, int(slices.Max(distance[:g.Ends])))
		}
		if g.Diameter() != want {
			t.Errorf("%v: the diameter is %d, not %d", shape, g.Diameter(), want)
		}
		if longest, _ := g.Trunks().boundByLandmarks(); longest > 0 && longest+1 < want {
			beyondLandmarks++
		}
	}
	if beyondLandmarks == 0 {
		t.Error("in every case a landmark is at an end of the longest path, so the bounds are not tested")
	}
}

func TestLandmarksSettleATorus(t *testing.T) {
	for _, shape := range [][]int{{21, 21, 21}, {20, 20, 20}, {101, 90}} {
		g := lattice(rand.New(rand.NewPCG(1, 1)), shape, true, 1, 0)
		if _, doubtful := g.Trunks().boundByLandmarks(); len(doubtful) > len(g.Trunks().Leaves)/100 {
			t.Errorf("%v: %d leaves are left to search from", shape, len(doubtful))
		}
	}
}
