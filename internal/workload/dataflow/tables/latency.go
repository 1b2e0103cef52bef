package tables

import (
	"math"
	"slices"
)

// LeastLatency returns a lower bound on the worst latency of a block, in seconds, without a run. It counts each firing's time, which
// the caller gives for a mean input, and the bytes on the hosts' own links; but no waiting for other traffic or earlier blocks.
func (s *Spec) LeastLatency(timeOf func(role *Role, host int32, bytes float64) float64) (latency float64) {
	const mostIterations = 16
	type firing struct{ actor, number int }
	endless, ends := s.newSchedule(true), map[firing]float64{}
	var end func(a *actor, number int) float64
	end = func(a *actor, number int) float64 {
		if seconds, isKnown := ends[firing{a.id, number}]; isKnown || a.Source != nil {
			return seconds
		}
		var bytes, crossing, whole float64
		first := math.Inf(1)
		for _, e := range a.in {
			// Latency runs from the newest of the blocks that are taken together.
			newest := (number+1)*e.takes - 1
			if !e.isTimed() || !e.sends(newest) || !endless.has(e.from, newest) {
				continue
			}
			sent := end(e.from, newest)
			bytes, whole = bytes+float64(e.Size), max(whole, sent+s.sendingTime(e, newest))
			if !e.isLocal() {
				crossing, first = crossing+float64(e.Size), min(first, sent)
			}
		}
		if crossing > 0 {
			whole = max(whole, first+crossing/float64(s.fabric.Link[a.host].Bandwidth))
		}
		ends[firing{a.id, number}] = whole + timeOf(a.Role, a.host, bytes)
		return ends[firing{a.id, number}]
	}
	for iteration := range min(s.cycle(), mostIterations) {
		for _, a := range s.actors {
			if last := (iteration+1)*a.repeats - 1; a.isLast() && endless.has(a, last) {
				latency = max(latency, end(a, last))
			}
		}
	}
	return latency
}

// sendingTime returns the seconds until an edge's piece of a block has left its host, after those that precede it in the table.
func (s *Spec) sendingTime(e *edge, number int) (seconds float64) {
	if e.isLocal() {
		return 0
	}
	f := s.fabric
	for _, earlier := range e.from.out[:slices.Index(e.from.out, e)+1] {
		if earlier.sends(number) && !earlier.isLocal() {
			seconds += float64(earlier.Size)/float64(f.Link[e.from.host].Bandwidth) + float64(float64(f.Packets(int64(earlier.Size)))*f.Startup.Seconds())
		}
	}
	return seconds
}
