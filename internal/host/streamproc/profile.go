// Package streamproc is a stream processor. It runs passes over real data, strip by strip, and keeps what each step took.
// On a node that has none, it keeps what the host and its cards must do instead.
package streamproc

import (
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel/vliw"
)

// A Profile sums up what some processors have done.
type Profile struct {
	// These count references in words: to local registers, to stream registers, and to memory, of which the cache
	// passed some on to DRAM.
	Local, SRF, Memory, DRAM float64
	// Bus counts the words to and from cards.
	Bus float64
	// Useful is the part of the flops that is not padding.
	Flops, Useful float64
	Kernels       []*Kernel
}

// A Kernel is a graph with its schedule.
type Kernel struct {
	*kernel.Graph
	// Schedule is nil for a generic chip or a core.
	Schedule *vliw.Schedule
	// Name is the graph's, made unique.
	Name   string
	HasRun bool
	// Limit names the kernel's bottleneck on a card.
	Limit string
}

// Scale multiplies the counts, so that a sample stands for the whole.
func (p *Profile) Scale(times float64) {
	for _, count := range []*float64{&p.Local, &p.SRF, &p.Memory, &p.DRAM, &p.Bus, &p.Flops, &p.Useful} {
		*count *= times
	}
}
