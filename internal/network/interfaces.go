package network

import (
	"github.com/cutthrough-sim/cutthrough/internal/routing"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// A Packet is a part of a message.
type Packet struct {
	routing.Header
	// Bytes is its length on the wire.
	Bytes int64

	route       []routing.Hop
	message     *Message
	first, last bool
}

// Interfaces are the hosts' ends of the network. They cut messages into packets, route those, and tell listeners
// what a level reports of them.
type Interfaces struct {
	*Fabric
	Kernel *sim.Kernel

	*notifier
	router   routing.Router
	outboxes []outbox
	// streamEnds holds the latest message of each stream that has some left to send.
	streamEnds map[stream]*Message
	inside     int
	hops       int64
}

type outbox struct {
	first, last *Message
	dice        sim.Random
}

type stream struct {
	host int32
	id   int64
}

func NewInterfaces(k *sim.Kernel, f *Fabric, seed uint64) *Interfaces {
	n := &Interfaces{
		Fabric: f, Kernel: k, notifier: newNotifier(k), router: f.NewRouter(),
		outboxes: make([]outbox, f.Hosts), streamEnds: map[stream]*Message{},
	}
	dice := sim.NewRandom(seed, "routes")
	for host := range n.outboxes {
		n.outboxes[host].dice = dice.For(uint64(host))
	}
	return n
}

func (n *Interfaces) Hops() int64 { return n.hops }

// Accept queues a message at its sender.
func (n *Interfaces) Accept(m *Message) {
	if !n.slowest.Fits(m.Bytes + n.Header) {
		n.Kernel.Fail(sim.ErrHorizon)
		return
	}
	m.transit = transit{open: 1}
	n.inside++
	if m.Stream != 0 {
		ahead := n.streamEnds[stream{m.Src, m.Stream}]
		if n.streamEnds[stream{m.Src, m.Stream}] = m; ahead != nil {
			ahead.behind = m
			return
		}
	}
	n.outboxes[m.Src].push(m)
}

func (o *outbox) push(m *Message) {
	if m.next = nil; o.first == nil {
		o.first = m
	} else {
		o.last.next = m
	}
	o.last = m
}

// HasPacket reports whether a host has something to send.
func (n *Interfaces) HasPacket(host int32) bool { return n.outboxes[host].first != nil }

// Cut makes p the host's next packet.
func (n *Interfaces) Cut(host int32, p *Packet) {
	box := &n.outboxes[host]
	m := box.first
	box.first = m.next
	payload := min(m.Bytes-m.cut, n.MTU)
	p.Header = routing.Header{Src: m.Src, Dst: m.Dst, Dice: sim.Random(box.dice.Uint64())}
	p.Bytes, p.route, p.message = payload+n.Header, m.Route, m
	p.first, p.last = m.cut == 0, m.cut+payload == m.Bytes
	m.cut += payload
	m.open++
	switch {
	case !p.last:
		box.push(m)
	case m.behind != nil:
		box.push(m.behind)
	case m.Stream != 0:
		delete(n.streamEnds, stream{host, m.Stream})
	}
}

// Route returns the way out of the switch that a packet's head has reached.
func (n *Interfaces) Route(node int32, p *Packet) routing.Hop {
	n.hops++
	if len(p.route) == 0 {
		return n.router.Next(node, &p.Header)
	}
	hop := p.route[0]
	p.route = p.route[1:]
	return hop
}

// Left records when a packet's last byte leaves its sender. Like the next two, it may be called ahead of that time.
func (n *Interfaces) Left(p *Packet, at sim.Time) {
	if p.last {
		n.tell(p.message, Departed, p.Src, at)
		n.close(p.message, at)
	}
}

// Reached records when a packet's head gets to its receiver.
func (n *Interfaces) Reached(p *Packet, at sim.Time) {
	if p.first {
		n.tell(p.message, FirstByte, p.Dst, at)
	}
}

// Landed records when the receiver has the whole packet.
func (n *Interfaces) Landed(p *Packet, at sim.Time) { n.close(p.message, at) }

func (n *Interfaces) close(m *Message, at sim.Time) {
	m.end = max(m.end, at)
	if m.open--; m.open == 0 {
		n.inside--
		n.tell(m, Arrived, m.Dst, m.end)
	}
}
