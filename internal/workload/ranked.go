package workload

import (
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// Ranked is for a program that runs on any number of ranks.
type Ranked struct {
	Placed
	Ranks int `key:"ranks,positive" max:"2097152" help:"the number of MPI ranks; by default as many as fill the machine"`
}

func (r *Ranked) Prepare(_ context.Context, m *model.Machine, _ *diag.Warnings) (Demand, error) {
	return r.Need(r.Ranks, m)
}

// PrepareToCompute is Prepare for a program that computes some flops, and so needs cores that have a speed.
func (r *Ranked) PrepareToCompute(m *model.Machine, flops float64) (Demand, error) {
	if err := NeedSpeed(m, flops); err != nil {
		return Demand{}, err
	}
	return r.Need(r.Ranks, m)
}

// NeedSpeed refuses flops on a machine none of whose cores has a speed. A run refuses them on any such core, but this
// lets check do so too.
func NeedSpeed(m *model.Machine, flops float64) error {
	if flops > 0 && !m.HasSpeed() {
		return m.NoSpeed(&m.Node)
	}
	return nil
}

// MetricNames returns the metric that Repeat gives.
func (*Ranked) MetricNames() []string { return []string{"step_s"} }
