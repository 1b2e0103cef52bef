package network

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
)

// Delays is what the critical path needs to know of one message.
type Delays struct {
	// Cause is the step of the path under which the message was sent.
	Cause *timeline.PathStep
	Sent  sim.Time
	// Before is the total of the sending interface when the message was sent.
	Before SenderTime
	// Departure and Arrival are the message's own share of that total, until each of those moments.
	Departure, Arrival SenderTime
	// Latency is the time that a byte takes to reach the receiver on an idle network. A level may make the sender wait
	// for that too, which is then LatencyToDepart.
	Latency, LatencyToDepart sim.Time
	// LastWait is the part of Arrival for which the last packet waited beyond the sender.
	LastWait sim.Time
	// HeldBy lists the ports at which other flows have held the message up most.
	HeldBy timeline.Holdups
}

// SenderTime sums the time that an interface spent in start-up, stalled for any reason, and blocked by other flows.
type SenderTime struct {
	Startup, Stalled, Blocked sim.Time
}

// Since returns what has been added since an earlier total.
func (s SenderTime) Since(earlier SenderTime) SenderTime {
	return SenderTime{s.Startup - earlier.Startup, s.Stalled - earlier.Stalled, s.Blocked - earlier.Blocked}
}
