package routing

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// Follow reads route words, which are one port number for each switch, and returns the route and the host at its end.
func Follow(g *topology.Graph, src int32, words []int, at diag.Pos) (route []Hop, dst int32, err error) {
	node := g.Neighbour(src)
	for i, word := range words {
		if g.IsHost(node) {
			return nil, 0, at.Errorf("the route from %s reaches host %s with %s left over", g.Name(src), g.Name(node), units.Count(len(words)-i, "word")).
				Hint("give one port number for each switch on the way")
		}
		first, end := g.Ports(node)
		if word < 0 || word >= int(end-first) {
			return nil, 0, at.Errorf("the route from %s ends at no host: %s has no port %d", g.Name(src), g.Name(node), word).
				Hint("%s", exits(g, node))
		}
		port := first + int32(word)
		if g.Peer[port] == topology.Unused {
			return nil, 0, at.Errorf("the route from %s ends at no host: %s is an unused port", g.Name(src), g.PortName(port)).
				Hint("%s", exits(g, node))
		}
		route, node = append(route, Hop{port, AnyClass}), g.Neighbour(port)
	}
	if !g.IsHost(node) {
		return nil, 0, at.Errorf("the route from %s ends at no host: it stops at switch %s", g.Name(src), g.Name(node)).
			Hint("add a word: %s", exits(g, node))
	}
	return route, node, nil
}

// Words returns a route's port numbers.
func Words(g *topology.Graph, route []Hop) []int {
	words := make([]int, len(route))
	for i, hop := range route {
		words[i] = int(g.Number(hop.Port))
	}
	return words
}

func exits(g *topology.Graph, node int32) string {
	var ways []string
	for port, end := g.Ports(node); port < end; port++ {
		if next := g.Neighbour(port); next != topology.Unused {
			ways = append(ways, g.PortName(port)+" leads to "+g.Name(next))
		}
	}
	return diag.List(ways, 8)
}
