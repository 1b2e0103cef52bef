// Package node prices work on a host. It keeps no queues: package exec owns those, so that resources can overlap.
package node

import (
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// Work is something for a node to do.
type Work struct {
	Flops float64
}

type Node interface {
	// Price returns how long the work occupies one core.
	Price(Work) sim.Time
}

func New(spec model.Node) Node { return cpu{float64(spec.Speed)} }

// A cpu does every flop at one speed. With none, computing takes no time.
type cpu struct{ speed float64 }

func (c cpu) Price(w Work) sim.Time {
	if c.speed == 0 {
		return 0
	}
	return sim.FromSeconds(w.Flops / c.speed)
}
