package routing

import (
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// Zoned finds whole routes in a network that lists them by zone. It cannot go hop by hop, since there are no switches.
type Zoned struct {
	*topology.Graph
	// trees holds, for places that chains have begun at, the last step of the way to each other place.
	trees map[int32]map[int32]step
	kept  int
	// deadEnds holds the only step to each place through which no chain can pass, such as a host on a switch. The trees leave those out.
	deadEnds []step
}

type step struct {
	from  int32
	leg   *topology.Leg
	links int
}

// mostSteps bounds the memory of the trees.
const mostSteps = 1 << 21

func NewZoned(g *topology.Graph) *Zoned {
	return &Zoned{Graph: g, trees: map[int32]map[int32]step{}, deadEnds: findDeadEnds(g.Places)}
}

func findDeadEnds(places []topology.Place) []step {
	steps, entries := make([]step, len(places)), make([]int, len(places))
	for from, place := range places {
		for i, leg := range place.Legs {
			steps[leg.To] = step{from: int32(from), leg: &place.Legs[i]}
			entries[leg.To]++
		}
	}
	for i, place := range places {
		if entries[i] != 1 || slices.ContainsFunc(place.Legs, func(leg topology.Leg) bool { return leg.To != steps[i].from }) {
			steps[i] = step{}
		}
	}
	return steps
}

// AppendRoute adds the links between two hosts, and then the hub's port to the second.
func (z *Zoned) AppendRoute(route []Hop, src, dst int32) ([]Hop, error) {
	if loop := z.Places[src].Loop; src == dst && loop != nil {
		route = appendPorts(route, loop)
	}
	route, found := z.appendLinks(route, src, dst)
	if !found {
		return route, z.ZonesAt.Errorf("the fabric is disconnected: no route leads from %s to %s", z.Name(src), z.Name(dst)).
			Hint("add a route in the zone that holds both hosts")
	}
	return append(route, Hop{z.Peer[dst], AnyClass}), nil
}

func (z *Zoned) appendLinks(route []Hop, src, dst int32) (_ []Hop, found bool) {
	if src == dst {
		return route, true
	}
	from, to := src, dst
	for z.Places[from].Zone != z.Places[to].Zone {
		if z.Places[from].Depth > z.Places[to].Depth {
			from = z.Places[from].Zone
		} else {
			to = z.Places[to].Zone
		}
	}
	legs := z.bypass(src, dst, from, to)
	if legs == nil {
		legs = z.legs(from, to)
	}
	for _, leg := range legs {
		route, found = z.appendLinks(route, src, leg.Exit)
		if !found {
			return route, false
		}
		route, src = appendPorts(route, leg), leg.Entry
	}
	if legs == nil {
		return route, false
	}
	return z.appendLinks(route, src, dst)
}

func appendPorts(route []Hop, leg *topology.Leg) []Hop {
	for _, port := range leg.Ports {
		route = append(route, Hop{port, AnyClass})
	}
	return route
}

// bypass returns the innermost bypass between two points, which lie in the members from and to of one zone; or nil.
func (z *Zoned) bypass(src, dst, from, to int32) []*topology.Leg {
	for ; src != z.Places[from].Zone; src = z.Places[src].Zone {
		own := z.Places[src].Bypasses
		for end := dst; own != nil && end != z.Places[to].Zone; end = z.Places[end].Zone {
			if i := slices.IndexFunc(own, func(leg topology.Leg) bool { return leg.To == end }); i >= 0 {
				return []*topology.Leg{&own[i]}
			}
		}
	}
	return nil
}

// legs returns the way between two members of a zone, or nil.
func (z *Zoned) legs(from, to int32) (legs []*topology.Leg) {
	if own := z.Places[from].Legs; !z.Places[z.Places[from].Zone].Chains {
		if i := slices.IndexFunc(own, func(leg topology.Leg) bool { return leg.To == to }); i >= 0 {
			return []*topology.Leg{&own[i]}
		}
		return nil
	} else if len(own) == 1 && own[0].To != to {
		// The hosts of a cluster thus share one tree.
		legs = z.chain(own[0].To, to)
		if legs != nil {
			return slices.Insert(legs, 0, &own[0])
		}
		return nil
	}
	return z.chain(from, to)
}

func (z *Zoned) chain(from, to int32) (legs []*topology.Leg) {
	tree := z.treeFrom(from)
	last, isInTree := tree[to]
	if _, isBeside := tree[z.deadEnds[to].from]; isBeside && !isInTree {
		last = z.deadEnds[to]
	}
	for s := last; s.leg != nil; s = tree[s.from] {
		legs = append(legs, s.leg)
	}
	slices.Reverse(legs)
	return legs
}

func (z *Zoned) treeFrom(root int32) map[int32]step {
	if z.trees[root] != nil {
		return z.trees[root]
	}
	tree := map[int32]step{root: {}}
	for queue := []int32{root}; len(queue) > 0; queue = queue[1:] {
		for i := range z.Places[queue[0]].Legs {
			leg, best := &z.Places[queue[0]].Legs[i], math.MaxInt
			if z.deadEnds[leg.To].leg != nil {
				continue
			}
			if known, ok := tree[leg.To]; ok {
				best = known.links
			}
			if links := tree[queue[0]].links + len(leg.Ports); links < best {
				tree[leg.To], queue = step{queue[0], leg, links}, append(queue, leg.To)
			}
		}
	}
	z.kept += len(tree)
	if z.kept > mostSteps {
		z.trees, z.kept = map[int32]map[int32]step{}, len(tree)
	}
	z.trees[root] = tree
	return tree
}
