package tables

import "slices"

// slowestLoop returns the actors of the feedback loop that needs the most seconds for each iteration, if that is over a
// least time. A loop with a delay of d may take d periods to go round. The times are those of one firing of each actor, or -1
// for one that does not fire for every block.
func (s *Spec) slowestLoop(times []float64, least float64) (loop []*actor, seconds float64) {
	edges := slices.DeleteFunc(slices.Clone(s.edges), func(e *edge) bool { return e.Turns > 1 || times[e.from.id] < 0 || times[e.to.id] < 0 })
	if !slices.ContainsFunc(edges, func(e *edge) bool { return e.delay > 0 }) {
		return nil, least
	}
	duration := func(e *edge) float64 { return (times[e.to.id] + s.transferTime(e)) * float64(e.to.repeats) }
	// Each cycle that is longer than the best so far allows becomes the best (Lawler, 1976).
	for seconds = least; ; {
		allowed := seconds * (1 + 1e-9)
		cycle := positiveCycle(len(s.actors), edges, func(e *edge) float64 { return duration(e) - float64(allowed*float64(e.delay)) })
		var sum, delay float64
		var actors []*actor
		for _, e := range cycle {
			sum, delay, actors = sum+duration(e), delay+float64(e.delay), append(actors, e.to)
		}
		if cycle == nil || sum/delay <= seconds {
			return loop, seconds
		}
		loop, seconds = actors, sum/delay
	}
}

// transferTime returns the least seconds that a piece takes on its route.
func (s *Spec) transferTime(e *edge) (seconds float64) {
	for _, hop := range e.route {
		seconds = max(seconds, float64(e.Size)/float64(min(s.fabric.Link[hop.Port].Bandwidth, s.fabric.Link[e.from.host].Bandwidth)))
	}
	return seconds
}

// positiveCycle returns a cycle whose weights sum to more than 0, or nil. It is Bellman and Ford's method, which finds one among
// the edges by which the longest paths came.
func positiveCycle(actors int, edges []*edge, weight func(*edge) float64) []*edge {
	longest, cameBy := make([]float64, actors), make([]*edge, actors)
	for range actors + 1 {
		var changed *actor
		for _, e := range edges {
			if length := longest[e.from.id] + weight(e); length > longest[e.to.id] {
				longest[e.to.id], cameBy[e.to.id], changed = length, e, e.to
			}
		}
		if changed == nil {
			break
		}
		var path []*edge
		seen := map[*actor]int{}
		for a := changed; cameBy[a.id] != nil; a = cameBy[a.id].from {
			if at, isSeen := seen[a]; isSeen {
				slices.Reverse(path[at:])
				return path[at:]
			}
			seen[a], path = len(path), append(path, cameBy[a.id])
		}
	}
	return nil
}
