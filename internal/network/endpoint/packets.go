package endpoint

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// A Packet is a part of a message. The fields that every hop uses come first, to share a cache line.
type Packet struct {
	routing.Header
	// Bytes is its length on the wire.
	Bytes int64
	// Its head came to its present switch by channel Came, numbered at the sending end, and could have left Since.
	// It Wants a port once it has been routed.
	Since       sim.Time
	Came, Wants int32
	route       []routing.Hop
	cables      int32
	first, last bool
	// Dropped is set once the buffer of channel Came discards it.
	Dropped bool
	// mayBeVictim is set while it has waited on a port that it has not used.
	mayBeVictim bool
	// In a recorded run, front is when its head came to the front of its buffer, or Never while it is behind others.
	front sim.Time

	message *network.Message
	delays  *packetDelays
	// doom is when the first of its cables fails.
	doom      sim.Time
	watchedAs int32
	walked    []routing.Hop
}

// PacketEndpoints are the hosts' ends of the network. They cut messages into packets, route those, and tell listeners
// what a level reports of them.
type PacketEndpoints struct {
	*fabric.Fabric
	Engine *sim.Engine
	// Blame is nil unless the run is recorded.
	Blame *Blame
	Meter fabric.Meter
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

// NewPacketEndpoints takes a recorder that has no lanes yet, or nil.
func NewPacketEndpoints(engine *sim.Engine, f *fabric.Fabric, seed uint64, r *timeline.Tracer) *PacketEndpoints {
	n := &PacketEndpoints{
		Fabric: f, Engine: engine, Used: new(usage.Set), notifier: newNotifier(engine, r, f),
		outboxes: make([]outbox, f.Ends), connections: make(network.Connections, f.Ends),
	}
	n.router, n.load = f.NewAdaptiveRouter(false)
	if r != nil {
		n.Blame, n.isUniform = newBlame(f, r), f.Uniform
	}
	rng := sim.NewRandom(seed, "routes")
	for host := range n.outboxes {
		n.outboxes[host].rng = rng.For(uint64(host))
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
		m.Delays.Before = n.Blame.senders[m.Src]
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
func (n *PacketEndpoints) Cut(host int32, p *Packet) {
	box := &n.outboxes[host]
	m := box.first
	box.first = m.Next
	payload := m.Bytes - m.Cut
	if !m.Whole {
		payload = min(payload, n.MTU)
	}
	p.Header = routing.Header{Src: m.Src, Dst: m.Dst, RNG: n.RNG(m, &box.rng)}
	p.route, p.message, p.Since, p.Wants, p.cables, p.Dropped = m.Route, m, sim.Never, routing.Nowhere, 1, false
	if n.Myrinet != nil && p.route == nil {
		p.walked = routing.AppendWalk(p.walked[:0], n.Graph, n.router, &p.Header)
		p.route = p.walked
	}
	p.Bytes, p.doom = payload+n.Overhead(len(p.route)), n.FailsAt(host, n.Engine.Now()+n.Startup)
	n.Meter.Add(host, p.Bytes)
	if n.watchdog != nil {
		n.watchdog.watch(p)
	}
	if n.Blame != nil {
		n.Blame.beginDelays(p)
	}
	p.first, p.last = m.Cut == 0, m.Cut+payload == m.Bytes
	m.Cut += payload
	n.underway += payload
	m.Open++
	if p.last {
		m = n.connections.Leave(m)
	}
	if m != nil {
		box.push(m)
	}
}

// Route returns the way out of the switch in which a packet's head comes to the front at a time. If that is Nowhere,
// the level must drop the packet.
func (n *PacketEndpoints) Route(node int32, p *Packet, at sim.Time) (hop routing.Hop) {
	if len(p.route) == 0 {
		hop = n.router.Next(node, &p.Header)
	} else {
		hop, p.route = p.route[0], p.route[1:]
	}
	if n.HasOutages() && hop.Port != routing.Nowhere {
		p.doom = min(p.doom, n.FailsAt(hop.Port, at))
		if p.doom <= at {
			hop.Port = routing.Nowhere
		}
	}
	n.weigh(p.Wants, -1)
	n.weigh(hop.Port, 1)
	n.Meter.Add(hop.Port, p.Bytes)
	n.hops++
	p.cables++
	p.Wants = hop.Port
	if n.Blame != nil {
		n.Blame.atFront(p, at)
	}
	return hop
}

func (n *PacketEndpoints) weigh(port, packets int32) {
	if n.load != nil && port != routing.Nowhere {
		n.load[port] += packets
	}
}

// Drop records that a switch discards a packet, from a time on.
func (n *PacketEndpoints) Drop(p *Packet, at sim.Time) {
	markSwitches(n.Used, int(p.cables))
	status := network.Reset
	if p.doom <= at {
		status = network.LinkDown
	} else if p.Wants == routing.Nowhere {
		status = network.NoRoute
	}
	n.weigh(p.Wants, -1)
	if came, _ := n.SplitLane(p.Came); p.Wants != came { // It was routed here, to a port that it will not leave by.
		n.Meter.Add(p.Wants, -p.Bytes)
	}
	p.Dropped, p.message.Status = true, status
	if n.Blame != nil {
		n.Blame.dropped(p, at)
	}
	if n.watchdog != nil {
		n.watchdog.forget(p)
	}
	n.close(p.message, at)
}

// Left records when a packet's last byte leaves its sender. Like the next two, it may be called ahead of that time.
func (n *PacketEndpoints) Left(p *Packet, at sim.Time) {
	if p.last {
		if delays := p.message.Delays; n.Blame != nil {
			delays.Departure = n.Blame.senders[p.Src].Since(delays.Before)
		}
		n.tell(p.message, network.Departed, p.Src, at)
		n.close(p.message, at)
	}
}

// Reached records when a packet's head gets to its receiver.
func (n *PacketEndpoints) Reached(p *Packet, at sim.Time) {
	n.weigh(p.Wants, -1)
	markSwitches(n.Used, int(p.cables)-1)
	if n.watchdog != nil {
		n.watchdog.forget(p)
	}
	if n.Blame != nil {
		p.delays.reached = at
	}
	if p.first {
		n.tell(p.message, network.FirstByte, p.Dst, at)
	}
}

// Landed records when the receiver has the whole packet.
func (n *PacketEndpoints) Landed(p *Packet, at sim.Time) {
	m := p.message
	if n.Blame != nil {
		n.Blame.landed(p, at)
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
	Reset(p *Packet)
}
