package network

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// A Courier is what a level without packets uses in place of Interfaces, to tell of messages and to explain them.
type Courier struct {
	*notifier
	// Tallies is nil unless the run is recorded.
	*Tallies
	Streams
	Meter Meter
	// Used gets the mechanisms of the network that the run exercises.
	Used *usage.Set
}

// NewCourier takes a recorder that has no lanes yet, or nil.
func NewCourier(k *sim.Kernel, f *Fabric, r *timeline.Recorder) *Courier {
	c := &Courier{notifier: newNotifier(k, r, f), Streams: make(Streams, f.Ends), Used: new(usage.Set)}
	if r != nil {
		c.Tallies = new(newTallies(f, r))
	}
	return c
}

func (c *Courier) Records() bool { return c.recorder != nil }

// Underway is 0, since a level without packets spends no work on a message between its start and its end.
func (c *Courier) Underway() int64 { return 0 }

// CountRoute counts a message that takes a route.
func (c *Courier) CountRoute(m *Message, route []routing.Hop, bytes int64) {
	c.Meter.AddRoute(m.Src, route, bytes)
	markSwitches(c.Used, len(route))
}

func markSwitches(used *usage.Set, crossed int) {
	used.Mark(usage.Network)
	used.MarkIf(crossed > 0, usage.Switches)
	used.MarkIf(crossed > 1, usage.Trunks)
}

// Chart returns what takes spans, or nil.
func (c *Courier) Chart() *timeline.Chart {
	if c.recorder == nil {
		return nil
	}
	return c.recorder.Chart
}

// Begin is for a message that is sent now.
func (c *Courier) Begin(m *Message) {
	if m.Fate = Intact; c.Records() {
		c.beginStory(m)
	}
}

// Leaves is for a message whose turn at its sender has come.
func (c *Courier) Leaves(m *Message) {
	if c.Records() {
		c.SenderQueue += (c.kernel.Now() - m.story.sent).Seconds()
	}
}

func (c *Courier) Tell(m *Message, notice Notice, at sim.Time) {
	if notice == Departed {
		c.tell(m, notice, m.Src, at)
	} else {
		c.tell(m, notice, m.Dst, at)
	}
}

// Account says how much of a recorded message's time is start-up, and how much it has lost to others.
func (c *Courier) Account(m *Message, startup, lost sim.Time) {
	m.story.departure = sender{startup: startup, blocked: lost}
	m.story.arrival = m.story.departure
}

// AccountArrival says how much a recorded message has lost to others after it left its sender.
func (c *Courier) AccountArrival(m *Message, lost sim.Time) { m.story.arrival.blocked = lost }

// Charge blames a port, and a flow on it, for the seconds that a message has lost there.
func (c *Courier) Charge(m *Message, port int32, seconds float64, holder timeline.Flow) {
	m.story.heldBy.Add(port)
	c.add(wait{seconds, port, false, holder, timeline.Flow{Src: m.Src, Dst: m.Dst}})
}
