package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
)

// In a real ring a delay travels one member in each round, and in a steady one only one member in each span. So a member also
// waits for those whose data would have reached it by now: before each span for any that came late to the collective, and
// after the last for any that began any span late.
type ringDelays struct {
	// isInRing is set from the start of a ring's span until the waiting after it is over.
	isInRing bool
	// goesBothWays is set if a delay travels against the data too, as it does where a send waits for its receive.
	goesBothWays bool
	// The starts of so many of the last spans have been checked. Data takes travel to cross those, and they hold the member until due.
	checked     int
	travel, due sim.Time
}

// awaitDelays reports whether the member must wait after its latest span, and if so starts an operation that does.
func (s *steadyMember) awaitDelays(w *World, t *sched.Task, isLeaving bool) bool {
	spans, now := s.spans[:s.begun], w.runtime.Now()
	first, latest := spans[0], spans[len(spans)-1]
	rounds := latest.before + latest.count
	if rounds == len(spans) {
		return false // Nothing has been merged.
	}
	// A lead of under half a span is no delay, and to hold it back would put members in step that are not.
	if harmless := first.starts.times[s.number] + first.hop()/2; !isLeaving && s.due == 0 && first.starts.last() > harmless {
		start := s.latestStart(t, first, rounds, latest.count)
		if start == sim.Never {
			return true
		}
		if start > harmless {
			s.due = start + s.travelled
		}
	}
	for ; isLeaving && s.checked < len(spans); s.checked++ {
		from := spans[len(spans)-1-s.checked]
		if from.starts != nil && from.starts.last() > max(s.due, now)-s.travel-from.hop() {
			start := s.latestStart(t, from, rounds-from.before, from.count)
			if start == sim.Never {
				return true
			}
			s.due = max(s.due, start+s.travel+from.hop())
		}
		s.travel += from.hop()
	}
	if s.due > now {
		w.runtime.Delay(s.due-now, t.Host, roundTheRing, sched.Func(t.Open(0).End))
	}
	return s.due > now
}

// latestStart returns when the last of some members began a span. The farthest of them is so many hops away. If one has yet to
// begin it, the result is sim.Never, and an operation waits for that member.
func (s *steadyMember) latestStart(t *sched.Task, of *span, farthest, members int) sim.Time {
	late := of.starts.latestOf(s.number-farthest, members)
	if s.goesBothWays {
		late = of.starts.later(late, of.starts.latestOf(s.number+farthest-members+1, members))
	}
	if of.starts.times[late] == sim.Never {
		of.starts.waiting[late] = append(of.starts.waiting[late], t.Open(0))
	}
	return of.starts.times[late]
}

// hop returns how long data takes, on average, to move one member on in every round of a span.
func (s *span) hop() sim.Time { return sim.FromSeconds(s.hops / float64(max(s.flows, 1))) }
