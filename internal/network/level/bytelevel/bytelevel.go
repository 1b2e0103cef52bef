// Package bytelevel is the plain, literal model of a cut-through network: every byte, credit, STOP and GO is an event.
// It is slow, handles buffers of any size, and is the oracle for the packet level.
//
// A byte may leave a switch one switch latency after it began to arrive, and cannot end there sooner than one switch
// latency after it has arrived whole. Its room in the buffer is free as soon as it begins to leave.
package bytelevel

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

type level struct {
	*endpoint.PacketEndpoints
	ports []*port

	arriving, crediting, stopping, going, stepping sim.Kind
}

// A port is an output, its wire, and the input at the far end.
type port struct {
	*fabric.Wire
	id    int32
	lanes []*lane
	// wireFree and inputFree are when each has finished with its present byte.
	wireFree, inputFree sim.Time
	lastLane            int
}

// A lane is one virtual channel of a port.
type lane struct {
	port    *port
	channel int32

	holder *network.Packet
	// from is the lane whose buffer the holder's bytes come from, or nil at a host.
	from      *lane
	sent      int64
	free      sim.Time
	lastInput int32
	credits   int64
	stopped   bool
	// starved is when the holder was first found without credit, or Never.
	starved sim.Time

	cable, buffer sim.FIFO[symbol]
	fill          int64
	saidStop      bool
	// The packet at the buffer's front wants a hop, which it may ask for from frontFree on.
	wants     *routing.Hop
	granted   bool
	frontFree sim.Time
}

// A symbol is one byte, or the whole of a packet that has none.
type symbol struct {
	packet *network.Packet
	// start and end are the earliest times at which it may begin and finish leaving the far switch.
	start, end sim.Time
}

func (s symbol) size() int64 { return min(s.packet.Bytes, 1) }

func New(ends *endpoint.PacketEndpoints) endpoint.Level {
	e := &level{PacketEndpoints: ends, ports: make([]*port, len(ends.Wires))}
	for id, wire := range e.Wires {
		if wire == nil {
			continue
		}
		p := &port{Wire: wire, id: int32(id), lastLane: e.Channels - 1}
		for channel := range int32(e.Channels) {
			p.lanes = append(p.lanes, &lane{port: p, channel: channel, lastInput: -1, credits: wire.Buffer, starved: sim.Never})
		}
		e.ports[id] = p
	}
	onLane := func(handle func(*lane)) sim.Kind {
		return e.Engine.OnAct(func(id, channel int32) { handle(e.ports[id].lanes[channel]) })
	}
	e.arriving = onLane(e.arrive)
	e.crediting = onLane(func(l *lane) { l.credits++; e.poke(l.port.id, 0) })
	e.stopping = onLane(func(l *lane) { l.stopped = true })
	e.going = onLane(func(l *lane) { l.stopped = false; e.poke(l.port.id, 0) })
	e.stepping = e.Engine.OnDecision(func(id, _ int32) { e.step(e.ports[id]) })
	ends.Attach(e)
	return e
}

func (e *level) Send(m *network.Message) {
	e.Accept(m)
	e.poke(m.Src, 0)
}

// poke has a port look at its state at a time, or now if that is past.
func (e *level) poke(port int32, at sim.Time) {
	e.Engine.At(max(at, e.Engine.Now()), e.stepping, port, 0)
}

// signal sends an event across a lane's cable, in either direction.
func (e *level) signal(kind sim.Kind, l *lane) {
	e.Engine.At(e.Engine.Now()+l.port.Latency, kind, l.port.id, l.channel)
}

func (e *level) arrive(l *lane) {
	s := l.cable.Pop()
	if s.packet.Dropped && s.packet.InChannel == e.number(l) {
		e.free(l, s.size())
		return
	}
	l.buffer.Push(s)
	l.fill += s.size()
	if l.fill > l.port.Buffer {
		e.Engine.Fail(errOverflow)
	}
	if l.port.StopAt != 0 && l.fill >= l.port.StopAt && !l.saidStop {
		l.saidStop = true
		e.signal(e.stopping, l)
	}
	if l.buffer.Len() == 1 {
		e.offerFront(l)
	}
}

// offerFront tells the port that a buffer's first byte wants when that byte is ready.
func (e *level) offerFront(l *lane) {
	s := l.buffer.At(0)
	if l.wants == nil {
		at := max(s.start, l.frontFree, e.Engine.Now())
		l.wants = new(e.Route(e.Neighbour(l.port.id), s.packet, at))
		if l.wants.Port == routing.Nowhere {
			e.drop(l, s.packet, at)
			return
		}
	}
	e.poke(l.wants.Port, max(s.start, l.frontFree, l.port.inputFree))
}

