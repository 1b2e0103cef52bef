// Package pingpong times messages between two hosts.
package pingpong

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Placed
	Bytes      units.Bytes `key:"size,required" help:"the size of each message"`
	BothWays   bool        `key:"both_ways" default:"false" help:"both ranks send at once"`
	Iterations int         `key:"iterations,positive" default:"1" help:"the number of round trips, or of exchanges with both_ways"`
}

func (s *Spec) Prepare(_ context.Context, m *model.Machine, _ *diag.Warnings) (workload.Demand, error) {
	if err := s.RefuseThreads("a ping-pong has two ranks and computes nothing"); err != nil {
		return workload.Demand{}, err
	}
	s.PerHost = cmp.Or(s.PerHost, 1)
	return s.Need(2, m)
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("ping-pong of %s between two ranks", s.Bytes)
}

func (s *Spec) Work(outcome workload.Outcome, _ float64) workload.Work {
	return workload.Work{Amount: float64(outcome.Bytes), Unit: "byte"}
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{Spec: s, world: env.NewWorld()}
	s.Launch(r.world, func(int) sched.Program { return &sched.Steps{Count: r.legs(), Take: r.issue} })
	return r
}

type run struct {
	*Spec
	world *mpi.World
}

// legs returns how many one-way times the run takes.
func (r *run) legs() int {
	if r.BothWays {
		return r.Iterations
	}
	return 2 * r.Iterations
}

func (r *run) Progress() float64 {
	return r.world.Moved() / (2 * float64(r.Iterations) * mpi.Weight(int64(r.Bytes)))
}

func (r *run) Finish() (workload.Outcome, error) {
	outcome, err := workload.FinishWorld(r.world)
	if err == nil {
		end := slices.Max(outcome.Ends)
		outcome.Metrics["one_way_s"] = end.Seconds() / float64(r.legs())
		// Messages that cost nothing have no bandwidth, though the loggp level gives each a tick.
		if end > sim.Time(r.legs()) {
			outcome.Metrics["bytes_per_s"] = float64(outcome.Bytes) / end.Seconds()
		}
	}
	return outcome, err
}

func (r *run) issue(t *sched.Task, leg int) {
	isSender, other := leg%2 == int(t.ID), 1-int(t.ID)
	if r.BothWays || !isSender {
		r.world.Receive(t, 0, mpi.Receive{From: other})
	}
	if r.BothWays || isSender {
		r.world.Send(t, 0, mpi.Send{To: other, Bytes: int64(r.Bytes)})
	}
}

func (*Spec) MetricNames() []string { return []string{"one_way_s", "bytes_per_s"} }
