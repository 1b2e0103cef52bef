package routing

// A dragonfly that spreads sends each packet its own way. A flow has only one route, so where the routing adapts it takes the
// least busy of several, and many flows together then load the links as sprayed packets would.

// mostWeighed is how many detours or global cables a flow chooses from.
const mostWeighed = 16

func (r *dragonfly) weighsRoutes() bool {
	return r.Dragonfly.Spreads && r.portLoad != nil && r.portLoad.SeesAhead
}

// busiestAhead returns the load of the busiest trunk between a switch and the last one.
func (r *dragonfly) busiestAhead(node int32, h Header) (most int32) {
	for last := r.Ends + h.Dst/r.Dragonfly.HostsPerSwitch; node != last; {
		port := r.Next(node, &h).Port
		most, node = max(most, r.portLoad.Load[port]), r.Neighbour(port)
	}
	return most
}

// leastBusyCable returns a global cable, from 1.
func (r *dragonfly) leastBusyCable(node int32, h *Header) (best int32) {
	cables, trial, least := int(r.Dragonfly.Cables), *h, int32(-1)
	first, tries := h.RNG.Below(cables), min(cables, mostWeighed)
	for i := 0; i < tries && least != 0; i++ {
		trial.cable = 1 + int32((first+i*cables/tries)%cables)
		if load := r.busiestAhead(node, trial); i == 0 || load < least {
			best, least = trial.cable, load
		}
	}
	return best
}

// leastBusyVia returns an end by whose switch a flow goes inside its group, or its source if the direct way is as good.
func (r *detour) leastBusyVia(node int32, h *Header) int32 {
	d := r.Dragonfly
	best, least := h.Src, r.load(node, *h, h.Dst)
	for i := 0; i < mostWeighed && least != 0; i++ {
		via := (r.groupOf(node)*d.PerGroup + int32(h.RNG.Below(int(d.PerGroup)))) * d.HostsPerSwitch
		if load := max(r.load(node, *h, via), r.load(r.switchOf(via), *h, h.Dst)); load < least {
			best, least = via, load
		}
	}
	return best
}
