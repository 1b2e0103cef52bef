package bytelevel

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// drop discards what a lane's buffer has of a packet. The rest is discarded as it comes.
func (e *level) drop(l *lane, packet *network.Packet, at sim.Time) {
	e.Drop(packet, at)
	wasAtFront := l.buffer.Len() > 0 && l.buffer.At(0).packet == packet
	for range l.buffer.Len() {
		if s := l.buffer.Pop(); s.packet != packet {
			l.buffer.Push(s)
		} else {
			l.fill -= s.size()
			e.free(l, s.size())
		}
	}
	if wasAtFront {
		l.wants, l.granted, l.frontFree = nil, false, at
		if l.buffer.Len() > 0 {
			e.offerFront(l)
		}
	}
}

func (e *level) Reset(packet *network.Packet) {
	port, channel := e.SplitLane(packet.InChannel)
	came := e.ports[port].lanes[channel]
	if came.granted && came.buffer.Len() > 0 && came.buffer.At(0).packet == packet {
		for _, l := range e.ports[packet.OutPort].lanes {
			if l.holder != nil && l.from == came {
				l.holder = nil
				e.poke(l.port.id, 0)
			}
		}
	}
	e.drop(came, packet, e.Engine.Now())
}

func (e *level) Release(host int32, bytes int64) {
	if e.Memory != 0 {
		e.ports[e.Peer[host]].lanes[0].credits += bytes
		e.poke(e.Peer[host], 0)
	}
}

func (e *level) Deadlock() error {
	return e.Diagnose(func(waits *routing.Dependencies) {
		hop := func(l *lane) routing.Hop { return routing.Hop{Port: l.port.id, Class: l.channel} }
		for _, p := range e.ports[e.Ends:] {
			for i := 0; p != nil && i < len(p.lanes); i++ {
				l := p.lanes[i]
				if l.holder != nil {
					waits.Add(hop(l.from), hop(l))
				}
				for in := range e.waitingFor(l) {
					waits.Add(hop(in), hop(l))
				}
			}
		}
	})
}
