package flow

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/routing"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/topology"
)

// newLinks returns one for each port, and then one for each switch's limit on all its traffic, if it has one.
func newLinks(f *network.Fabric) []link {
	count := len(f.Peer)
	if f.Switch.Bandwidth != 0 {
		count += int(f.Switches())
	}
	links := make([]link, count)
	for port := range int32(count) {
		l := &links[port]
		if l.capacity, l.level, l.shared = float64(f.Switch.Bandwidth), math.Inf(1), port; int(port) >= len(f.Peer) {
			continue
		}
		cable := f.Link[port]
		l.capacity, l.bandwidth, l.latency = float64(cable.Bandwidth), float64(cable.Bandwidth), cable.Latency
		l.leadsTo, l.isTrunk = f.Neighbour(port), f.IsTrunk(port)
		switch {
		case cable.Sharing == topology.BothWays:
			l.shared = min(port, f.Peer[port])
		case cable.Sharing == topology.Nothing:
			l.capacity = math.Inf(1)
		}
		if f.IsHost(port) && f.MTU < math.MaxInt64 {
			packet := float64(f.MTU + f.Header)
			l.capacity = packet / (f.Startup.Seconds() + packet/l.capacity)
		}
	}
	return links
}

func (e *engine) routeOf(m *network.Message) []routing.Hop {
	if m.Route != nil {
		return m.Route
	}
	if e.route = e.route[:0]; e.zoned != nil {
		var err error
		e.route, err = e.zoned.AppendRoute(e.route, m.Src, m.Dst)
		e.kernel.Fail(err)
		return e.route
	}
	e.header = routing.Header{Src: m.Src, Dst: m.Dst, Dice: e.fabric.Dice(m, &e.senders[m.Src].dice)}
	for node := e.links[m.Src].leadsTo; !e.fabric.IsHost(node); {
		hop := e.router.Next(node, &e.header)
		e.route, node = append(e.route, hop), e.links[hop.Port].leadsTo
	}
	return e.route
}

// plan finds a message's times, so that alone it takes as long as its packets would. It leaves its links in e.path.
func (e *engine) plan(m *network.Message) (f flow, lead sim.Time) {
	g, route, own := e.fabric, e.routeOf(m), &e.links[m.Src]
	packets := g.Packets(m.Bytes)
	if m.Whole {
		packets = 1
	}
	e.hops += packets * int64(len(route))
	f.message, f.bytes, f.weight, f.due = m, m.Bytes+packets*g.Overhead(len(route)), 1, sim.Never
	f.left, f.startups, f.heldBy = float64(f.bytes), sim.FromSeconds(float64(packets)*g.Startup.Seconds()), -1
	// A host that contains its switch has no link to share, unless it sends to itself.
	sharesHostLinks := !g.Direct || len(route) < 2
	if e.path = e.path[:0]; sharesHostLinks || g.Startup != 0 {
		e.path = append(e.path, own.shared)
	}
	latency, slowest := own.latency, own.bandwidth
	for _, hop := range route {
		l := &e.links[hop.Port]
		latency, slowest = latency+g.Switch.Latency+l.latency, min(slowest, l.bandwidth)
		if sharesHostLinks || l.isTrunk {
			e.path = append(e.path, l.shared)
		}
		if g.Switch.Bandwidth != 0 {
			e.path = append(e.path, int32(len(g.Peer))+g.Owner[hop.Port]-g.Ends)
		}
	}
	f.peak = math.Inf(1)
	for _, id := range e.path {
		if l := &e.links[id]; math.IsInf(l.capacity, 1) {
			f.peak = min(f.peak, l.bandwidth)
		} else {
			f.peak = min(f.peak, l.capacity)
		}
	}
	alone := max(f.startups+sim.FromSeconds(f.left/own.bandwidth), g.Startup+sim.FromSeconds(f.left/slowest))
	lead, f.lag = max(alone-sim.FromSeconds(f.left/f.peak), 0), latency
	if g.SharesLikeSimGrid {
		lead, f.lag, f.weight = lead+latency, 0, 1/max(latency, 1).Seconds()
	}
	return f, lead
}

// seat gives a planned flow a place. Each sender uses its own places again, which keeps them near each other in memory.
func (e *engine) seat(planned *flow) int32 {
	s := &e.senders[planned.message.Src]
	if s.spare == 0 {
		s.spare, e.flows = int32(len(e.flows)), append(e.flows, flow{})
	}
	id, f := s.spare, &e.flows[s.spare]
	planned.firstSeat, planned.seats, planned.room = f.firstSeat, int32(len(e.path)), f.room
	if s.spare, *f = f.nextSpare, *planned; f.room < f.seats {
		e.longest = max(e.longest, f.seats)
		f.firstSeat, f.room, e.seats = int32(len(e.seats)), e.longest, append(e.seats, make([]seat, e.longest)...)
	}
	for i, link := range e.path {
		e.seats[int(f.firstSeat)+i] = seat{link: link, flow: id}
	}
	e.weigh(f, 1)
	return id
}

func (e *engine) unseat(id int32) {
	f := &e.flows[id]
	s := &e.senders[f.message.Src]
	f.nextSpare, s.spare = s.spare, id
	e.weigh(f, -1)
}

// weigh counts a flow at its ports, for a router that adapts.
func (e *engine) weigh(f *flow, flows int32) {
	if e.load == nil {
		return
	}
	for _, seat := range e.seatsOf(f) {
		if e.isPort(seat.link) {
			e.load[seat.link] += flows
		}
	}
}
