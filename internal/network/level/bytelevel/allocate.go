package bytelevel

import (
	"cmp"
	"errors"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

var errOverflow = errors.New("internal error: a buffer overflowed")

// load gives a host's next packet a lane. A host sends one packet at a time.
func (e *level) load(p *port) {
	free := e.freeLanes(p)
	if len(free) < len(p.lanes) || !e.HasPacket(p.id) {
		return
	}
	l := free[0]
	l.holder, l.sent = new(network.Packet), 0
	e.Cut(p.id, l.holder)
	e.granted(l)
	p.wireFree = e.Engine.Now() + e.Startup
	e.poke(p.id, p.wireFree)
}

// allocate gives each free lane of a switch's port to the next waiting input, in round-robin order.
func (e *level) allocate(p *port) {
	now := e.Engine.Now()
	for _, l := range e.freeLanes(p) {
		var winner *lane
		for in := range e.waitingFor(l) {
			ready := in.buffer.At(0).start <= now && in.frontFree <= now
			if ready && (winner == nil || e.inputNumber(winner) <= l.lastInput && e.inputNumber(in) > l.lastInput) {
				winner = in
			}
		}
		if winner != nil {
			l.holder, l.from, l.sent, l.lastInput = winner.buffer.At(0).packet, winner, 0, e.inputNumber(winner)
			winner.granted = true
			e.granted(l)
		}
	}
}

func (e *level) granted(l *lane) {
	l.starved = sim.Never
	if e.Blame == nil {
		return
	}
	othersReady := sim.Never
	for in := range e.waitingFor(l) {
		othersReady = min(othersReady, max(in.buffer.At(0).start, in.frontFree))
	}
	e.Blame.Granted(e.number(l), l.holder, e.Engine.Now(), othersReady)
}

// freeLanes lists those with the most room first, and equals in round-robin order.
func (e *level) freeLanes(p *port) []*lane {
	var free []*lane
	for i := range p.lanes {
		if l := p.lanes[(p.lastLane+1+i)%len(p.lanes)]; l.holder == nil && l.free <= e.Engine.Now() {
			free = append(free, l)
		}
	}
	slices.SortStableFunc(free, func(a, b *lane) int { return cmp.Compare(b.room(), a.room()) })
	return free
}

func (l *lane) room() int64 {
	if l.stopped {
		return 0
	}
	return l.credits
}

// waitingFor yields, in order, the buffers of a switch whose first packet may take a lane and has none yet.
func (e *level) waitingFor(l *lane) func(yield func(*lane) bool) {
	return func(yield func(*lane) bool) {
		for input, end := e.Ports(e.Owner[l.port.id]); input < end; input++ {
			if e.Peer[input] == topology.Unused {
				continue
			}
			for _, in := range e.ports[e.Peer[input]].lanes {
				wantsPort := in.wants != nil && !in.granted && in.wants.Port == l.port.id
				if wantsPort && e.ChannelsOf(*in.wants)>>l.channel&1 == 1 && !yield(in) {
					return
				}
			}
		}
	}
}

func (e *level) inputNumber(l *lane) int32 { return e.Lane(e.Peer[l.port.id], l.channel) }
