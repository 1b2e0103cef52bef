// Package routing finds the way through a topology, hop by hop, and proves sets of routes free of deadlock.
package routing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// The routing algorithms.
const (
	Minimal         = "minimal"
	DimensionOrder  = "dimension-order"
	DestinationModK = "destination-mod-k"
	Random          = "random"
	// ECMP is Random with the same draws for all packets of a connection: see fabric.Fabric.RNG.
	ECMP     = "ecmp"
	Adaptive = "adaptive"
	Valiant  = "valiant"
	UGAL     = "ugal"
	SimGrid  = "simgrid"
	UpDown   = "up-down"
	// Mapper stands for the routes that Myrinet's mapper finds, which are up*/down* too.
	Mapper = "mapper"
	// Zones stands for the routes that a network of zones lists.
	Zones = "zones"
)

const (
	// AnyClass lets a packet take any virtual channel.
	AnyClass = -1
	// Nowhere is the port of a hop at which a switch drops the packet.
	Nowhere = -1
)

// A Hop is the port by which a packet leaves a switch, and the class of virtual channels that it may take there.
type Hop struct{ Port, Class int32 }

// classes returns the range of those that a hop may take, out of so many.
func (h Hop) classes(all int32) (first, end int32) {
	if h.Class == AnyClass {
		return 0, all
	}
	return h.Class, h.Class + 1
}

// eachClass visits two hops in each pair of the classes that they may take.
func eachClass(from, to Hop, classes int, visit func(from, to Hop)) {
	for a, endA := from.classes(int32(classes)); a < endA; a++ {
		for b, endB := to.classes(int32(classes)); b < endB; b++ {
			visit(Hop{from.Port, a}, Hop{to.Port, b})
		}
	}
}

// A Header is what a packet shows to a router.
type Header struct {
	Src, Dst int32
	// RNG is the packet's own generator, so that its route does not depend on other packets.
	RNG sim.Random

	// Routers note here the intermediate end of a detour, the global cable that they chose (from 1), and the present leg.
	via, cable  int32
	leg         uint8
	leavesGroup bool
	// route says whether the packet bypasses a removed cable.
	route uint8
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
	g = g.ScaleOut()
	suitable := []string{Minimal, DestinationModK, Random, ECMP, Adaptive, Valiant, UGAL, UpDown, Mapper}
	switch g.Kind {
	case "mesh", "torus":
		suitable = []string{DimensionOrder, Minimal, Random, ECMP, Adaptive, Valiant, UGAL, SimGrid, UpDown, Mapper}
	case "hyperx":
		suitable = []string{DimensionOrder, Minimal, Random, ECMP, Adaptive, Valiant, UGAL, UpDown, Mapper}
	case "fat-tree":
		suitable = []string{DestinationModK, Minimal, Random, ECMP, Adaptive, SimGrid, UpDown, Mapper}
		if g.HasPlanes() { // The others need one connected fabric, or know nothing of a host's ports.
			suitable = []string{DestinationModK, Minimal, Random, ECMP, Adaptive}
		}
	case Zones:
		suitable = []string{Zones}
	}
	if name == "" {
		return suitable[0], nil
	}
	if g.Kind == Zones && name != Zones {
		return "", at.Errorf("a network of zones lists its own routes, so it cannot take %s routing", name).
			Hint("leave routing out; or describe the network as one <cluster>, or as a wired topology")
	}
	if !slices.Contains(suitable, name) && g.HasPlanes() {
		return "", at.Errorf("%s routing does not suit a tree of several planes", name).
			Hint("make the first entry of topology.up 1, or choose from %s", strings.Join(suitable, ", "))
	}
	if !slices.Contains(suitable, name) {
		return "", at.Errorf("%s routing does not suit a %s topology", name, g.Kind).
			Hint("choose from %s", strings.Join(suitable, ", "))
	}
	return name, nil
}

