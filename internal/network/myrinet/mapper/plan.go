package mapper

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// A plan is a map and the paths between its hosts. It is assumed that a host gets the map with its routes.
type plan struct {
	*Map
	paths map[[2]int32]path
}

func newPlan(c *Map) *plan { return &plan{c, c.routes()} }

// suits reports whether a map drawn from another host shows nothing new, and still has every cable on the plan's paths
// between the hosts that are left.
func (p *plan) suits(g *topology.Graph, found *Map) bool {
	known, live := p.cabledPorts(g), found.cabledPorts(g)
	for port, isLive := range live {
		if isLive && !known[port] {
			return false
		}
	}
	hosts := found.hosts()
	for _, src := range hosts {
		for _, dst := range hosts {
			route, _, _ := follow(g, src, p.paths[[2]int32{src, dst}])
			if slices.ContainsFunc(route, func(hop routing.Hop) bool { return hop.Port == routing.Nowhere || !live[hop.Port] }) {
				return false
			}
		}
	}
	return true
}

// cabledPorts marks the switches' ports at which the map has a cable. The graph only gives two maps common names for
// ports, which a real mapper would get by laying one map over the other from a host that is on both.
func (c *Map) cabledPorts(g *topology.Graph) []bool {
	isCabled := make([]bool, len(g.Peer))
	for _, s := range c.Switches {
		entry := g.Peer[c.Home]
		for _, turn := range s.Path {
			entry = g.Peer[entry+int32(turn)]
		}
		for _, offset := range s.offsets() {
			isCabled[entry+int32(offset)] = true
		}
	}
	return isCabled
}
