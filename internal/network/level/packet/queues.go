package packet

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

// A packet's fields describe its head, which is in one buffer or one port's arbiter at a time.
type packet struct {
	next *packet
	// ready is the earliest time at which the head may leave its buffer.
	ready sim.Time
	// input is the channel that the head came by, numbered at the switch's end; ports serve inputs in that order.
	input int32
	// channels is the set of virtual channels that the head may take next.
	channels uint64
	network.Packet
	// trail lists the links that the head has taken, in a network whose links differ in speed.
	trail []progress
}

// A buffer is the FIFO input buffer of one virtual channel. Only the packet at its front can request a port, which
// causes head-of-line blocking.
type buffer struct {
	first, last *packet
	// free is when the next packet may begin to leave. It is Never while one is at the front.
	free sim.Time
}

// enter reports whether the packet is at the front at once.
func (b *buffer) enter(p *packet) bool {
	p.next = nil
	switch {
	case b.free != sim.Never:
		p.ready, b.free = max(p.ready, b.free), sim.Never
		return true
	case b.first == nil:
		b.first = p
	default:
		b.last.next = p
	}
	b.last = p
	return false
}

// leave frees the front from a time on, and returns the packet that takes it, if any.
func (b *buffer) leave(free sim.Time) *packet {
	p := b.first
	if p == nil {
		b.free = free
		return nil
	}
	b.first = p.next
	p.ready = max(p.ready, free)
	return p
}

// remove reports whether a packet was in line, behind the front.
func (b *buffer) remove(unwanted *network.Packet) bool {
	found := unlink(&b.first, unwanted)
	for p := b.first; p != nil; p = p.next {
		b.last = p
	}
	return found
}

func unlink(list **packet, unwanted *network.Packet) bool {
	for ; *list != nil; list = &(*list).next {
		if &(*list).Packet == unwanted {
			*list = (*list).next
			return true
		}
	}
	return false
}

// An arbiter holds the heads that request one output port.
type arbiter struct{ first *packet }

func (a *arbiter) add(p *packet) { p.next, a.first = a.first, p }

// grant removes the next ready head in round-robin order among those that may take a channel, or returns nil.
func (a *arbiter) grant(now sim.Time, lastInput *int32, channel uint64) *packet {
	var best **packet
	nearest := ^uint32(0)
	for at := &a.first; *at != nil; at = &(*at).next {
		p := *at
		if distance := uint32(p.input - *lastInput - 1); distance <= nearest && p.ready <= now && p.channels&channel != 0 {
			best, nearest = at, distance
		}
	}
	if best == nil {
		return nil
	}
	p := *best
	*best, *lastInput = p.next, p.input
	return p
}

// earliest returns when the first head that may take a channel is ready, or Never.
func (a *arbiter) earliest(channel uint64) sim.Time {
	ready := sim.Never
	for p := a.first; p != nil; p = p.next {
		if p.channels&channel != 0 {
			ready = min(ready, p.ready)
		}
	}
	return ready
}
