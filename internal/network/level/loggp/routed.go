package loggp

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// Routed is the engine for a machine that has a topology. L is the sum of the latencies on a message's route, and G is
// 1 / its least bandwidth, so n bytes alone arrive after L + nG, plus start-ups, as at the other levels. Messages queue
// first come, first served at the sender's port and at the receiver's, with g between them, and compete nowhere else.
// MPI, which charges o, lies above this level, as do stacks, buses and rails.
type Routed struct {
	*endpoint.MessageEndpoints
	runtime *sched.Runtime
	fabric  *fabric.Fabric
	// given takes the place of what a route gives, key by key.
	given *model.LogGP

	findRoute fabric.PathFinder
	route     []routing.Hop
	rng       []sim.Random
	hops      int64

	out, in  []port
	reaching sim.Kind
	arrivals sim.Slots[arrival]
}

// A port is one direction of a host's link.
type port struct {
	free sim.Time
	// user is the flow that holds the port until then.
	user timeline.Flow
}

// An arrival is a message whose first byte is on its way.
type arrival struct {
	*network.Message
	// On an idle network the message takes alone from its first byte to its last, and holds the receiver's port for hold.
	alone, hold, startups sim.Time
	// exit is the sender's port. A GPU has one for each of its direct links.
	exit int32
}

// NewRouted takes the values that the model states, or nil.
func NewRouted(runtime *sched.Runtime, f *fabric.Fabric, endpoints *endpoint.MessageEndpoints, given *model.LogGP, seed uint64) *Routed {
	senders := int(f.Ends)
	if f.HasDirectLinks() {
		senders = len(f.Peer)
	}
	n := &Routed{
		MessageEndpoints: endpoints, runtime: runtime, fabric: f, given: cmp.Or(given, new(model.LogGP)), findRoute: f.NewPathFinder(),
		rng: f.NewRouteRNGs(seed), out: make([]port, senders), in: make([]port, f.Ends),
	}
	n.reaching = runtime.OnAct(func(_, slot int32) { n.reach(n.arrivals.Take(slot)) })
	return n
}

func (n *Routed) Hops() int64     { return n.hops }
func (n *Routed) Deadlock() error { return nil }

func (n *Routed) Send(m *network.Message) {
	n.Begin(m)
	a, latency := n.plan(m)
	begins := n.runtime.Now()
	if !m.IsControl || m.Connection != 0 {
		begins = n.occupy(&n.out[a.exit], a.exit, m, a.alone)
	}
	if n.IsTraced() {
		n.SenderQueue += (begins - n.runtime.Now()).Seconds()
		n.Account(m, a.startups, 0)
		m.Delays.Latency = latency
	}
	n.spendByteOverhead(m.Src, m)
	n.Tell(m, network.Departed, begins+a.alone)
	n.runtime.At(begins+latency, n.reaching, m.Dst, n.arrivals.Put(a))
}

// plan finds a message's route, and its times on an idle network.
func (n *Routed) plan(m *network.Message) (a arrival, latency sim.Time) {
	f, route := n.fabric, m.Route
	if route == nil {
		var err error
		n.route, err = n.findRoute(n.route[:0], m.Src, m.Dst, f.RNG(m, &n.rng[m.Src]))
		n.runtime.Fail(err)
		route = n.route
	}
	packets := f.Packets(m.Bytes)
	if m.Whole {
		packets = 1
	}
	bytes := m.Bytes + packets*f.Overhead(len(route))
	n.hops += packets * int64(len(route))
	n.CountRoute(m, route, bytes)

	own := f.Link[m.Src]
	latency, slowest := own.Latency, own.Bandwidth
	for _, hop := range route {
		latency += f.Switch.Latency + f.Link[hop.Port].Latency
		slowest = min(slowest, f.Link[hop.Port].Bandwidth)
	}
	onSlowest := sim.FromSeconds(float64(bytes) / float64(slowest))
	a = arrival{Message: m, exit: m.Src, startups: sim.FromSeconds(float64(packets) * f.StartupAt(m.Src).Seconds())}
	if f.IsInnerGPULink(m.Src) {
		a.exit = route[0].Port
	}
	a.alone = max(a.startups+sim.FromSeconds(float64(bytes)/float64(own.Bandwidth)), f.StartupAt(m.Src)+onSlowest)
	a.hold = sim.FromSeconds(float64(bytes) / float64(f.Link[m.Dst].Bandwidth))
	if f.HasZones() { // In zones a host has no link of its own.
		a.hold = onSlowest
	}

	if n.given.Has("L") {
		latency = n.given.Latency
	}
	if n.given.Has("G") {
		a.alone, a.startups = timeForBytes(m.Bytes, n.given.ByteGap), 0
		a.hold = a.alone
	}
	a.alone = max(a.alone, timeForBytes(m.Bytes, n.given.ByteOverhead))
	return a, latency
}

// occupy has a message hold a port as soon as that is free, and returns when.
func (n *Routed) occupy(p *port, number int32, m *network.Message, hold sim.Time) (begins sim.Time) {
	begins = max(n.runtime.Now(), p.free)
	n.Used.MarkIf(begins > n.runtime.Now(), usage.Contention)
	p.free, p.user = min(begins+hold+n.given.Gap, sim.Horizon+1), m.Flow()
	if spans := n.Spans(); spans != nil && hold > 0 {
		lane := n.fabric.Lane(number, 0)
		spans.Add(timeline.Span{Lane: lane, Kind: timeline.Moving, Start: begins, End: begins + hold, Cause: lane, Subject: m.Subject()})
	}
	return begins
}

// reach is for a message whose first byte has come to the receiver's port.
func (n *Routed) reach(a arrival) {
	m, now := a.Message, n.runtime.Now()
	begins, arrives := now, now+a.alone
	if !m.IsControl {
		in, number := &n.in[m.Dst], n.fabric.Peer[m.Dst]
		if n.fabric.HasZones() {
			number = m.Dst
		}
		holder := in.user
		begins = n.occupy(in, number, m, a.hold)
		if lost := begins + a.hold - arrives; lost > 0 {
			arrives += lost
			if n.IsTraced() {
				n.Charge(m, number, lost.Seconds(), holder)
				m.Delays.Arrival.Blocked = lost
			}
		}
	}
	n.spendByteOverhead(m.Dst, m)
	n.Tell(m, network.FirstByte, begins)
	n.Tell(m, network.Arrived, arrives)
}

// spendByteOverhead takes O for each byte from a core of a host, while the bytes move.
func (n *Routed) spendByteOverhead(end int32, m *network.Message) {
	if cost := timeForBytes(m.Bytes, n.given.ByteOverhead); cost > 0 {
		n.runtime.Reserve(n.runtime.IdlestCore(n.fabric.HostOf(end)), cost, perByte)
	}
}
