package library_test

import (
	"math/bits"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

// flow returns how many cables must be cut to part the switches in one set from those in another.
func flow(g *topology.Graph, side map[int32]int) (cables int) {
	carried := make([]int, len(g.Peer))
	for ; ; cables++ {
		seen := map[int32]bool{}
		var push func(node int32) bool
		push = func(node int32) bool {
			if seen[node] || side[node] < 0 {
				return side[node] < 0
			}
			seen[node] = true
			for port, end := g.Ports(node); port < end; port++ {
				if g.IsTrunk(port) && carried[port] < 1 && push(g.Neighbour(port)) {
					carried[port], carried[g.Peer[port]] = carried[port]+1, carried[g.Peer[port]]-1
					return true
				}
			}
			return false
		}
		found := false
		for node := range side {
			found = found || side[node] > 0 && push(node)
		}
		if !found {
			return cables
		}
	}
}

func TestHPVMIsCabledToItsBisection(t *testing.T) {
	s, err := simulation.Load(t.Context(), []string{"hpvm"}, simulation.Options{})
	if err != nil {
		t.Fatal(err)
	}
	g := s.Fabric.Graph
	for node := g.Ends; node < g.Nodes(); node++ {
		if first, end := g.Ports(node); end-first != 8 {
			t.Errorf("%s has %d ports", g.Name(node), end-first)
		}
	}
	least := 96
	for half := range uint(1 << 15) {
		if bits.OnesCount(half) == 8 {
			side := map[int32]int{}
			for leaf := range int32(16) {
				side[g.Neighbour(6*leaf)] = 2*int(half>>leaf&1) - 1
			}
			least = min(least, flow(g, side))
		}
	}
	if bisection := float64(least) * float64(g.Link[0].Bandwidth); g.Ends != 96 || bisection != 1.6e9 || s.Prove().Cycle != nil {
		t.Errorf("%d hosts, %g B/s across the bisection, cycle %v", g.Ends, bisection, s.Prove().Cycle)
	}
}

func TestHPVMHolds45GB(t *testing.T) {
	s, err := simulation.Load(t.Context(), []string{"hpvm"}, simulation.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if total := int64(s.Model.Machine.Node.Memory) * int64(len(s.Fabric.Hosts)); total != 45e9 {
		t.Errorf("hpvm holds %d B", total)
	}
}
