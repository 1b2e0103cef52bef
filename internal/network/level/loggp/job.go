package loggp

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

// A job is a computation, or else a message: first as a send, which names the core to go to, and then as an arrival.
type job struct {
	next      *job
	ticket    uint64
	ready     sim.Time
	message   *network.Message
	core, to  int32
	isArrival bool
	// duration is a computation's, or what a send takes beyond o. For an arrival it is the time from the message's
	// handing over until it is ready.
	duration sim.Time
	op       sched.Op
	cause    *timeline.PathStep
}

// begin gives a core to the first job of a line.
func (n *Network) begin(c *core, l *line, ticket uint64) {
	j, through := l.first, l.gate
	l.first, c.current = j.next, j
	if n.Records() {
		n.resume(c, j, through)
	}
	switch {
	case j.message == nil:
		j.op.Start()
		_, c.free = n.runtime.Reserve(c.Resource, j.duration, sched.Computing)
	case j.isArrival:
		n.receive(c, j.message, through)
	default:
		n.send(c, j, through, ticket)
	}
	c.heir, c.wakes, c.cause = ticket+1, c.free, c.Cause()
	n.runtime.At(c.free, n.waking, j.core, 0)
}

// ForBytes returns the time for all but the first of so many.
func ForBytes(bytes int64, cost units.ByteCost) sim.Time {
	return sim.FromSeconds(float64(max(bytes-1, 0)) * float64(cost))
}

func (n *Network) send(c *core, j *job, through *gate, ticket uint64) {
	m, p, now := j.message, n.parameters(j.message), n.runtime.Now()
	tell(m, network.Begun)
	n.close(through, m)
	_, left := n.runtime.Reserve(c.Resource, p.Overhead+j.duration, sending)
	c.free = left
	if p.ByteOverhead > 0 {
		_, c.free = n.runtime.Reserve(c.Resource, ForBytes(m.Bytes, p.ByteOverhead), sending)
	}
	// Whatever the noise, and even with no latency, a message must have departed before it has arrived.
	handling := p.Overhead + ForBytes(m.Bytes, max(p.ByteGap, p.ByteOverhead))
	arrival := job{message: m, core: j.to, isArrival: true, ticket: ticket, ready: max(left+p.Latency, c.free-handling+1)}
	if n.Records() {
		n.SenderQueue += (now - j.ready).Seconds()
		parts := timeline.Split{timeline.Overhead: left - now, timeline.Transfer: arrival.ready - left}
		arrival.duration = arrival.ready - j.ready
		arrival.cause = n.runtime.Tracer.Current().Then(n.laneOf(m.Src), now, parts, subjectOf(m))
	}
	n.enqueue(arrival, n.gateOf(m, m.Dst, 1))
}

func (n *Network) receive(c *core, m *network.Message, through *gate) {
	p := n.parameters(m)
	n.close(through, m)
	_, c.free = n.runtime.Reserve(c.Resource, p.Overhead, receiving)
	if transfer := ForBytes(m.Bytes, max(p.ByteGap, p.ByteOverhead)); transfer > 0 {
		_, c.free = n.runtime.Reserve(c.Resource, transfer, draining)
	}
	tell(m, network.FirstByte)
}

func (n *Network) close(g *gate, m *network.Message) {
	if g == nil {
		return
	}
	now, closed, isMemory := n.runtime.Now(), n.far.Gap+ForBytes(m.Bytes, n.far.ByteGap), n.parameters(m) == n.near
	if isMemory {
		closed = ForBytes(m.Bytes, n.memoryGap)
	}
	g.free = now + closed
	if !n.Records() {
		return
	}
	port := n.endOf(m, m.Src)
	if !isMemory && g != n.gateOf(m, m.Src, 0) {
		port = n.fabric.Peer[n.endOf(m, m.Dst)]
	}
	g.cause = n.runtime.Tracer.Current().Then(n.laneOf(port), now, timeline.Split{timeline.Transfer: closed}, subjectOf(m))
	if isMemory {
		return
	}
	n.Bytes[port] += m.Bytes
	if spans := n.Spans(); spans != nil {
		spans.Add(timeline.Span{Lane: n.laneOf(port), Kind: timeline.Moving, Start: now, End: g.free, Cause: n.laneOf(port), Subject: subjectOf(m)})
	}
}

func (n *Network) end(c *core) {
	j := *c.current
	n.jobs.Put(c.current)
	c.current = nil
	if n.Records() {
		n.runtime.Tracer.Resume(c.cause)
	}
	switch m := j.message; {
	case m == nil:
		j.op.End()
	case !j.isArrival:
		tell(m, network.Departed)
	default:
		if spans := n.Spans(); spans != nil {
			spans.AddMessage(timeline.Message{Subject: subjectOf(m), Sent: j.ready - j.duration, Arrived: n.runtime.Now()})
		}
		tell(m, network.Arrived)
	}
}

// resume makes whatever a job has waited for last the cause of its beginning.
func (n *Network) resume(c *core, j *job, through *gate) {
	switch now := n.runtime.Now(); {
	case j.ready == now:
		n.runtime.Tracer.Resume(j.cause)
	case c.free == now:
		n.runtime.Tracer.Resume(c.cause)
	default:
		n.runtime.Tracer.Resume(through.cause)
	}
}

func (n *Network) laneOf(port int32) int32 { return n.fabric.Lane(port, 0) }

func subjectOf(m *network.Message) timeline.Subject {
	return timeline.Subject{Flow: timeline.Flow{Src: m.Src, Dst: m.Dst}, Bytes: m.Bytes}
}

func tell(m *network.Message, notice network.Notice) {
	if (m.Wants|network.Arrived)&notice != 0 {
		m.Listener.Notify(notice)
	}
}
