// Package nccltest times one of NCCL's collectives alone, as a line of nccl-tests does.
package nccltest

import (
	"context"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/dag"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/gpujob"
)

type Spec struct {
	gpujob.Placed
	Op         string      `key:"op" default:"all_reduce" oneof:"all_reduce all_gather reduce_scatter alltoall sendrecv broadcast reduce" help:"the collective to time; its root, if it has one, is rank 0"`
	Bytes      units.Bytes `key:"size,required" max:"1 TiB" help:"the size column of nccl-tests: the whole gathered or unscattered buffer, and for alltoall all that one rank sends"`
	Ranks      int         `key:"ranks,positive" max:"2097152" help:"the number of GPUs, each with one rank; by default all of the machine's"`
	Iterations int         `key:"iterations,positive" default:"1" max:"100000" help:"how many times the collective is called, one call after another"`

	op  nccl.Op
	job *gpujob.Job
}

// A Method says how NCCL carries out the call.
type Method struct {
	Algorithm string `json:"algorithm"`
	Protocol  string `json:"protocol"`
	Channels  int    `json:"channels"`
}

func (s *Spec) Prepare(_ context.Context, m *model.Machine, warnings *diag.Warnings) (workload.Demand, error) {
	s.op, _ = nccl.OpNamed(s.Op)
	demand, err := s.Need(s.Ranks, m)
	if err != nil {
		return demand, err
	}
	if memory := m.Node.Accelerator.Memory; memory != 0 && s.Bytes > memory {
		warnings.Addf("%s: a buffer of %s does not fit in a GPU's %s, so a real run would fail", s.At("size"), s.Bytes, memory)
	}
	return demand, nil
}

func (s *Spec) Bind(f *fabric.Fabric, warnings *diag.Warnings) error {
	if err := s.Placed.Bind(f, warnings); err != nil {
		return err
	}
	if s.Size() < 2 {
		return s.At("ranks").Errorf("%s needs at least 2 GPUs, but has 1", s.Op).Hint("set workload.ranks=2 or more, on a machine that has so many GPUs")
	}
	ranks := make([]int32, s.Size())
	for i := range ranks {
		ranks[i] = int32(i)
	}
	program := &gpujob.Program{Streams: []string{"nccl"}}
	s.job = &gpujob.Job{Classes: []gpujob.Class{{Ranks: ranks, Program: program}}, Communicators: [][][]int32{{ranks}}}
	var order []dag.Dependency
	for i := range int32(s.Iterations) {
		s.job.Calls = append(s.job.Calls, gpujob.Call{Op: s.op, Bytes: int64(s.Bytes)})
		program.Ops = append(program.Ops, gpujob.Op{Kind: gpujob.Collective, Call: i, Label: s.Op})
		order = append(order, dag.Dependency{From: i - 1, To: i})
	}
	program.Graph = dag.New(s.Iterations, order[1:])
	return nil
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("%s of %s of %s on %s", units.Count(s.Iterations, "call"), s.Op, s.Bytes, units.Count(s.Size(), "GPU"))
}

// Work counts the bytes of all ranks' buffers, whatever the algorithm sends.
func (s *Spec) Work(workload.Outcome, float64) workload.Work {
	return workload.Work{Amount: float64(s.Bytes) * float64(s.Size()) * float64(s.Iterations), Unit: "byte"}
}

func (*Spec) MetricNames() []string {
	return []string{"operation_s", "bus_bandwidth", "algorithm_bandwidth"}
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	env.Usage.Mark(usage.GPUMemory)
	return run{s, s.Play(env, s.job)}
}

type run struct {
	spec *Spec
	*gpujob.Run
}

func (r run) Finish() (workload.Outcome, error) {
	outcome, err := r.Run.Finish()
	if err != nil {
		return outcome, err
	}
	s, plan := r.spec, r.PlanOf(0)
	seconds := slices.Max(outcome.Ends).Seconds() / float64(s.Iterations)
	rate := workload.Ratio(float64(s.Bytes), seconds)
	outcome.Metrics = map[string]float64{"operation_s": seconds, "bus_bandwidth": rate * s.op.BusFactor(s.Size()), "algorithm_bandwidth": rate}
	outcome.Details = &Method{plan.Algorithm, plan.Protocol, plan.Channels}
	return outcome, nil
}
