package sched

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
)

// An Activity is what a resource is used for.
type Activity struct {
	Part    timeline.Part
	Limiter timeline.Limiter
	// isSerial is set for computing that a rank's threads do not share.
	isSerial bool
	block    int32
	Label    string
}

// Of returns the activity for one of a pipeline's blocks.
func (a Activity) Of(block int32) Activity {
	a.block = block
	return a
}

// Computing is the activity of a program's own work.
var Computing = Activity{Part: timeline.Compute, Limiter: timeline.Cores, Label: "computing"}

var kindOfPart = [...]timeline.Kind{timeline.Compute: timeline.Processing, timeline.Overhead: timeline.Starting, timeline.Transfer: timeline.Moving}

// LimitedBy returns the same activity with another limiter.
func (a Activity) LimitedBy(limiter timeline.Limiter) Activity {
	a.Limiter = limiter
	return a
}

func (a Activity) step(on *Resource, start, duration sim.Time) timeline.Step {
	step := timeline.Step{Subject: timeline.Subject{Label: a.Label, Flow: timeline.NoFlow, Block: a.block}, Lane: on.lane, Limiter: a.Limiter, Start: start}
	step.Parts[a.Part] = duration
	return step
}

// BusyTimes holds, for each limiter, the time that it took of each resource, by ID. Few limiters are ever used, so this is far
// smaller than a table in every resource.
type BusyTimes [timeline.Limiters][]sim.Time

func (r *Runtime) book(resource *Resource, duration sim.Time, what Activity) {
	resource.Busy += duration
	if what.Part == timeline.Compute {
		resource.Computed += duration
		if resource.helpersOf(what) > 0 {
			resource.helped += duration
		}
	}
	times := &r.BusyWith[what.Limiter]
	if int(resource.ID) >= len(*times) {
		*times = append(*times, make([]sim.Time, len(r.Resources)-len(*times))...)
	}
	(*times)[resource.ID] += duration
}
