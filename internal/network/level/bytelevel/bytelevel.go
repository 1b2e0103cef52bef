// Package bytelevel is the literal model of a wormhole network, with flits of one byte: every byte, credit, STOP and GO
// is an event. It is slow, handles buffers of any size, and is the oracle for the packet level. Switches have input buffers,
// virtual channels and round-robin arbitration (Dally and Towles, Principles and Practices of Interconnection Networks, 2004).
//
// With credits, credit + bytes on the cable + fill + returning credit = the buffer's size. With STOP/GO, a buffer sends
// STOP when its fill rises to one mark, and GO when it falls to another (Boden et al., "Myrinet", IEEE Micro, 1995).
//
// A byte may leave a switch one switch latency after it began to arrive, and cannot end there sooner than one switch
// latency after it has arrived whole. Its room in the buffer is free as soon as it begins to leave.
//
// A run that is drawn also records its close view: fills, signals, and the states in states.go.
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
	// recorder is nil unless the run is drawn.
	recorder *recorder

	arriving, crediting, stopping, going, stepping sim.Kind
}

// A port is an output, its wire, and the input at the far end.
type port struct {
	*fabric.Wire
	id  int32
	vcs []*virtualChannel
	// wireFree and inputFree are when each has finished with its present byte.
	wireFree, inputFree sim.Time
	lastServed          int
}

// A virtualChannel belongs to a port, and includes its buffer at the far end.
type virtualChannel struct {
	port    *port
	channel int32

	holder *network.Packet
	// upstream is the channel whose buffer the holder's bytes come from, or nil at a host.
	upstream  *virtualChannel
	sent      int64
	free      sim.Time
	lastInput int32
	credits   int64
	stopped   bool
	// stalledSince is when the holder was first found without credit, or Never.
	stalledSince sim.Time

	cable, buffer sim.FIFO[flit]
	fill          int64
	sentStop      bool
	// The packet at the buffer's front wants a hop, which it may ask for from frontFree on.
	request   *routing.Hop
	granted   bool
	frontFree sim.Time
}

// A flit is one byte, or the whole of a packet that has none.
type flit struct {
	packet *network.Packet
	// start and end are the earliest times at which it may begin and finish leaving the far switch.
	start, end sim.Time
}

func (f flit) size() int64 { return min(f.packet.Bytes, 1) }

func New(ends *endpoint.PacketEndpoints) endpoint.Level {
	e := &level{PacketEndpoints: ends, ports: make([]*port, len(ends.Wires))}
	for id, wire := range e.Wires {
		if wire == nil {
			continue
		}
		p := &port{Wire: wire, id: int32(id), lastServed: e.Channels - 1}
		for channel := range int32(e.Channels) {
			p.vcs = append(p.vcs, &virtualChannel{port: p, channel: channel, lastInput: -1, credits: wire.Buffer, stalledSince: sim.Never})
		}
		e.ports[id] = p
	}
	onVC := func(handle func(*virtualChannel)) sim.Kind {
		return e.Engine.OnAct(func(id, channel int32) { handle(e.ports[id].vcs[channel]) })
	}
	e.arriving = onVC(e.arrive)
	e.crediting = onVC(func(vc *virtualChannel) { vc.credits++; e.wake(vc.port.id, 0) })
	e.stopping = onVC(func(vc *virtualChannel) { vc.stopped = true })
	e.going = onVC(func(vc *virtualChannel) { vc.stopped = false; e.wake(vc.port.id, 0) })
	e.stepping = e.Engine.OnDecision(func(id, _ int32) { e.step(e.ports[id]) })
	if ends.Spans != nil {
		e.recorder = newRecorder(e)
	}
	ends.Attach(e)
	return e
}

func (e *level) Send(m *network.Message) {
	e.Accept(m)
	e.wake(m.Src, 0)
}

// wake has a port check its state at a time, or now if that is past.
func (e *level) wake(port int32, at sim.Time) {
	e.Engine.At(max(at, e.Engine.Now()), e.stepping, port, 0)
}

// signal sends an event across a channel's cable, in either direction.
func (e *level) signal(kind sim.Kind, vc *virtualChannel) {
	e.Engine.At(e.Engine.Now()+vc.port.Latency, kind, vc.port.id, vc.channel)
}

func (e *level) arrive(vc *virtualChannel) {
	f := vc.cable.Pop()
	if f.packet.Dropped && f.packet.InChannel == e.number(vc) {
		if e.recorder != nil && vc.request == nil {
			e.recorder.discards(vc, f.packet)
		}
		e.returnCredit(vc, f.size())
		return
	}
	vc.buffer.Push(f)
	vc.fill += f.size()
	if vc.fill > vc.port.Buffer {
		e.Engine.Fail(errOverflow)
	}
	if vc.port.StopAt != 0 && vc.fill >= vc.port.StopAt && !vc.sentStop {
		vc.sentStop = true
		e.signal(e.stopping, vc)
	}
	if e.recorder != nil {
		e.recorder.buffer(vc)
	}
	if vc.buffer.Len() == 1 {
		e.offerFront(vc)
	}
}

