package loggp

import (
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

// begin gives a core to the first job of a line.
func (n *Network) begin(id int32, l *line) {
	c, j, through := &n.cores[id], l.first, l.gate
	l.first, c.current = j.next, j
	if n.Records() {
		n.resume(c, j, through)
	}
	switch {
	case j.message == nil:
		j.op.Start()
		_, c.free = n.runtime.Reserve(c.Resource, j.duration, exec.Computing)
	case j.isArrival:
		n.receive(c, j.message, through)
	default:
		n.send(c, j, through)
	}
	c.heir, c.wakes = n.draw(), c.free
	n.runtime.At(c.free, n.waking, id, 0)
}

func forBytes(m *network.Message, cost units.ByteCost) sim.Time {
	return sim.FromSeconds(float64(max(m.Bytes-1, 0)) * float64(cost))
}

func (n *Network) send(c *core, j *job, through *gate) {
	m, p, now := j.message, n.parameters(j.message), n.runtime.Now()
	tell(m, network.Begun)
	n.close(through, m)
	_, left := n.runtime.Reserve(c.Resource, p.Overhead, sending)
	if c.free = left; p.ByteOverhead > 0 {
		_, c.free = n.runtime.Reserve(c.Resource, forBytes(m, p.ByteOverhead), sending)
	}
	// Whatever the noise, and even with no latency, a message must have departed before it has arrived.
	handling := p.Overhead + forBytes(m, max(p.ByteGap, p.ByteOverhead))
	arrival := job{message: m, isArrival: true, ticket: n.draw(), sent: j.ready, ready: max(left+p.Latency, c.free-handling+1)}
	if n.Records() {
		n.SenderQueue += (now - j.ready).Seconds()
		parts := timeline.Split{timeline.Overhead: left - now, timeline.Transfer: arrival.ready - left}
		arrival.cause = n.runtime.Recorder.Current().Then(n.laneOf(m.Src), now, parts, subjectOf(m))
	}
	n.enqueue(j.to, arrival, n.gateOf(m, m.Dst, 1))
}

func (n *Network) receive(c *core, m *network.Message, through *gate) {
	p := n.parameters(m)
	n.close(through, m)
	_, c.free = n.runtime.Reserve(c.Resource, p.Overhead, receiving)
	if transfer := forBytes(m, max(p.ByteGap, p.ByteOverhead)); transfer > 0 {
		_, c.free = n.runtime.Reserve(c.Resource, transfer, draining)
	}
	tell(m, network.FirstByte)
}

func (n *Network) close(g *gate, m *network.Message) {
	if g == nil {
		return
	}
	now, closed := n.runtime.Now(), n.far.Gap+forBytes(m, n.far.ByteGap)
	if g.free = now + closed; !n.Records() {
		return
	}
	port := m.Src
	if g != n.gateOf(m, m.Src, 0) {
		port = n.fabric.Peer[m.Dst]
	}
	n.Bytes[port] += m.Bytes
	g.cause = n.runtime.Recorder.Current().Then(n.laneOf(port), now, timeline.Split{timeline.Transfer: closed}, subjectOf(m))
	if chart := n.Chart(); chart != nil {
		chart.Add(timeline.Span{Lane: n.laneOf(port), Kind: timeline.Moving, Start: now, End: g.free, Cause: n.laneOf(port), Subject: subjectOf(m)})
	}
}

func (n *Network) end(c *core) {
	j := c.current
	n.runtime.Recorder.Resume(c.Cause())
	c.current, j.next, c.spare = nil, c.spare, j
	switch m := j.message; {
	case m == nil:
		j.op.End()
	case !j.isArrival:
		tell(m, network.Departed)
	default:
		if chart := n.Chart(); chart != nil {
			chart.AddMessage(timeline.Message{Subject: subjectOf(m), Sent: j.sent, Arrived: n.runtime.Now()})
		}
		tell(m, network.Arrived)
	}
}

// resume makes whatever a job has waited for last the cause of its beginning.
func (n *Network) resume(c *core, j *job, through *gate) {
	switch now := n.runtime.Now(); {
	case j.ready == now:
		n.runtime.Recorder.Resume(j.cause)
	case c.free == now:
		n.runtime.Recorder.Resume(c.Cause())
	default:
		n.runtime.Recorder.Resume(through.cause)
	}
}

func (n *Network) laneOf(port int32) int32 { return port * int32(n.fabric.Channels) }

func subjectOf(m *network.Message) timeline.Subject {
	return timeline.Subject{Flow: timeline.Flow{Src: m.Src, Dst: m.Dst}, Bytes: m.Bytes}
}

func tell(m *network.Message, notice network.Notice) {
	if (m.Wants|network.Arrived)&notice != 0 {
		m.Listener.Notify(notice)
	}
}
