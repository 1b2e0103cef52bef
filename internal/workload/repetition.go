package workload

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/workload/sample"
)

// Repeat has every rank go through the phases in every step. The run's metric is step_s.
func (p *Placed) Repeat(world *mpi.World, steps int, phases ...Phase) *Repetition {
	r := &Repetition{world: world, phases: phases, steps: steps, ranks: p.ranks, sampler: sample.AllSteps(steps)}
	r.weight = sync.OnceValue(func() (sum float64) {
		for _, phase := range phases {
			if phase.Weight != nil {
				sum += phase.Weight() * float64(p.ranks)
			}
		}
		return sum
	})
	p.Launch(world, func(int) sched.Program { return &repeater{Repetition: r} })
	return r
}

// Iterate is Repeat for steps that are all alike, down to the number of their messages and bytes, so that a long run can be sampled.
func (p *Placed) Iterate(env *Env, world *mpi.World, steps int, phases ...Phase) *Repetition {
	isRandom := slices.ContainsFunc(phases, func(phase Phase) bool { return phase.IsRandom })
	r := p.Repeat(world, steps, phases...)
	r.sampler = sample.NewSteps(env.Sampling, env.Engine, steps, p.ranks, isRandom)
	return r
}

// A Repetition is the Run of an iterative program.
type Repetition struct {
	world        *mpi.World
	phases       []Phase
	steps, ranks int
	sampler      *sample.Steps
	// endedSteps is a sum over the ranks. The mean rank ended its last step at latest, after so many of the engine's events.
	endedSteps int
	engine     *sim.Engine
	latest     sim.Time
	events     int64
	// weight returns the mpi.Weight of a step's messages.
	weight func() float64
}

// A repeater is the program of one rank.
type repeater struct {
	*Repetition
	// phase is the next to issue.
	step, phase int
}

func (r *repeater) Begin(t *sched.Task) {
	r.sampler.Pass(0)
	r.advance(t)
}

func (r *repeater) Ended(t *sched.Task, _ int) { r.advance(t) }

func (r *repeater) advance(t *sched.Task) {
	for t.IsIdle() {
		if r.phase == len(r.phases) {
			r.step, r.phase = r.step+1, 0
			if r.endedSteps++; r.endedSteps%r.ranks == 0 {
				r.engine = t.Engine()
				r.latest, r.events = r.engine.Now(), r.engine.Events()
			}
			if r.sampler.Pass(r.step); r.step == r.sampler.Limit {
				return
			}
		}
		r.phases[r.phase].Issue(t, r.step)
		r.phase++
	}
}

// Progress goes by steps. The events of those that have ended tell how far the next has got, and messages do so in the first.
func (r *Repetition) Progress() float64 {
	taken := r.endedSteps / r.ranks
	steps := float64(r.sampler.Expected(taken))
	switch {
	case taken > 0:
		return min(float64(taken)*max(Ratio(float64(r.engine.Events()), float64(r.events)), 1), float64(taken+1)) / steps
	case r.world.Messages == 0:
		return 0
	default:
		return min(Ratio(r.world.Moved(), r.weight()), 1) / steps
	}
}

func (r *Repetition) SoFar() string {
	taken := r.endedSteps / r.ranks
	if taken == 0 {
		return ""
	}
	each := r.latest.Seconds() / float64(taken)
	return fmt.Sprintf("the first %s of %s took %s each; at that pace the whole run would take %s",
		units.Grouped(float64(taken)), units.Count(r.steps, "step"), units.FormatSeconds(each), units.FormatSeconds(each*float64(r.steps)))
}

func (r *Repetition) Finish() (Outcome, error) {
	outcome, err := FinishWorld(r.world)
	if err != nil {
		return outcome, err
	}
	if err := r.extrapolate(&outcome); err != nil {
		return Outcome{}, err
	}
	outcome.Metrics["step_s"] = slices.Max(outcome.Ends).Seconds() / float64(r.steps)
	return outcome, nil
}

// extrapolate adds the steps that a sampled run has skipped.
func (r *Repetition) extrapolate(outcome *Outcome) error {
	sampled, skipped := r.sampler.Extrapolate()
	if sampled == nil {
		return nil
	}
	for _, count := range []*int64{&outcome.Messages, &outcome.Bytes} {
		each := *count / int64(sampled.Simulated)
		if each > math.MaxInt64/int64(r.steps) {
			return ErrTooLarge
		}
		*count = each * int64(r.steps)
	}
	return outcome.Extend(sampled, skipped)
}
