package routing

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// Trees that hold every place are the slow twin of those without dead ends.
func TestLeavingOutDeadEndsChangesNoChain(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		places := make([]topology.Place, 2+rng.IntN(10))
		for range rng.IntN(2 * len(places)) {
			ends := rng.Perm(len(places))
			for i := range 1 + rng.IntN(2) {
				places[ends[i]].Legs = append(places[ends[i]].Legs, topology.Leg{To: int32(ends[1-i]), Ports: make([]int32, rng.IntN(3))})
			}
		}
		g := &topology.Graph{Places: places}
		fast, slow := NewZoned(g), NewZoned(g)
		clear(slow.deadEnds)
		for from := range int32(len(places)) {
			for to := range int32(len(places)) {
				if got, want := fast.chain(from, to), slow.chain(from, to); !slices.Equal(got, want) {
					t.Fatalf("from %d to %d of %v: %v, not %v", from, to, places, got, want)
				}
			}
		}
	}
}
