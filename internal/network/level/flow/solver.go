package flow

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// tolerance is the relative change in a rate that counts as none.
const tolerance = 1e-10

// A solver keeps weighted max-min rates up to date as flows come and go.
//
// Each link has a water level, infinite unless it is full, and a flow's rate is its weight times the lowest level on
// its path. After a change, a link's level is found again with each flow capped by its other links. Where that changes
// a rate, the flow's other links follow if they are full or overfull, until none is left.
//
// A large machine's time goes in waiting for memory, so all this lies in a few compact arrays.
type solver struct {
	links []link
	sorts []sort
	flows []flow
	// entries begins with one that stands for none.
	entries []linkEntry
	queue   sim.FIFO[int32]
	changed []int32
	users   []user
	// crossTraffic is the share of its rate that a flow puts on the links of its route back.
	crossTraffic float64
	// prefetched keeps the compiler from removing the loads of prefetchUsers.
	prefetched int64
}

type link struct {
	load, level float64
	// first is the entry of its latest user.
	first int32
	// sort is its place in the solver's sorts, shifted left to make room for the bit that says that it is stale.
	sort int32
}

const stale = 1

// A sort is what many links have in common. It also holds what planning a flow needs of their ports.
type sort struct {
	capacity, bandwidth float64
	latency             sim.Time
	// usesPeer is set if it takes the capacity of the opposite direction, as well as that does.
	isTrunk, usesPeer bool
}

func (s *solver) sortOf(link int32) *sort { return &s.sorts[s.links[link].sort>>1] }

// A share is a flow as the solver sees it. Its peak is the least capacity on its path.
type share struct {
	// top is the level at which it has its peak.
	weight, peak, top, rate float64
	// Its entries are so many from the first, in a stretch that has room for more. Those repeat its first link.
	firstSeat, entries, room int32
	// Its entries on the route back follow so many others.
	forward    int32
	hasChanged bool
}

// A entry is a flow's place in a link's list of users.
type linkEntry struct{ link, flow, before, after int32 }

type user struct {
	flow              int32
	weight, cap, rate float64
}

func (s *solver) seatsOf(f *flow) []linkEntry { return s.entries[f.firstSeat:][:f.entries] }

// add reports whether the flow's rate is settled, as it is if it fills no link.
func (s *solver) add(id int32) bool {
	f := &s.flows[id]
	for i := f.firstSeat; i < f.firstSeat+f.entries; i++ {
		l := &s.links[s.entries[i].link]
		s.entries[i].before, s.entries[i].after = 0, l.first
		s.entries[l.first].before, l.first = i, i
	}
	f.rate = f.weight * s.capOf(f)
	isSettled := true
	for i, entry := range s.seatsOf(f) {
		s.links[entry.link].load += float64(f.rate * s.useOf(f, int32(i)))
		s.check(entry.link)
		isSettled = isSettled && s.links[entry.link].sort&stale == 0
	}
	if !isSettled {
		f.hasChanged, s.changed = true, append(s.changed, id)
	}
	return isSettled
}

func (s *solver) remove(f *flow) {
	for i := f.firstSeat; i < f.firstSeat+f.entries; i++ {
		leaving := s.entries[i]
		l := &s.links[leaving.link]
		s.entries[leaving.after].before = leaving.before
		if leaving.before == 0 {
			l.first = leaving.after
		} else {
			s.entries[leaving.before].after = leaving.after
		}
		l.load -= float64(f.rate * s.useOf(f, i-f.firstSeat))
		if l.first == 0 {
			l.load, l.level = 0, math.Inf(1)
		}
		s.check(leaving.link)
	}
	f.hasChanged = false
}

// capOf returns the level to which a flow's links, and its peak, hold it. Levels are compared as the integers that
// their bits spell, and over all the flow's room, so that the processor has no branch to guess.
func (s *solver) capOf(f *flow) float64 {
	level := math.Float64bits(f.top)
	for _, entry := range s.entries[f.firstSeat:][:f.room] {
		level = min(level, math.Float64bits(s.links[entry.link].level))
	}
	return math.Float64frombits(level)
}

