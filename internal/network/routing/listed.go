package routing

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// Listed routes by a list of hops for each source and destination, none of which visits a switch twice.
type Listed struct {
	Graph  *topology.Graph
	Routes [][][]Hop
}

func (r Listed) Classes() int { return 1 }

func (r Listed) Next(node int32, h *Header) Hop {
	route := r.Routes[h.Src][h.Dst]
	return route[slices.IndexFunc(route, func(hop Hop) bool { return r.Graph.Owner[hop.Port] == node })]
}

func (r Listed) Diameter() (longest int) {
	for _, fromOne := range r.Routes {
		for _, route := range fromOne {
			longest = max(longest, len(route))
		}
	}
	return longest
}

func (r Listed) Dependencies(depend func(from, to Hop)) {
	reported := map[[2]Hop]bool{}
	for _, fromOne := range r.Routes {
		for _, route := range fromOne {
			for i := 1; i < len(route); i++ {
				if turn := [2]Hop{route[i-1], route[i]}; !reported[turn] {
					reported[turn] = true
					depend(turn[0], turn[1])
				}
			}
		}
	}
}