func (e *level) step(p *port) {
	now := e.Engine.Now()
	if now < p.wireFree {
		return // It is poked again then.
	}
	if e.IsHost(p.id) {
		e.load(p)
	} else {
		e.allocate(p)
	}
	for i := range p.lanes {
		l := p.lanes[(p.lastLane+1+i)%len(p.lanes)]
		if now >= p.wireFree && l.holder != nil && l.lacksCredit() {
			l.starved = min(l.starved, now)
		}
		if now >= p.wireFree && l.canSend(now) {
			e.send(l)
			return
		}
	}
}

func (l *lane) lacksCredit() bool { return l.holder.Bytes > 0 && (l.stopped || l.credits == 0) }

func (l *lane) canSend(now sim.Time) bool {
	if l.holder == nil || l.lacksCredit() {
		return false
	}
	return l.from == nil || l.from.buffer.Len() > 0 && l.from.buffer.At(0).start <= now && l.from.port.inputFree <= now
}

func (e *level) send(l *lane) {
	p, packet, now := l.port, l.holder, e.Engine.Now()
	size := min(packet.Bytes, 1)
	isTail := l.sent+size == packet.Bytes
	end := now + p.Pace.For(l.sent+size) - p.Pace.For(l.sent)
	p.wireFree, p.lastLane = end, int(l.channel)
	if l.from != nil {
		if isTail {
			p.wireFree += e.Switch.Gap
		}
		// A byte from a slower link ends later, but takes no more of this wire's time.
		end = max(end, l.from.buffer.At(0).end)
	}
	if e.Blame != nil {
		e.record(l, end, isTail)
	}
	l.starved = sim.Never
	if l.from != nil {
		e.drain(l.from, p.wireFree, end, isTail)
	}
	if p.StopAt == 0 {
		l.credits -= size
	}
	switch delay := p.Latency + e.Switch.Latency; {
	case !p.ToHost:
		if l.sent == 0 {
			packet.ReadyAt, packet.InChannel = now+delay, e.number(l)
		}
		l.cable.Push(symbol{packet, now + delay, end + delay})
		e.signal(e.arriving, l)
	case l.sent == 0:
		e.Reached(packet, now+p.Latency)
	}
	l.sent += size
	e.poke(p.id, p.wireFree)
	if isTail {
		e.release(l, end)
	}
}

// record tells of a byte that is about to be sent.
func (e *level) record(l *lane, end sim.Time, isTail bool) {
	now, came := e.Engine.Now(), int32(-1)
	if l.starved < now {
		e.Blame.Stalled(e.number(l), l.starved, now, l.port.Latency)
	}
	if l.sent == 0 {
		e.Blame.HeadLeft(e.number(l), l.holder, now)
	}
	if l.from != nil {
		came = e.number(l.from)
	}
	if isTail {
		e.Blame.TailLeft(e.number(l), came, l.holder, end)
	}
}

// drain takes the first byte from a lane's buffer.
func (e *level) drain(l *lane, inputFree, end sim.Time, isTail bool) {
	size := l.buffer.Pop().size()
	l.fill -= size
	e.free(l, size)
	if isTail {
		l.wants, l.granted, l.frontFree = nil, false, end+e.Switch.Gap
	}
	l.port.inputFree = inputFree
	// The other lanes are offered first, so that they share the input in turn.
	for i := range l.port.lanes {
		if other := l.port.lanes[(int(l.channel)+1+i)%len(l.port.lanes)]; other.buffer.Len() > 0 {
			e.offerFront(other)
		}
	}
}

// free tells a lane's sender of the room that a byte has left.
func (e *level) free(l *lane, size int64) {
	if l.port.StopAt == 0 && size > 0 {
		e.signal(e.crediting, l)
	}
	if l.saidStop && l.fill <= l.port.GoAt {
		l.saidStop = false
		e.signal(e.going, l)
	}
}

func (e *level) number(l *lane) int32 { return e.Lane(l.port.id, l.channel) }

func (e *level) release(l *lane, end sim.Time) {
	if l.from == nil {
		e.Left(l.holder, end)
	} else {
		l.free = end + e.Switch.Gap
		e.poke(l.port.id, l.free)
	}
	if l.port.ToHost {
		e.Landed(l.holder, end+l.port.Latency)
	}
	l.holder = nil
}
