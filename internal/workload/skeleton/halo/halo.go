// Package halo is a stencil code: each step computes, swaps faces with its neighbours on a periodic grid, and may reduce.
package halo

import (
	"context"
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Ranked
	Dimensions int          `key:"dimensions,positive" default:"3" max:"8" help:"dimensions of the grid of ranks, which is as near a cube as possible; the first dimension varies fastest"`
	Steps      int          `key:"steps,positive" default:"1" help:"the number of time steps"`
	Work       units.Flops  `key:"work" default:"0" help:"what each rank computes in each step"`
	Face       units.Bytes  `key:"face,required" help:"the bytes that a rank sends to each neighbour in each step"`
	Allreduce  *units.Bytes `key:"allreduce" help:"the size of an allreduce that ends each step; by default there is none"`
}

func (s *Spec) Prepare(_ context.Context, m *model.Machine, _ *diag.Warnings) (workload.Demand, error) {
	return s.PrepareToCompute(m, float64(s.Work))
}

func (s *Spec) Footprint() workload.Footprint {
	return s.UniformFootprint("the faces that it sends and receives", 2*2*float64(s.Dimensions)*float64(s.Face))
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("%s of a halo exchange on a grid of %s ranks, with faces of %s", units.Count(s.Steps, "step"), workload.FormatShape(topology.Factor(s.Size(), s.Dimensions)), s.Face)
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	w, grid := env.NewWorld(), workload.Grid{Shape: topology.Factor(s.Size(), s.Dimensions), IsPeriodic: true}
	phases := []workload.Phase{workload.Computing(cpu.Work{Flops: float64(s.Work)}), grid.SwapFaces(w, func(int) int64 { return int64(s.Face) })}
	if s.Allreduce != nil {
		phases = append(phases, workload.Collective(w, collective.Call{Op: collective.Allreduce, Bytes: int64(*s.Allreduce)}))
	}
	return s.Iterate(env, w, s.Steps, phases...)
}
