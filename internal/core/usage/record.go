package usage

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// A Figure is a rate of the machine's that takes a typical value if the model leaves it out.
type Figure uint8

const (
	// NoFigure stands for any rate that has no typical value.
	NoFigure Figure = iota
	HostMemoryBandwidth
	CoreMemoryBandwidth
	LoopbackBandwidth
	figures
)

// A Record is one run's account.
type Record struct {
	Set
	// Computing has an entry for each core, and Copying one for each host.
	Computing, Copying Limits
}

// Limited returns for how long a figure has set the pace: that of the core that it held back most, and that of the
// host whose messages it held back most.
func (r *Record) Limited(by Figure) sim.Time { return r.Computing.longest(by) + r.Copying.longest(by) }

// Limits holds for how long each figure has set the pace of each of some resources.
type Limits [figures][]sim.Time

func (l *Limits) Add(by Figure, resource int32, duration sim.Time) {
	if by == NoFigure {
		return
	}
	if missing := int(resource) + 1 - len(l[by]); missing > 0 {
		l[by] = append(l[by], make([]sim.Time, missing)...)
	}
	l[by][resource] = min(l[by][resource]+duration, sim.Horizon)
}

func (l *Limits) longest(by Figure) sim.Time {
	if len(l[by]) == 0 {
		return 0
	}
	return slices.Max(l[by])
}
