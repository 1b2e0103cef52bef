package endpoint

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/blame"
)

// A tale is what Blame knows of one packet.
type packetDelays struct {
	charges []charge
	reached sim.Time
	// sender is its interface's account when its head left.
	sender network.SenderTime
	// trail lists the ports that its head has left, and left counts those that its tail has.
	trail []stay
	left  int
}

type stay struct {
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

func (p *Packet) Flow() timeline.Flow { return timeline.Flow{Src: p.Src, Dst: p.Dst} }

func (b *Blame) beginDelays(p *Packet) {
	if p.delays == nil {
		p.delays = new(packetDelays)
	}
	t := p.delays
	t.charges, t.trail, t.left, p.mayBeVictim = t.charges[:0], t.trail[:0], 0, false
}

func (p *Packet) charge(start sim.Time, s segment) {
	t := p.delays
	if last := len(t.charges) - 1; last >= 0 && t.charges[last].root == s.root && t.charges[last].flow == s.flow {
		t.charges[last].delay += s.end - start
	} else {
		t.charges, p.mayBeVictim = append(t.charges, charge{root: s.root, flow: s.flow, delay: s.end - start}), true
	}
}

// landed settles a packet's account. Its head has waited; and its tail may have fallen behind as well.
func (b *Blame) landed(p *Packet, at sim.Time) {
	t := p.delays
	slowest := b.fabric.Slowest
	if !b.fabric.Uniform {
		slowest = 0
		for _, s := range t.trail {
			slowest = max(slowest, b.fabric.Wires[s.port].Pace)
		}
	}
	lag := at - t.reached - slowest.For(p.Bytes)
	if roundingError := sim.Time(2 * p.cables); lag > roundingError {
		s := b.laggedAt(p, lag)
		t.charges = append(t.charges, charge{s.root, true, s.flow, lag})
	}
	waited, onOthers := b.settle(p)
	if m := p.message; at >= m.End {
		m.Delays.Arrival = t.sender.Since(m.Delays.Before)
		m.Delays.Arrival.Stalled += max(waited+min(lag, 0), 0)
		m.Delays.Arrival.Blocked += max(min(onOthers, waited+min(lag, 0)), 0)
	}
}

// laggedAt finds the port at which a packet's time on the wire grew most, and the flow that it shared that with.
func (b *Blame) laggedAt(p *Packet, lag sim.Time) segment {
	t := p.delays
	worst, most := b.fabric.Peer[p.Dst], sim.Time(0)
	for i := 1; i < t.left; i++ {
		here, before := t.trail[i], t.trail[i-1]
		if growth := here.ended - here.began - (before.ended - before.began); growth > most {
			worst, most = here.port, growth
		}
	}
	s := segment{lag, b.fabric.Lane(worst, 0), p.Flow()}
	if b.fabric.Memory != 0 {
		s.flow = timeline.NoFlow
	}
	for _, c := range b.channels[s.root:][:b.perPort] {
		if c.flow != p.Flow() && c.flow != timeline.NoFlow {
			s.flow = c.flow
		}
	}
	return s
}

// dropped settles the account of a packet that is dropped at a time. A wait that ends so has no moving end, and is
// charged to the last port that the packet took.
func (b *Blame) dropped(p *Packet, at sim.Time) {
	t, since := p.delays, p.front
	if since == sim.Never {
		b.channels[p.Came].queued--
		since = p.Since
	} else {
		b.count(p, -p.Bytes)
	}
	if at > since {
		t.charges = append(t.charges, charge{p.Came, true, timeline.NoFlow, at - since})
	}
	for i := range t.charges {
		t.charges[i].isUsed = true // It might have gone on to use any of them.
	}
	waited, onOthers := b.settle(p)
	delays := p.message.Delays
	delays.Arrival = t.sender.Since(delays.Before)
	delays.Arrival.Stalled += waited
	delays.Arrival.Blocked += onOthers
}

// settle adds a packet's charges to the ports' tallies. It returns their sum, and the part that other flows caused.
func (b *Blame) settle(p *Packet) (waited, onOthers sim.Time) {
	for _, c := range p.delays.charges {
		waited += c.delay
		if c.flow != p.Flow() {
			onOthers += c.delay
			p.message.Delays.HeldBy.Add(b.port(c.root))
		}
		b.Add(blame.Wait{Seconds: c.delay.Seconds(), Port: b.port(c.root), IsVictim: !c.isUsed, Holder: c.flow, Waiting: p.Flow()})
	}
	return waited, onOthers
}
