// Package routing finds the way through a topology, hop by hop, and proves sets of routes free of deadlock.
package routing

import (
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/topology"
)

// The routing algorithms.
const (
	Minimal         = "minimal"
	DimensionOrder  = "dimension-order"
	DestinationModK = "destination-mod-k"
	Random          = "random"
	SimGrid         = "simgrid"
	UpDown          = "up-down"
	// Mapper stands for the routes that Myrinet's mapper finds, which are up*/down* too.
	Mapper = "mapper"
)

const (
	// AnyClass lets a packet take any virtual channel.
	AnyClass = -1
	// Nowhere is the port of a hop at which a switch drops the packet.
	Nowhere = -1
)

// A Hop is the port by which a packet leaves a switch, and the class of virtual channels that it may take there.
type Hop struct{ Port, Class int32 }

// A Header is what a packet shows to a router.
type Header struct {
	Src, Dst int32
	// Dice is the packet's own stream, so that its route does not depend on other packets.
	Dice sim.Random
}

// A Router belongs to one run, since it may fill tables as it goes.
type Router interface {
	Next(node int32, h *Header) Hop
	// Classes returns into how many classes it divides the virtual channels.
	Classes() int
	// Diameter returns the number of switches on the longest route.
	Diameter() int
	// Dependencies reports each pair of trunk hops that a packet may take in a row. It may report more, but none
	// that closes a cycle which packets could not.
	Dependencies(depend func(from, to Hop))
}

// Choose checks that an algorithm suits a graph. Given no name, it returns the graph's default.
func Choose(g *topology.Graph, name string, at diag.Pos) (string, error) {
	suitable := []string{Minimal, DestinationModK, Random}
	switch {
	case g.Grid != nil:
		suitable = []string{DimensionOrder, Minimal, Random, SimGrid}
	case g.Kind == "fat-tree":
		suitable = []string{DestinationModK, Minimal, Random, SimGrid}
	}
	suitable = append(suitable, UpDown, Mapper)
	if name == "" {
		return suitable[0], nil
	}
	if !slices.Contains(suitable, name) {
		return "", at.Errorf("%s routing does not suit a %s topology", name, g.Kind).
			Hint("choose from %s", strings.Join(suitable, ", "))
	}
	return name, nil
}

// New returns a router for an algorithm that Choose gave. It uses at most so many classes, or with 0 as many as it needs.
func New(g *topology.Graph, name string, maxClasses int) Router {
	switch {
	case name == UpDown || name == Mapper:
		return newShortest(g, upDownMetric(g), false)
	case g.Tree != nil:
		return newTree(g, name)
	case g.Grid != nil && name != Random:
		return newGrid(g, name, maxClasses)
	}
	return newShortest(g, plainMetric(g), name == Random)
}

// Walk returns the route that a router gives a packet.
func Walk(g *topology.Graph, r Router, h Header) []Hop { return AppendWalk(nil, g, r, &h) }

func AppendWalk(route []Hop, g *topology.Graph, r Router, h *Header) []Hop {
	for node := g.Neighbour(h.Src); !g.IsHost(node); {
		hop := r.Next(node, h)
		route, node = append(route, hop), g.Neighbour(hop.Port)
	}
	return route
}
