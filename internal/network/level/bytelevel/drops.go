package bytelevel

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// drop discards what a channel's buffer has of a packet. The rest is discarded as it comes.
func (e *level) drop(vc *virtualChannel, packet *network.Packet, at sim.Time) {
	e.Drop(packet, at)
	wasAtFront := vc.buffer.Len() > 0 && vc.buffer.At(0).packet == packet
	for range vc.buffer.Len() {
		if f := vc.buffer.Pop(); f.packet != packet {
			vc.buffer.Push(f)
		} else {
			vc.fill -= f.size()
			e.returnCredit(vc, f.size())
		}
	}
	if wasAtFront {
		vc.request, vc.granted, vc.frontFree = nil, false, at
		if e.recorder != nil {
			e.recorder.discards(vc, packet)
		}
		if vc.buffer.Len() > 0 {
			e.offerFront(vc)
		}
	}
}

func (e *level) Reset(packet *network.Packet) {
	port, channel := e.SplitLane(packet.InChannel)
	in := e.ports[port].vcs[channel]
	if in.granted && in.buffer.Len() > 0 && in.buffer.At(0).packet == packet {
		for _, vc := range e.ports[packet.OutPort].vcs {
			if vc.holder != nil && vc.upstream == in {
				vc.holder = nil
				e.wake(vc.port.id, 0)
				if e.recorder != nil {
					e.recorder.sender(vc, Idle, e.Engine.Now())
				}
			}
		}
	}
	e.drop(in, packet, e.Engine.Now())
}

func (e *level) Release(host int32, bytes int64) {
	if e.Memory != 0 {
		e.ports[e.Peer[host]].vcs[0].credits += bytes
		e.wake(e.Peer[host], 0)
	}
}

func (e *level) Deadlock() error {
	return e.Diagnose(func(waits *routing.Dependencies) {
		hop := func(vc *virtualChannel) routing.Hop { return routing.Hop{Port: vc.port.id, Class: vc.channel} }
		for _, p := range e.ports[e.Ends:] {
			for i := 0; p != nil && i < len(p.vcs); i++ {
				vc := p.vcs[i]
				if vc.holder != nil {
					waits.Add(hop(vc.upstream), hop(vc))
				}
				for in := range e.waitingFor(vc) {
					waits.Add(hop(in), hop(vc))
				}
			}
		}
	})
}
