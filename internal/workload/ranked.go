package workload

import (
	"context"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
)

// Ranked is for a program that runs on any number of ranks.
type Ranked struct {
	Placed
	Ranks int `key:"ranks,positive" max:"2097152" help:"by default, as many as the machine has places for"`
}

func (r *Ranked) Prepare(_ context.Context, m *model.Machine, _ *diag.Warnings) (Demand, error) {
	return r.Need(r.Ranks, m)
}

// A Phase issues some operations of a rank in a step. The next begins when all of them have ended.
type Phase func(t *exec.Task, step int)

// Repeat has every rank go through the phases in each of so many steps. The run's metric is step_s.
func (p *Placed) Repeat(world *mpi.World, steps int, phases ...Phase) Run {
	r := &repetition{world: world, steps: steps, phases: float64(steps) * float64(len(phases)) * float64(p.ranks)}
	take := func(t *exec.Task, i int) {
		r.begun++
		phases[i%len(phases)](t, i/len(phases))
	}
	p.Launch(world, func(int) exec.Program { return &exec.Steps{Count: steps * len(phases), Take: take} })
	return r
}

type repetition struct {
	world         *mpi.World
	steps         int
	begun, phases float64
}

func (r *repetition) Progress() float64 { return r.begun / r.phases }

func (r *repetition) Finish() (Outcome, error) {
	outcome, err := FinishWorld(r.world)
	if err == nil {
		outcome.Metrics["step_s"] = slices.Max(outcome.Ends).Seconds() / float64(r.steps)
	}
	return outcome, err
}

// WarnOfFreeWork is for a workload that has flops to do.
func WarnOfFreeWork(m *model.Machine, flops float64, warnings *diag.Warnings) {
	if m.Node.Speed == 0 && flops > 0 {
		warnings.Addf("computing takes no time, since the machine has no node.speed: try --set 'machine.node.speed=10 Gflop/s'")
	}
}
