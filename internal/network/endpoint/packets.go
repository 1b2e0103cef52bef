// Package endpoint is the hosts' side of a level of detail. It queues messages, cuts them into packets for the levels
// that move packets, and notifies listeners of departures and arrivals.
package endpoint

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/blame"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// PacketEndpoints are the hosts' ends of the network. They cut messages into packets, route those, and tell listeners
// what a level reports of them.
type PacketEndpoints struct {
	*fabric.Fabric
	Engine *sim.Engine
	// Blame is nil unless the run is traced.
	Blame *blame.Blame
	// Spans is nil unless the run is drawn.
	Spans *timeline.SpanStore
	Meter fabric.Meter
	// Severed counts the packets that each dead port has lost.
	Severed map[int32]int64
	// Used gets the mechanisms of the network that the run exercises.
	Used *usage.Set

	*notifier
	level       Level
	watchdog    *watchdog
	releasing   sim.Kind
	router      routing.Router
	outboxes    []outbox
	connections network.Connections
	// load is nil unless the routing adapts. It counts a packet at a port from its being routed there until it is routed again.
	load           []int32
	inside         int
	hops, underway int64
}

type outbox struct {
	first, last *network.Message
	rng         sim.Random
}

// NewPacketEndpoints takes a tracer that has no lanes yet, or nil.
func NewPacketEndpoints(engine *sim.Engine, f *fabric.Fabric, seed uint64, tracer *timeline.Tracer) *PacketEndpoints {
	n := &PacketEndpoints{
		Fabric: f, Engine: engine, Used: new(usage.Set), Severed: map[int32]int64{}, notifier: newNotifier(engine, tracer, f),
		outboxes: make([]outbox, f.Ends), connections: make(network.Connections, f.Ends),
	}
	n.router, n.load = f.NewAdaptiveRouter(false)
	if tracer != nil {
		n.Blame, n.hasBuffers, n.isUniform = blame.New(f, tracer), true, f.Uniform
		n.Spans = tracer.Spans
	}
	for host, rng := range f.NewRouteRNGs(seed) {
		n.outboxes[host].rng = rng
	}
	return n
}

// Attach names the level that moves the packets.
func (n *PacketEndpoints) Attach(level Level) {
	n.level = level
	n.releasing = n.Engine.OnAct(func(host, bytes int32) { level.Release(host, int64(bytes)) })
	if n.Switch.ResetAfter != 0 {
		n.watchdog = newWatchdog(n)
	}
}

func (n *PacketEndpoints) Hops() int64     { return n.hops }
func (n *PacketEndpoints) Underway() int64 { return n.underway }

// Accept queues a message at its sender.
func (n *PacketEndpoints) Accept(m *network.Message) {
	if !n.Slowest.Fits(m.Bytes + n.Header) {
		n.Engine.Fail(sim.ErrHorizon)
		return
	}
	m.Transit, m.Status = network.Transit{Open: 1}, network.Intact
	n.inside++
	n.Used.MarkIf(n.inside > 1, usage.Contention)
	if n.Blame != nil {
		n.beginDelays(m)
		m.Delays.Before = n.Blame.SenderTime(m.Src)
	}
	if n.connections.Join(m) {
		n.outboxes[m.Src].push(m)
	}
}

func (o *outbox) push(m *network.Message) {
	m.Next = nil
	if o.first == nil {
		o.first = m
	} else {
		o.last.Next = m
	}
	o.last = m
}

// HasPacket reports whether a host has something to send.
func (n *PacketEndpoints) HasPacket(host int32) bool { return n.outboxes[host].first != nil }

// Cut makes p the host's next packet.
func (n *PacketEndpoints) Cut(host int32, p *network.Packet) {
	box := &n.outboxes[host]
	m := box.first
	box.first = m.Next
	payload := m.Bytes - m.Cut
	if !m.Whole {
		payload = min(payload, n.MTU)
	}
	p.Header = routing.Header{Src: m.Src, Dst: m.Dst, RNG: n.RNG(m, &box.rng)}
	p.Message, p.ReadyAt, p.OutPort, p.Cables, p.Dropped = m, sim.Never, routing.Nowhere, 1, false
	switch {
	case n.Myrinet == nil:
		p.Route = m.Route
	case m.Route == nil: // Every packet of a Myrinet is source-routed, and reuses its own array for that.
		p.Route = routing.AppendWalk(p.Route[:0], n.Graph, n.router, &p.Header)
	default:
		p.Route = append(p.Route[:0], m.Route...)
	}
	p.Bytes = payload + n.Overhead(len(p.Route))
	p.FailsAt, p.FailsOn = n.FailsAt(host, n.Engine.Now()+n.StartupAt(host)), host
	n.Meter.Add(host, p.Bytes)
	if n.watchdog != nil {
		n.watchdog.watch(p)
	}
	if n.Blame != nil {
		n.Blame.Injected(p)
	}
	p.IsFirst, p.IsLast = m.Cut == 0, m.Cut+payload == m.Bytes
	m.Cut += payload
	n.underway += payload
	m.Open++
	if p.IsLast {
		m = n.connections.Leave(m)
	}
	if m != nil {
		box.push(m)
	}
}

