package hpl

import (
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
)

// A strand is a rank's main line of steps, or a thread beside it. Its number is its token and its messages' tag.
type threadID int32

const (
	mainThread threadID = iota
	rowThread
	columnThread
	threadCount
)

// A thread hides communication. It takes its steps on a core of its own, while its rank goes on.
type thread struct {
	stepQueue
	threadID
	world *mpi.World
}

// fork returns the stepQueue of a thread that begins at this point of the rank's steps.
func (p *process) fork(s threadID) *stepQueue {
	child := &thread{threadID: s, world: p.world}
	p.steps.add(step{kind: forking, thread: child})
	return &child.stepQueue
}

// join waits for a strand's thread, if it has one.
func (q *stepQueue) join(s threadID) { q.add(step{kind: joining, count: int32(s)}) }

func (h *thread) Ended(t *sched.Task, _ int) { h.Begin(t) }

func (h *thread) Begin(t *sched.Task) {
	for ; t.IsIdle() && h.next < len(h.steps); h.next++ {
		h.steps[h.next].communicate(t, h.world, h.threadID)
	}
}

// communicate takes an exchange or a meeting.
func (s *step) communicate(t *sched.Task, world *mpi.World, on threadID) {
	if s.kind == synchronising {
		t.Meet(0, s.barrier, int(s.count))
		return
	}
	if s.from != noRank {
		world.Receive(t, 0, mpi.Receive{From: int(s.from), Tag: int(on)})
	}
	if s.to != noRank {
		world.Send(t, 0, mpi.Send{To: int(s.to), Tag: int(on), Bytes: s.bytes, Times: int(s.count), CPU: uint8(min(on, 1))})
	}
}
