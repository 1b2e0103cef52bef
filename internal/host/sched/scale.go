package sched

import "github.com/cutthrough-sim/cutthrough/internal/core/sim"

// ScaleWork multiplies all that the resources have counted so far, for a run whose sample stands for more.
func (r *Runtime) ScaleWork(by float64) {
	for _, resource := range r.Resources {
		resource.Flops *= by
		for _, time := range []*sim.Time{&resource.Busy, &resource.Computed, &resource.helped, &resource.Priced, &resource.nominal, &resource.Standard, &resource.Common} {
			*time = sim.Scale(*time, by)
		}
	}
	for _, times := range r.BusyWith {
		sim.ScaleAll(times, by)
	}
	for _, times := range r.Usage.Computing {
		sim.ScaleAll(times, by)
	}
}
