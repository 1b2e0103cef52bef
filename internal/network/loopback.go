package network

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/usage"
)

// WithLoopback returns a network in which a host's messages to itself stay inside it, and share its memory's bandwidth
// equally. The recorder may be nil.
func WithLoopback(outer Network, k *sim.Kernel, m *model.Machine, f *Fabric, r *timeline.Recorder, used *usage.Record) Network {
	l := &loopback{
		Network: outer, notifier: newNotifier(k, r, f), ends: f.Ends, latency: m.Loopback.Latency,
		each: float64(m.Loopback.Bandwidth), all: float64(m.Loopback.Total), used: used,
	}
	if m.Loopback.OverNetwork {
		l.hasRoute = f.ReachesItself
	}
	l.ending = k.OnAct(func(host, _ int32) { l.endCopies(host) })
	return l
}

type loopback struct {
	Network
	*notifier
	// hasRoute is nil unless hosts that can reach themselves over the network do so.
	hasRoute func(host int32) bool
	latency  sim.Time
	// each is the most bytes a second of one message, and all that of a host's together.
	each, all float64
	ending    sim.Kind
	used      *usage.Record
	// The memories and streams of so many ends are made for the first message.
	ends     int32
	memories []memory
	streams  Streams
}

// A memory gives all its copies one rate. So one count of bytes serves for all, and they keep their order of ending.
type memory struct {
	copies       sim.FIFO[copying]
	served       float64
	updated, due sim.Time
}

type copying struct {
	*Message
	// until is what the memory will have served when it ends.
	until float64
	began sim.Time
}

func (l *loopback) Send(m *Message) {
	if m.Src != m.Dst || m.Route != nil {
		l.Network.Send(m)
		return
	}
	l.used.Mark(usage.InHost)
	if l.hasRoute != nil && l.hasRoute(m.Src) {
		l.Network.Send(m)
		return
	}
	if l.memories == nil {
		l.memories, l.streams = make([]memory, l.ends), make(Streams, l.ends)
	}
	l.used.MarkIf(m.Bytes > 0, usage.Memory)
	if l.recorder != nil {
		l.beginStory(m)
	}
	if l.streams.Join(m) {
		l.start(m)
	}
}

func (l *loopback) start(m *Message) {
	now := l.kernel.Now()
	for ; m != nil; m = l.finish(copying{Message: m, began: now}) {
		if l.tell(m, FirstByte, m.Dst, now+l.latency); m.Bytes == 0 || math.IsInf(min(l.each, l.all), 1) {
			continue
		}
		h := l.advance(m.Src)
		h.copies.Push(copying{m, h.served + float64(m.Bytes), now})
		for i := h.copies.Len() - 1; i > 0 && h.copies.At(i-1).until > h.copies.At(i).until; i-- {
			*h.copies.At(i - 1), *h.copies.At(i) = *h.copies.At(i), *h.copies.At(i - 1)
		}
		l.await(m.Src)
		return
	}
}

func (l *loopback) rate(h *memory) float64 { return min(l.each, l.all/float64(h.copies.Len())) }

func (l *loopback) advance(host int32) *memory {
	h := &l.memories[host]
	if h.copies.Len() == 0 {
		h.served, h.due = 0, sim.Never
	} else {
		elapsed, limit := l.kernel.Now()-h.updated, usage.HostMemoryBandwidth
		if l.rate(h) == l.each {
			limit = usage.LoopbackBandwidth
		}
		h.served += float64(l.rate(h) * elapsed.Seconds())
		l.used.Copying.Add(limit, host, elapsed)
	}
	h.updated = l.kernel.Now()
	return h
}

func (l *loopback) timeLeft(h *memory) sim.Time {
	return sim.FromSeconds(max(h.copies.At(0).until-h.served, 0) / l.rate(h))
}

// await leaves an earlier event in place, which will ask again.
func (l *loopback) await(host int32) {
	if h := &l.memories[host]; h.copies.Len() > 0 && h.updated+l.timeLeft(h) < h.due {
		h.due = h.updated + l.timeLeft(h)
		l.kernel.At(h.due, l.ending, host, 0)
	}
}

func (l *loopback) endCopies(host int32) {
	if l.memories[host].due != l.kernel.Now() {
		return
	}
	h := l.advance(host)
	for h.copies.Len() > 0 && l.timeLeft(h) == 0 {
		l.start(l.finish(h.copies.Pop()))
	}
	h.due = sim.Never
	l.await(host)
}

// finish returns the next message of the copy's stream, or nil.
func (l *loopback) finish(c copying) *Message {
	m, now := c.Message, l.kernel.Now()
	if lost := now - c.began - sim.FromSeconds(float64(m.Bytes)/min(l.each, l.all)); l.recorder != nil && lost > 1 {
		m.story.departure.blocked, m.story.arrival.blocked = lost, lost
	}
	l.tell(m, Departed, m.Src, now)
	l.tell(m, Arrived, m.Dst, now+l.latency)
	return l.streams.Leave(m)
}
