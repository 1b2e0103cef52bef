package routing

import "github.com/cutthrough-sim/cutthrough/internal/network/topology"

// A PortLoad tells adaptive routers how busy each port is: in packets that wait for it or fill the buffer beyond it, or in
// flows. The level keeps it up to date.
type PortLoad struct {
	Load []int32
	// SeesAhead is for a level with no backpressure, in which a first port says nothing of those that follow.
	SeesAhead bool
}

func idlePortLoad(g *topology.Graph) *PortLoad { return &PortLoad{Load: make([]int32, len(g.Peer))} }

// A chooser picks one of several ports that serve equally well.
type chooser struct {
	// varies is set unless the destination alone decides.
	varies bool
	// portLoad is nil unless the least loaded wins.
	portLoad *PortLoad
}

func newChooser(name string, portLoad *PortLoad) chooser {
	if name == Adaptive {
		return chooser{true, portLoad}
	}
	return chooser{varies: name == Random || name == ECMP}
}

// among draws one of so many ports, and with a PortLoad moves on from there to any that is less loaded.
func (c chooser) among(count int, h *Header, port func(i int) int32) int {
	best := h.RNG.Below(count)
	if c.portLoad == nil || count == 1 {
		return best
	}
	// Nothing beats an idle port, and there may be hundreds to try.
	for i, first, least := 1, best, c.portLoad.Load[port(best)]; i < count && least != 0; i++ {
		other := (first + i) % count
		if load := c.portLoad.Load[port(other)]; load < least {
			best, least = other, load
		}
	}
	return best
}

// classOfHop gives a hop the class that leaves one higher for each trunk that follows, as far as there are classes.
// Classes then only rise along a route, so no routes can close a cycle.
func classOfHop(classes int, trunksAfter int32) int32 { return max(int32(classes)-1-trunksAfter, 0) }
