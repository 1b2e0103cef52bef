// Package collective times a collective alone, as the OSU benchmarks do.
package collective

import (
	"context"
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Ranked
	Op         string       `key:"op,required" oneof:"barrier bcast reduce allreduce reduce-scatter scan gather scatter allgather alltoall" help:"the collective to time; its root, if it has one, is rank 0"`
	Bytes      units.Bytes  `key:"size" help:"the size of the whole vector for bcast, reduce, allreduce and scan, and otherwise of each rank's part; a barrier has no size"`
	Algorithm  *config.Node `key:"algorithm" help:"the collective's algorithm, in place of the one in machine.mpi.collectives"`
	Iterations int          `key:"iterations,positive" default:"1" help:"how many times the collective is called, one call after another"`

	call       collective.Call
	algorithms model.Collectives
}

func (s *Spec) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (workload.Demand, error) {
	for s.call.Op.String() != s.Op {
		s.call.Op++
	}
	s.algorithms = m.MPI.Collectives
	if s.Op != "barrier" {
		s.call.Bytes = int64(s.Bytes)
		if !s.Has("size") {
			return workload.Demand{}, s.At().Errorf(`%s needs "size"`, s.Op).Hint("add size: 64 KiB")
		}
	}
	if s.Op == "barrier" && s.Has("size") {
		warnings.Ignore(s.At("size"), "workload.size", "a barrier has no size")
	}
	if s.Has("algorithm") {
		if err := s.algorithms.Of(s.Op).DecodeNode(s.Algorithm, s.Op); err != nil {
			return workload.Demand{}, err
		}
	}
	return s.Ranked.Prepare(ctx, m, warnings)
}

func (s *Spec) Footprint() workload.Footprint {
	return s.FootprintByRank("the buffers", func(rank int) float64 {
		part, whole := float64(s.call.Bytes), float64(s.call.Bytes)*float64(s.Size())
		switch op := s.call.Op; {
		case op == collective.Alltoall, op == collective.Allgather, op == collective.ReduceScatter:
			return whole
		case rank == 0 && (op == collective.Gather || op == collective.Scatter):
			return whole
		}
		return part
	})
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("%s of %s on %s", units.Count(s.Iterations, "call"), s.call, units.Count(s.Size(), "rank"))
}

// Work counts the bytes that all the calls deliver or combine, whatever their algorithm sends to do so.
func (s *Spec) Work(workload.Outcome, float64) workload.Work {
	ranks := float64(s.Size())
	bytes := float64(s.call.Bytes) * ranks * float64(s.Iterations)
	if op := s.call.Op; op == collective.Alltoall || op == collective.Allgather || op == collective.ReduceScatter {
		bytes *= ranks
	}
	return workload.Work{Amount: bytes, Unit: "byte"}
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	rules := env.Machine.MPI
	rules.Collectives = s.algorithms
	rules.IsCalibrated = rules.IsCalibrated && !s.Has("algorithm")
	w := mpi.NewWorld(env.Runtime, env.OfHosts, &rules)
	return run{s, s.Iterate(env, w, s.Iterations, workload.Collective(w, s.call))}
}

type run struct {
	spec *Spec
	*workload.Repetition
}

func (r run) Finish() (workload.Outcome, error) {
	outcome, err := r.Repetition.Finish()
	if err != nil {
		return outcome, err
	}
	var total float64
	for _, end := range outcome.Ends {
		total += end.Seconds()
	}
	outcome.Metrics = map[string]float64{"mean_s": total / float64(r.spec.Size()) / float64(r.spec.Iterations)}
	return outcome, nil
}

func (*Spec) MetricNames() []string { return []string{"step_s", "mean_s"} }
