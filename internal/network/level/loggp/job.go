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
	seq       uint64
	ready     sim.Time
	message   *network.Message
	core, to  int32
	isArrival bool
	limiter   timeline.Limiter
	// duration is a computation's, or what a send takes beyond o. For an arrival it is the time from the message's
	// handing over until it is ready.
	duration sim.Time
	op       sched.Op
	cause    *timeline.PathStep
}

// begin gives a core to the first job of a queue.
func (n *LogGOPS) begin(c *core, q *queue, seq uint64) {
	j, dev := q.first, q.device
	q.first, c.current = j.next, j
	if n.IsTraced() {
		n.resume(c, j, dev)
	}
	switch {
	case j.message == nil:
		j.op.Start()
		_, c.free = n.runtime.Reserve(c.Resource, j.duration, sched.Computing.LimitedBy(j.limiter))
	case j.isArrival:
		n.receive(c, j.message, dev)
	default:
		n.send(c, j, dev, seq)
	}
	c.successorSeq, c.wakes, c.cause = seq+1, c.free, c.Cause()
	n.runtime.At(c.free, n.waking, j.core, 0)
}

// timeForBytes returns the time for all but the first of so many bytes, as LogGP counts them.
func timeForBytes(bytes int64, cost units.ByteCost) sim.Time {
	return sim.FromSeconds(float64(max(bytes-1, 0)) * float64(cost))
}

func (n *LogGOPS) send(c *core, j *job, dev *device, seq uint64) {
	m, p, now := j.message, n.parameters(j.message), n.runtime.Now()
	notify(m, network.Begun)
	n.occupy(dev, m)
	_, left := n.runtime.Reserve(c.Resource, p.Overhead+j.duration, sending)
	c.free = left
	if p.ByteOverhead > 0 {
		_, c.free = n.runtime.Reserve(c.Resource, timeForBytes(m.Bytes, p.ByteOverhead), sending)
	}
	// Whatever the noise, and even with no latency, a message must have departed before it has arrived.
	handling := p.Overhead + timeForBytes(m.Bytes, max(n.byteGap(m), p.ByteOverhead))
	arrival := job{message: m, core: j.to, isArrival: true, seq: seq, ready: max(left+p.Latency, c.free-handling+1)}
	if n.IsTraced() {
		n.SenderQueue += (now - j.ready).Seconds()
		parts := timeline.Split{timeline.Overhead: left - now, timeline.Transfer: arrival.ready - left}
		arrival.cause = n.runtime.Tracer.Current().Then(timeline.Step{
			Subject: m.Subject(), Lane: n.laneOf(m.Src), Limiter: timeline.MessageOverhead, Start: now, Parts: parts, Latency: parts[timeline.Transfer],
		})
	}
	n.enqueue(arrival, n.deviceOf(m, m.Dst, 1))
}

func (n *LogGOPS) receive(c *core, m *network.Message, dev *device) {
	p := n.parameters(m)
	n.occupy(dev, m)
	_, c.free = n.runtime.Reserve(c.Resource, p.Overhead, receiving)
	if transfer := timeForBytes(m.Bytes, max(n.byteGap(m), p.ByteOverhead)); transfer > 0 {
		_, c.free = n.runtime.Reserve(c.Resource, transfer, draining.LimitedBy(m.Limiter()))
	}
	notify(m, network.FirstByte)
}

// occupy holds a device, if there is one, for a message's gap.
func (n *LogGOPS) occupy(dev *device, m *network.Message) {
	if dev == nil {
		return
	}
	now, isMemory := n.runtime.Now(), n.parameters(m) == n.local
	gap := n.remote.Gap + timeForBytes(m.Bytes, n.remote.ByteGap)
	if isMemory {
		gap = timeForBytes(m.Bytes, n.memoryGap(m.Src))
	}
	dev.free = now + gap
	if !n.IsTraced() {
		return
	}
	port := n.endOf(m, m.Src)
	if !isMemory && dev != n.deviceOf(m, m.Src, 0) {
		port = n.fabric.Peer[n.endOf(m, m.Dst)]
	}
	dev.cause = n.runtime.Tracer.Current().Then(timeline.Step{
		Subject: m.Subject(), Lane: n.laneOf(port), Limiter: m.Limiter(), Start: now, Parts: timeline.Split{timeline.Transfer: gap},
	})
	if isMemory {
		return
	}
	n.Bytes[port] += m.Bytes
	if spans := n.Spans(); spans != nil {
		spans.Add(timeline.Span{Lane: n.laneOf(port), Kind: timeline.Moving, Start: now, End: dev.free, Cause: n.laneOf(port), Subject: m.Subject()})
	}
}

func (n *LogGOPS) end(c *core) {
	j := *c.current
	n.jobs.Put(c.current)
	c.current = nil
	if n.IsTraced() {
		n.runtime.Tracer.Resume(c.cause)
	}
	switch m := j.message; {
	case m == nil:
		j.op.End()
	case !j.isArrival:
		notify(m, network.Departed)
	default:
		notify(m, network.Arrived)
	}
}

// resume makes whatever a job has waited for last the cause of its beginning.
func (n *LogGOPS) resume(c *core, j *job, dev *device) {
	switch now := n.runtime.Now(); {
	case j.ready == now:
		n.runtime.Tracer.Resume(j.cause)
	case c.free == now:
		n.runtime.Tracer.Resume(c.cause)
	default:
		n.runtime.Tracer.Resume(dev.cause)
	}
}

func (n *LogGOPS) laneOf(port int32) int32 { return n.fabric.Lane(port, 0) }

func notify(m *network.Message, notice network.Notice) {
	if (m.Wants|network.Arrived)&notice != 0 {
		m.Listener.Notify(notice)
	}
}
