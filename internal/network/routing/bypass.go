package routing

import "github.com/cutthrough-sim/cutthrough/internal/network/topology"

// A bypass router is for a graph that has lost cables. A packet keeps the route that it would have had, unless that
// meets a gap. Then it takes a shortest path that is left, all the way from its first switch.
//
// Together the two sets of routes close no cycle. Classes rise at each hop of a spare route, and never fall on a usual
// one, except on a torus: there the spare routes have classes of their own.
type bypass struct {
	*topology.Graph
	usual Router
	spare *shortest
	// isApart is set if there are classes enough to keep the spare routes off every cycle.
	isApart bool
	// trial is the copy of a header that goes ahead. It is kept here so as not to be allocated.
	trial Header
}

// The routes that a packet may be on, after undecided.
const (
	usualRoute = iota + 1
	spareRoute
)

func newBypass(g *topology.Graph, name string, maxClasses int, portLoad *PortLoad) *bypass {
	usual, c := New(g.Whole, name, maxClasses, portLoad), newChooser(name, portLoad)
	classes := max(usual.Classes(), g.Diameter()-1)
	switch {
	case isUpThenDown(g):
		classes = 1
	case g.Grid != nil && g.Grid.Wraps && !c.varies:
		classes = usual.Classes() + max(g.Diameter()-1, 0)
	}
	if name == Valiant || name == UGAL {
		c = chooser{varies: true, portLoad: portLoad}
	}
	return &bypass{Graph: g, usual: usual, spare: newShortest(g, plain{g}, c, min(classes, maxClasses)), isApart: classes <= maxClasses}
}

func (r *bypass) Classes() int  { return r.spare.Classes() }
func (r *bypass) Diameter() int { return max(r.usual.Diameter(), r.spare.Diameter()) }

func (r *bypass) Next(node int32, h *Header) Hop {
	if h.route == undecided {
		h.route = r.choose(node, h)
	}
	if h.route == spareRoute {
		return r.spare.Next(node, h)
	}
	hop := r.usual.Next(node, h)
	if r.Classes() > 1 && r.IsTrunk(hop.Port) {
		hop.Class = max(hop.Class, 0)
	}
	return hop
}

func (r *bypass) choose(node int32, h *Header) uint8 {
	for r.trial = *h; node != h.Dst; {
		node = r.Neighbour(r.usual.Next(node, &r.trial).Port)
		if node == topology.Unused {
			return spareRoute
		}
	}
	return usualRoute
}

// Dependencies counts the spare routes of all pairs, needed or not. With too few classes it may therefore find a cycle
// that packets could not close.
func (r *bypass) Dependencies(depend func(from, to Hop)) {
	r.usual.Dependencies(r.onCablesLeft(depend))
	r.spare.Dependencies(depend)
}

// onCablesLeft passes on the dependencies of the usual routes that meet no gap.
func (r *bypass) onCablesLeft(depend func(from, to Hop)) func(from, to Hop) {
	return func(from, to Hop) {
		if r.IsTrunk(from.Port) && r.IsTrunk(to.Port) {
			eachClass(from, to, r.usual.Classes(), depend)
		}
	}
}

func (r *bypass) suspects(depend func(from, to Hop), isSettled func() bool) {
	tables, hasTables := r.usual.(*shortest)
	if r.isApart {
		suspects(r.usual, r.onCablesLeft(depend), isSettled)
		return
	}
	if hasTables || r.Tree != nil {
		if heights := r.Whole.Heights(); !r.HasValley(heights) && !r.Whole.HasValley(heights) {
			return
		}
	}
	r.spare.dependenciesUntil(depend, isSettled)
	switch {
	case isSettled():
	case hasTables:
		tables.dependenciesUntil(r.onCablesLeft(depend), isSettled)
	default:
		r.usual.Dependencies(r.onCablesLeft(depend))
	}
}
