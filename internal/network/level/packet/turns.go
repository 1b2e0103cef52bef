package packet

import (
	"math/bits"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// turns is the engine for several virtual channels. A packet holds one channel of a port until its tail has left, and
// the channels take turns on the wire. A turn begins only when it can run without a pause, so that a blocked packet
// never holds the wire; and an input serves one turn at a time.
type turns struct {
	*endpoint.PacketEndpoints
	ports    []port
	lanes    []lane
	choosing sim.Kind
	packets  sim.Pool[packet]
	// longest is the most bytes in a turn: half the smallest buffer, so that one half fills while the other drains.
	longest int64
}

type port struct {
	lanes []lane
	wire  *wire
	// clock is when the wire is free, and due is the time of the port's next choice, or Never.
	clock, due sim.Time
	requests   requests
	// held is the set of lanes that have a holder.
	held                 uint64
	id, farPort, farNode int32
	lastTurn             int

	// The input at the far end is busy until inputFree, with lastRead. contested says that another lane waits for it.
	inputFree sim.Time
	lastRead  *lane
	contested bool
}

// A lane is one virtual channel of a port, with its buffer at the far end.
type lane struct {
	port      *port
	channel   int32
	lastInput int32
	holder    *packet
	// from is the lane that brings the holder's bytes, or nil at a host.
	from *lane
	sent int64
	// free is when it may be given to a packet; while it is held, when its last turn ended.
	free   sim.Time
	credit credit

	buffer buffer
	pieces sim.FIFO[piece]
	// reader is the port that the packet at the buffer's front holds.
	reader *port
}

// A piece is the bytes of one turn in a buffer, with the times at which its first and last may leave.
type piece struct {
	start, end sim.Time
	of         *packet
	bytes      int64
}

func newTurns(ends *endpoint.PacketEndpoints) *turns {
	n := &turns{
		PacketEndpoints: ends, longest: fabric.Endless,
		ports: make([]port, len(ends.Wires)), lanes: make([]lane, len(ends.Wires)*ends.Channels),
	}
	n.choosing = n.Engine.OnDecision(n.choose)
	wires := newWires(n.Fabric)
	for i, from := range n.Wires {
		w, id, o := wires[from], int32(i), &n.ports[i]
		if w == nil {
			continue
		}
		*o = port{
			lanes: n.lanes[i*n.Channels:][:n.Channels], wire: w, due: sim.Never,
			id: id, farPort: n.Peer[id], farNode: n.Neighbour(id), lastTurn: n.Channels - 1,
		}
		half := (w.window + 1) / 2
		for channel := range o.lanes {
			o.lanes[channel] = lane{port: o, channel: int32(channel), lastInput: -1, credit: credit{run: run{bytes: 2 * half}}}
		}
		n.longest = min(n.longest, half)
	}
	return n
}

func (n *turns) Send(m *network.Message) {
	n.Accept(m)
	n.wake(&n.ports[m.Src], n.Engine.Now())
}

func (n *turns) wake(o *port, at sim.Time) {
	at = max(at, o.clock)
	if at < o.due {
		o.due = at
		n.Engine.At(at, n.choosing, o.id, 0)
	}
}

func (n *turns) choose(id, _ int32) {
	o, now := &n.ports[id], n.Engine.Now()
	if o.due != now {
		return // An earlier wake overtook this choice.
	}
	o.due = sim.Never
	if n.IsHost(id) {
		n.load(o, now)
	} else if o.requests.first != nil {
		n.allocate(o, now)
	}
	next := n.serve(o, now)
	if o.held == 0 && n.IsHost(id) && n.HasPacket(id) {
		next = now
	}
	for channel := 0; channel < len(o.lanes) && o.requests.first != nil; channel++ {
		if l := &o.lanes[channel]; l.holder == nil {
			next = min(next, max(l.free, o.requests.earliest(1<<channel)))
		}
	}
	n.wake(o, next)
}

// load gives a host's next packet a lane. A host sends one packet at a time.
func (n *turns) load(o *port, now sim.Time) {
	if o.held == 0 && n.HasPacket(o.id) {
		l, p := o.roomiest(everyChannel, now), n.packets.Get()
		n.Cut(o.id, &p.Packet)
		l.holder, l.sent, o.held, o.clock = p, 0, 1<<l.channel, now+n.Startup
		n.granted(l, now)
	}
}

// allocate gives free lanes to waiting heads.
func (n *turns) allocate(o *port, now sim.Time) {
	for untried := ^o.held; o.requests.first != nil; {
		l := o.roomiest(untried, now)
		if l == nil {
			return
		}
		untried &^= 1 << l.channel
		if p := o.requests.grant(now, &l.lastInput, 1<<l.channel); p != nil {
			l.holder, l.sent, l.from = p, 0, &n.lanes[p.InChannel]
			l.from.reader = o
			o.held |= 1 << l.channel
			n.granted(l, now)
		}
	}
}

func (n *turns) granted(l *lane, now sim.Time) {
	l.free = max(now, l.port.clock)
	if n.Blame != nil {
		n.Blame.Granted(n.number(l.port.id, l), &l.holder.Packet, now, l.port.requests.earliest(everyChannel))
	}
}

// record tells of a turn that is about to be sent.
func (n *turns) record(l *lane, bytes int64, now sim.Time) {
	id, w := n.number(l.port.id, l), l.port.wire
	if credited := l.credit.streamsFrom(bytes, w.pace); credited > l.free {
		n.Blame.Stalled(id, l.free, credited, w.creditDelay)
	}
	if l.sent == 0 {
		n.Blame.HeadLeft(id, &l.holder.Packet, now)
	}
}

// roomiest returns the free lane in a set that has the most credit, in round-robin order among equals.
func (o *port) roomiest(set uint64, now sim.Time) *lane {
	var best *lane
	for i := range o.lanes {
		l := &o.lanes[(o.lastTurn+1+i)%len(o.lanes)]
		if set>>l.channel&1 == 1 && l.free <= now && (best == nil || l.credit.bytes > best.credit.bytes) {
			best = l
		}
	}
	return best
}

// serve sends one turn if a lane can, and returns when the port should look again.
func (n *turns) serve(o *port, now sim.Time) sim.Time {
	next := sim.Never
	for rest := bits.RotateLeft64(o.held, -o.lastTurn-1); rest != 0; rest &= rest - 1 {
		l := &o.lanes[(bits.TrailingZeros64(rest)+o.lastTurn+1)%64]
		bytes := min(l.holder.Bytes-l.sent, n.longest)
		start := max(o.clock, l.credit.streamsFrom(bytes, o.wire.pace))
		if l.from != nil && start != sim.Never {
			var yields bool
			start, yields = l.from.supplies(start, now)
			if yields {
				next = now
				continue
			}
		}
		if start > now {
			next = min(next, start)
			continue
		}
		n.send(l, bytes, now)
		if o.held == 0 {
			return sim.Never
		}
		return now
	}
	return next
}

// supplies returns from when, not before earliest, the lane's buffer can feed a turn. A lane that had the input last
// yields it for one round if another has been waiting.
func (l *lane) supplies(earliest, now sim.Time) (start sim.Time, yields bool) {
	if l.pieces.Len() == 0 {
		return sim.Never, false
	}
	input := l.port
	start = max(earliest, l.pieces.At(0).start)
	if start <= input.inputFree && now < input.inputFree && input.lastRead != l {
		input.contested = true
	}
	start = max(start, input.inputFree)
	if start <= now && input.contested && input.lastRead == l {
		input.contested = false
		return start, true
	}
	return start, false
}

// send begins a turn. Bytes from a slower link end later than the turn does, but take no more of this wire's time.
func (n *turns) send(l *lane, bytes int64, now sim.Time) {
	o, p := l.port, l.holder
	end := now + o.wire.pace.For(l.sent+bytes) - o.wire.pace.For(l.sent)
	if n.Blame != nil {
		n.record(l, bytes, now)
	}
	for owed := bytes; owed > 0; {
		owed -= l.credit.take(owed).bytes
	}
	o.clock, o.lastTurn = end, int(l.channel)
	if from := l.from; from != nil {
		behind := from.port
		if l.sent+bytes == p.Bytes {
			o.clock += n.Switch.Gap
		}
		behind.inputFree, behind.lastRead, end = o.clock, from, max(end, from.pieces.Pop().end)
		n.refund(from, run{bytes, now + behind.wire.creditDelay, o.wire.pace})
	}
	n.deliver(l, p, piece{now + o.wire.delay, end + o.wire.delay, p, bytes})
	l.sent, l.free = l.sent+bytes, end
	if l.sent == p.Bytes {
		n.release(l, p, end)
	}
}

func (n *turns) refund(l *lane, room run) {
	l.credit.add(room, l.port.wire.pace, max(l.port.clock, n.Engine.Now()))
	if l.holder != nil {
		n.wake(l.port, n.Engine.Now())
	}
}

// deliver puts a turn's bytes in the far buffer.
func (n *turns) deliver(l *lane, p *packet, sent piece) {
	o := l.port
	if o.wire.toHost {
		if l.sent == 0 {
			n.Reached(&p.Packet, sent.start)
		}
		return
	}
	if p.Dropped && p.InChannel == n.number(o.id, l) {
		n.refund(l, run{bytes: sent.bytes, start: sent.start + o.wire.creditDelay})
		return
	}
	l.pieces.Push(sent)
	if l.sent == 0 {
		p.ready, p.ReadyAt, p.input, p.InChannel = sent.start, sent.start, n.number(o.farPort, l), n.number(o.id, l)
		if l.buffer.enter(p) {
			n.request(l, p)
		}
	} else if l.reader != nil && l.pieces.Len() == 1 {
		n.wake(l.reader, sent.start)
	}
}

// number numbers a lane at one of its two ports.
func (n *turns) number(port int32, l *lane) int32 { return n.Lane(port, l.channel) }

// request routes the packet, if any, that has come to the front of a lane's buffer.
func (n *turns) request(came *lane, p *packet) {
	for ; p != nil; p = came.buffer.leave(p.ready) {
		hop := n.Route(came.port.farNode, &p.Packet, p.ready)
		if hop.Port == routing.Nowhere {
			n.drop(came, &p.Packet, p.ready)
			continue
		}
		p.channels = n.ChannelsOf(hop)
		n.ports[hop.Port].requests.add(p)
		n.wake(&n.ports[hop.Port], p.ready)
		return
	}
}

func (n *turns) release(l *lane, p *packet, end sim.Time) {
	o := l.port
	l.holder, o.held = nil, o.held&^(1<<l.channel)
	if n.Blame != nil {
		came := int32(-1)
		if l.from != nil {
			came = n.number(l.from.port.id, l.from)
		}
		n.Blame.TailLeft(n.number(o.id, l), came, &p.Packet, end)
	}
	if from := l.from; from == nil {
		l.free = 0
		n.Left(&p.Packet, end)
	} else {
		l.free, from.reader = end+n.Switch.Gap, nil
		n.request(from, from.buffer.leave(l.free))
	}
	if o.wire.toHost {
		n.Landed(&p.Packet, end+o.wire.delay)
		n.packets.Put(p)
	}
}
