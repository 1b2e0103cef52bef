// Package cg is the conjugate-gradient method for a stencil's matrix on a regular grid, cut into one box for each rank.
package cg

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// A value is a double, and a matrix entry also has a 4-byte column.
const value, entry = 8, 12

type Spec struct {
	workload.Ranked
	Points         []int       `key:"grid,required,positive" help:"points along each dimension of the whole problem, as in [256, 256, 256]"`
	Steps          int         `key:"steps,positive" default:"1" help:"the number of iterations"`
	Nonzeros       int         `key:"nonzeros,positive" help:"nonzeros in a row of the matrix; by default those of a point and its nearest neighbours"`
	Preconditioner units.Flops `key:"preconditioner" default:"0" help:"flops of the preconditioner for each point in each step; it sends no messages"`

	ranks workload.Grid
	// box is the sides of the largest rank's part of the grid, and points its volume.
	box    []float64
	points float64
}

func (s *Spec) Prepare(_ context.Context, m *model.Machine, _ *diag.Warnings) (workload.Demand, error) {
	if len(s.Points) == 0 || len(s.Points) > 4 {
		return workload.Demand{}, s.At("grid").Errorf("the grid has %d dimensions, not 1 to 4", len(s.Points)).Hint("try grid: [256, 256, 256]")
	}
	s.Nonzeros = cmp.Or(s.Nonzeros, 2*len(s.Points)+1)
	return s.PrepareToCompute(m, 1)
}

func (s *Spec) Bind(f *fabric.Fabric, warnings *diag.Warnings) error {
	if err := s.Ranked.Bind(f, warnings); err != nil {
		return err
	}
	// The longest side is cut most often.
	s.ranks.Shape, s.points = topology.Factor(s.Size(), len(s.Points)), 1
	for dimension, side := range slices.SortedFunc(slices.Values(s.Points), func(a, b int) int { return b - a }) {
		cuts := s.ranks.Shape[dimension]
		if cuts > side {
			return s.At("grid").Errorf("a grid of %v points cannot be cut among %v ranks", s.Points, s.ranks.Shape).Hint("use a larger grid, or other ranks")
		}
		s.box = append(s.box, float64(units.CeilDiv(side, cuts)))
		s.points *= s.box[dimension]
	}
	if s.points*value > 1<<50 {
		return s.At("grid").Errorf("each rank's vector passes the limit of 1 PiB").Hint("use a smaller grid")
	}
	return nil
}

func (s *Spec) Footprint() workload.Footprint {
	const vectors = 4 // x, r, p and q
	return s.UniformFootprint("the matrix and its vectors", s.points*(entry*float64(s.Nonzeros)+vectors*value))
}

// Work counts the flops that the grid needs. The rest come of giving every rank the largest rank's part.
func (s *Spec) Work(_ workload.Outcome, flops float64) workload.Work {
	points := 1.0
	for _, side := range s.Points {
		points *= float64(side)
	}
	return workload.Work{Amount: flops * (points / (s.points * float64(s.Size()))), Unit: "flop"}
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("%s of conjugate gradients on %s points, cut among %s ranks", units.Count(s.Steps, "step"), workload.FormatShape(s.Points), workload.FormatShape(s.ranks.Shape))
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	w, nonzeros := env.NewWorld(), float64(s.Nonzeros)
	compute := func(flops, bytes float64) workload.Phase {
		return workload.Computing(cpu.Work{Flops: flops * s.points, Bytes: bytes * s.points})
	}
	sum := workload.Collective(w, collective.Call{Op: collective.Allreduce, Bytes: value})
	face := func(dimension int) int64 { return value * int64(s.points/s.box[dimension]) }
	return s.Iterate(env, w, s.Steps,
		s.ranks.SwapFaces(w, face),
		compute(2*nonzeros+2, entry*nonzeros+2*value), // q = A p, and p . q
		sum,
		compute(6+float64(s.Preconditioner), 6*value), // x += a p, r -= a q, and r . r
		sum,
		compute(2, 3*value)) // p = r + b p
}