func (s *solver) setLevel(id int32, level float64, by int32) {
	f := &s.flows[id]
	rate := float64(f.weight * level)
	for i, entry := range s.seatsOf(f) {
		s.links[entry.link].load += float64((rate - f.rate) * s.useOf(f, int32(i)))
		if entry.link != by {
			s.check(entry.link)
		}
	}
	f.rate = rate
	if !f.hasChanged {
		f.hasChanged, s.changed = true, append(s.changed, id)
	}
}

func (s *solver) check(id int32) {
	if l := &s.links[id]; l.sort&stale == 0 && (l.level < math.MaxFloat64 || l.load > s.sortOf(id).capacity*(1+tolerance)) {
		l.sort |= stale
		s.queue.Push(id)
	}
}

// solve visits the flows that are new or have new rates.
func (s *solver) solve(visit func(id int32)) {
	for filled := 0; s.queue.Len() > 0; filled++ {
		if filled%sim.PrefetchBatch == 0 && s.queue.Len() >= longQueue {
			s.prefetchUsers()
		}
		s.fill(s.queue.Pop())
	}
	// A flow that has left may be listed, or listed twice if its place is in use again.
	for _, id := range s.changed {
		if f := &s.flows[id]; f.hasChanged {
			f.hasChanged = false
			visit(id)
		}
	}
	s.changed = s.changed[:0]
}

// fill finds a link's level: it rises until the flows that are not capped below it have taken what the others leave.
func (s *solver) fill(id int32) {
	l := &s.links[id]
	l.sort, l.level = l.sort&^stale, math.Inf(1)
	users, weight := s.users[:0], 0.0
	for i := l.first; i != 0; i = s.entries[i].after {
		f := &s.flows[s.entries[i].flow]
		use := s.useOf(f, i-f.firstSeat)
		users, weight = append(users, user{s.entries[i].flow, f.weight * use, s.capOf(f), f.rate * use}), weight+float64(f.weight*use)
	}
	capacity := s.sortOf(id).capacity
	level := capacity / weight
	for uncapped := len(users); level < math.MaxFloat64; {
		room, weight, left := capacity, 0.0, 0
		for _, u := range users {
			var taken, wanted uint64
			if math.Float64bits(u.cap) <= math.Float64bits(level) {
				taken = math.MaxUint64
			}
			taken, wanted, left = taken&math.Float64bits(u.weight*u.cap), ^taken&math.Float64bits(u.weight), left+1+int(taken)
			room, weight = room-math.Float64frombits(taken), weight+math.Float64frombits(wanted)
		}
		before := level
		if left == uncapped {
			break
		} else if level, uncapped = math.Inf(1), left; left > 0 {
			level = room / weight
		}
		if level <= before {
			break
		}
	}
	l.level, s.users = level, users
	for _, u := range users {
		own := math.Float64frombits(min(math.Float64bits(level), math.Float64bits(u.cap)))
		if rate := u.weight * own; math.Abs(rate-u.rate) > tolerance*rate {
			s.setLevel(u.flow, own, id)
		}
	}
}

// longQueue is the fewest stale links that suggest a machine too large for the cache.
const longQueue = 1024

// prefetchUsers goes down the lists of the next stale links side by side: see sim.Prefetcher.
func (s *solver) prefetchUsers() {
	var entries [sim.PrefetchBatch]int32
	for i := range entries {
		entries[i] = s.links[*s.queue.At(i)].first
	}
	for left := int32(1); left != 0; {
		left = 0
		for i, at := range entries {
			s.prefetched += int64(s.flows[s.entries[at].flow].entries)
			entries[i] = s.entries[at].after
			left |= entries[i]
		}
	}
}

func (s *solver) prefetchLinks(id int32) (sum int64) {
	for _, entry := range s.seatsOf(&s.flows[id]) {
		sum += int64(s.links[entry.link].first)
	}
	return sum
}
