// Package fft is a three-dimensional Fourier transform of complex doubles, whose transposes are alltoalls.
package fft

import (
	"context"
	"fmt"
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

const complexBytes = 16

type Spec struct {
	workload.Ranked
	Points []int  `key:"grid,required,positive" max:"32768" help:"points along each of the three dimensions, as in [512, 512, 512]"`
	Steps  int    `key:"steps,positive" default:"1" help:"the number of transforms"`
	Cut    string `key:"decomposition" default:"pencil" oneof:"pencil slab" help:"how the grid is divided: pencil transposes within rows and then within columns of ranks; slab transposes once, among all ranks"`

	// The ranks form rows, each of width consecutive ranks.
	width, rows int
}

func (s *Spec) Prepare(_ context.Context, m *model.Machine, _ *diag.Warnings) (workload.Demand, error) {
	if len(s.Points) != 3 {
		return workload.Demand{}, s.At("grid").Errorf("the grid has %d dimensions, not 3", len(s.Points)).Hint("try grid: [512, 512, 512]")
	}
	return s.PrepareToCompute(m, 1)
}

func (s *Spec) Bind(f *fabric.Fabric, warnings *diag.Warnings) error {
	if err := s.Ranked.Bind(f, warnings); err != nil {
		return err
	}
	s.width = 1
	if s.Cut == "pencil" {
		s.width = topology.Factor(s.Size(), 2)[0]
	}
	// Each dimension is whole while it is transformed, and the other two are cut. So slabs never cut the first.
	s.rows = s.Size() / s.width
	if s.width > min(s.Points[0], s.Points[1]) || s.rows > min(s.Points[1], s.Points[2]) {
		return s.At("grid").Errorf("a grid of %v points cannot be cut into %d by %d %ss", s.Points, s.width, s.rows, s.Cut).
			Hint("it needs at least %v: use a larger grid, fewer ranks, or pencils", []int{s.width, max(s.width, s.rows), s.rows})
	}
	return nil
}

func (s *Spec) pointsOfRank() float64 {
	return float64(s.Points[0]) * float64(s.Points[1]) * float64(s.Points[2]) / float64(s.Size())
}

func (s *Spec) Footprint() workload.Footprint {
	return s.UniformFootprint("the grid", complexBytes*s.pointsOfRank())
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("%s of %s points, cut into %d by %d %ss", units.Count(s.Steps, "Fourier transform"), workload.FormatShape(s.Points), s.width, s.rows, s.Cut)
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	w, points := env.NewWorld(), s.pointsOfRank()
	transform := func(dimension int) workload.Phase {
		return workload.Computing(cpu.Work{Flops: 5 * points * math.Log2(float64(s.Points[dimension])), Bytes: 2 * complexBytes * points})
	}
	// transpose is an alltoall among ranks that lie a stride apart.
	transpose := func(ranks, stride int) workload.Phase {
		call, comms := collective.Call{Op: collective.Alltoall, Bytes: int64(math.Ceil(complexBytes * points / float64(ranks)))}, map[int]*mpi.Comm{}
		issue := func(t *sched.Task, _ int) {
			member := int(t.ID) / stride % ranks
			first := int(t.ID) - member*stride
			if comms[first] == nil {
				comms[first] = w.NewStrided(first, stride, ranks)
			}
			comms[first].Collective(t, 0, member, call, cpu.Work{})
		}
		return workload.Phase{Issue: issue, Weight: func() float64 { return w.CollectiveWeight(call, ranks) }}
	}
	return s.Iterate(env, w, s.Steps, transform(0), transpose(s.width, 1), transform(1), transpose(s.rows, s.width), transform(2))
}
