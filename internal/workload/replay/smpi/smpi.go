// Package smpi replays a time-independent trace from SimGrid's SMPI.
package smpi

import (
	"context"
	"fmt"
	"maps"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/simgrid"
	"github.com/cutthrough-sim/cutthrough/internal/formats/simgrid/actions"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Placed
	File        config.Path `key:"file,required" help:"a SimGrid trace's index, or its one file"`
	DerivedSize units.Bytes `key:"derived_size" default:"1 B" max:"1 GiB" help:"the size of an element of a derived datatype, which SimGrid does not record"`

	trace *actions.Trace
}

func (s *Spec) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (_ workload.Demand, err error) {
	if s.trace, err = simgrid.ReadTrace(ctx, s.File.Value, s.File.Pos, int64(s.DerivedSize), warnings); err != nil {
		return workload.Demand{}, err
	}
	if s.Has("derived_size") && !s.trace.HasDerivedTypes {
		warnings.Ignore(s.At("derived_size"), "workload.derived_size", "the trace has no derived datatype")
	}
	if err := workload.NeedSpeed(m, s.trace.Flops); err != nil {
		return workload.Demand{}, err
	}
	return s.Need(len(s.trace.Ranks), m)
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("a trace of %s, with %s and %s", units.Count(len(s.trace.Ranks), "rank"),
		units.Count(s.trace.Actions, "action"), units.Format(s.trace.Flops, "flop"))
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{Env: env, trace: s.trace, world: env.NewWorld(), uneven: maps.Clone(s.trace.Uneven)}
	r.world.Advice = "; a SimGrid trace does not record communicators, so the likely cause is a lost sub-communicator"
	s.Launch(r.world, func(rank int) sched.Program {
		return &rankProgram{run: r, rank: &s.trace.Ranks[rank], actions: s.trace.Read(rank)}
	})
	return r
}

type run struct {
	*workload.Env
	trace    *actions.Trace
	world    *mpi.World
	replayed int64
	// uneven is the trace's, less the orphans that have been left out.
	uneven map[actions.Pair]actions.Halves
}

func (r *run) Progress() float64 { return float64(r.replayed) / float64(r.trace.Actions) }

func (r *run) Finish() (workload.Outcome, error) { return workload.FinishWorld(r.world) }
