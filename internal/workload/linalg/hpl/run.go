package hpl

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	format "github.com/cutthrough-sim/cutthrough/internal/formats/hpl"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type run struct {
	*Spec
	env    *workload.Env
	world  *mpi.World
	trials []*trial
	// All ranks meet between two trials.
	between sched.Barrier
	// planned counts the panels that ranks have turned to, out of all.
	planned, all float64
}

// A trial is a case as it runs.
type trial struct {
	Case
	panels       int
	began, ended sim.Time
	peak         float64
	// A row has a meeting for even panels and one for odd, since a column that one broadcast leaves out goes on to the next.
	rows    [][2]sched.Barrier
	columns []sched.Barrier
	// shapes holds the products by which a panel of each width is factored.
	shapes map[int][]cpu.Product
	timers timers
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{Spec: s, env: env, world: env.NewWorld()}
	env.Usage.Mark(usage.Factoring)
	for _, c := range s.cases {
		t := &trial{Case: c, panels: units.CeilDiv(c.N, c.NB), shapes: map[int][]cpu.Product{}}
		r.trials = append(r.trials, t)
		r.all += float64(t.panels) * float64(c.P*c.Q)
	}
	s.Launch(r.world, func(int) sched.Program { return &process{run: r} })
	return r
}

func (r *run) Progress() float64 { return r.planned / r.all }

func (r *run) Finish() (workload.Outcome, error) {
	outcome, err := workload.FinishWorld(r.world)
	details := new(Details)
	outcome.Details = details
	for _, t := range r.trials {
		seconds := (t.ended - t.began).Seconds()
		rate := workload.Ratio(format.Flops(t.N), seconds)
		details.Runs = append(details.Runs, Row{Variant: r.variant(t.Case), N: t.N, NB: t.NB, P: t.P, Q: t.Q, Seconds: seconds, Gflops: rate / 1e9})
		if rate/1e9 > outcome.Metrics["gflops"] {
			outcome.Metrics["gflops"], outcome.Metrics["efficiency"] = rate/1e9, rate/t.peak
			if r.isTimed {
				details.Breakdown = t.breakdown()
			}
		}
	}
	for _, timer := range details.Breakdown {
		outcome.Metrics[timer.Metric] = timer.Seconds
	}
	return outcome, err
}