// Route returns the way out of the switch in which a packet's head comes to the front at a time. If that is Nowhere,
// the level must drop the packet.
func (n *PacketEndpoints) Route(node int32, p *network.Packet, at sim.Time) (hop routing.Hop) {
	if taken := int(p.Cables) - 1; taken < len(p.Route) {
		hop = p.Route[taken]
	} else {
		hop = n.router.Next(node, &p.Header)
	}
	if n.HasOutages() && hop.Port != routing.Nowhere {
		if fails := n.FailsAt(hop.Port, at); fails < p.FailsAt {
			p.FailsAt, p.FailsOn = fails, hop.Port
		}
		if p.FailsAt <= at {
			hop.Port = routing.Nowhere
		}
	}
	n.addLoad(p.OutPort, -1)
	n.addLoad(hop.Port, 1)
	n.Meter.Add(hop.Port, p.Bytes)
	n.hops++
	p.Cables++
	p.OutPort = hop.Port
	if n.Blame != nil {
		n.Blame.Routed(p, at)
	}
	return hop
}

func (n *PacketEndpoints) addLoad(port, packets int32) {
	if n.load != nil && port != routing.Nowhere {
		n.load[port] += packets
	}
}

// Drop records that a switch discards a packet, from a time on.
func (n *PacketEndpoints) Drop(p *network.Packet, at sim.Time) {
	markSwitches(n.Used, int(p.Cables), n.IsGPU(p.Src))
	status := network.Reset
	if p.FailsAt <= at {
		status = network.LinkDown
		n.Severed[p.FailsOn]++
	} else if p.OutPort == routing.Nowhere {
		status = network.NoRoute
	}
	n.addLoad(p.OutPort, -1)
	if came, _ := n.SplitLane(p.InChannel); p.OutPort != came { // The packet was routed here, to a port that it will not leave by.
		n.Meter.Add(p.OutPort, -p.Bytes)
	}
	p.Dropped, p.Message.Status = true, status
	if n.Blame != nil {
		n.Blame.Dropped(p, at)
	}
	if n.watchdog != nil {
		n.watchdog.forget(p)
	}
	n.close(p.Message, at)
}

// Left records when a packet's last byte leaves its sender. Like the next two, it may be called ahead of that time.
func (n *PacketEndpoints) Left(p *network.Packet, at sim.Time) {
	if p.IsLast {
		if delays := p.Message.Delays; n.Blame != nil {
			delays.Departure = n.Blame.SenderTime(p.Src).Since(delays.Before)
		}
		n.tell(p.Message, network.Departed, p.Src, at)
		n.close(p.Message, at)
	}
}

// Reached records when a packet's head gets to its receiver.
func (n *PacketEndpoints) Reached(p *network.Packet, at sim.Time) {
	n.addLoad(p.OutPort, -1)
	markSwitches(n.Used, int(p.Cables)-1, n.IsGPU(p.Src))
	if n.watchdog != nil {
		n.watchdog.forget(p)
	}
	if n.Blame != nil {
		n.Blame.Reached(p, at)
	}
	if p.IsFirst {
		n.tell(p.Message, network.FirstByte, p.Dst, at)
	}
}

// Landed records when the receiver has the whole packet.
func (n *PacketEndpoints) Landed(p *network.Packet, at sim.Time) {
	m := p.Message
	if n.Blame != nil {
		n.Blame.Landed(p, at)
	}
	if n.HasOutages() || n.BitErrorRate != 0 {
		m.Status = max(m.Status, n.statusOf(p, at))
	}
	if freed := p.Bytes; n.Memory != 0 {
		if m.Keep && !m.Status.IsLoss() {
			freed -= m.Bytes // Only messages of one packet are kept here.
		}
		n.Engine.At(at, n.releasing, p.Dst, int32(freed))
	}
	n.close(m, at)
}

func (n *PacketEndpoints) close(m *network.Message, at sim.Time) {
	m.End = max(m.End, at)
	m.Open--
	if m.Open == 0 {
		n.inside--
		n.underway -= m.Cut
		n.tell(m, network.Arrived, m.Dst, m.End)
	}
}

// A Level moves the packets of some PacketEndpoints through the switches.
type Level interface {
	network.Buffered
	// Reset drops a packet whose head waits in a switch.
	Reset(p *network.Packet)
}
