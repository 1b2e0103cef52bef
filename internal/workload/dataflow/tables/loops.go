package tables

import "slices"

// slowestLoop returns the actors of the feedback loop that needs the most seconds for each iteration, if that is over a
// least time. A loop with a delay of d may take d periods to go round. Each piece counts with its quickest transfer in the run.
func (r *run) slowestLoop(ofActor, ofFiring []float64, least float64) (loop []*actor, seconds float64) {
	if !r.hasDelays() {
		return nil, least
	}
	times := r.timesOfEveryBlock(ofActor, ofFiring)
	edges := slices.DeleteFunc(slices.Clone(r.edges), func(e *edge) bool {
		_, hasCarried := r.quickest[e]
		return !hasCarried || times[e.from.id] < 0 || times[e.to.id] < 0 || e.Turns > 1 && e.to.firesAlways(ofActor[e.to.id])
	})
	duration := func(e *edge) float64 { return (times[e.to.id] + r.quickest[e].Seconds()) * float64(e.to.repeats) }
	// Each cycle that is longer than the best so far allows becomes the best (Lawler, 1976).
	for seconds = least; ; {
		allowed := seconds * (1 + 1e-9)
		cycle := positiveCycle(len(r.actors), edges, func(e *edge) float64 { return duration(e) - float64(allowed*float64(e.delay)) })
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

func (s *Spec) hasDelays() bool {
	return slices.ContainsFunc(s.edges, func(e *edge) bool { return !isPrompt(e) })
}

func (a *actor) firesAlways(firings float64) bool { return firings >= float64(a.repeats)*(1-1e-9) }

// timesOfEveryBlock returns the seconds that every block spends at each actor, or -1 if some blocks may pass it by. A block
// goes to one of the hosts of a stage that take turns, so those count with the quickest.
func (s *Spec) timesOfEveryBlock(ofActor, ofFiring []float64) []float64 {
	times := slices.Clone(ofFiring)
	for _, a := range s.actors {
		if a.firesAlways(ofActor[a.id]) {
			continue
		}
		var firings float64
		for _, peer := range s.actors {
			if peer.Name == a.Name && !peer.firesAlways(ofActor[peer.id]) {
				firings, times[a.id] = firings+ofActor[peer.id], min(times[a.id], ofFiring[peer.id])
			}
		}
		if a.Name == "" || !a.firesAlways(firings) {
			times[a.id] = -1
		}
	}
	return times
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
