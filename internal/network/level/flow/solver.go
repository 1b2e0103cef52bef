package flow

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// tolerance is the relative change in a rate that counts as none.
const tolerance = 1e-10

// A solver keeps weighted max-min fair rates up to date as flows come and go. Each link has a fair share, which is
// infinite unless the link is saturated. After solve, within the tolerance:
//
//	rate(f) = min(peak(f), weight(f) * the least fair share on f's path)
//	load(l) <= capacity(l), with equality if l's fair share is finite
//
// So every flow below its peak has a bottleneck link, which is the condition for max-min fairness (Bertsekas and Gallager,
// Data Networks, 1992, section 6.5.2). Progressive filling would find the same rates from scratch. The solver is
// incremental: it refills one stale link at a time, with each flow capped by its other links, and where a rate changes
// it marks the flow's other saturated or overloaded links as stale. Its arrays are compact, to spare the cache.
type solver struct {
	links   []link
	classes []linkClass
	flows   []flow
	// Entry 0 stands for none.
	entries []linkEntry
	queue   sim.FIFO[int32]
	changed []int32
	demands []demand
	// crossTraffic is the share of its rate that a flow puts on the links of its route back.
	crossTraffic float64
	// prefetched keeps the compiler from removing the loads of prefetchFlows.
	prefetched int64
}

type link struct {
	load, fairShare float64
	// first is the entry of the link's latest flow.
	first int32
	// class is an index into the solver's classes, shifted left to make room for the stale bit.
	class int32
	// booked is the time until which small messages have used up their part of the link.
	booked sim.Time
}

const stale = 1

// A linkClass is what many links have in common. It also holds what planning a flow needs of their ports.
type linkClass struct {
	capacity, bandwidth float64
	latency             sim.Time
	// usesPeer is set if both directions share one capacity, which the opposite direction's link holds.
	isTrunk, usesPeer bool
}

func (s *solver) classOf(link int32) *linkClass { return &s.classes[s.links[link].class>>1] }

// An allocation is a flow as the solver sees it. Its peak is its rate on an idle network.
type allocation struct {
	// peakShare is peak / weight.
	weight, peak, peakShare, rate float64
	// The flow has so many entries from firstEntry on. The rest of those that are reserved repeat its first link.
	firstEntry, entries, reserved int32
	// forward counts the entries of the route out. Those of the route back follow.
	forward    int32
	hasChanged bool
}

// A linkEntry is a flow's place in a link's doubly linked list of flows.
type linkEntry struct{ link, flow, before, after int32 }

// A demand is a flow on the link that is being filled. Its cap is the share that its peak and its other links allow.
type demand struct {
	flow              int32
	weight, cap, rate float64
}

func (s *solver) entriesOf(f *flow) []linkEntry { return s.entries[f.firstEntry:][:f.entries] }

// add reports whether the flow's rate is final, as it is if the flow saturates no link.
func (s *solver) add(id int32) bool {
	f := &s.flows[id]
	for i := f.firstEntry; i < f.firstEntry+f.entries; i++ {
		l := &s.links[s.entries[i].link]
		s.entries[i].before, s.entries[i].after = 0, l.first
		s.entries[l.first].before, l.first = i, i
	}
	f.rate = f.weight * s.capOf(f)
	isSettled := true
	for i, entry := range s.entriesOf(f) {
		s.links[entry.link].load += float64(f.rate * s.useOf(f, int32(i)))
		s.markIfStale(entry.link)
		isSettled = isSettled && s.links[entry.link].class&stale == 0
	}
	if !isSettled {
		s.markChanged(id)
	}
	return isSettled
}

func (s *solver) remove(f *flow) {
	for i := f.firstEntry; i < f.firstEntry+f.entries; i++ {
		leaving := s.entries[i]
		l := &s.links[leaving.link]
		s.entries[leaving.after].before = leaving.before
		if leaving.before == 0 {
			l.first = leaving.after
		} else {
			s.entries[leaving.before].after = leaving.after
		}
		l.load -= float64(f.rate * s.useOf(f, i-f.firstEntry))
		if l.first == 0 {
			l.load, l.fairShare = 0, math.Inf(1)
		}
		s.markIfStale(leaving.link)
	}
	f.hasChanged = false
}

