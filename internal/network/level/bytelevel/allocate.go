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

// inject gives a host's next packet a virtual channel. A host sends one packet at a time.
func (e *level) inject(p *port) {
	free := e.freeVCs(p)
	if len(free) < len(p.vcs) || !e.HasPacket(p.id) {
		return
	}
	vc := free[0]
	vc.holder, vc.sent = new(network.Packet), 0
	e.Cut(p.id, vc.holder)
	e.granted(vc)
	p.wireFree = e.Engine.Now() + e.StartupAt(p.id)
	e.wake(p.id, p.wireFree)
	if e.recorder != nil {
		e.recorder.sender(vc, StartingUp, e.Engine.Now())
	}
}

// allocateVCs gives each free virtual channel of a switch's port to the next waiting input, in round-robin order.
func (e *level) allocateVCs(p *port) {
	now := e.Engine.Now()
	for _, vc := range e.freeVCs(p) {
		var winner *virtualChannel
		for in := range e.waitingFor(vc) {
			ready := in.buffer.At(0).start <= now && in.frontFree <= now
			if ready && (winner == nil || e.inputNumber(winner) <= vc.lastInput && e.inputNumber(in) > vc.lastInput) {
				winner = in
			}
		}
		if winner != nil {
			vc.holder, vc.upstream, vc.sent, vc.lastInput = winner.buffer.At(0).packet, winner, 0, e.inputNumber(winner)
			winner.granted = true
			e.granted(vc)
		}
	}
}

func (e *level) granted(vc *virtualChannel) {
	vc.stalledSince = sim.Never
	if e.Blame == nil {
		return
	}
	othersReady := sim.Never
	for in := range e.waitingFor(vc) {
		othersReady = min(othersReady, max(in.buffer.At(0).start, in.frontFree))
	}
	e.Blame.Granted(e.number(vc), vc.holder, e.Engine.Now(), othersReady)
}

// freeVCs lists a port's free virtual channels: those with the most room first, and equals in round-robin order.
func (e *level) freeVCs(p *port) []*virtualChannel {
	var free []*virtualChannel
	for i := range p.vcs {
		if vc := p.vcs[(p.lastServed+1+i)%len(p.vcs)]; vc.holder == nil && vc.free <= e.Engine.Now() {
			free = append(free, vc)
		}
	}
	slices.SortStableFunc(free, func(a, b *virtualChannel) int { return cmp.Compare(b.room(), a.room()) })
	return free
}

func (vc *virtualChannel) room() int64 {
	if vc.stopped {
		return 0
	}
	return vc.credits
}

// waitingFor yields, in order, the buffers of a switch whose first packet may take a channel and has none yet.
func (e *level) waitingFor(vc *virtualChannel) func(yield func(*virtualChannel) bool) {
	return func(yield func(*virtualChannel) bool) {
		for input, end := e.Ports(e.Owner[vc.port.id]); input < end; input++ {
			if e.Peer[input] == topology.Unused {
				continue
			}
			for _, in := range e.ports[e.Peer[input]].vcs {
				wantsPort := in.request != nil && !in.granted && in.request.Port == vc.port.id
				if wantsPort && e.ChannelsOf(*in.request)>>vc.channel&1 == 1 && !yield(in) {
					return
				}
			}
		}
	}
}

func (e *level) inputNumber(vc *virtualChannel) int32 { return e.Lane(e.Peer[vc.port.id], vc.channel) }