// Adapts reports whether an algorithm reads a PortLoad.
func Adapts(name string) bool { return name == Adaptive || name == UGAL }

// GoesUpAndDown reports whether an algorithm orders the switches, so that any cable may bear on any route.
func GoesUpAndDown(name string) bool { return name == UpDown || name == Mapper }

// mostClasses is as many as a link can have virtual channels.
const mostClasses = 64

// New returns a router for an algorithm that Choose gave, other than Zones. It uses at most so many classes, or with 0
// as many as it needs. An algorithm that Adapts takes all ports to be idle if portLoad is nil.
func New(g *topology.Graph, name string, maxClasses int, portLoad *PortLoad) Router {
	if g.HasScaleUp() {
		return newScaleUp(g, name, maxClasses, portLoad)
	}
	maxClasses = cmp.Or(maxClasses, mostClasses)
	if g.Kind == "wired" && g.Forwarders == 0 && name != ECMP && name != Valiant && !Adapts(name) {
		maxClasses = 1 // As on a network that has no virtual channels.
	}
	c := newChooser(name, portLoad)
	detoursInGroup := name == Adaptive && g.Kind == "dragonfly" && g.Dragonfly.PerGroup > 2 && maxClasses > 1
	switch {
	case GoesUpAndDown(name):
		return newShortest(g, newUpDown(g), c, 1)
	case g.Whole != nil && name == Adaptive && (g.Dragonfly == nil || g.Dragonfly.Groups == 1) && !(detoursInGroup && g.Dragonfly.Spreads):
		return newTables(g, c, maxClasses) // Each switch chooses anew, so the first cannot see whether a gap lies ahead.
	case g.Whole != nil:
		return newBypass(g, name, maxClasses, portLoad)
	case detoursInGroup:
		return &detour{Graph: g, base: &dragonfly{Graph: g, chooser: c, classes: 2}, portLoad: cmp.Or(portLoad, idlePortLoad(g)), staysInGroup: true}
	case name == Valiant || name == UGAL:
		r := &detour{Graph: g, base: newMinimal(g, DimensionOrder, c, max(maxClasses/2, 1))}
		if name == UGAL {
			r.portLoad = cmp.Or(portLoad, idlePortLoad(g))
			if base, ok := r.base.(*dragonfly); ok && g.Dragonfly.Spreads {
				base.portLoad = portLoad
			}
		}
		r.secondLegClass = int32(min(r.base.Classes(), maxClasses-1))
		return r
	}
	return newMinimal(g, name, c, maxClasses)
}

func newMinimal(g *topology.Graph, name string, c chooser, maxClasses int) Router {
	switch {
	case g.Tree != nil:
		return &tree{g, c, name == SimGrid}
	case g.Dragonfly != nil:
		return newDragonfly(g, c, maxClasses)
	case g.Grid != nil && !c.varies:
		return newGrid(g, name, maxClasses)
	}
	return newTables(g, c, maxClasses)
}

func newTables(g *topology.Graph, c chooser, maxClasses int) Router {
	if isUpThenDown(g) {
		maxClasses = 1
	} else if maxClasses > 1 {
		maxClasses = min(max(g.Diameter()-1, 1), maxClasses)
	}
	return newShortest(g, plain{g}, c, maxClasses)
}

// isUpThenDown reports whether every shortest path climbs a tree and then descends, for which one class is enough.
func isUpThenDown(g *topology.Graph) bool { return g.Tree != nil && !g.IsStretched() }

// Walk returns the route that a router gives a packet.
func Walk(g *topology.Graph, r Router, h Header) []Hop { return AppendWalk(nil, g, r, &h) }

func AppendWalk(route []Hop, g *topology.Graph, r Router, h *Header) []Hop {
	for node := g.Neighbour(h.Src); !g.IsHost(node); {
		hop := r.Next(node, h)
		route, node = append(route, hop), g.Neighbour(hop.Port)
	}
	return route
}
