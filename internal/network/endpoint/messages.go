package endpoint

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/blame"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// A MessageEndpoints is what a level without packets uses in place of PacketEndpoints, to tell of messages and to explain them.
type MessageEndpoints struct {
	*notifier
	// PortStats is nil unless the run is recorded.
	*blame.PortStats
	network.Connections
	Meter fabric.Meter
	// Used gets the mechanisms of the network that the run exercises.
	Used *usage.Set
}

// NewMessageEndpoints takes a recorder that has no lanes yet, or nil.
func NewMessageEndpoints(engine *sim.Engine, f *fabric.Fabric, r *timeline.Tracer) *MessageEndpoints {
	c := &MessageEndpoints{notifier: newNotifier(engine, r, f), Connections: make(network.Connections, f.Ends), Used: new(usage.Set)}
	if r != nil {
		c.PortStats = new(blame.NewPortStats(f, r))
	}
	return c
}

func (c *MessageEndpoints) Records() bool { return c.tracer != nil }

// Underway is 0, since a level without packets spends no work on a message between its start and its end.
func (c *MessageEndpoints) Underway() int64 { return 0 }

// CountRoute counts a message that takes a route.
func (c *MessageEndpoints) CountRoute(m *network.Message, route []routing.Hop, bytes int64) {
	c.Meter.AddRoute(m.Src, route, bytes)
	markSwitches(c.Used, len(route))
}

func markSwitches(used *usage.Set, crossed int) {
	used.Mark(usage.Network)
	used.MarkIf(crossed > 0, usage.Switches)
	used.MarkIf(crossed > 1, usage.Trunks)
}

// Chart returns what takes spans, or nil.
func (c *MessageEndpoints) Spans() *timeline.SpanStore {
	if c.tracer == nil {
		return nil
	}
	return c.tracer.Spans
}

// Begin is for a message that is sent now.
func (c *MessageEndpoints) Begin(m *network.Message) {
	m.Status = network.Intact
	if c.Records() {
		c.beginDelays(m)
	}
}

// Leaves is for a message whose turn at its sender has come.
func (c *MessageEndpoints) Leaves(m *network.Message) {
	if c.Records() {
		c.SenderQueue += (c.engine.Now() - m.Delays.Sent).Seconds()
	}
}

func (c *MessageEndpoints) Tell(m *network.Message, notice network.Notice, at sim.Time) {
	if notice == network.Departed {
		c.tell(m, notice, m.Src, at)
	} else {
		c.tell(m, notice, m.Dst, at)
	}
}

// Account says how much of a recorded message's time is start-up, and how much it has lost to others.
func (c *MessageEndpoints) Account(m *network.Message, startup, lost sim.Time) {
	m.Delays.Departure = network.SenderTime{Startup: startup, Blocked: lost}
	m.Delays.Arrival = m.Delays.Departure
}

// AccountArrival says how much a recorded message has lost to others after it left its sender.
func (c *MessageEndpoints) AccountArrival(m *network.Message, lost sim.Time) {
	m.Delays.Arrival.Blocked = lost
}

// Charge blames a port, and a flow on it, for the seconds that a message has lost there.
func (c *MessageEndpoints) Charge(m *network.Message, port int32, seconds float64, holder timeline.Flow) {
	m.Delays.HeldBy.Add(port)
	c.Add(blame.Wait{Seconds: seconds, Port: port, Holder: holder, Waiting: timeline.Flow{Src: m.Src, Dst: m.Dst}})
}
