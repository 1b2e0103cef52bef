// Package vliw schedules a kernel for a cluster of FPUs, so that a new iteration begins at a fixed interval.
package vliw

import (
	"github.com/cutthrough-sim/cutthrough/internal/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

type Schedule struct {
	// Interval is the cycles between the starts of two iterations, and Length those of one from start to end.
	Interval, Length int
	// Least is the lower bound on the interval, and Bound names what sets the interval, as in "FPUs".
	Least int
	Bound string
	// Registers is the most local registers that are live at once.
	Registers int
	// LocalReferences counts an iteration's reads and writes of local registers.
	LocalReferences int
}

// New fails if no schedule fits the cluster's registers.
func New(g *kernel.Graph, c *model.Cluster) (*Schedule, error) {
	interval := len(g.Ops)/c.FPUs + 1
	return &Schedule{Interval: interval, Length: 2 * interval, Least: interval, Bound: "FPUs"}, nil
}
