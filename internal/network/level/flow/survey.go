package flow

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

// Survey makes the level a network.Surveyor.
func (e *level) Survey(from, to []int32) (each network.RouteKind, ok bool) {
	// Adaptive routes are not known beforehand, and messages on different ports may share a backplane or a cable.
	if e.load != nil || e.fabric.Switch.Bandwidth != 0 || slices.ContainsFunc(e.classes, func(c linkClass) bool { return c.usesPeer }) {
		return each, false
	}
	if e.surveyed == nil {
		e.surveyed = make([]int64, len(e.links))
	}
	e.surveys++
	// Random routes get draws of their own, with which they collide as they would in the run.
	draws, route := sim.Random(e.surveys), e.route
	for i, src := range from {
		var err error
		if route, err = e.findRoute(route[:0], src, to[i], sim.Random(draws.Uint64())); err != nil {
			return each, false
		}
		const prime = 1099511628211
		links := uint64(e.links[src].class>>1) + 1
		for _, hop := range route {
			if e.surveyed[hop.Port] == e.surveys {
				return each, false
			}
			e.surveyed[hop.Port], links = e.surveys, links*prime+uint64(e.links[hop.Port].class>>1)+1
		}
		if i == 0 {
			each = network.RouteKind{Links: links, Latency: e.classOf(src).latency}
			for _, hop := range route {
				each.Latency += e.fabric.Switch.Latency + e.classOf(hop.Port).latency
			}
		} else if links != each.Links {
			return each, false
		}
	}
	return each, true
}
