package hpl

import (
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
)

// A threadID names a rank's main thread, or a helper thread that communicates on a core of its own while the rank goes on. It is
// also the thread's token, and its messages' tag.
type threadID int32

const (
	mainThread threadID = iota
	rowThread
	columnThread
	// gpuThread is the queue of the rank's GPUs.
	gpuThread
	threadCount
)

// fork returns the queue of a helper thread that begins at this point of the rank's steps.
func (p *process) fork(id threadID) *stepQueue {
	forked := new(stepQueue)
	p.steps.add(step{kind: forking, count: int32(id), forked: forked})
	return forked
}

// join waits for a helper thread, if it is running.
func (q *stepQueue) join(id threadID) { q.add(step{kind: joining, count: int32(id)}) }

func (p *process) startThread(t *sched.Task, id threadID, steps []step) {
	p.hasThread[id] = true
	p.threads++
	t.Spawn(int(id), &sched.Steps{Count: len(steps), Take: func(t *sched.Task, i int) {
		if id == gpuThread {
			p.launch(t, &steps[i])
		} else {
			steps[i].communicate(t, p.world, id)
		}
	}})
}

// communicate takes an exchange or a barrier.
func (s *step) communicate(t *sched.Task, world *mpi.World, on threadID) {
	if s.kind == synchronising {
		t.AwaitBarrier(0, s.barrier, int(s.count))
		return
	}
	if s.from != noRank {
		world.Receive(t, 0, mpi.Receive{From: int(s.from), Tag: int(on)})
	}
	if s.to != noRank {
		world.Send(t, 0, mpi.Send{To: int(s.to), Tag: int(on), Bytes: s.bytes, Times: int(s.count), CPU: uint8(min(on, 1))})
	}
}
