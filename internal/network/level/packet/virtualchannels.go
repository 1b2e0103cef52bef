package packet

import (
	"math/bits"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// vcEngine is the engine for several virtual channels (Dally, "Virtual-channel flow control", IEEE TPDS, 1992). A packet
// holds one channel of a port until its tail has left, and the channels share the wire flit by flit, in round-robin order.
//
// A flit is a whole packet or half the smallest buffer, whichever is less, and costs one event for each hop. It begins
// only when its credit lets it go without a pause, so a blocked packet never holds the wire; for a packet of one flit
// that is virtual cut-through. An input feeds one flit at a time to the crossbar.
type vcEngine struct {
	*endpoint.PacketEndpoints
	ports       []port
	vcs         []virtualChannel
	arbitrating sim.Kind
	packets     sim.Pool[packet]
	// flitBytes is half the smallest buffer, so that one half fills while the other drains.
	flitBytes int64
}

type port struct {
	vcs  []virtualChannel
	wire *wire
	// clock is when the wire is free, and due is the time of the port's next arbitration, or Never.
	clock, due sim.Time
	arbiter    arbiter
	// held is the set of channels that have a holder.
	held                 uint64
	id, farPort, farNode int32
	lastServed           int

	// The input at the far end is busy until inputFree, with lastRead. contested says that another channel waits for it.
	inputFree sim.Time
	lastRead  *virtualChannel
	contested bool
}

// A virtualChannel belongs to a port, and includes its buffer at the far end.
type virtualChannel struct {
	port      *port
	channel   int32
	lastInput int32
	holder    *packet
	// upstream is the channel that brings the holder's bytes, or nil at a host.
	upstream *virtualChannel
	sent     int64
	// free is when the channel may be given to a packet or, while it is held, when its last flit ended.
	free   sim.Time
	credit creditQueue

	buffer buffer
	flits  sim.FIFO[flit]
	// reader is the port that the packet at the buffer's front holds.
	reader *port
}

// A flit is some bytes of a packet in a buffer, with the times at which the first and the last may leave.
type flit struct {
	start, end sim.Time
	packet     *packet
	bytes      int64
}

func newVCEngine(ends *endpoint.PacketEndpoints) *vcEngine {
	n := &vcEngine{
		PacketEndpoints: ends, flitBytes: fabric.Endless,
		ports: make([]port, len(ends.Wires)), vcs: make([]virtualChannel, len(ends.Wires)*ends.Channels),
	}
	n.arbitrating = n.Engine.OnDecision(n.arbitrate)
	wires := newWires(n.Fabric)
	for i, from := range n.Wires {
		w, id, out := wires[from], int32(i), &n.ports[i]
		if w == nil {
			continue
		}
		*out = port{
			vcs: n.vcs[i*n.Channels:][:n.Channels], wire: w, due: sim.Never,
			id: id, farPort: n.Peer[id], farNode: n.Neighbour(id), lastServed: n.Channels - 1,
		}
		half := (w.window + 1) / 2
		for channel := range out.vcs {
			out.vcs[channel] = virtualChannel{port: out, channel: int32(channel), lastInput: -1, credit: creditQueue{batch: batch{bytes: 2 * half}}}
		}
		n.flitBytes = min(n.flitBytes, half)
	}
	return n
}

func (n *vcEngine) Send(m *network.Message) {
	n.Accept(m)
	n.wake(&n.ports[m.Src], n.Engine.Now())
}

func (n *vcEngine) wake(out *port, at sim.Time) {
	at = max(at, out.clock)
	if at < out.due {
		out.due = at
		n.Engine.At(at, n.arbitrating, out.id, 0)
	}
}

func (n *vcEngine) arbitrate(id, _ int32) {
	out, now := &n.ports[id], n.Engine.Now()
	if out.due != now {
		return // An earlier wake overtook this arbitration.
	}
	out.due = sim.Never
	if n.IsHost(id) {
		n.inject(out, now)
	} else if out.arbiter.first != nil {
		n.allocateVCs(out, now)
	}
	next := n.allocateSwitch(out, now)
	if out.held == 0 && n.IsHost(id) && n.HasPacket(id) {
		next = now
	}
	for channel := 0; channel < len(out.vcs) && out.arbiter.first != nil; channel++ {
		if vc := &out.vcs[channel]; vc.holder == nil {
			next = min(next, max(vc.free, out.arbiter.earliest(1<<channel)))
		}
	}
	n.wake(out, next)
}

// inject gives a host's next packet a virtual channel. A host sends one packet at a time.
func (n *vcEngine) inject(out *port, now sim.Time) {
	if out.held == 0 && n.HasPacket(out.id) {
		vc, p := out.mostCredit(everyChannel, now), n.packets.Get()
		n.Cut(out.id, &p.Packet)
		vc.holder, vc.sent = p, 0
		out.held, out.clock = 1<<vc.channel, now+n.StartupAt(out.id)
		n.granted(vc, now)
	}
}

// allocateVCs gives free virtual channels to waiting heads.
func (n *vcEngine) allocateVCs(out *port, now sim.Time) {
	for untried := ^out.held; out.arbiter.first != nil; {
		vc := out.mostCredit(untried, now)
		if vc == nil {
			return
		}
		untried &^= 1 << vc.channel
		if p := out.arbiter.grant(now, &vc.lastInput, 1<<vc.channel); p != nil {
			vc.holder, vc.sent, vc.upstream = p, 0, &n.vcs[p.InChannel]
			vc.upstream.reader = out
			out.held |= 1 << vc.channel
			n.granted(vc, now)
		}
	}
}

func (n *vcEngine) granted(vc *virtualChannel, now sim.Time) {
	vc.free = max(now, vc.port.clock)
	if n.Blame != nil {
		n.Blame.Granted(n.number(vc.port.id, vc), &vc.holder.Packet, now, vc.port.arbiter.earliest(everyChannel))
	}
}

// trace reports a flit that is about to be sent.
func (n *vcEngine) trace(vc *virtualChannel, bytes int64, now sim.Time) {
	id, w := n.number(vc.port.id, vc), vc.port.wire
	if credited := vc.credit.coversFrom(bytes, w.pace); credited > vc.free {
		n.Blame.Stalled(id, vc.free, credited, w.creditDelay)
	}
	if vc.sent == 0 {
		n.Blame.HeadLeft(id, &vc.holder.Packet, now)
	}
}

// mostCredit returns the free channel in a set that has the most credit, in round-robin order among equals.
func (out *port) mostCredit(set uint64, now sim.Time) *virtualChannel {
	var best *virtualChannel
	for i := range out.vcs {
		vc := &out.vcs[(out.lastServed+1+i)%len(out.vcs)]
		if set>>vc.channel&1 == 1 && vc.free <= now && (best == nil || vc.credit.bytes > best.credit.bytes) {
			best = vc
		}
	}
	return best
}

// allocateSwitch sends one flit if any channel can, and returns when the port should look again.
func (n *vcEngine) allocateSwitch(out *port, now sim.Time) sim.Time {
	next := sim.Never
	for rest := bits.RotateLeft64(out.held, -out.lastServed-1); rest != 0; rest &= rest - 1 {
		vc := &out.vcs[(bits.TrailingZeros64(rest)+out.lastServed+1)%64]
		bytes := min(vc.holder.Bytes-vc.sent, n.flitBytes)
		start := max(out.clock, vc.credit.coversFrom(bytes, out.wire.pace))
		if vc.upstream != nil && start != sim.Never {
			var yields bool
			start, yields = vc.upstream.supplies(start, now)
			if yields {
				next = now
				continue
			}
		}
		if start > now {
			next = min(next, start)
			continue
		}
		n.send(vc, bytes, now)
		if out.held == 0 {
			return sim.Never
		}
		return now
	}
	return next
}

// supplies returns from when, not before earliest, the channel's buffer can feed a flit. A channel that had the input last
// yields it for one round if another has been waiting.
func (vc *virtualChannel) supplies(earliest, now sim.Time) (start sim.Time, yields bool) {
	if vc.flits.Len() == 0 {
		return sim.Never, false
	}
	input := vc.port
	start = max(earliest, vc.flits.At(0).start)
	if start <= input.inputFree && now < input.inputFree && input.lastRead != vc {
		input.contested = true
	}
	start = max(start, input.inputFree)
	if start <= now && input.contested && input.lastRead == vc {
		input.contested = false
		return start, true
	}
	return start, false
}

// send begins a flit. Bytes from a slower link end later, but take no more of this wire's time.
func (n *vcEngine) send(vc *virtualChannel, bytes int64, now sim.Time) {
	out, p := vc.port, vc.holder
	end := now + out.wire.pace.For(vc.sent+bytes) - out.wire.pace.For(vc.sent)
	if n.Blame != nil {
		n.trace(vc, bytes, now)
	}
	for owed := bytes; owed > 0; {
		owed -= vc.credit.take(owed).bytes
	}
	out.clock, out.lastServed = end, int(vc.channel)
	if upstream := vc.upstream; upstream != nil {
		behind := upstream.port
		if vc.sent+bytes == p.Bytes {
			out.clock += n.Switch.Gap
		}
		if !behind.wire.isInGPU {
			behind.inputFree, behind.lastRead = out.clock, upstream
		}
		end = max(end, upstream.flits.Pop().end)
		n.returnCredit(upstream, batch{bytes, now + behind.wire.creditDelay, out.wire.pace})
	}
	n.deliver(vc, p, flit{now + out.wire.delay, end + out.wire.delay, p, bytes})
	vc.sent, vc.free = vc.sent+bytes, end
	if vc.sent == p.Bytes {
		n.release(vc, p, end)
	}
}

func (n *vcEngine) returnCredit(vc *virtualChannel, credit batch) {
	vc.credit.add(credit, vc.port.wire.pace, max(vc.port.clock, n.Engine.Now()))
	if vc.holder != nil {
		n.wake(vc.port, n.Engine.Now())
	}
}

// deliver puts a flit in the far buffer.
func (n *vcEngine) deliver(vc *virtualChannel, p *packet, sent flit) {
	out := vc.port
	if out.wire.toHost {
		if vc.sent == 0 {
			n.Reached(&p.Packet, sent.start)
		}
		return
	}
	if p.Dropped && p.InChannel == n.number(out.id, vc) {
		n.returnCredit(vc, batch{bytes: sent.bytes, start: sent.start + out.wire.creditDelay})
		return
	}
	vc.flits.Push(sent)
	if vc.sent == 0 {
		p.ready, p.ReadyAt, p.input, p.InChannel = sent.start, sent.start, n.number(out.farPort, vc), n.number(out.id, vc)
		if vc.buffer.enter(p) {
			n.request(vc, p)
		}
	} else if vc.reader != nil && vc.flits.Len() == 1 {
		n.wake(vc.reader, sent.start)
	}
}

// number numbers a channel at one of its two ports.
func (n *vcEngine) number(port int32, vc *virtualChannel) int32 { return n.Lane(port, vc.channel) }

// request routes the packet, if any, that has come to the front of a channel's buffer.
func (n *vcEngine) request(in *virtualChannel, p *packet) {
	for ; p != nil; p = in.buffer.leave(p.ready) {
		hop := n.Route(in.port.farNode, &p.Packet, p.ready)
		if hop.Port == routing.Nowhere {
			n.drop(in, &p.Packet, p.ready)
			continue
		}
		p.channels = n.ChannelsOf(hop)
		n.ports[hop.Port].arbiter.add(p)
		n.wake(&n.ports[hop.Port], p.ready)
		return
	}
}

func (n *vcEngine) release(vc *virtualChannel, p *packet, end sim.Time) {
	out := vc.port
	vc.holder, out.held = nil, out.held&^(1<<vc.channel)
	if n.Blame != nil {
		came := int32(-1)
		if vc.upstream != nil {
			came = n.number(vc.upstream.port.id, vc.upstream)
		}
		n.Blame.TailLeft(n.number(out.id, vc), came, &p.Packet, end)
	}
	if upstream := vc.upstream; upstream == nil {
		vc.free = 0
		n.Left(&p.Packet, end)
	} else {
		vc.free, upstream.reader = end+n.Switch.Gap, nil
		n.request(upstream, upstream.buffer.leave(vc.free))
	}
	if out.wire.toHost {
		n.Landed(&p.Packet, end+out.wire.delay)
		n.packets.Put(p)
	}
}

// drop discards what a channel's buffer has of a packet. The rest is discarded as it comes.
func (n *vcEngine) drop(in *virtualChannel, p *network.Packet, at sim.Time) {
	n.Drop(p, at)
	for range in.flits.Len() {
		if f := in.flits.Pop(); &f.packet.Packet != p {
			in.flits.Push(f)
		} else {
			n.returnCredit(in, batch{bytes: f.bytes, start: max(at, f.start) + in.port.wire.creditDelay})
		}
	}
}

func (n *vcEngine) Reset(p *network.Packet) {
	in, now := &n.vcs[p.InChannel], n.Engine.Now()
	n.drop(in, p, now)
	if in.buffer.remove(p) {
		return
	}
	out := &n.ports[p.OutPort]
	unlink(&out.arbiter.first, p)
	for i := range out.vcs {
		if vc := &out.vcs[i]; vc.holder != nil && vc.upstream == in {
			vc.holder, vc.free, in.reader = nil, now, nil
			out.held &^= 1 << vc.channel
			n.wake(out, now)
		}
	}
	n.request(in, in.buffer.leave(now))
}

func (n *vcEngine) Release(host int32, bytes int64) {
	if n.Memory != 0 {
		n.returnCredit(&n.ports[n.Peer[host]].vcs[0], batch{bytes: bytes, start: n.Engine.Now()})
	}
}

func (n *vcEngine) Deadlock() error {
	return n.Diagnose(func(waits *routing.Dependencies) {
		hop := func(vc *virtualChannel) routing.Hop { return routing.Hop{Port: vc.port.id, Class: vc.channel} }
		for i := range n.vcs {
			vc := &n.vcs[i]
			if vc.holder == nil {
				continue
			}
			if vc.upstream != nil {
				waits.Add(hop(vc.upstream), hop(vc))
			}
			for p := vc.port.arbiter.first; p != nil; p = p.next {
				if p.channels>>vc.channel&1 == 1 {
					waits.Add(hop(&n.vcs[p.InChannel]), hop(vc))
				}
			}
		}
	})
}
