package routing

import "github.com/cutthrough-sim/cutthrough/internal/network/topology"

// A detour router sends a packet by way of a random switch (Valiant). In a dragonfly that is one of another group, or of
// its own group if the destination lies there. With a PortLoad it does so only if the direct way is the busier by enough
// (UGAL). Each of the two legs has its own set of the base's classes.
type detour struct {
	*topology.Graph
	base     Router
	portLoad *PortLoad
	// later is the first class of the second leg, which a direct packet takes too.
	secondLegClass int32
	// staysInGroup keeps detours to those within a group. They need no further classes: the first leg takes the base's
	// first class, as any way to a global cable does, and the second leg its last.
	staysInGroup bool
}

// The legs of a packet's way.
const (
	undecided = iota
	firstLeg
	secondLeg
)

// packetBias is how many packets more the direct way may have, since a few in passing say little.
const packetBias = 1

func (r *detour) Classes() int { return int(r.secondLegClass) + r.base.Classes() }

func (r *detour) Diameter() int {
	if r.staysInGroup {
		return max(r.base.Diameter(), 2*dimensionsOf(r.Dragonfly)+1)
	}
	return max(2*r.base.Diameter()-1, 0)
}

func (r *detour) Next(node int32, h *Header) Hop {
	if h.leg == undecided {
		r.decide(node, h)
	}
	if h.leg == firstLeg && r.region(node, h) == r.region(r.switchOf(h.via), h) {
		h.leg, h.cable = secondLeg, 0
	}
	// The base router sees one leg as the whole way.
	src, dst, first := h.Src, h.Dst, r.secondLegClass
	if h.leg == firstLeg {
		h.Dst, first = h.via, 0
	} else {
		h.Src = h.via
	}
	hop := r.base.Next(node, h)
	h.Src, h.Dst = src, dst
	switch {
	case !r.IsTrunk(hop.Port):
	case r.staysInGroup && h.leg == firstLeg:
		hop.Class = 0
	default:
		hop.Class = first + max(hop.Class, 0)
	}
	return hop
}

// switchOf returns an end's switch. On a dragonfly, a number beyond the last end stands for a vacant port for hosts.
func (r *detour) switchOf(end int32) int32 {
	if d := r.Dragonfly; d != nil {
		return r.Ends + end/d.HostsPerSwitch
	}
	return r.Neighbour(end)
}

// groupOf returns a switch's group. A network that is no dragonfly is one group.
func (r *detour) groupOf(node int32) int32 {
	if d := r.Dragonfly; d != nil {
		return (node - r.Ends) / d.PerGroup
	}
	return 0
}

// region returns what a packet's detour goes by: a switch's group if the packet leaves its own, and otherwise the switch.
func (r *detour) region(node int32, h *Header) int32 {
	if h.leavesGroup {
		return r.groupOf(node)
	}
	return node
}

func (r *detour) decide(node int32, h *Header) {
	const mostDraws = 8
	last := r.Neighbour(h.Dst)
	h.leg, h.via, h.leavesGroup = firstLeg, h.Src, r.groupOf(node) != r.groupOf(last)
	if node == last || h.leavesGroup && r.staysInGroup {
		return
	}
	if base, ok := r.base.(*dragonfly); ok && base.weighsRoutes() && !h.leavesGroup {
		h.via = r.leastBusyVia(node, h)
		return
	}
	first, count := int32(0), r.Ends
	if d := r.Dragonfly; d != nil && !h.leavesGroup {
		first = r.groupOf(node) * d.PerGroup * d.HostsPerSwitch
		if count = d.PerGroup * d.HostsPerSwitch; !d.Spreads {
			count = min(count, r.Ends-first)
		}
	}
	// A detour by the source's or the destination's own region would be none.
	for range mostDraws {
		if h.via = first + int32(h.RNG.Below(int(count))); h.via < r.Ends {
			h.via = r.CabledEnd(h.via)
		}
		if region := r.region(r.switchOf(h.via), h); region != r.region(node, h) && region != r.region(last, h) {
			break
		}
	}
	strays := !h.leavesGroup && r.groupOf(r.switchOf(h.via)) != r.groupOf(node) // A host without its own cable may lead elsewhere.
	if strays || r.portLoad != nil && r.prefersDirect(node, h) {
		h.via = h.Src
	}
}

// prefersDirect takes a detour to be twice as long.
func (r *detour) prefersDirect(node int32, h *Header) bool {
	direct, detoured := r.load(node, *h, h.Dst), r.load(node, *h, h.via)
	if !r.portLoad.SeesAhead {
		return direct <= 2*detoured+packetBias
	}
	return direct <= 2*max(detoured, r.load(r.switchOf(h.via), *h, h.Dst))
}

// load returns the load of the first trunk on the way to an end, or of the busiest if the PortLoad sees ahead.
func (r *detour) load(node int32, h Header, dst int32) (most int32) {
	for h.Dst = dst; node != r.switchOf(dst); {
		port := r.base.Next(node, &h).Port
		most, node = max(most, r.portLoad.Load[port]), r.Neighbour(port)
		if !r.portLoad.SeesAhead {
			break
		}
	}
	return most
}

func (r *detour) suspects(depend func(from, to Hop), isSettled func() bool) {
	switch {
	case r.staysInGroup:
		r.Dependencies(depend)
	case r.secondLegClass > 0: // Each leg has classes of its own, and the second's dependencies repeat the first's.
		suspects(r.base, func(from, to Hop) { eachClass(from, to, r.base.Classes(), depend) }, isSettled)
	default: // With one class, a packet may take any turn between its legs.
		eachTurn(r.Graph, func(from, to int32) { depend(Hop{from, 0}, Hop{to, 0}) })
	}
}

func (r *detour) Dependencies(depend func(from, to Hop)) {
	if r.staysInGroup {
		r.base.Dependencies(depend)
		eachTurn(r.Graph, func(from, to int32) { depend(Hop{from, 0}, Hop{to, int32(r.Classes() - 1)}) })
		return
	}
	spread := func(from, to Hop, firstFrom, firstTo int32) {
		eachClass(from, to, r.base.Classes(), func(from, to Hop) {
			depend(Hop{from.Port, firstFrom + from.Class}, Hop{to.Port, firstTo + to.Class})
		})
	}
	r.base.Dependencies(func(from, to Hop) {
		spread(from, to, 0, 0)
		spread(from, to, r.secondLegClass, r.secondLegClass)
	})
	eachTurn(r.Graph, func(from, to int32) { spread(Hop{from, AnyClass}, Hop{to, AnyClass}, 0, r.secondLegClass) })
}
