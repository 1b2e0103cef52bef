// Package node prices work on a host. It keeps no queues: package exec owns those, so that resources can overlap.
package node

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// Work is something for a node to do: flops, bytes to or from memory, and seconds whatever its speed.
type Work struct {
	Flops, Bytes, Seconds float64
}

// A Core is where work is done.
type Core struct {
	Host, Number int32
	// Sharers is how many of the host's cores have ranks.
	Sharers int
}

type Node interface {
	// Price returns how long the work occupies one core.
	Price(Work, Core) sim.Time
}

// New returns the nodes of a machine, of which some hosts differ.
func New(spec *model.Node, changes map[int32]model.NodeChange) Node { return cpu{spec, changes} }

// A cpu is a roofline: work takes as long as its flops or its bytes do, whichever is longer.
type cpu struct {
	*model.Node
	changes map[int32]model.NodeChange
}

func (c cpu) Price(w Work, on Core) sim.Time {
	var seconds float64
	change := c.changes[on.Host]
	if speed := cmp.Or(change.Speed, c.Speed); speed != 0 {
		seconds = w.Flops / float64(speed)
	}
	if c.MemoryBandwidth != 0 {
		seconds = max(seconds, w.Bytes*float64(max(on.Sharers, 1))/float64(c.MemoryBandwidth))
	}
	return sim.FromSeconds((seconds + w.Seconds) * cmp.Or(change.Slowdown, 1))
}
