package packet

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/blame"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

const everyChannel = ^uint64(0)

// runs is the engine for one virtual channel. Its only event is a port choosing its next packet.
//
// A packet keeps a port until its tail has left, so nothing can disturb it there: the port at once commits as many
// bytes as it has credit for, at their future times. Those bytes are credit for the port behind, which does the same.
type runs struct {
	*endpoint.PacketEndpoints
	links    []link
	choosing sim.Kind
	packets  sim.Pool[packet]
	gap      sim.Time
	// These two are at hand for the hot loop.
	mixed bool
	blame *blame.Blame
	// Storing to prefetched loads a link's second cache line along with its first.
	prefetched int64
}

// A link is a port, its wire, and the buffer at the far end. It fills two cache lines, and a request needs the first.
type link struct {
	requests requests
	holder   *packet
	// from is the link that brings the holder's bytes, or nil at a host.
	from *link
	// clock is when the port can next send, and due is the time of its next choice, or Never.
	clock, due sim.Time
	unsent     int64

	port, farPort, farNode, lastInput int32

	wire   *wire
	credit credit
	buffer buffer
}

func newRuns(ends *endpoint.PacketEndpoints) *runs {
	n := &runs{PacketEndpoints: ends, links: make([]link, len(ends.Wires)), gap: ends.Switch.Gap}
	n.choosing = n.Engine.OnDecision(n.choose)
	if len(n.links) > manyLinks {
		n.Engine.PrefetchAhead()
		n.Engine.OnPrefetch(n.choosing, n.prefetch)
	}
	n.mixed, n.blame = !n.Uniform, n.Blame
	wires := newWires(n.Fabric)
	for i, from := range n.Wires {
		if w, port := wires[from], int32(i); w != nil {
			n.links[port] = link{
				wire: w, credit: credit{run: run{bytes: w.window}}, due: sim.Never,
				port: port, farPort: n.Peer[port], farNode: n.Neighbour(port), lastInput: -1,
			}
		}
	}
	return n
}

// manyLinks do not fit in the processor's cache.
const manyLinks = 1 << 14

// prefetch is the sim.Prefetcher of a port's arbitration.
func (n *runs) prefetch(port, _ int32) int64 {
	l := &n.links[port]
	sum := l.credit.bytes + int64(l.buffer.free)
	if p := l.requests.first; p != nil {
		from := &n.links[p.InChannel]
		sum += int64(p.ready) + int64(from.clock) + from.credit.bytes + int64(len(p.trail))
	}
	return sum
}

func (n *runs) Send(m *network.Message) {
	n.Accept(m)
	if l := &n.links[m.Src]; l.holder == nil {
		n.wake(l, max(l.clock, n.Engine.Now()))
	}
}

func (n *runs) wake(l *link, at sim.Time) {
	if at < l.due {
		l.due = at
		n.Engine.At(at, n.choosing, l.port, 0)
	}
}

func (n *runs) choose(port, _ int32) {
	l, now := &n.links[port], n.Engine.Now()
	if l.due != now {
		return // An earlier request overtook this choice.
	}
	l.due = sim.Never
	if n.IsHost(port) {
		l.holder, l.clock = n.packets.Get(), now+n.Startup
		n.Cut(port, &l.holder.Packet)
		l.holder.channels, l.holder.trail = everyChannel, l.holder.trail[:0]
	} else {
		l.holder, l.clock = l.requests.grant(now, &l.lastInput, everyChannel), now
		if l.holder == nil { // It has been reset.
			n.wake(l, l.requests.earliest(everyChannel))
			return
		}
		l.from = &n.links[l.holder.InChannel]
	}
	l.unsent = l.holder.Bytes
	if n.blame != nil {
		n.blame.Granted(port, &l.holder.Packet, now, l.requests.earliest(everyChannel))
	}
	n.advance(l)
}

// advance commits what a link has credit for, then what that frees on the links behind it.
func (n *runs) advance(l *link) {
	for l != nil && l.holder != nil && (l.credit.bytes > 0 || l.unsent == 0) {
		from := l.from
		n.commit(l)
		// A slow link behind must be up to date before the next run asks it for its bytes.
		if l.holder == nil || l.credit.bytes == 0 {
			l = from
		} else if n.mixed {
			n.advance(from)
		}
	}
}

