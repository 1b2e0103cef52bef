package flow

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/timeline"
)

// tolerance is the relative change in a rate that counts as none.
const tolerance = 1e-10

// A solver keeps weighted max-min rates up to date as flows come and go.
//
// Each link has a water level, infinite unless it is full, and a flow's rate is its weight times the lowest level on
// its path. After a change, a link's level is found again with each flow capped by its other links. Where that changes
// a rate, the flow's other links follow if they are full or overfull, until none is left.
type solver struct {
	links   []link
	stale   sim.FIFO[*link]
	changed []*share
	caps    []float64
}

type link struct {
	capacity, load, level float64
	users                 []user
	port                  int32
	isStale               bool
	// In a recorded run, drawn is how far its lane has been drawn, and lastLeft the latest flow to leave it.
	drawn    sim.Time
	lastLeft timeline.Flow
}

// A share is a flow as the solver sees it. Its peak is the least capacity on its path.
type share struct {
	seats              []seat
	weight, peak, rate float64
	hasChanged         bool
	owner              *flow
}

// A seat and a user point at each other by index, so that either can be removed at once.
type seat struct {
	link *link
	user int32
}

type user struct {
	share *share
	seat  int32
}

func (s *solver) add(f *share) {
	for i := range f.seats {
		l := f.seats[i].link
		f.seats[i].user, l.users = int32(len(l.users)), append(l.users, user{f, int32(i)})
	}
	s.setRate(f, f.weight*f.capAway(nil), nil)
}

func (s *solver) remove(f *share) {
	for i := range f.seats {
		l, index := f.seats[i].link, f.seats[i].user
		last := l.users[len(l.users)-1]
		l.users[index], last.share.seats[last.seat].user = last, index
		if l.users, l.load = l.users[:len(l.users)-1], l.load-f.rate; len(l.users) == 0 {
			l.load, l.level = 0, math.Inf(1)
		}
		s.check(l)
	}
	f.hasChanged = false
}

// capAway returns the level to which a flow's other links, and its peak, hold it.
func (f *share) capAway(from *link) float64 {
	level := f.peak / f.weight
	for _, seat := range f.seats {
		if l := seat.link; l.level < level && l != from {
			level = l.level
		}
	}
	return level
}

func (s *solver) setRate(f *share, rate float64, by *link) {
	for _, seat := range f.seats {
		if seat.link.load += rate - f.rate; seat.link != by {
			s.check(seat.link)
		}
	}
	if f.rate = rate; !f.hasChanged {
		f.hasChanged, s.changed = true, append(s.changed, f)
	}
}

func (s *solver) check(l *link) {
	if !l.isStale && (l.level < math.MaxFloat64 || l.load > l.capacity*(1+tolerance)) {
		l.isStale = true
		s.stale.Push(l)
	}
}

// solve returns the flows that are new or have new rates. The list is good until the next change.
func (s *solver) solve() []*share {
	for s.stale.Len() > 0 {
		l := s.stale.Pop()
		l.isStale = false
		s.fill(l)
	}
	// A flow that has left may be listed, or listed twice if its struct is in use again.
	live := s.changed[:0]
	for _, f := range s.changed {
		if f.hasChanged {
			f.hasChanged, live = false, append(live, f)
		}
	}
	s.changed = s.changed[:0]
	return live
}

// fill finds a link's level: it rises until the flows that are not capped below it have taken what the others leave.
func (s *solver) fill(l *link) {
	s.caps = s.caps[:0]
	for _, u := range l.users {
		s.caps = append(s.caps, u.share.capAway(l))
	}
	level := 0.0
	for before := -1.0; level > before && level < math.MaxFloat64; {
		room, weight := l.capacity, 0.0
		for i, u := range l.users {
			if s.caps[i] <= level {
				room -= float64(u.share.weight * s.caps[i])
			} else {
				weight += u.share.weight
			}
		}
		if before, level = level, math.Inf(1); weight > 0 {
			level = room / weight
		}
	}
	l.level = level
	for i, u := range l.users {
		if f, rate := u.share, u.share.weight*min(level, s.caps[i]); math.Abs(rate-f.rate) > tolerance*rate {
			s.setRate(f, rate, l)
		}
	}
}
