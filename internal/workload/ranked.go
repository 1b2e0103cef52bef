package workload

import (
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// Ranked is for a program that runs on any number of ranks.
type Ranked struct {
	Placed
	Ranks int `key:"ranks,positive" max:"2097152" help:"by default, as many as the machine has places for"`
}

func (r *Ranked) Prepare(_ context.Context, m *model.Machine, _ *diag.Warnings) (Demand, error) {
	return r.Need(r.Ranks, m)
}

// NeedSpeed refuses flops on a machine none of whose cores has a speed. A run refuses them on any such core, but this
// lets check do so too.
func NeedSpeed(m *model.Machine, flops float64) error {
	if flops > 0 && m.Node.Speed == 0 && len(m.Nodes) == 0 {
		return m.NoSpeed()
	}
	return nil
}

// MetricNames returns those that Repeat gives.
func (*Ranked) MetricNames() []string { return []string{"step_s"} }
