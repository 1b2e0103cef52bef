package md

import (
	"maps"

	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/stream"
)

func (s *Spec) Start(env *workload.Env) workload.Run {
	w := env.NewWorld()
	exchange := func(t *sched.Task, tag int, from, to []border) {
		for _, b := range from {
			w.Receive(t, 0, mpi.Receive{From: b.peer, Tag: tag})
		}
		for _, b := range to {
			w.Send(t, 0, mpi.Send{To: b.peer, Tag: tag, Bytes: b.bytes})
		}
	}
	const positions, forces = 0, 1
	// In either exchange, a rank sends as much as it receives, on average.
	weight := func() (mean float64) {
		for _, own := range s.work {
			for _, b := range own.exports {
				mean += mpi.Weight(b.bytes) / float64(len(s.work))
			}
		}
		return mean
	}
	return run{s, env, s.Repeat(w, 1,
		workload.Phase{Issue: func(t *sched.Task, _ int) { exchange(t, positions, s.work[t.ID].imports, s.work[t.ID].exports) }, Weight: weight},
		workload.Phase{Issue: func(t *sched.Task, _ int) {
			if stream.IsOnCore(s.node) {
				t.Compute(0, cpu.Work{Flops: s.work[t.ID].flops})
			} else {
				stream.Simulate(t, env, s.work[t.ID].passes, s.times, min(s.PerHost, s.Size()))
			}
		}},
		workload.Phase{Issue: func(t *sched.Task, _ int) { exchange(t, forces, s.work[t.ID].exports, s.work[t.ID].imports) }, Weight: weight},
		workload.Collective(w, collective.Call{Op: collective.Allreduce, Bytes: 2 * model.WordBytes}))}
}

func (s *Spec) Footprint() workload.Footprint {
	const wordsOfMolecule = 2 * 9 // The positions of its three atoms, and the forces on them.
	return s.UniformFootprint("the molecules", wordsOfMolecule*model.WordBytes*float64(s.count)/float64(s.Size()))
}

type run struct {
	spec *Spec
	env  *workload.Env
	workload.Run
}

func (r run) Finish() (workload.Outcome, error) {
	outcome, err := r.Run.Finish()
	s := r.spec
	hosts := s.HostsNeeded()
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
