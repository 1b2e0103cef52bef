// Package montecarlo is a population of random walkers: each step does uneven work, sums the results, and evens out
// the walkers.
package montecarlo

import (
	"context"
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Ranked
	Steps     int         `key:"steps,positive" default:"1" help:"the number of steps"`
	Work      units.Flops `key:"work,required" help:"what a rank computes in a step, on average"`
	Spread    float64     `key:"spread" default:"0" max:"0.3" help:"the standard deviation of a rank's work in a step, as a share of the mean, such as 5%"`
	Allreduce units.Bytes `key:"allreduce" default:"64 B" help:"the size of the allreduce that sums each step's results"`
	Walkers   units.Bytes `key:"walkers" default:"0" help:"the bytes of walkers that each rank sends at the end of a step, to the rank a random distance ahead"`
}

func (s *Spec) Prepare(_ context.Context, m *model.Machine, _ *diag.Warnings) (workload.Demand, error) {
	return s.PrepareToCompute(m, float64(s.Work))
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("%s of Monte Carlo on %s, each of about %s", units.Count(s.Steps, "step"), units.Count(s.Size(), "rank"), units.Format(float64(s.Work), "flop"))
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	w, rng, ranks := env.NewWorld(), sim.NewRandom(env.Seed, "walkers"), s.Size()
	walk := func(t *sched.Task, step int) {
		draw := rng.For(uint64(step)).For(uint64(t.ID))
		t.Compute(0, cpu.Work{Flops: float64(s.Work) * max(1+float64(s.Spread*draw.Normal()), 0)})
	}
	sum := workload.Collective(w, collective.Call{Op: collective.Allreduce, Bytes: int64(s.Allreduce)})
	phases := []workload.Phase{{Issue: walk}, sum}
	balance := func(t *sched.Task, step int) {
		draw := rng.For(uint64(step))
		ahead := 1 + draw.Below(ranks-1)
		w.Receive(t, 0, mpi.Receive{From: (int(t.ID) + ranks - ahead) % ranks})
		w.Send(t, 0, mpi.Send{To: (int(t.ID) + ahead) % ranks, Bytes: int64(s.Walkers)})
	}
	if s.Walkers > 0 && ranks > 1 {
		phases = append(phases, workload.Phase{Issue: balance, IsRandom: true, Weight: func() float64 { return mpi.Weight(int64(s.Walkers)) }})
	}
	return s.Iterate(env, w, s.Steps, phases...)
}
