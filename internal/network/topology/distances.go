package topology

import (
	"cmp"
	"math/bits"
	"slices"
)

// Distances returns the cables between a node and every other, or -1, and the reachable nodes from near to far.
func (g *Graph) Distances(from int32) (distance, order []int32) {
	distance = slices.Repeat([]int32{-1}, int(g.Nodes()))
	distance[from], order = 0, append(make([]int32, 0, g.Nodes()), from)
	for i := 0; i < len(order); i++ {
		for port, end := g.Ports(order[i]); port < end; port++ {
			if next := g.Neighbour(port); next != Unused && distance[next] < 0 {
				distance[next], order = distance[order[i]]+1, append(order, next)
			}
		}
	}
	return distance, order
}

// Diameter returns the most switches on a shortest path between two ends.
func (g *Graph) Diameter() int {
	g = g.ScaleOut()
	g.measureOnce.Do(g.measure)
	return g.diameter
}

func (g *Graph) measure() {
	longest, doubtful := g.Trunks().boundByLandmarks()
	wave := g.Trunks().NewWave()
	for leaves := range wave.Batches(doubtful) {
		for wave.Start(leaves); wave.Step(); {
			if wave.Steps > longest && wave.IsAtLeaf() {
				longest = wave.Steps
			}
		}
	}
	g.diameter = longest + 1
}

// IsStretched reports whether removing cables has left some two ends further apart.
func (g *Graph) IsStretched() bool {
	g.stretchOnce.Do(func() { g.isStretched = g.Whole != nil && g.lagsBehind(g.Whole) })
	return g.isStretched
}

// lagsBehind reports whether a search from some leaf reaches another later than it does in a graph with more cables.
func (g *Graph) lagsBehind(whole *Graph) bool {
	now, before := g.Trunks().NewWave(), whole.Trunks().NewWave()
	isLate := func(s int32) bool { return now.HasEnds[s] && before.Front[s]&^now.Seen[s] != 0 }
	for leaves := range now.Batches(now.Leaves) {
		now.Start(leaves)
		for before.Start(leaves); before.Step(); {
			if now.Step(); slices.ContainsFunc(before.Reached, isLate) {
				return true
			}
		}
	}
	return false
}

// Heights ranks the switches, with those highest that are nearest to all the leaves. That finds the levels of a fat tree from its
// cables, even if some are missing or a spine has hosts of its own.
func (g *Graph) Heights() []int32 {
	remoteness := g.Trunks().remoteness()
	level, order, heights := g.levels()[g.Ends:], make([]int32, g.Switches()), make([]int32, g.Switches())
	for s := range g.Switches() {
		order[s] = s
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(remoteness[b]-remoteness[a], level[a]-level[b], int(a-b)) })
	for height, s := range order {
		heights[s] = int32(height)
	}
	return heights
}

// remoteness sums each switch's distances from an even sample of the leaves.
func (t *Trunks) remoteness() []int {
	sums, sample := make([]int, len(t.HasEnds)), make([]int32, min(len(t.Leaves), waveSearches))
	for i := range sample {
		sample[i] = t.Leaves[i*len(t.Leaves)/len(sample)]
	}
	wave := t.NewWave()
	for wave.Start(sample); wave.Step(); {
		for _, s := range wave.Reached {
			sums[s] += wave.Steps * bits.OnesCount64(wave.Front[s])
		}
	}
	return sums
}

// HasValley reports whether any shortest path between two leaves descends and later climbs.
func (g *Graph) HasValley(heights []int32) bool {
	wave := g.Trunks().NewWave()
	// These hold the searches that have come to each switch by some path that descended, or that then climbed too.
	descended, climbedAgain := make([]uint64, g.Switches()), make([]uint64, g.Switches())
	for leaves := range wave.Batches(wave.Leaves) {
		clear(descended)
		clear(climbedAgain)
		for wave.Start(leaves); wave.Step(); {
			for _, to := range wave.Reached {
				for _, from := range wave.Neighbours(to) {
					came := wave.Front[to] & wave.Behind[from]
					climbedAgain[to] |= came & climbedAgain[from]
					if heights[to] < heights[from] {
						descended[to] |= came
					} else {
						climbedAgain[to] |= came & descended[from]
					}
				}
				if wave.HasEnds[to] && climbedAgain[to] != 0 {
					return true
				}
			}
		}
	}
	return false
}
