package endpoint

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/dram"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
)

// WithLoopback returns a network in which a host's messages to itself stay inside it, and are copied through its memory.
// The tracer may be nil.
func WithLoopback(outer network.Network, engine *sim.Engine, m *model.Machine, nodes model.Nodes, f *fabric.Fabric, memories *dram.Memories, tracer *timeline.Tracer, used *usage.Record) network.Network {
	l := &loopback{
		Network: outer, notifier: newNotifier(engine, tracer, f), ends: f.Ends, latency: m.Loopback.Latency, memories: memories, used: used,
		nodes: nodes,
	}
	if m.Loopback.OverNetwork {
		l.hasRoute = f.ReachesItself
	}
	return l
}

type loopback struct {
	network.Network
	*notifier
	// hasRoute is nil unless hosts that can reach themselves over the network do so.
	hasRoute func(host int32) bool
	latency  sim.Time
	nodes    model.Nodes
	memories *dram.Memories
	used     *usage.Record
	// The connections of so many ends are made for the first message.
	ends        int32
	connections network.Connections
	copies      sim.Pool[copying]
}

type copying struct {
	loopback *loopback
	message  *network.Message
}

func (l *loopback) Send(m *network.Message) {
	if m.Src != m.Dst || m.Route != nil {
		l.Network.Send(m)
		return
	}
	l.used.Mark(usage.InHost)
	if l.hasRoute != nil && l.hasRoute(m.Src) {
		l.Network.Send(m)
		return
	}
	if l.connections == nil {
		l.connections = make(network.Connections, l.ends)
	}
	l.used.MarkIf(m.Bytes > 0, usage.Memory)
	if l.tracer != nil {
		l.beginDelays(m)
		m.Delays.Latency = l.latency
	}
	if l.connections.Join(m) {
		l.start(m)
	}
}

// Survey makes the loopback a network.Surveyor, which is sure of nothing unless the outer network is one.
func (l *loopback) Survey(from, to []int32) (each network.RouteKind, ok bool) {
	outer, ok := l.Network.(network.Surveyor)
	for i := 0; ok && i < len(from); i++ {
		ok = from[i] != to[i]
	}
	if !ok {
		return each, false
	}
	return outer.Survey(from, to)
}

func (l *loopback) start(m *network.Message) {
	for ; m != nil; m = l.finish(m, 0) {
		l.tell(m, network.FirstByte, m.Dst, l.engine.Now()+l.latency)
		if rates := l.nodes.Of(m.Src).Copying; m.Bytes > 0 && float64(rates.Alone()) != model.Unlimited {
			c := l.copies.Get()
			*c = copying{l, m}
			l.memories.Begin(m.Src, c.access(rates))
			return
		}
	}
}

// access returns what the copy asks of its host's memory.
func (c *copying) access(rates model.Copying) dram.Access {
	a := dram.Access{Seconds: float64(c.message.AllBytes()) / float64(rates.Alone()), Copying: usage.LoopbackBandwidth, Owner: c}
	if rates.Total < rates.Each {
		a.Copying = usage.HostMemoryBandwidth
	}
	if float64(rates.Total) != model.Unlimited {
		a.Demand = float64(rates.Alone())
	}
	return a
}

func (c *copying) Accessed(lost sim.Time) {
	l, m := c.loopback, c.message
	l.copies.Put(c)
	l.start(l.finish(m, lost))
}

// finish returns the next message of the connection, or nil.
func (l *loopback) finish(m *network.Message, lost sim.Time) *network.Message {
	if l.tracer != nil && lost > 0 {
		m.Delays.Departure.Blocked, m.Delays.Arrival.Blocked = lost, lost
	}
	now := l.engine.Now()
	l.tell(m, network.Departed, m.Src, now)
	l.tell(m, network.Arrived, m.Dst, now+l.latency)
	return l.connections.Leave(m)
}
