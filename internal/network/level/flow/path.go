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

// addLinks adds a link for each port, and then one for each switch's backplane, if its bandwidth is limited.
func (s *solver) addLinks(f *fabric.Fabric) {
	count := len(f.Peer)
	if f.Switch.Bandwidth != 0 {
		count += int(f.Switches())
	}
	s.links = make([]link, count)
	known := map[linkClass]int32{}
	for port := range int32(count) {
		own := linkClass{capacity: float64(f.Switch.Bandwidth)}
		if int(port) < len(f.Peer) {
			own = classOfPort(f, port)
		}
		index, ok := known[own]
		if !ok {
			index = int32(len(s.classes))
			known[own], s.classes = index, append(s.classes, own)
		}
		s.links[port] = link{fairShare: math.Inf(1), class: index << 1}
	}
}

func classOfPort(f *fabric.Fabric, port int32) linkClass {
	cable := f.Link[port]
	s := linkClass{float64(cable.Bandwidth), float64(cable.Bandwidth), cable.Latency, f.IsTrunk(port), cable.Sharing == topology.BothWays && f.Peer[port] < port}
	if cable.Sharing == topology.Nothing {
		s.capacity = math.Inf(1)
	}
	if f.IsHost(port) && f.MTU < math.MaxInt64 {
		packet := float64(f.MTU + f.Header)
		s.capacity = packet / (f.StartupAt(port).Seconds() + packet/s.capacity)
	}
	return s
}

// linkOf returns the link whose capacity a port uses.
func (e *level) linkOf(port int32) int32 {
	if e.classOf(port).usesPeer {
		return e.fabric.Peer[port]
	}
	return port
}

func (e *level) routeOf(m *network.Message) []routing.Hop {
	if m.Route != nil {
		return m.Route
	}
	var err error
	e.route, err = e.findRoute(e.route[:0], m.Src, m.Dst, e.fabric.RNG(m, &e.rng[m.Src]))
	e.engine.Fail(err)
	return e.route
}

// plan finds a message's times, so that alone it takes as long as its packets would: it waits for lead, sends its bytes
// at its peak rate, and arrives lag later. The message's links are left in e.path.
func (e *level) plan(m *network.Message) (f flow, lead, latency sim.Time) {
	g, route, hostLink := e.fabric, e.routeOf(m), e.classOf(m.Src)
	packets, startup := g.Packets(m.Bytes), g.StartupAt(m.Src)
	if m.Whole {
		packets = 1
	}
	times := 1 + int64(m.Repeats)
	packets *= times
	e.hops += packets * int64(len(route))
	f.message, f.bytes, f.weight, f.due = m, m.AllBytes()+packets*g.Overhead(len(route)), m.Weight(), sim.Never
	f.remaining, f.bottleneck = float64(f.bytes), -1
	f.startups = sim.FromSeconds(float64(packets) * startup.Seconds())
	e.MeterRoute(m, route, f.bytes)
	e.path = e.path[:0]
	e.extendPath(m.Src, route)
	f.forward = int32(len(e.path))
	latency, slowest := hostLink.latency, hostLink.bandwidth
	if e.crossesCableOnce(m.Src, route) {
		latency = 0
	}
	for _, hop := range route {
		l := e.classOf(hop.Port)
		latency, slowest = latency+g.Switch.Latency+l.latency, min(slowest, l.bandwidth)
	}
	f.peak = math.Inf(1)
	for _, id := range e.path {
		if l := e.classOf(id); math.IsInf(l.capacity, 1) {
			f.peak = min(f.peak, l.bandwidth)
		} else {
			f.peak = min(f.peak, l.capacity)
		}
	}
	alone := max(f.startups+sim.FromSeconds(f.remaining/hostLink.bandwidth), sim.Time(times)*startup+sim.FromSeconds(f.remaining/slowest))
	lead, f.lag = max(alone-sim.FromSeconds(f.remaining/f.peak), 0), latency
	var before sim.Time // The latency that passes before the bytes move.
	if g.SharesLikeSimGrid {
		before, f.lag, f.weight = sim.Time(times)*latency, 0, f.weight/max(latency, 1).Seconds()
	}
	lead += before
	if e.IsTraced() {
		m.Delays.Latency, m.Delays.LatencyToDepart = before+f.lag, before
	}
	e.limitByWindow(&f, latency)
	if e.findBack != nil {
		e.addCrossTraffic(&f)
	}
	return f, lead, latency
}

// extendPath adds the links that a route from an end shares with others to e.path.
func (e *level) extendPath(from int32, route []routing.Hop) {
	g := e.fabric
	// A host that contains its switch has no link to share, unless it sends to itself.
	sharesHostLinks := !g.Direct || len(route) < 2 || g.IsGPU(from)
	if (sharesHostLinks || g.Startup != 0) && !e.crossesCableOnce(from, route) {
		e.path = append(e.path, e.linkOf(from))
	}
	for _, hop := range route {
		if sharesHostLinks || e.classOf(hop.Port).isTrunk {
			e.path = append(e.path, e.linkOf(hop.Port))
		}
		if g.Switch.Bandwidth != 0 && !g.IsGPU(from) {
			e.path = append(e.path, int32(len(g.Peer))+g.Owner[hop.Port]-g.Ends)
		}
	}
}

// crossesCableOnce reports whether a route leads from a host to itself over one shared link, which SimGrid's flat clusters count once.
func (e *level) crossesCableOnce(from int32, route []routing.Hop) bool {
	return len(route) == 1 && e.fabric.SharesLikeSimGrid && e.linkOf(route[0].Port) == e.linkOf(from) && e.fabric.Kind == "star"
}

// addFlow stores a planned flow and its entries, and returns its number.
func (e *level) addFlow(planned *flow) int32 {
	if e.firstFree == 0 {
		e.firstFree = int32(len(e.flows))
		e.flows = extend(e.flows, 1)
	}
	id, f := e.firstFree, &e.flows[e.firstFree]
	planned.firstEntry, planned.entries, planned.reserved = f.firstEntry, int32(len(e.path)), f.reserved
	e.firstFree = f.nextFree
	*f = *planned
	if f.reserved < f.entries {
		e.longestPath = max(e.longestPath, f.entries)
		f.firstEntry, f.reserved = int32(len(e.entries)), e.longestPath
		e.entries = extend(e.entries, int(e.longestPath))
	}
	for i, link := range e.path {
		e.entries[int(f.firstEntry)+i] = linkEntry{link: link, flow: id}
	}
	for i := f.entries; i < f.reserved; i++ {
		e.entries[f.firstEntry+i].link = e.path[0]
	}
	f.peakShare = f.peak / f.weight
	e.addLoad(f, 1)
	return id
}

// extend doubles an array when it is full, where append would copy a large one four times as often.
func extend[T any](values []T, more int) []T {
	if len(values)+more > cap(values) {
		values = slices.Grow(values, len(values)+more)
	}
	return values[:len(values)+more]
}

func (e *level) freeFlow(id int32) {
	f := &e.flows[id]
	f.nextFree, e.firstFree = e.firstFree, id
	e.addLoad(f, -1)
}

// addLoad counts a flow at its ports, for adaptive routing.
func (e *level) addLoad(f *flow, flows int32) {
	if e.load == nil {
		return
	}
	for _, entry := range e.entriesOf(f)[:f.forward] {
		if e.isPort(entry.link) {
			e.load[entry.link] += flows
		}
	}
}
