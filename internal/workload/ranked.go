package workload

import (
	"cmp"
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/hostlist"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

// Ranked is what the built-in MPI programs share: a number of ranks, which by default fills the machine.
type Ranked struct {
	Common
	Ranks int `key:"ranks,positive" max:"2097152" help:"by default, as many as the machine has places for"`

	perHost int
}

func (r *Ranked) Prepare(_ context.Context, m *model.Machine, _ *diag.Warnings) (Demand, error) {
	r.perHost = m.RanksPerHost
	return DemandOf(r.Ranks, m), nil
}

func (r *Ranked) Bind(f *network.Fabric, _ *diag.Warnings) error {
	if r.Ranks = cmp.Or(r.Ranks, int(f.Ends)*r.perHost); r.Ranks > hostlist.MaxNames {
		return r.At().Errorf("the machine has places for %d ranks, over the limit of %d", r.Ranks, hostlist.MaxNames).Hint("give the workload's ranks")
	}
	return nil
}

// Launch starts every rank on its host.
func (r *Ranked) Launch(world *mpi.World, newProgram func() exec.Program) {
	for rank := range r.Ranks {
		world.Launch(int32(rank/r.perHost), newProgram())
	}
}

// DemandOf returns the demand of ranks that fill hosts in order.
func DemandOf(ranks int, m *model.Machine) Demand {
	return Demand{Ranks: ranks, Hosts: (ranks + m.RanksPerHost - 1) / m.RanksPerHost}
}

// WarnOfFreeWork is for a workload that has flops to do.
func WarnOfFreeWork(m *model.Machine, flops float64, warnings *diag.Warnings) {
	if m.Node.Speed == 0 && flops > 0 {
		warnings.Addf("computing takes no time, since the machine has no node.speed: try --set 'machine.node.speed=10 Gflop/s'")
	}
}