// commit sends the holder's next run.
func (n *runs) commit(l *link) {
	p, w := l.holder, l.wire
	var r run
	if l.unsent > 0 {
		r = l.credit.take(l.unsent)
	}
	start := max(l.clock, r.start)
	end, pace := start+w.pace.For(r.bytes), w.pace
	if n.mixed {
		end, pace = l.stretch(r, start, end)
	}
	if n.blame != nil && (start > l.clock || l.unsent == p.Bytes || r.trickle != 0) {
		n.record(l, r, start, end)
	}
	if l.unsent == p.Bytes {
		n.sendHead(l, p, start+w.delay)
	}
	l.unsent, l.clock = l.unsent-r.bytes, end
	if from := l.from; from != nil {
		from.credit.add(run{r.bytes, start + from.wire.creditDelay, pace}, from.wire.pace, max(from.clock, n.Engine.Now()))
	}
	if l.unsent == 0 {
		n.release(l, p)
	}
}

// record tells of a run that is about to be sent. One that trickles counts as stalled: the link ahead sets its pace.
func (n *runs) record(l *link, r run, start, end sim.Time) {
	p, w := &l.holder.Packet, l.wire
	if start > l.clock {
		n.blame.Stalled(l.port, l.clock, start, w.creditDelay)
	}
	if l.unsent == p.Bytes {
		n.blame.HeadLeft(l.port, p, start)
	}
	if r.trickle != 0 && !r.keepsUp(start, w.pace) {
		n.blame.Stalled(l.port, start, end, w.creditDelay)
	}
}

func (n *runs) sendHead(l *link, p *packet, arrival sim.Time) {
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
func (n *runs) request(came *link, p *packet) {
	for ; p != nil; p = came.buffer.leave(p.ready) {
		port := n.Route(came.farNode, &p.Packet, p.ready).Port
		if port == routing.Nowhere {
			n.drop(came, &p.Packet, p.ready)
			continue
		}
		l := &n.links[port]
		n.prefetched = l.credit.bytes
		l.requests.add(p)
		if l.holder == nil {
			n.wake(l, max(p.ready, l.clock))
		}
		return
	}
}

// drop discards a packet as it comes, which to its link is credit for the whole of it.
func (n *runs) drop(came *link, p *network.Packet, at sim.Time) {
	n.Drop(p, at)
	came.credit.add(run{bytes: p.Bytes, start: at + came.wire.creditDelay}, came.wire.pace, n.Engine.Now())
}

func (n *runs) Reset(p *network.Packet) {
	came, now := &n.links[p.InChannel], n.Engine.Now()
	n.drop(came, p, now)
	if !came.buffer.remove(p) {
		if l := &n.links[p.OutPort]; !unlink(&l.requests.first, p) {
			l.holder = nil
			n.wake(l, max(now, l.requests.earliest(everyChannel)))
		}
		n.request(came, came.buffer.leave(now))
	}
	n.advance(came)
}

func (n *runs) Release(host int32, bytes int64) {
	if l, now := &n.links[n.Peer[host]], n.Engine.Now(); n.Memory != 0 {
		l.credit.add(run{bytes: bytes, start: now}, l.wire.pace, now)
		n.advance(l)
	}
}

// release frees a port, and the front of the buffer behind it, from the time at which the tail passes.
func (n *runs) release(l *link, p *packet) {
	l.holder = nil
	if l.wire.toHost {
		// The links behind finish with the packet in this same event, before any can be taken from the pool.
		n.Landed(&p.Packet, l.clock+l.wire.delay)
		n.packets.Put(p)
	}
	if l.from == nil {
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
		n.blame.TailLeft(l.port, l.from.port, &p.Packet, l.clock)
	}
	l.clock += n.gap
	if l.requests.first != nil {
		n.wake(l, max(l.clock, l.requests.earliest(everyChannel)))
	}
	n.request(l.from, l.from.buffer.leave(l.clock))
}

func (n *runs) Deadlock() error {
	return n.Diagnose(func(waits *routing.Dependencies) {
		for i := range n.links {
			l := &n.links[i]
			if l.holder != nil && l.from != nil {
				waits.Add(routing.Hop{Port: l.from.port}, routing.Hop{Port: l.port})
			}
			for p := l.requests.first; p != nil; p = p.next {
				waits.Add(routing.Hop{Port: p.InChannel}, routing.Hop{Port: l.port})
			}
		}
	})
}
