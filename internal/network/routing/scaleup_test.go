package routing_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

func defaultRouter(m *model.Machine, g *topology.Graph) routing.Router {
	name, _ := routing.Choose(g, m.Routing, m.At())
	return routing.New(g, name, m.Switch.VirtualChannels, nil)
}

func portsBetween(g *topology.Graph, r routing.Router, src, dst int32) (names []string) {
	for _, hop := range routing.Walk(g, r, routing.Header{Src: src, Dst: dst, RNG: sim.NewRandom(1, "test")}) {
		names = append(names, g.PortName(hop.Port))
	}
	return names
}

func TestGPUsLeaveTheRoutesBetweenHostsAlone(t *testing.T) {
	testkit.Property(t, 60, func(t *rapid.T) {
		network := machines.Draw(t)
		m, plain := machines.Build(t, network)
		_, g := machines.Build(t, network+", "+machines.DrawScaleUp(t))
		before, after := defaultRouter(m, plain), defaultRouter(m, g)
		for src := range plain.Ends {
			for dst := range plain.Ends {
				if got, want := portsBetween(g, after, src, dst), portsBetween(plain, before, src, dst); !slices.Equal(got, want) {
					t.Fatalf("%s to %s goes by %v, and without GPUs by %v", g.Name(src), g.Name(dst), got, want)
				}
			}
		}
		if got, want := routing.FindCycle(g, after), routing.FindCycle(plain, before); !slices.Equal(got, want) {
			t.Fatalf("the cycle is %v, and without GPUs %v", got, want)
		}
	})
}

func TestRoutesInADomainAreShortest(t *testing.T) {
	testkit.Property(t, 60, func(t *rapid.T) {
		m, g := machines.Build(t, "topology: {kind: star, hosts: 4}, "+machines.DrawScaleUp(t))
		r := defaultRouter(m, g)
		for _, from := range g.GPUs {
			distance, _ := g.Distances(from.End)
			for _, to := range g.GPUs {
				if isJoined := distance[to.End] >= 0; isJoined != (from.Domain == to.Domain) {
					t.Fatalf("%s and %s are joined: %v", g.Name(from.End), g.Name(to.End), isJoined)
				} else if !isJoined || from == to {
					continue
				}
				route := routing.Walk(g, r, routing.Header{Src: from.End, Dst: to.End})
				if len(route)+1 != int(distance[to.End]) || g.Peer[route[len(route)-1].Port] != to.End {
					t.Fatalf("%s to %s goes by %v", g.Name(from.End), g.Name(to.End), route)
				}
			}
		}
	})
}

func TestDirectRoutesTakeTheWidestWayThatIsLeft(t *testing.T) {
	square := "topology: {kind: star, hosts: 2}, " + machines.GPUs(4) +
		", scale_up: {direct: true, link: {bandwidth: 1 GB/s}, pairs: {0-1: 4, 1-3: 1, 0-2: 2, 2-3: 2}}"
	for links, want := range map[string]string{
		"{}":                             "[n1/gpu0:2 n1/gpu2:3 n1/gpu3:3]",
		`{"n0/gpu2:3": {removed: true}}`: "[n1/gpu0:2 n1/gpu2:3 n1/gpu3:3]",
		`{"n1/gpu2:3": {removed: true}}`: "[n1/gpu0:1 n1/gpu1:3 n1/gpu3:3]",
	} {
		m, g := machines.Build(t, square+", links: "+links)
		if got := fmt.Sprint(portsBetween(g, defaultRouter(m, g), g.GPUs[4].End, g.GPUs[7].End)); got != want {
			t.Errorf("with links %s the route is %s, want %s", links, got, want)
		}
	}
}

func TestARingOfGPUsNeedsVirtualChannels(t *testing.T) {
	ring := "topology: {kind: star, hosts: 2}, " + machines.GPUs(5) +
		", scale_up: {direct: true, link: {bandwidth: 1 GB/s}, pairs: {0-1: 1, 1-2: 1, 2-3: 1, 3-4: 1, 4-0: 1}}"
	for channels, wantsCycle := range map[string]bool{"auto": false, "1": true} {
		m, g := machines.Build(t, ring+", switch: {virtual_channels: "+channels+"}")
		if cycle := routing.FindCycle(g, defaultRouter(m, g)); (cycle != nil) != wantsCycle {
			t.Errorf("with %s virtual channels the cycle is %v", channels, cycle)
		}
	}
}

// On every rail, a ring of the hosts, and a shift that does not wrap round, give each flow its own links.
func TestRailsDoNotCollide(t *testing.T) {
	testkit.Property(t, 150, func(t *rapid.T) {
		hosts, rails := rapid.IntRange(2, 150).Draw(t, "hosts"), rapid.SampledFrom([]int{2, 4}).Draw(t, "rails")
		m, g := machines.Build(t, fmt.Sprintf("topology: {kind: fat-tree, hosts: %d, rails: %d, radix: 16, rail_optimised: true}", hosts, rails))
		r, shift, isTaken := defaultRouter(m, g), rapid.IntRange(1, hosts-1).Draw(t, "shift"), map[int32]bool{}
		for i, host := range g.Hosts {
			if i+shift >= hosts && shift > 1 {
				break
			}
			for rail, src := range g.Rails[host] {
				dst := g.Rails[g.Hosts[(i+shift)%hosts]][rail]
				route := routing.Walk(g, r, routing.Header{Src: src, Dst: dst})
				if isOneGroup := i/8 == (i+shift)%hosts/8; g.Peer[route[len(route)-1].Port] != dst || isOneGroup && len(route) != 1 || len(route) > r.Diameter() {
					t.Fatalf("%s to %s goes by %v", g.Name(src), g.Name(dst), route)
				}
				for _, hop := range route {
					if isTaken[hop.Port] {
						t.Fatalf("%s to %s shares %s", g.Name(src), g.Name(dst), g.PortName(hop.Port))
					}
					isTaken[hop.Port] = true
				}
			}
		}
	})
}
