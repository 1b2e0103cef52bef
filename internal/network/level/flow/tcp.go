package flow

import (
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// limitByWindow caps a planned flow's peak at window / round-trip time.
func (e *level) limitByWindow(f *flow, latency sim.Time) {
	if window := e.fabric.TCP.Window; window > 0 && latency > 0 {
		f.peak = min(f.peak, float64(window)/(2*latency.Seconds()))
	}
}

// addCrossTraffic adds the links that carry a planned flow's acknowledgements to its path, if any route leads back.
func (e *level) addCrossTraffic(f *flow) {
	back, err := e.findBack(e.route[:0], f.message.Dst, f.message.Src, 0)
	if err != nil {
		return
	}
	e.route = back
	e.extendPath(f.message.Dst, back)
	for _, link := range e.path[f.forward:] {
		switch l := e.classOf(link); {
		case math.IsInf(l.capacity, 1):
			f.peak = min(f.peak, l.bandwidth/e.crossTraffic)
		case slices.Contains(e.path[:f.forward], link):
			f.peak = min(f.peak, l.capacity/(1+e.crossTraffic))
		default:
			f.peak = min(f.peak, l.capacity/e.crossTraffic)
		}
	}
}

// useOf returns the share of a flow's rate that it puts on the link of one of its entries, counted from its first.
func (s *solver) useOf(f *flow, entry int32) float64 {
	if entry < f.forward {
		return 1
	}
	return s.crossTraffic
}
