package packet

import (
	"math/bits"

	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/routing"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// turns is the engine for several virtual channels. A packet holds one channel of a port until its tail has left, and
// the channels take turns on the wire. A turn begins only when it can run without a pause, so that a blocked packet
// never holds the wire; and an input serves one turn at a time.
type turns struct {
	*network.Interfaces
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
	from   *lane
	sent   int64
	free   sim.Time
	credit credit

	buffer buffer
	pieces sim.FIFO[piece]
	// reader is the port that the packet at the buffer's front holds.
	reader *port
}

// A piece is the bytes of one turn in a buffer, with the times at which its first and last may leave.
type piece struct{ start, end sim.Time }

func newTurns(ends *network.Interfaces) *turns {
	n := &turns{
		Interfaces: ends, longest: network.Endless,
		ports: make([]port, len(ends.Wires)), lanes: make([]lane, len(ends.Wires)*ends.Channels),
	}
	n.choosing = n.Kernel.OnDecision(n.choose)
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
	n.wake(&n.ports[m.Src], n.Kernel.Now())
}

func (n *turns) wake(o *port, at sim.Time) {
	if at = max(at, o.clock); at < o.due {
		o.due = at
		n.Kernel.At(at, n.choosing, o.id, 0)
	}
}

func (n *turns) choose(id, _ int32) {
	o, now := &n.ports[id], n.Kernel.Now()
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
			l.holder, l.sent, l.from = p, 0, &n.lanes[p.came]
			l.from.reader = o
			o.held |= 1 << l.channel
		}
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
			if start, yields = l.from.supplies(start, now); yields {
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
	if start = max(start, input.inputFree); start <= now && input.contested && input.lastRead == l {
		input.contested = false
		return start, true
	}
	return start, false
}

// send begins a turn. Bytes from a slower link end later than the turn does, but take no more of this wire's time.
func (n *turns) send(l *lane, bytes int64, now sim.Time) {
	o, p := l.port, l.holder
	end := now + o.wire.pace.For(l.sent+bytes) - o.wire.pace.For(l.sent)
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
		if bytes > 0 {
			from.credit.add(run{bytes, now + behind.wire.creditDelay, o.wire.pace}, behind.wire.pace, max(behind.clock, now))
		}
		if from.holder != nil {
			n.wake(behind, now)
		}
	}
	n.deliver(l, p, piece{now + o.wire.delay, end + o.wire.delay})
	if l.sent += bytes; l.sent == p.Bytes {
		n.release(l, p, end)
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
	l.pieces.Push(sent)
	if l.sent == 0 {
		p.ready, p.input, p.came = sent.start, o.farPort*int32(n.Channels)+l.channel, o.id*int32(n.Channels)+l.channel
		if l.buffer.enter(p) {
			n.request(o.farNode, p)
		}
	} else if l.reader != nil && l.pieces.Len() == 1 {
		n.wake(l.reader, sent.start)
	}
}

func (n *turns) request(node int32, p *packet) {
	hop := n.Route(node, &p.Packet)
	p.channels = n.ChannelsOf(hop.Class)
	o := &n.ports[hop.Port]
	o.requests.add(p)
	n.wake(o, p.ready)
}

func (n *turns) release(l *lane, p *packet, end sim.Time) {
	o := l.port
	l.holder, o.held = nil, o.held&^(1<<l.channel)
	if from := l.from; from == nil {
		n.Left(&p.Packet, end)
	} else {
		l.free, from.reader = end+n.Switch.Gap, nil
		if next := from.buffer.leave(l.free); next != nil {
			n.request(from.port.farNode, next)
		}
	}
	if o.wire.toHost {
		n.Landed(&p.Packet, end+o.wire.delay)
		n.packets.Put(p)
	}
}

func (n *turns) Deadlock() error {
	return n.Diagnose(func(waits *routing.Dependencies) {
		hop := func(l *lane) routing.Hop { return routing.Hop{Port: l.port.id, Class: l.channel} }
		for i := range n.lanes {
			l := &n.lanes[i]
			if l.holder == nil {
				continue
			}
			if l.from != nil {
				waits.Add(hop(l.from), hop(l))
			}
			for p := l.port.requests.first; p != nil; p = p.next {
				if p.channels>>l.channel&1 == 1 {
					waits.Add(hop(&n.lanes[p.came]), hop(l))
				}
			}
		}
	})
}
