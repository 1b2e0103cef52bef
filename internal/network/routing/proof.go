package routing

import "github.com/cutthrough-sim/cutthrough/internal/network/topology"

// FindCycle returns the names of ports at which a router's packets can deadlock, or nil if there are none. Its verdict is that of
// all the router's Dependencies, but on a large network it seldom needs them all.
func FindCycle(g *topology.Graph, r Router) []string {
	if joined, ok := r.(*scaleUp); ok {
		return joined.findCycle()
	}
	classes := r.Classes()
	if _, hasTables := r.(*shortest); hasTables {
		classes = 1 // Its suspects are all in the lowest.
	}
	var found *Dependencies
	add := func(from, to Hop) {
		if found == nil {
			found = NewDependencies(g, classes)
		}
		found.Add(from, to)
	}
	suspects(r, add, func() bool { return found != nil && found.HasCycle() })
	if found == nil {
		return nil
	}
	return found.Cycle()
}

// A pruner is a Router whose Dependencies are slow to list, and that knows which of them could be on a cycle.
type pruner interface {
	// suspects reports dependencies that close a cycle if any do. It may stop once isSettled says that they have.
	suspects(depend func(from, to Hop), isSettled func() bool)
}

func suspects(r Router, depend func(from, to Hop), isSettled func() bool) {
	if p, ok := r.(pruner); ok {
		p.suspects(depend, isSettled)
	} else {
		r.Dependencies(depend)
	}
}
