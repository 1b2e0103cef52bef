package flow

import (
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// addLinks adds one for each port, and then one for each switch's limit on all its traffic, if it has one.
func (s *solver) addLinks(f *fabric.Fabric) {
	count := len(f.Peer)
	if f.Switch.Bandwidth != 0 {
		count += int(f.Switches())
	}
	s.links = make([]link, count)
	known := map[sort]int32{}
	for port := range int32(count) {
		own := sort{capacity: float64(f.Switch.Bandwidth)}
		if int(port) < len(f.Peer) {
			own = sortOfPort(f, port)
		}
		index, ok := known[own]
		if !ok {
			index, known[own], s.sorts = int32(len(s.sorts)), int32(len(s.sorts)), append(s.sorts, own)
		}
		s.links[port] = link{level: math.Inf(1), sort: index << 1}
	}
}

func sortOfPort(f *fabric.Fabric, port int32) sort {
	cable := f.Link[port]
	s := sort{float64(cable.Bandwidth), float64(cable.Bandwidth), cable.Latency, f.IsTrunk(port), cable.Sharing == topology.BothWays && f.Peer[port] < port}
	if cable.Sharing == topology.Nothing {
		s.capacity = math.Inf(1)
	}
	if f.IsHost(port) && f.MTU < math.MaxInt64 {
		packet := float64(f.MTU + f.Header)
		s.capacity = packet / (f.Startup.Seconds() + packet/s.capacity)
	}
	return s
}

// linkOf returns the link whose capacity a port uses.
func (e *level) linkOf(port int32) int32 {
	if e.sortOf(port).usesPeer {
		return e.fabric.Peer[port]
	}
	return port
}

func (e *level) routeOf(m *network.Message) []routing.Hop {
	if m.Route != nil {
		return m.Route
	}
	var err error
	e.route, err = e.findRoute(e.route[:0], routing.Header{Src: m.Src, Dst: m.Dst, RNG: e.fabric.RNG(m, &e.rng[m.Src])})
	e.engine.Fail(err)
	return e.route
}

// plan finds a message's times, so that alone it takes as long as its packets would. It leaves its links in e.path.
func (e *level) plan(m *network.Message) (f flow, lead sim.Time) {
	g, route, own := e.fabric, e.routeOf(m), e.sortOf(m.Src)
	packets := g.Packets(m.Bytes)
	if m.Whole {
		packets = 1
	}
	e.hops += packets * int64(len(route))
	f.message, f.bytes, f.weight, f.due = m, m.Bytes+packets*g.Overhead(len(route)), 1, sim.Never
	f.left, f.startups, f.heldBy = float64(f.bytes), sim.FromSeconds(float64(packets)*g.Startup.Seconds()), -1
	e.CountRoute(m, route, f.bytes)
	e.path = e.path[:0]
	e.extendPath(m.Src, route)
	f.forward = int32(len(e.path))
	latency, slowest := own.latency, own.bandwidth
	if e.crossesCableOnce(m.Src, route) {
		latency = 0
	}
	for _, hop := range route {
		l := e.sortOf(hop.Port)
		latency, slowest = latency+g.Switch.Latency+l.latency, min(slowest, l.bandwidth)
	}
	f.peak = math.Inf(1)
	for _, id := range e.path {
		if l := e.sortOf(id); math.IsInf(l.capacity, 1) {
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
	e.limitByWindow(&f, latency)
	if e.findBack != nil {
		e.addCrossTraffic(&f)
	}
	return f, lead
}

// extendPath adds the links that a route from an end shares with others to e.path.
func (e *level) extendPath(from int32, route []routing.Hop) {
	g := e.fabric
	// A host that contains its switch has no link to share, unless it sends to itself.
	sharesHostLinks := !g.Direct || len(route) < 2
	if (sharesHostLinks || g.Startup != 0) && !e.crossesCableOnce(from, route) {
		e.path = append(e.path, e.linkOf(from))
	}
	for _, hop := range route {
		if sharesHostLinks || e.sortOf(hop.Port).isTrunk {
			e.path = append(e.path, e.linkOf(hop.Port))
		}
		if g.Switch.Bandwidth != 0 {
			e.path = append(e.path, int32(len(g.Peer))+g.Owner[hop.Port]-g.Ends)
		}
	}
}

// crossesCableOnce reports whether a route leads from a host to itself over one shared link, which SimGrid's flat clusters count once.
func (e *level) crossesCableOnce(from int32, route []routing.Hop) bool {
	return len(route) == 1 && e.fabric.SharesLikeSimGrid && e.linkOf(route[0].Port) == e.linkOf(from) && e.fabric.Kind == "star"
}

// entry gives a planned flow a place.
func (e *level) entry(planned *flow) int32 {
	if e.spare == 0 {
		e.spare, e.flows = int32(len(e.flows)), extend(e.flows, 1)
	}
	id, f := e.spare, &e.flows[e.spare]
	planned.firstSeat, planned.entries, planned.room = f.firstSeat, int32(len(e.path)), f.room
	e.spare, *f = f.nextSpare, *planned
	if f.room < f.entries {
		e.longest = max(e.longest, f.entries)
		f.firstSeat, f.room, e.entries = int32(len(e.entries)), e.longest, extend(e.entries, int(e.longest))
	}
	for i, link := range e.path {
		e.entries[int(f.firstSeat)+i] = linkEntry{link: link, flow: id}
	}
	for i := f.entries; i < f.room; i++ {
		e.entries[f.firstSeat+i].link = e.path[0]
	}
	f.top = f.peak / f.weight
	e.weigh(f, 1)
	return id
}

// extend doubles an array when it is full, where append would copy a large one four times as often.
func extend[T any](values []T, more int) []T {
	if len(values)+more > cap(values) {
		values = slices.Grow(values, len(values)+more)
	}
	return values[:len(values)+more]
}

func (e *level) unseat(id int32) {
	f := &e.flows[id]
	f.nextSpare, e.spare = e.spare, id
	e.weigh(f, -1)
}

// weigh counts a flow at its ports, for a router that adapts.
func (e *level) weigh(f *flow, flows int32) {
	if e.load == nil {
		return
	}
	for _, entry := range e.seatsOf(f)[:f.forward] {
		if e.isPort(entry.link) {
			e.load[entry.link] += flows
		}
	}
}
