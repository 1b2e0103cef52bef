package md

import (
	"maps"

	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/stream"
)

func (s *Spec) Start(env *workload.Env) workload.Run {
	w := env.NewWorld()
	positions := workload.Exchanging(w, 0, 0, func(rank, _ int) workload.Exchange { return s.work[rank].halo })
	compute := func(t *sched.Task, _ int) {
		if stream.IsOnCore(s.node) {
			t.Compute(0, cpu.Work{Flops: s.work[t.ID].flops})
		} else {
			stream.Simulate(t, env, s.work[t.ID].passes, s.times, min(s.PerHost, s.Size()))
		}
	}
	forces := workload.Exchanging(w, 1, 0, func(rank, _ int) workload.Exchange {
		return workload.Exchange{Receives: s.work[rank].halo.Sends, Sends: s.work[rank].halo.Receives}
	})
	energies := workload.Collective(w, collective.Call{Op: collective.Allreduce, Bytes: 2 * model.WordBytes})
	return run{s, env, s.Repeat(w, 1, positions, workload.Phase{Issue: compute}, forces, energies)}
}

func (s *Spec) Footprint() workload.Footprint {
	// A molecule has the positions of its three atoms, and the forces on them.
	return s.UniformFootprint("the molecules", 2*moleculeWords*model.WordBytes*float64(s.count)/float64(s.Size()))
}

type run struct {
	spec *Spec
	env  *workload.Env
	workload.Run
}

func (r run) Finish() (workload.Outcome, error) {
	outcome, err := r.Run.Finish()
	s := r.spec
	hosts := s.Groups()[0]
	outcome.Metrics = map[string]float64{"pairs": s.pairs}
	maps.Copy(outcome.Metrics, s.energies)
	if stream.IsOnCore(s.node) {
		stream.AddUsefulRate(&outcome, r.env, s.profile.Useful, hosts)
		return outcome, err
	}
	outcome.Metrics["words_per_iteration"] = workload.Ratio(s.profile.Memory, s.computed)
	stream.AddMetrics(&outcome, r.env, &s.profile, hosts)
	return outcome, err
}
