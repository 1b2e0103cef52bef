package topology

import (
	"iter"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// OuterSwitches yields the switches that Parts counts.
func (g *Graph) OuterSwitches() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		offset, _ := g.Offsets()
		for node := g.NICs() + offset; !g.HasZones() && node < g.Nodes()-g.Forwarders; node++ {
			if !yield(node) {
				return
			}
		}
	}
}

// OuterCables yields a port of each cable that Parts counts.
func (g *Graph) OuterCables() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for port := range int32(len(g.Peer)) {
			isCable := g.Peer[port] > port && !g.isInnerLink(port) && !g.IsScaleUp(g.Owner[port])
			if g.HasZones() {
				isCable = g.Owner[port] > g.Ends // A zone's link is one port. The other cables are not real.
			}
			if isCable && !yield(port) {
				return
			}
		}
	}
}

// OwnCost returns the power and the price of a port's cable, or false if they are those of machine.link, or of
// machine.scale_up.link.
func (g *Graph) OwnCost(port int32) (model.Cost, bool) {
	if g.HasScaleUp() && !g.IsScaleUp(g.Owner[port]) {
		return g.scaleOut.OwnCost(g.ToScaleOut(port))
	}
	cost, ok := g.ownCosts[min(port, g.Peer[port])]
	return cost, ok
}

func (b *builder) setOwnCost(port int32, cost model.Cost) {
	if b.ownCosts == nil {
		b.ownCosts = map[int32]model.Cost{}
	}
	b.ownCosts[port] = cost
}

// limitToMemory slows a cable to what the memory of a host at either end can feed it.
func (b *builder) limitToMemory(port int32, bandwidth units.Bandwidth, nodes model.Nodes) units.Bandwidth {
	for _, end := range []int32{b.pluggedInto(port), b.pluggedInto(b.Peer[port])} {
		if !b.IsHost(end) {
			continue
		}
		if limit := nodes.Of(b.HostOf(end)).CableLimit; limit > 0 && limit < bandwidth {
			bandwidth, b.IsMemoryBound = limit, true
		}
	}
	return bandwidth
}
