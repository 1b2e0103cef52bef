// Package halo is a stencil code: each step computes, swaps faces with its neighbours on a periodic grid, and may reduce.
package halo

import (
	"context"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/collective"
	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/node"
	"github.com/cutthrough-sim/cutthrough/internal/topology"
	"github.com/cutthrough-sim/cutthrough/internal/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Ranked
	Dimensions int          `key:"dimensions,positive" default:"3" max:"8" help:"of the grid, which is as near a cube as the ranks allow, first dimension fastest"`
	Steps      int          `key:"steps,positive" default:"1" help:"how many"`
	Work       units.Flops  `key:"work" default:"0" help:"of each rank in each step"`
	Face       units.Bytes  `key:"face,required" help:"sent to each neighbour in each step"`
	Allreduce  *units.Bytes `key:"allreduce" help:"the size of one that ends each step; none by default"`
}

func (s *Spec) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (workload.Demand, error) {
	workload.WarnOfFreeWork(m, float64(s.Work), warnings)
	return s.Ranked.Prepare(ctx, m, warnings)
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("%s of a halo exchange on a grid of %v ranks, with faces of %s", units.Count(s.Steps, "step"), topology.Factor(s.Ranks, s.Dimensions), s.Face)
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{Spec: s, world: env.NewWorld(), shape: topology.Factor(s.Ranks, s.Dimensions)}
	s.Launch(r.world, func() exec.Program { return &stepper{run: r} })
	return r
}

type run struct {
	*Spec
	world *mpi.World
	shape []int
	begun int64
}

const phasesAStep = 3

func (r *run) Progress() float64 {
	return float64(r.begun) / phasesAStep / float64(r.Steps) / float64(r.Ranks)
}

func (r *run) Finish() (workload.Outcome, error) {
	outcome, err := workload.FinishWorld(r.world)
	if err == nil {
		outcome.Metrics["step_s"] = slices.Max(outcome.Ends).Seconds() / float64(r.Steps)
	}
	return outcome, err
}

type stepper struct {
	*run
	phase, open int
}

func (p *stepper) Begin(t *exec.Task) {
	for ; p.open == 0 && p.phase < phasesAStep*p.Steps; p.phase, p.begun = p.phase+1, p.begun+1 {
		switch phase := p.phase % phasesAStep; {
		case phase == 0:
			t.Compute(0, node.Work{Flops: float64(p.Work)})
			p.open = 1
		case phase == 1:
			p.swapFaces(t)
		case p.Allreduce != nil:
			p.world.Collective(t, 0, collective.Call{Op: collective.Allreduce, Bytes: int64(*p.Allreduce)}, node.Work{})
			p.open = 1
		}
	}
}

func (p *stepper) Ended(t *exec.Task, _ int) {
	p.open--
	p.Begin(t)
}

// swapFaces tags a message with the face by which it leaves: forward then backward in each dimension.
func (p *stepper) swapFaces(t *exec.Task) {
	faces := 2 * len(p.shape)
	for face := range faces {
		p.world.Receive(t, 0, p.neighbour(int(t.ID), face), face^1)
	}
	for face := range faces {
		p.world.Send(t, 0, p.neighbour(int(t.ID), face), face, int64(p.Face), mpi.Standard)
	}
	p.open = 2 * faces
}

func (r *run) neighbour(rank, face int) int {
	stride, size := 1, r.shape[face/2]
	for _, lower := range r.shape[:face/2] {
		stride *= lower
	}
	at := rank / stride % size
	return rank + ((at+size+1-2*(face%2))%size-at)*stride
}
