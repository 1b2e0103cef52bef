package flow

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

// Survey makes the level a network.Surveyor.
func (e *level) Survey(from, to []int32) (each network.RouteKind, ok bool) {
	if e.load != nil {
		return each, false // Adaptive routes are not known beforehand.
	}
	if e.surveyed == nil {
		e.surveyed = make([]int64, len(e.links))
	}
	e.surveys++
	// Random routes get draws of their own, with which they collide as they would in the run.
	draws := sim.Random(e.surveys)
	for i, src := range from {
		route, err := e.findRoute(e.route[:0], src, to[i], sim.Random(draws.Uint64()))
		if err != nil {
			return each, false
		}
		e.route, e.path = route, e.path[:0]
		e.extendPath(src, route)
		kind := network.RouteKind{Switches: len(route), Latency: sim.Time(len(route)) * e.fabric.Switch.Latency, Bandwidth: math.Inf(1)}
		for _, link := range e.path {
			if e.surveyed[link] == e.surveys {
				return each, false
			}
			e.surveyed[link] = e.surveys
			class := e.classOf(link)
			if kind.Latency += class.latency; class.capacity < kind.Bandwidth {
				kind.Bandwidth = class.capacity
			}
		}
		if i > 0 && kind != each {
			return each, false
		}
		each = kind
	}
	return each, true
}
