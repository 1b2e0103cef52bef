package blame

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

// packetDelays is what Blame knows of one packet.
type packetDelays struct {
	charges []charge
	// began and reached are when the head left its sender, and got to its receiver.
	began, reached sim.Time
	// sender is the total of the sending interface when the head left it.
	sender network.SenderTime
	// trail lists the ports that the head has left, and left counts those that the tail has.
	trail []portVisit
	left  int
}

type portVisit struct {
	port         int32
	began, ended sim.Time
}

type charge struct {
	root int32
	// isUsed is set if the packet itself takes the root's port.
	isUsed bool
	flow   timeline.Flow
	delay  sim.Time
}

func delaysOf(p *network.Packet) *packetDelays { return p.Delays.(*packetDelays) }

// Injected opens the account of a new packet.
func (b *Blame) Injected(p *network.Packet) {
	if p.Delays == nil {
		p.Delays = new(packetDelays)
	}
	d := delaysOf(p)
	d.charges, d.trail, d.left, p.MayBeVictim = d.charges[:0], d.trail[:0], 0, false
}

// A waiter is a packet whose wait is being charged.
type waiter network.Packet

func (p *waiter) charge(start sim.Time, s segment) {
	d := delaysOf((*network.Packet)(p))
	if last := len(d.charges) - 1; last >= 0 && d.charges[last].root == s.root && d.charges[last].flow == s.flow {
		d.charges[last].delay += s.end - start
	} else {
		d.charges = append(d.charges, charge{root: s.root, flow: s.flow, delay: s.end - start})
		p.MayBeVictim = true
	}
}

// Reached says when a packet's head gets to its receiver.
func (b *Blame) Reached(p *network.Packet, at sim.Time) { delaysOf(p).reached = at }

// Landed settles a packet's account: the waits of its head, and any time by which its tail has fallen behind.
func (b *Blame) Landed(p *network.Packet, at sim.Time) {
	d := delaysOf(p)
	slowest := b.fabric.Slowest
	if !b.fabric.Uniform {
		slowest = 0
		for _, s := range d.trail {
			slowest = max(slowest, b.fabric.Wires[s.port].Pace)
		}
	}
	lag := at - d.reached - slowest.For(p.Bytes)
	var tailWait sim.Time
	if roundingError := sim.Time(2 * p.Cables); lag > roundingError {
		s := b.laggedAt(p, lag)
		d.charges = append(d.charges, charge{s.root, true, s.flow, lag})
		tailWait = lag
	}
	waited, onOthers := b.settle(p)
	if m := p.Message; at >= m.End {
		m.Delays.Latency = max(d.reached-d.began-(waited-tailWait), 0)
		m.Delays.Arrival = d.sender.Since(m.Delays.Before)
		m.Delays.LastWait = max(waited+min(lag, 0), 0)
		m.Delays.Arrival.Stalled += m.Delays.LastWait
		m.Delays.Arrival.Blocked += max(min(onOthers, waited+min(lag, 0)), 0)
	}
}

// laggedAt finds the port at which a packet's time on the wire grew most, and the flow that it shared that with.
func (b *Blame) laggedAt(p *network.Packet, lag sim.Time) segment {
	d := delaysOf(p)
	worst, most := b.fabric.Peer[p.Dst], sim.Time(0)
	for i := 1; i < d.left; i++ {
		here, before := d.trail[i], d.trail[i-1]
		if growth := here.ended - here.began - (before.ended - before.began); growth > most {
			worst, most = here.port, growth
		}
	}
	s := segment{lag, b.fabric.Lane(worst, 0), p.Flow()}
	if b.fabric.Memory != 0 && worst == b.fabric.Peer[p.Dst] && b.SRAMFull[p.Dst] > 0 {
		s.flow = fullSRAM
	}
	for _, c := range b.channels[s.root:][:b.perPort] {
		if c.flow != p.Flow() && c.flow != timeline.NoFlow {
			s.flow = c.flow
		}
	}
	return s
}

// Dropped settles the account of a packet that is dropped at a time. A wait that ends so has no moving end, and is
// charged to the last port that the packet took.
func (b *Blame) Dropped(p *network.Packet, at sim.Time) {
	d, since := delaysOf(p), p.AtFront
	if since == sim.Never {
		b.channels[p.InChannel].queued--
		since = p.ReadyAt
	} else {
		b.count(p, -p.Bytes)
	}
	if at > since {
		d.charges = append(d.charges, charge{p.InChannel, true, timeline.NoFlow, at - since})
	}
	for i := range d.charges {
		d.charges[i].isUsed = true // It might have gone on to use any of them.
	}
	waited, onOthers := b.settle(p)
	delays := p.Message.Delays
	delays.Arrival = d.sender.Since(delays.Before)
	delays.LastWait = waited
	delays.Arrival.Stalled += waited
	delays.Arrival.Blocked += onOthers
}

// settle adds a packet's charges to the ports' statistics. It returns their sum, and the part that other flows caused.
func (b *Blame) settle(p *network.Packet) (waited, onOthers sim.Time) {
	for _, c := range delaysOf(p).charges {
		waited += c.delay
		wait := Wait{Seconds: c.delay.Seconds(), Port: b.port(c.root), IsVictim: !c.isUsed, Holder: c.flow, Waiting: p.Flow()}
		if c.flow == fullSRAM {
			b.SRAMDelay[wait.Port] += wait.Seconds
			wait.Holder = timeline.NoFlow
		}
		if c.flow != p.Flow() {
			onOthers += c.delay
			p.Message.Delays.HeldBy.Add(wait.Port, c.delay, wait.Holder)
		}
		b.Add(wait)
	}
	return waited, onOthers
}
