package routing

import "github.com/cutthrough-sim/cutthrough/internal/topology"

// A detour router sends a packet by way of a random switch or group (Valiant). With a gauge it does so only if the direct
// way is the busier by enough (UGAL). Each of the two legs has its own set of the base's classes.
type detour struct {
	*topology.Graph
	base  Router
	gauge *Gauge
	// later is the first class of the second leg, which a direct packet takes too.
	later int32
}

// The legs of a packet's way.
const (
	undecided = iota
	outward
	homeward
)

// packetBias is how many packets more the direct way may have, since a few in passing say little.
const packetBias = 1

func (r *detour) Classes() int  { return int(r.later) + r.base.Classes() }
func (r *detour) Diameter() int { return max(2*r.base.Diameter()-1, 0) }

func (r *detour) Next(node int32, h *Header) Hop {
	if h.leg == undecided {
		r.decide(node, h)
	}
	if h.leg == outward && r.region(node) == r.region(r.Neighbour(h.via)) {
		h.leg, h.cable = homeward, 0
	}
	// The base router sees one leg as the whole way.
	src, dst, first := h.Src, h.Dst, r.later
	if h.leg == outward {
		h.Dst, first = h.via, 0
	} else {
		h.Src = h.via
	}
	hop := r.base.Next(node, h)
	if h.Src, h.Dst = src, dst; r.IsTrunk(hop.Port) {
		hop.Class = first + max(hop.Class, 0)
	}
	return hop
}

// region returns a switch's group in a dragonfly, and otherwise the switch itself.
func (r *detour) region(node int32) int32 {
	if d := r.Dragonfly; d != nil && d.Groups > 1 {
		return (node - r.Ends) / d.PerGroup
	}
	return node
}

func (r *detour) decide(node int32, h *Header) {
	const mostDraws = 8
	// A detour by the source's or the destination's own region would be none.
	h.leg = outward
	for range mostDraws {
		h.via = r.CabledEnd(int32(h.Dice.Below(int(r.Ends))))
		if region := r.region(r.Neighbour(h.via)); region != r.region(node) && region != r.region(r.Neighbour(h.Dst)) {
			break
		}
	}
	if r.region(node) == r.region(r.Neighbour(h.Dst)) || r.gauge != nil && r.prefersDirect(node, h) {
		h.via = h.Src
	}
}

// prefersDirect takes a detour to be twice as long.
func (r *detour) prefersDirect(node int32, h *Header) bool {
	direct, round := r.load(node, *h, h.Dst), r.load(node, *h, h.via)
	if !r.gauge.SeesAhead {
		return direct <= 2*round+packetBias
	}
	return direct <= 2*max(round, r.load(r.Neighbour(h.via), *h, h.Dst))
}

// load returns that of the first trunk on the way to an end, or of the busiest if the gauge sees so far.
func (r *detour) load(node int32, h Header, dst int32) (most int32) {
	for h.Dst = dst; node != r.Neighbour(dst); {
		port := r.base.Next(node, &h).Port
		if most, node = max(most, r.gauge.Load[port]), r.Neighbour(port); !r.gauge.SeesAhead {
			break
		}
	}
	return most
}

func (r *detour) Dependencies(depend func(from, to Hop)) {
	spread := func(from, to Hop, firstFrom, firstTo int32) {
		eachClass(from, to, r.base.Classes(), func(from, to Hop) {
			depend(Hop{from.Port, firstFrom + from.Class}, Hop{to.Port, firstTo + to.Class})
		})
	}
	r.base.Dependencies(func(from, to Hop) {
		spread(from, to, 0, 0)
		spread(from, to, r.later, r.later)
	})
	eachTurn(r.Graph, func(from, to int32) { spread(Hop{from, AnyClass}, Hop{to, AnyClass}, 0, r.later) })
}
