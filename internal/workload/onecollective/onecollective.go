// Package onecollective times a collective alone, as the OSU benchmarks do.
package onecollective

import (
	"context"
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/collective"
	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/node"
	"github.com/cutthrough-sim/cutthrough/internal/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Ranked
	Op         string        `key:"op,required" oneof:"barrier bcast reduce allreduce reduce-scatter scan gather scatter allgather alltoall" help:"the collective; any root is rank 0"`
	Size       units.Bytes   `key:"size" help:"the vector of a bcast, reduce, allreduce or scan, and otherwise the part of each rank; a barrier has none"`
	Algorithm  document.Text `key:"algorithm" help:"in place of the one in machine.mpi.collectives"`
	Iterations int           `key:"iterations,positive" default:"1" help:"calls, one after another"`

	call  collective.Call
	rules model.MPI
}

func (s *Spec) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (workload.Demand, error) {
	for s.call.Op.String() != s.Op {
		s.call.Op++
	}
	if s.rules = m.MPI; s.Op != "barrier" {
		if s.call.Bytes = int64(s.Size); !s.Has("size") {
			return workload.Demand{}, s.At().Errorf(`%s needs "size"`, s.Op).Hint("add size: 64 KiB")
		}
	}
	if s.Has("algorithm") {
		choice := document.NewMapping(s.Algorithm.Pos).With(document.NewScalar(s.Algorithm.Value, s.Algorithm.Pos), s.Op)
		if err := document.Amend(choice, &s.rules.Collectives); err != nil {
			return workload.Demand{}, err
		}
	}
	return s.Ranked.Prepare(ctx, m, warnings)
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("%s of %s on %s", units.Count(s.Iterations, "call"), s.call, units.Count(s.Ranks, "rank"))
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{Spec: s, world: mpi.NewWorld(env.Runtime, env.WithLoopback, &s.rules)}
	s.Launch(r.world, func() exec.Program { return &caller{run: r} })
	return r
}

type run struct {
	*Spec
	world *mpi.World
	ended int64
}

func (r *run) Progress() float64 { return float64(r.ended) / float64(r.Iterations) / float64(r.Ranks) }

func (r *run) Finish() (workload.Outcome, error) {
	outcome, err := workload.FinishWorld(r.world)
	var total float64
	for _, end := range outcome.Ends {
		total += end.Seconds()
	}
	outcome.Metrics["mean_s"] = total / float64(r.Ranks) / float64(r.Iterations)
	return outcome, err
}

type caller struct {
	*run
	calls int
}

func (c *caller) Begin(t *exec.Task) {
	if c.calls++; c.calls <= c.Iterations {
		c.world.Collective(t, 0, c.call, node.Work{})
	}
}

func (c *caller) Ended(t *exec.Task, _ int) {
	c.ended++
	c.Begin(t)
}
