package packet

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// This file holds what the engine for several channels does about packets that cannot go on.

// drop discards what a lane's buffer has of a packet. The rest is discarded as it comes.
func (n *turns) drop(came *lane, p *network.Packet, at sim.Time) {
	n.Drop(p, at)
	for range came.pieces.Len() {
		if piece := came.pieces.Pop(); &piece.of.Packet != p {
			came.pieces.Push(piece)
		} else {
			n.refund(came, run{bytes: piece.bytes, start: max(at, piece.start) + came.port.wire.creditDelay})
		}
	}
}

func (n *turns) Reset(p *network.Packet) {
	came, now := &n.lanes[p.InChannel], n.Engine.Now()
	n.drop(came, p, now)
	if came.buffer.remove(p) {
		return
	}
	o := &n.ports[p.OutPort]
	unlink(&o.requests.first, p)
	for i := range o.lanes {
		if l := &o.lanes[i]; l.holder != nil && l.from == came {
			l.holder, l.free, o.held, came.reader = nil, now, o.held&^(1<<l.channel), nil
			n.wake(o, now)
		}
	}
	n.request(came, came.buffer.leave(now))
}

func (n *turns) Release(host int32, bytes int64) {
	if n.Memory != 0 {
		n.refund(&n.ports[n.Peer[host]].lanes[0], run{bytes: bytes, start: n.Engine.Now()})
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
					waits.Add(hop(&n.lanes[p.InChannel]), hop(l))
				}
			}
		}
	})
}
