package vliw

import "github.com/cutthrough-sim/cutthrough/internal/model"

// A unit is what an operation occupies in the cycle in which it begins.
type unit uint8

const (
	// noUnit is a constant's: it is in its register before the loop starts.
	noUnit unit = iota
	fpu
	srf
	srfAndSwitch
)

// An operation is one that the machine has.
type operation struct {
	label string
	unit  unit
	// operands are the places of earlier operations.
	operands []int
	// source is the place in the graph of what it computes or helps to, and -1 for a constant of Newton's method.
	source    int
	hasResult bool
	// isRecurrent says that it also reads its own result of the iteration before. There are no other recurrences.
	isRecurrent bool
}

func (o *operation) latency(c *model.Cluster) int {
	switch o.unit {
	case noUnit:
		return 0
	case fpu:
		return c.Latency
	}
	return c.SRFLatency
}

// reads counts the words that it takes from local registers.
func (o *operation) reads() int {
	if o.isRecurrent {
		return len(o.operands) + 1
	}
	return len(o.operands)
}

func (o *operation) isStreamRead() bool { return o.unit == srf && o.hasResult }