// offerFront tells the port that a buffer's first byte wants when that byte is ready.
func (e *level) offerFront(vc *virtualChannel) {
	f := vc.buffer.At(0)
	if vc.request == nil {
		at := max(f.start, vc.frontFree, e.Engine.Now())
		vc.request = new(e.Route(e.Neighbour(vc.port.id), f.packet, at))
		if e.recorder != nil {
			e.recorder.decodes(vc, f.start)
		}
		if vc.request.Port == routing.Nowhere {
			e.drop(vc, f.packet, at)
			return
		}
	}
	e.wake(vc.request.Port, max(f.start, vc.frontFree, vc.port.inputFree))
}

func (e *level) step(p *port) {
	now := e.Engine.Now()
	if now < p.wireFree {
		return // The port is woken again then.
	}
	if e.IsHost(p.id) {
		e.inject(p)
	} else {
		e.allocateVCs(p)
	}
	if e.recorder != nil {
		e.recorder.holders(p)
	}
	for i := range p.vcs {
		vc := p.vcs[(p.lastServed+1+i)%len(p.vcs)]
		if now >= p.wireFree && vc.holder != nil && vc.lacksCredit() {
			vc.stalledSince = min(vc.stalledSince, now)
		}
		if now >= p.wireFree && vc.canSend(now) {
			e.send(vc)
			return
		}
	}
}

func (vc *virtualChannel) lacksCredit() bool {
	return vc.holder.Bytes > 0 && (vc.stopped || vc.credits == 0)
}

func (vc *virtualChannel) canSend(now sim.Time) bool {
	if vc.holder == nil || vc.lacksCredit() {
		return false
	}
	return vc.upstream == nil || vc.upstream.buffer.Len() > 0 && vc.upstream.buffer.At(0).start <= now && vc.upstream.port.inputFree <= now
}

func (e *level) send(vc *virtualChannel) {
	p, packet, now := vc.port, vc.holder, e.Engine.Now()
	size := min(packet.Bytes, 1)
	isTail := vc.sent+size == packet.Bytes
	end := now + p.Pace.For(vc.sent+size) - p.Pace.For(vc.sent)
	p.wireFree, p.lastServed = end, int(vc.channel)
	if vc.upstream != nil {
		if isTail {
			p.wireFree += e.Switch.Gap
		}
		// A byte from a slower link ends later, but takes no more of this wire's time.
		end = max(end, vc.upstream.buffer.At(0).end)
	}
	if e.Blame != nil {
		e.trace(vc, end, isTail)
	}
	vc.stalledSince = sim.Never
	if vc.upstream != nil {
		e.drain(vc.upstream, p.wireFree, end, isTail)
	}
	if p.StopAt == 0 {
		vc.credits -= size
	}
	switch delay := p.Latency + e.Switch.Latency; {
	case !p.ToHost:
		if vc.sent == 0 {
			packet.ReadyAt, packet.InChannel = now+delay, e.number(vc)
		}
		vc.cable.Push(flit{packet, now + delay, end + delay})
		e.signal(e.arriving, vc)
	case vc.sent == 0:
		e.Reached(packet, now+p.Latency)
	}
	vc.sent += size
	e.wake(p.id, p.wireFree)
	if isTail {
		e.release(vc, end)
	}
}

// trace reports a byte that is about to be sent.
func (e *level) trace(vc *virtualChannel, end sim.Time, isTail bool) {
	now, in := e.Engine.Now(), int32(-1)
	if vc.stalledSince < now {
		e.Blame.Stalled(e.number(vc), vc.stalledSince, now, vc.port.Latency)
	}
	if vc.sent == 0 {
		e.Blame.HeadLeft(e.number(vc), vc.holder, now)
	}
	if vc.upstream != nil {
		in = e.number(vc.upstream)
	}
	if isTail {
		e.Blame.TailLeft(e.number(vc), in, vc.holder, end)
	}
	if isTail && e.recorder != nil {
		e.recorder.tailLeft(vc, end)
	}
}

// drain takes the first byte from a channel's buffer.
func (e *level) drain(vc *virtualChannel, inputFree, end sim.Time, isTail bool) {
	size := vc.buffer.Pop().size()
	vc.fill -= size
	e.returnCredit(vc, size)
	if isTail {
		vc.request, vc.granted, vc.frontFree = nil, false, end+e.Switch.Gap
	}
	if !vc.port.IsInGPU {
		vc.port.inputFree = inputFree
	}
	// The other channels are offered first, so that they share the input in turn.
	for i := range vc.port.vcs {
		if other := vc.port.vcs[(int(vc.channel)+1+i)%len(vc.port.vcs)]; other.buffer.Len() > 0 {
			e.offerFront(other)
		}
	}
}

// returnCredit tells a channel's sender of the room that a byte has left.
func (e *level) returnCredit(vc *virtualChannel, size int64) {
	if vc.port.StopAt == 0 && size > 0 {
		e.signal(e.crediting, vc)
	}
	if vc.sentStop && vc.fill <= vc.port.GoAt {
		vc.sentStop = false
		e.signal(e.going, vc)
	}
	if e.recorder != nil {
		e.recorder.buffer(vc)
	}
}

func (e *level) number(vc *virtualChannel) int32 { return e.Lane(vc.port.id, vc.channel) }

func (e *level) release(vc *virtualChannel, end sim.Time) {
	if vc.upstream == nil {
		e.Left(vc.holder, end)
	} else {
		vc.free = end + e.Switch.Gap
		e.wake(vc.port.id, vc.free)
	}
	if vc.port.ToHost {
		e.Landed(vc.holder, end+vc.port.Latency)
	}
	vc.holder = nil
}
