package routing

import (
	"fmt"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

// The trees have up to five levels, with short leaves, pods and groups among them.
func TestNoShiftTakesAPortOfAnUntaperedTreeTwice(t *testing.T) {
	for radix, mostHosts := range map[int]int{4: 70, 5: 45, 6: 120, 8: 150, 10: 70, 12: 90} {
		for hosts := 2; hosts <= mostHosts; hosts++ {
			_, g := machines.Build(t, fmt.Sprintf("topology: {kind: fat-tree, hosts: %d, radix: %d}", hosts, radix))
			for node := g.Ends; node < g.Nodes(); node++ {
				if first, end := g.Ports(node); int(end-first) > radix {
					t.Fatalf("%d hosts of radix %d: %s has %d ports", hosts, radix, g.Name(node), end-first)
				}
			}
			router, takenBy := New(g, DestinationModK, 0, nil), make([]int32, len(g.Peer))
			var route []Hop
			for shift := int32(1); shift < g.Ends; shift++ {
				for src := range g.Ends {
					route = AppendWalk(route[:0], g, router, &Header{Src: src, Dst: (src + shift) % g.Ends})
					for _, hop := range route {
						if takenBy[hop.Port] == shift {
							t.Fatalf("%d hosts of radix %d: a shift of %d takes %s twice", hosts, radix, shift, g.PortName(hop.Port))
						}
						takenBy[hop.Port] = shift
					}
				}
			}
		}
	}
}
