package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
)

// startTimes holds when each member began a span, or sim.Never, in a tree that finds the latest of any range.
type startTimes struct {
	// latest has a member at each leaf, and above them the later of each two.
	latest []int32
	times  []sim.Time
	// waiting holds the operations that end when a member begins.
	waiting map[int32][]sched.Op
}

func newStartTimes(members int) *startTimes {
	s := &startTimes{latest: make([]int32, 2*members), times: make([]sim.Time, members), waiting: map[int32][]sched.Op{}}
	for member := range members {
		s.latest[members+member], s.times[member] = int32(member), sim.Never
	}
	for node := members - 1; node > 0; node-- {
		s.latest[node] = s.latest[2*node]
	}
	return s
}

func (s *startTimes) later(a, b int32) int32 {
	if s.times[b] > s.times[a] {
		return b
	}
	return a
}

func (s *startTimes) set(member int, now sim.Time) {
	s.times[member] = now
	for node := (len(s.times) + member) / 2; node > 0; node /= 2 {
		s.latest[node] = s.later(s.latest[2*node], s.latest[2*node+1])
	}
	for _, op := range s.waiting[int32(member)] {
		op.End()
	}
	delete(s.waiting, int32(member))
}

// last returns the latest time of all.
func (s *startTimes) last() sim.Time { return s.times[s.latest[1]] }

// latestOf returns the latest of so many members, round the ring from the first.
func (s *startTimes) latestOf(first, count int) int32 {
	members := len(s.times)
	first = (first%members + members) % members
	if beyond := first + count - members; beyond > 0 {
		return s.later(s.latestOf(first, count-beyond), s.latestOf(0, min(beyond, members)))
	}
	latest := int32(first)
	for low, high := members+first, members+first+count; low < high; low, high = (low+1)/2, high/2 {
		if low%2 == 1 {
			latest = s.later(latest, s.latest[low])
		}
		if high%2 == 1 {
			latest = s.later(latest, s.latest[high-1])
		}
	}
	return latest
}
