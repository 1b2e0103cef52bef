package workload

import (
	"errors"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/workload/sample"
)

// ErrTooLarge ends a sampled run whose totals do not fit their counters, as the whole run's would not.
var ErrTooLarge = errors.New("the whole run would pass the limit of 26 days of simulated time, or of 8 EiB of messages")

// Extend makes the outcome of a sample that of the whole run, which is longer by the time that was skipped.
func (o *Outcome) Extend(sampled *sample.Sample, skipped sim.Time) error {
	if sampled.Duration+skipped > sim.Horizon {
		return ErrTooLarge
	}
	for rank := range o.Ends {
		o.Ends[rank] += skipped
	}
	o.Sample = sampled
	return nil
}