// capOf returns the share to which a flow's links and its peak hold it. Shares are compared by their bits, as integers,
// and over all the reserved entries, so that the processor has no branch to predict.
func (s *solver) capOf(f *flow) float64 {
	share := math.Float64bits(f.peakShare)
	for _, entry := range s.entries[f.firstEntry:][:f.reserved] {
		share = min(share, math.Float64bits(s.links[entry.link].fairShare))
	}
	return math.Float64frombits(share)
}

// bottleneck returns the first of a flow's links that has the least fair share.
func (s *solver) bottleneck(f *flow) int32 {
	entries := s.entriesOf(f)
	link := entries[0].link
	for _, entry := range entries[1:] {
		if s.links[entry.link].fairShare < s.links[link].fairShare {
			link = entry.link
		}
	}
	return link
}

func (s *solver) setShare(id int32, share float64, by int32) {
	f := &s.flows[id]
	rate := float64(f.weight * share)
	for i, entry := range s.entriesOf(f) {
		s.links[entry.link].load += float64((rate - f.rate) * s.useOf(f, int32(i)))
		if entry.link != by {
			s.markIfStale(entry.link)
		}
	}
	f.rate = rate
	s.markChanged(id)
}

func (s *solver) markIfStale(id int32) {
	if l := &s.links[id]; l.class&stale == 0 && (l.fairShare < math.MaxFloat64 || l.load > s.classOf(id).capacity*(1+tolerance)) {
		l.class |= stale
		s.queue.Push(id)
	}
}

func (s *solver) markChanged(id int32) {
	if f := &s.flows[id]; !f.hasChanged {
		f.hasChanged, s.changed = true, append(s.changed, id)
	}
}

// solve settles each stale link, and then visits the flows that are new or have new rates.
func (s *solver) solve(settle, visit func(id int32)) {
	for settled := 0; s.queue.Len() > 0; settled++ {
		if settled%sim.PrefetchBatch == 0 && s.queue.Len() >= longQueue {
			s.prefetchFlows()
		}
		settle(s.queue.Pop())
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

// fill finds one link's fair share by water-filling: it solves sum(weight * min(share, cap)) = capacity over the link's flows.
func (s *solver) fill(id int32) {
	l := &s.links[id]
	l.class, l.fairShare = l.class&^stale, math.Inf(1)
	demands, weight := s.demands[:0], 0.0
	for i := l.first; i != 0; i = s.entries[i].after {
		f := &s.flows[s.entries[i].flow]
		use := s.useOf(f, i-f.firstEntry)
		demands = append(demands, demand{s.entries[i].flow, f.weight * use, s.capOf(f), f.rate * use})
		weight += float64(f.weight * use)
	}
	capacity := s.classOf(id).capacity
	share := capacity / weight
	for uncapped := len(demands); share < math.MaxFloat64; {
		room, weight, left := capacity, 0.0, 0
		for _, d := range demands {
			var capped uint64 // A mask takes the place of a branch that would be hard to predict.
			if math.Float64bits(d.cap) <= math.Float64bits(share) {
				capped = math.MaxUint64
			}
			room -= math.Float64frombits(capped & math.Float64bits(d.weight*d.cap))
			weight += math.Float64frombits(^capped & math.Float64bits(d.weight))
			left += 1 + int(capped)
		}
		before := share
		if left == uncapped {
			break
		}
		share, uncapped = math.Inf(1), left
		if left > 0 {
			share = room / weight
		}
		if share <= before {
			break
		}
	}
	l.fairShare = share
	s.demands = demands
	for _, d := range demands {
		own := math.Float64frombits(min(math.Float64bits(share), math.Float64bits(d.cap)))
		if rate := d.weight * own; math.Abs(rate-d.rate) > tolerance*rate {
			s.setShare(d.flow, own, id)
		}
	}
}

// longQueue is the fewest stale links that suggest a machine too large for the cache.
const longQueue = 1024

// prefetchFlows goes down the lists of the next stale links side by side: see sim.Prefetcher.
func (s *solver) prefetchFlows() {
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
	for _, entry := range s.entriesOf(&s.flows[id]) {
		sum += int64(s.links[entry.link].first)
	}
	return sum
}
