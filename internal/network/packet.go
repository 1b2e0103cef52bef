package network

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// A Packet is a part of a message. The fields that every hop uses come first, to share cache lines.
type Packet struct {
	routing.Header
	// Bytes is the packet's length on the wire.
	Bytes int64
	// The head came to its present switch by InChannel, numbered at the sending end, and could have left at ReadyAt.
	// Routing sets OutPort.
	ReadyAt            sim.Time
	InChannel, OutPort int32
	// Route is empty unless the packet is source-routed. Cables counts those that it has been routed over so far.
	Route           []routing.Hop
	Cables          int32
	IsFirst, IsLast bool
	// Dropped is set once the buffer of InChannel discards the packet.
	Dropped bool

	// The next three belong to package blame. MayBeVictim is set while the packet has waited on a port that it has not
	// used. AtFront is when the head came to the front of its buffer, or Never. Delays is opaque, and is reused with the packet.
	MayBeVictim bool
	AtFront     sim.Time
	Delays      any

	Message *Message
	// FailsAt is when the first of the packet's cables fails, and FailsOn is a port of that cable.
	FailsAt       sim.Time
	FailsOn       int32
	WatchdogIndex int32
}

func (p *Packet) Flow() timeline.Flow { return timeline.Flow{Src: p.Src, Dst: p.Dst} }
