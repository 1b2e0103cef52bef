package packet

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/blame"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

const everyChannel = ^uint64(0)

// wormhole is the engine for one virtual channel. Its only event is a port's arbitration: about one for each hop.
//
// A packet holds a port until its tail has left, so nothing can disturb it there. The port therefore commits at once
// every byte for which it has credit. With t(i) the time at which byte i leaves a port, and t' that of the next port:
//
//	t(i) = max(t(i-1) + pace, t'(i - window) + creditDelay)
//
// So committed bytes are credit for the upstream port, which commits in turn. A blocked packet that fits in one buffer
// frees the links behind it, as in virtual cut-through (Kermani and Kleinrock, Computer Networks, 1979).
type wormhole struct {
	*endpoint.PacketEndpoints
	links       []link
	arbitrating sim.Kind
	packets     sim.Pool[packet]
	gap         sim.Time
	// These two are at hand for the hot loop.
	hasMixedSpeeds bool
	blame          *blame.Blame
	// Storing to prefetched loads a link's second cache line along with its first.
	prefetched int64
}

// A link is a port, its wire, and the buffer at the far end. It fills two cache lines, and a request needs the first.
type link struct {
	arbiter arbiter
	holder  *packet
	// upstream is the link that brings the holder's bytes, or nil at a host.
	upstream *link
	// clock is when the port can next send, and due is the time of its next arbitration, or Never.
	clock, due sim.Time
	unsent     int64

	port, farPort, farNode, lastInput int32

	wire   *wire
	credit creditQueue
	buffer buffer
}

func newWormhole(ends *endpoint.PacketEndpoints) *wormhole {
	n := &wormhole{PacketEndpoints: ends, links: make([]link, len(ends.Wires)), gap: ends.Switch.Gap}
	n.arbitrating = n.Engine.OnDecision(n.arbitrate)
	if len(n.links) > manyLinks {
		n.Engine.PrefetchAhead()
		n.Engine.OnPrefetch(n.arbitrating, n.prefetch)
	}
	n.hasMixedSpeeds, n.blame = !n.Uniform, n.Blame
	wires := newWires(n.Fabric)
	for i, from := range n.Wires {
		if w, port := wires[from], int32(i); w != nil {
			n.links[port] = link{
				wire: w, credit: creditQueue{batch: batch{bytes: w.window}}, due: sim.Never,
				port: port, farPort: n.Peer[port], farNode: n.Neighbour(port), lastInput: -1,
			}
		}
	}
	return n
}

// manyLinks do not fit in the processor's cache.
const manyLinks = 1 << 14

// prefetch is the sim.Prefetcher of a port's arbitration.
func (n *wormhole) prefetch(port, _ int32) int64 {
	l := &n.links[port]
	sum := l.credit.bytes + int64(l.buffer.free)
	if p := l.arbiter.first; p != nil {
		upstream := &n.links[p.InChannel]
		sum += int64(p.ready) + int64(upstream.clock) + upstream.credit.bytes + int64(len(p.trail))
	}
	return sum
}

func (n *wormhole) Send(m *network.Message) {
	n.Accept(m)
	if l := &n.links[m.Src]; l.holder == nil {
		n.wake(l, max(l.clock, n.Engine.Now()))
	}
}

func (n *wormhole) wake(l *link, at sim.Time) {
	if at < l.due {
		l.due = at
		n.Engine.At(at, n.arbitrating, l.port, 0)
	}
}

func (n *wormhole) arbitrate(port, _ int32) {
	l, now := &n.links[port], n.Engine.Now()
	if l.due != now {
		return // An earlier request overtook this arbitration.
	}
	l.due = sim.Never
	if n.IsHost(port) {
		l.holder, l.clock = n.packets.Get(), now+n.StartupAt(port)
		n.Cut(port, &l.holder.Packet)
		l.holder.channels, l.holder.trail = everyChannel, l.holder.trail[:0]
	} else {
		l.holder = l.arbiter.grant(now, &l.lastInput, everyChannel)
		l.clock = now
		if l.holder == nil { // The packet that requested the port has been reset.
			n.wake(l, l.arbiter.earliest(everyChannel))
			return
		}
		l.upstream = &n.links[l.holder.InChannel]
	}
	l.unsent = l.holder.Bytes
	if n.blame != nil {
		n.blame.Granted(port, &l.holder.Packet, now, l.arbiter.earliest(everyChannel))
	}
	n.advance(l)
}

// advance commits what a link has credit for, then what that frees on the links behind it.
func (n *wormhole) advance(l *link) {
	for l != nil && l.holder != nil && (l.credit.bytes > 0 || l.unsent == 0) {
		upstream := l.upstream
		n.commit(l)
		// A slow link behind must be up to date before the next batch asks it for its bytes.
		if l.holder == nil || l.credit.bytes == 0 {
			l = upstream
		} else if n.hasMixedSpeeds {
			n.advance(upstream)
		}
	}
}

