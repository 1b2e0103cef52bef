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
	env      *workload.Env
	world    *mpi.World
	caseRuns []*caseRun
	// between is the barrier of all ranks between two cases.
	between sched.Barrier
	// planned counts the panels that ranks have turned to, out of all.
	planned, all float64
}

// A caseRun is a case as it runs.
type caseRun struct {
	Case
	panels       int
	began, ended sim.Time
	peak         float64
	// A row has one barrier for even panels and one for odd, since a column that one broadcast leaves out goes on to the next.
	rows    [][2]sched.Barrier
	columns []sched.Barrier
	// shapes holds the products by which a panel of each width is factored.
	shapes map[int][]cpu.Product
	timers timers
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{Spec: s, env: env, world: env.NewWorld()}
	env.Usage.Mark(usage.Factoring)
	for _, one := range s.cases {
		c := &caseRun{Case: one, panels: units.CeilDiv(one.N, one.NB), shapes: map[int][]cpu.Product{}}
		r.caseRuns = append(r.caseRuns, c)
		r.all += float64(c.panels) * float64(c.P*c.Q)
	}
	s.Launch(r.world, func(int) sched.Program { return &process{run: r} })
	return r
}

func (r *run) Progress() float64 { return r.planned / r.all }

func (r *run) Finish() (workload.Outcome, error) {
	outcome, err := workload.FinishWorld(r.world)
	details := new(Details)
	outcome.Details = details
	for _, c := range r.caseRuns {
		seconds := (c.ended - c.began).Seconds()
		rate := workload.Ratio(format.Flops(c.N), seconds)
		details.Runs = append(details.Runs, Row{Variant: r.variant(c.Case), N: c.N, NB: c.NB, P: c.P, Q: c.Q, Seconds: seconds, Gflops: rate / 1e9})
		if rate/1e9 > outcome.Metrics["gflops"] {
			outcome.Metrics["gflops"], outcome.Metrics["efficiency"] = rate/1e9, rate/c.peak
			if r.isTimed {
				details.Breakdown = c.breakdown()
			}
		}
	}
	for _, timer := range details.Breakdown {
		outcome.Metrics[timer.Metric] = timer.Seconds
	}
	return outcome, err
}
