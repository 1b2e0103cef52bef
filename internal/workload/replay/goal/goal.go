// Package goal runs a GOAL schedule.
package goal

import (
	"context"
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/goal"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/graph"
)

type Spec struct {
	workload.Placed
	File config.Path `key:"file,required" help:"a GOAL schedule, as text"`
	Unit sim.Time    `key:"unit,positive" default:"1 ns" help:"the unit of the times in the schedule's calc operations"`

	schedule *goal.Schedule
}

func (s *Spec) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (_ workload.Demand, err error) {
	if s.schedule, err = goal.Read(ctx, s.File.Value, s.File.Pos, warnings); err != nil {
		return workload.Demand{}, err
	}
	s.WarnOfTimedWork("to shorten the schedule's calc operations, lower workload.unit", warnings)
	return s.Need(len(s.schedule.Ranks), m)
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("a GOAL schedule of %s, with %s", units.Count(len(s.schedule.Ranks), "rank"), units.Count(s.schedule.Ops, "operation"))
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{Spec: s, Session: graph.NewSession(s.schedule.Ops), world: env.NewWorld()}
	programs := make([]rankProgram, len(s.schedule.Ranks))
	s.Launch(r.world, func(id int) sched.Program {
		rank, p := &s.schedule.Ranks[id], &programs[id]
		*p = rankProgram{r.NewPlayer(rank.Graph, p), r, rank}
		if s.schedule.WatchesStarts {
			return watcher{p}
		}
		return p
	})
	return r
}

type run struct {
	*Spec
	*graph.Session
	world *mpi.World
}

func (r *run) Finish() (workload.Outcome, error) { return workload.FinishWorld(r.world) }

// A rankProgram is the program of one rank. An operation's token is its index.
type rankProgram struct {
	graph.Player
	*run
	rank *goal.Rank
}

type watcher struct{ *rankProgram }

func (w watcher) Started(t *sched.Task, op int) { w.ReleaseAtStart(t, op) }

func (p *rankProgram) Where() diag.Pos { return diag.Pos{File: p.File.Value, Line: p.rank.Line} }

func (p *rankProgram) Issue(t *sched.Task, ready []int32, _ int32) {
	for _, i := range p.rank.InOrder(ready) {
		op, peer := &p.rank.Ops[i], int(p.rank.Peers[i])
		switch token, line := int(i), p.rank.Line+int(op.Line); op.Kind {
		case goal.Send:
			p.world.Send(t, token, mpi.Send{To: peer, Tag: int(op.Tag), Bytes: op.Amount, CPU: op.CPU, Rail: op.NIC, Line: line})
		case goal.Receive:
			p.world.Receive(t, token, mpi.Receive{From: peer, Tag: int(op.Tag), Line: line})
		case goal.Calc:
			t.ComputeOn(token, p.world.Core(t.ID, op.CPU), cpu.Work{Seconds: float64(op.Amount) * p.Unit.Seconds()})
		}
	}
}
