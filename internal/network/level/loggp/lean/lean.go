// Package lean runs a plain GOAL schedule on a plain LogGP machine: one rank on each host, with one core and one
// interface, no noise and no recording. It does in a few arrays what exec, mpi and loggp do together, event for event,
// and tests hold it to them. A schedule that does not end well is left to them to explain.
package lean

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/formats/goal"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/level/loggp"
)

// A Run's totals are for reading.
type Run struct {
	Messages, Bytes, LargestMessage int64
	// Ended counts the operations that have.
	Ended int

	engine   *sim.Engine
	machine  *model.LogGP
	schedule *goal.Schedule
	unit     sim.Time

	ranks []rank
	// jobs[0] stands for none, and unused is the first of a list of free ones.
	jobs   []job
	unused int32
	// marks has a place for each operation, from 1 on. Until that is issued it counts the edges that no longer hold it
	// back. For a posted receive it is the place of the next.
	marks []int32
	ready []int32
	// unmatched counts the messages that wait for a receive.
	unmatched  int
	hasGivenUp bool

	// notices from heard on are yet to be given to their ranks.
	notices   []notice
	heard     int
	isTelling bool

	loggp.Turns
	// costs are those of the last size that was asked for.
	costs costs

	telling, waking, deciding sim.Kind
}

// A notice says that an operation has started or ended.
type notice struct {
	rank, op int32
	isStart  bool
}

// Start takes the unit of the schedule's calcs.
func Start(engine *sim.Engine, machine *model.LogGP, s *goal.Schedule, unit sim.Time) *Run {
	r := &Run{engine: engine, machine: machine, schedule: s, unit: unit, ranks: make([]rank, len(s.Ranks)), jobs: make([]job, 1, 1+2*len(s.Ranks)), marks: make([]int32, 1+s.Ops), costs: costs{bytes: -1}}
	r.telling = engine.OnAct(func(_, _ int32) { r.isTelling = false; r.tell() })
	launching := engine.OnAct(func(id, _ int32) { r.notices = append(r.notices, notice{rank: id, op: launch}); r.tell() })
	r.waking = engine.OnAct(r.wake)
	r.deciding = engine.OnDecision(func(_, _ int32) { r.decide(); r.tell() })
	for id, ops := 0, 0; id < len(r.ranks); id, ops = id+1, ops+len(s.Ranks[id].Ops) {
		r.ranks[id].wakes, r.ranks[id].opsBefore = sim.Never, int32(ops)
		engine.At(0, launching, int32(id), 0)
	}
	return r
}

// Finish returns each rank's end, or nil if an operation or a message is left over.
func (r *Run) Finish() []sim.Time {
	if r.hasGivenUp || r.Ended < r.schedule.Ops || r.unmatched > 0 || r.Bytes < 0 {
		return nil
	}
	ends := make([]sim.Time, len(r.ranks))
	for id := range ends {
		ends[id] = r.ranks[id].finish
	}
	return ends
}

// launch is the operation of a rank's first notice.
const launch = -1

func (r *Run) started(rank, op int32) {
	if r.schedule.WatchesStarts {
		r.notices = append(r.notices, notice{rank, op, true})
	}
}

func (r *Run) ended(rank, op int32) { r.notices = append(r.notices, notice{rank, op, false}) }

// tell gives out notices, and leaves the rest of a long chain to the next round.
func (r *Run) tell() {
	if r.isTelling {
		return
	}
	for end := len(r.notices) + sched.LongestChain; r.heard < min(end, len(r.notices)); r.heard++ {
		r.hear(r.notices[r.heard])
	}
	r.isTelling = r.heard < len(r.notices)
	if r.isTelling {
		r.engine.At(r.engine.Now(), r.telling, 0, 0)
	} else {
		r.notices, r.heard = r.notices[:0], 0
	}
}

// hear issues the operations that a notice releases.
func (r *Run) hear(n notice) {
	block := &r.schedule.Ranks[n.rank]
	ops, ready := block.Ops, r.ready[:0]
	if n.op == launch {
		r.issue(n.rank, block, block.First)
		return
	}
	if !n.isStart {
		r.Ended, r.ranks[n.rank].finish = r.Ended+1, r.engine.Now()
	}
	for _, e := range block.EdgesFrom(int(n.op)) {
		if e.FromStart() == n.isStart && (ops[e.To()].Waits == 1 || r.meet(n.rank, e.To(), ops[e.To()].Waits)) {
			ready = append(ready, int32(e.To()))
		}
	}
	r.ready = ready
	r.issue(n.rank, block, block.InOrder(ready))
}

func (r *Run) issue(id int32, block *goal.Rank, ready []int32) {
	for _, i := range ready {
		if op := &block.Ops[i]; op.Kind == goal.Receive {
			r.post(id, block, i)
		} else {
			r.submit(id, i, block.Peers[i], op)
		}
	}
}

// meet counts an edge to an operation, and reports whether it was the last of so many.
func (r *Run) meet(id int32, op int, edges int32) bool {
	met := &r.marks[int(r.ranks[id].opsBefore)+op+1]
	*met++
	return *met == edges
}