// commit sends the holder's next batch.
func (n *wormhole) commit(l *link) {
	p, w := l.holder, l.wire
	var b batch
	if l.unsent > 0 {
		b = l.credit.take(l.unsent)
	}
	start := max(l.clock, b.start)
	end, pace := start+w.pace.For(b.bytes), w.pace
	if n.hasMixedSpeeds {
		end, pace = l.stretch(b, start, end)
	}
	if n.blame != nil && (start > l.clock || l.unsent == p.Bytes || b.pace != 0) {
		n.trace(l, b, start, end)
	}
	if l.unsent == p.Bytes {
		n.sendHead(l, p, start+w.delay)
	}
	l.unsent, l.clock = l.unsent-b.bytes, end
	if upstream := l.upstream; upstream != nil {
		upstream.credit.add(batch{b.bytes, start + upstream.wire.creditDelay, pace}, upstream.wire.pace, max(upstream.clock, n.Engine.Now()))
	}
	if l.unsent == 0 {
		n.release(l, p)
	}
}

// trace reports a batch that is about to be sent. Slow credit counts as a stall, since the link ahead sets its pace.
func (n *wormhole) trace(l *link, b batch, start, end sim.Time) {
	p, w := &l.holder.Packet, l.wire
	if start > l.clock {
		n.blame.Stalled(l.port, l.clock, start, w.creditDelay)
	}
	if l.unsent == p.Bytes {
		n.blame.HeadLeft(l.port, p, start)
	}
	if b.pace != 0 && !b.keepsUp(start, w.pace) {
		n.blame.Stalled(l.port, start, end, w.creditDelay)
	}
}

func (n *wormhole) sendHead(l *link, p *packet, arrival sim.Time) {
	if l.wire.toHost {
		n.Reached(&p.Packet, arrival)
		return
	}
	p.ready, p.ReadyAt, p.input, p.InChannel = arrival, arrival, l.farPort, l.port
	if l.buffer.enter(p) {
		n.request(l, p)
	}
}

// request routes the packet, if any, that has come to the front of a link's buffer.
func (n *wormhole) request(in *link, p *packet) {
	for ; p != nil; p = in.buffer.leave(p.ready) {
		port := n.Route(in.farNode, &p.Packet, p.ready).Port
		if port == routing.Nowhere {
			n.drop(in, &p.Packet, p.ready)
			continue
		}
		l := &n.links[port]
		n.prefetched = l.credit.bytes
		l.arbiter.add(p)
		if l.holder == nil {
			n.wake(l, max(p.ready, l.clock))
		}
		return
	}
}

// drop discards a packet as it comes, which to its link is credit for the whole of it.
func (n *wormhole) drop(in *link, p *network.Packet, at sim.Time) {
	n.Drop(p, at)
	in.credit.add(batch{bytes: p.Bytes, start: at + in.wire.creditDelay}, in.wire.pace, n.Engine.Now())
}

func (n *wormhole) Reset(p *network.Packet) {
	in, now := &n.links[p.InChannel], n.Engine.Now()
	n.drop(in, p, now)
	if !in.buffer.remove(p) {
		if l := &n.links[p.OutPort]; !unlink(&l.arbiter.first, p) {
			l.holder = nil
			n.wake(l, max(now, l.arbiter.earliest(everyChannel)))
		}
		n.request(in, in.buffer.leave(now))
	}
	n.advance(in)
}

func (n *wormhole) Release(host int32, bytes int64) {
	if l, now := &n.links[n.Peer[host]], n.Engine.Now(); n.Memory != 0 {
		l.credit.add(batch{bytes: bytes, start: now}, l.wire.pace, now)
		n.advance(l)
	}
}

// release frees a port, and the front of the buffer behind it, from the time at which the tail passes.
func (n *wormhole) release(l *link, p *packet) {
	l.holder = nil
	if l.wire.toHost {
		// The links behind finish with the packet in this same event, before any can be taken from the pool.
		n.Landed(&p.Packet, l.clock+l.wire.delay)
		n.packets.Put(p)
	}
	if l.upstream == nil {
		if n.blame != nil {
			n.blame.TailLeft(l.port, -1, &p.Packet, l.clock)
		}
		n.Left(&p.Packet, l.clock)
		if n.HasPacket(l.port) {
			n.wake(l, l.clock)
		}
		return
	}
	if n.blame != nil {
		n.blame.TailLeft(l.port, l.upstream.port, &p.Packet, l.clock)
	}
	l.clock += n.gap
	if l.arbiter.first != nil {
		n.wake(l, max(l.clock, l.arbiter.earliest(everyChannel)))
	}
	n.request(l.upstream, l.upstream.buffer.leave(l.clock))
}

func (n *wormhole) Deadlock() error {
	return n.Diagnose(func(waits *routing.Dependencies) {
		for i := range n.links {
			l := &n.links[i]
			if l.holder != nil && l.upstream != nil {
				waits.Add(routing.Hop{Port: l.upstream.port}, routing.Hop{Port: l.port})
			}
			for p := l.arbiter.first; p != nil; p = p.next {
				waits.Add(routing.Hop{Port: p.InChannel}, routing.Hop{Port: l.port})
			}
		}
	})
}
