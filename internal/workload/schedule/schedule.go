// Package schedule runs a GOAL schedule.
package schedule

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/formats/goal"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/node"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Placed
	File document.Path `key:"file,required" help:"a GOAL schedule, as text"`
	Unit sim.Time      `key:"unit,positive" default:"1 ns" help:"of the times of its calcs"`

	schedule *goal.Schedule
}

func (s *Spec) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (_ workload.Demand, err error) {
	if s.schedule, err = goal.Read(ctx, s.File.Value, s.File.Pos, warnings); err != nil {
		return workload.Demand{}, err
	}
	return s.Need(len(s.schedule.Ranks), m)
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("a GOAL schedule of %s, with %s", units.Count(len(s.schedule.Ranks), "rank"), units.Count(s.schedule.Ops, "operation"))
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	r := &run{Spec: s, world: env.NewWorld()}
	players, met := make([]player, len(s.schedule.Ranks)), make([]int32, s.schedule.Ops)
	s.Launch(r.world, func(id int) exec.Program {
		rank := &s.schedule.Ranks[id]
		players[id], met = player{r, rank, met[:len(rank.Ops)]}, met[len(rank.Ops):]
		if s.schedule.WatchesStarts {
			return watcher{&players[id]}
		}
		return &players[id]
	})
	return r
}

type run struct {
	*Spec
	world *mpi.World
	ended int
	ready []int
}

func (r *run) Progress() float64                 { return float64(r.ended) / float64(r.schedule.Ops) }
func (r *run) Finish() (workload.Outcome, error) { return workload.FinishWorld(r.world) }

// A player is the program of one rank. An operation's token is its index.
type player struct {
	*run
	rank *goal.Rank
	// met counts, for each operation, the edges that no longer hold it back.
	met []int32
}

type watcher struct{ *player }

func (w watcher) Started(t *exec.Task, op int) { w.release(t, op, true) }

func (p *player) Where() diag.Pos { return diag.Pos{File: p.File.Value, Line: p.rank.Line} }

func (p *player) Begin(t *exec.Task) {
	for i := range p.rank.Ops {
		if p.rank.Ops[i].Waits == 0 {
			p.ready = append(p.ready, i)
		}
	}
	p.issue(t)
}

func (p *player) Ended(t *exec.Task, op int) {
	p.ended++
	p.release(t, op, false)
}

func (p *player) release(t *exec.Task, op int, atStart bool) {
	for _, e := range p.rank.EdgesFrom(op) {
		if e.FromStart() == atStart {
			if p.met[e.To()]++; p.met[e.To()] == p.rank.Ops[e.To()].Waits {
				p.ready = append(p.ready, e.To())
			}
		}
	}
	p.issue(t)
}

func (p *player) issue(t *exec.Task) {
	ops := p.rank.Ops
	if len(p.ready) > 1 {
		slices.SortStableFunc(p.ready, func(a, b int) int { return cmp.Compare(ops[a].Kind, ops[b].Kind) })
	}
	for _, i := range p.ready {
		switch op := &ops[i]; op.Kind {
		case goal.Send:
			p.world.Send(t, i, mpi.Send{To: int(op.Peer), Tag: int(op.Tag), Bytes: op.Amount, CPU: op.CPU, Rail: op.NIC, Line: int(op.Line)})
		case goal.Receive:
			p.world.Receive(t, i, mpi.Receive{From: int(op.Peer), Tag: int(op.Tag), Line: int(op.Line)})
		case goal.Calc:
			t.ComputeOn(i, p.world.Core(t.ID, op.CPU), node.Work{Seconds: float64(op.Amount) * p.Unit.Seconds()})
		}
	}
	p.ready = p.ready[:0]
}
