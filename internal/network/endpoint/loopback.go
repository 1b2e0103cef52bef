package endpoint

import (
	"math"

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
func WithLoopback(outer network.Network, engine *sim.Engine, m *model.Machine, f *fabric.Fabric, memories *dram.Memories, tracer *timeline.Tracer, used *usage.Record) network.Network {
	l := &loopback{
		Network: outer, notifier: newNotifier(engine, tracer, f), ends: f.Ends, latency: m.Loopback.Latency, memories: memories, used: used,
		rate: float64(min(m.Loopback.Bandwidth, m.Loopback.Total)), limit: usage.LoopbackBandwidth,
	}
	if m.Loopback.Total < m.Loopback.Bandwidth {
		l.limit = usage.HostMemoryBandwidth
	}
	if float64(m.Loopback.Total) != model.Unlimited {
		l.demand = l.rate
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
	// A message alone moves rate bytes a second, which the figure limit sets. It takes demand from its host's memory.
	rate, demand float64
	limit        usage.Figure
	memories     *dram.Memories
	used         *usage.Record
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

func (l *loopback) start(m *network.Message) {
	for ; m != nil; m = l.finish(m, 0) {
		l.tell(m, network.FirstByte, m.Dst, l.engine.Now()+l.latency)
		if m.Bytes > 0 && !math.IsInf(l.rate, 1) {
			c := l.copies.Get()
			*c = copying{l, m}
			l.memories.Begin(m.Src, dram.Access{Demand: l.demand, Seconds: float64(m.Bytes) / l.rate, Copying: l.limit, Owner: c})
			return
		}
	}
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
