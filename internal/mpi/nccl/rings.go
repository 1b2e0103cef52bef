package nccl

import (
	"fmt"
	"math"
	"slices"
)

// A ringEdge says which share of the rings through some GPUs of a domain leads from one to another, by their places.
type ringEdge struct {
	from, to int
	share    float64
}

const (
	// directRings is how many rings share the data on uneven direct links.
	directRings = 12
	// mostSearchSteps bounds the search for rings, as NCCL bounds its own.
	mostSearchSteps = 1 << 16
)

// ringsThrough returns the edges of the rings through two or more GPUs of a domain.
func (l *Library) ringsThrough(members []int32) []ringEdge {
	if !l.fabric.HasDirectLinks() {
		return ringInOrder(len(members))
	}
	bandwidths := make([][]float64, len(members))
	for i, from := range members {
		for _, to := range members {
			bandwidths[i] = append(bandwidths[i], float64(l.fabric.DirectBandwidth(from, to)))
		}
	}
	key := fmt.Sprint(bandwidths)
	if l.rings[key] == nil {
		l.rings[key] = ringsOnLinks(bandwidths)
	}
	return l.rings[key]
}

// ringBandwidth returns the nominal bandwidth of those rings together.
func (l *Library) ringBandwidth(members []int32) float64 {
	if !l.fabric.HasDirectLinks() {
		return l.gpuBandwidth
	}
	least := math.Inf(1)
	for _, e := range l.ringsThrough(members) {
		bandwidth := l.fabric.DirectBandwidth(members[e.from], members[e.to])
		if bandwidth == 0 {
			bandwidth = l.machine.ScaleUp.Link.Bandwidth // Another GPU forwards.
		}
		least = min(least, float64(bandwidth)/e.share)
	}
	return least
}

func ringInOrder(gpus int) []ringEdge {
	edges := make([]ringEdge, gpus)
	for i := range edges {
		edges[i] = ringEdge{i, (i + 1) % gpus, 1}
	}
	return edges
}

// ringsOnLinks lays rings along direct links, each where the earlier ones have left the most room. If no ring keeps to the
// links, one goes through the GPUs in order, and others forward for it.
func ringsOnLinks(bandwidths [][]float64) (edges []ringEdge) {
	gpus := len(bandwidths)
	shares := make([][]float64, gpus)
	for from := range shares {
		shares[from] = make([]float64, gpus)
	}
	if isEvenMesh(bandwidths) {
		for from := range shares {
			shares[from] = slices.Repeat([]float64{1 / float64(gpus-1)}, gpus)
		}
	} else if cycles := findCycles(bandwidths); cycles != nil {
		layRings(cycles, bandwidths, shares)
	} else {
		return ringInOrder(gpus)
	}
	for from := range shares {
		for to, share := range shares[from] {
			if share > 0 && from != to {
				edges = append(edges, ringEdge{from, to, share})
			}
		}
	}
	return edges
}

func isEvenMesh(bandwidths [][]float64) bool {
	for from := range bandwidths {
		for to, bandwidth := range bandwidths[from] {
			if from != to && (bandwidth == 0 || bandwidth != bandwidths[0][1]) {
				return false
			}
		}
	}
	return true
}

// findCycles lists ways to visit every GPU once along links, and return.
func findCycles(bandwidths [][]float64) (cycles [][]int) {
	steps := 0
	var extend func(path []int)
	extend = func(path []int) {
		last := path[len(path)-1]
		if len(path) == len(bandwidths) && bandwidths[last][0] > 0 {
			cycles = append(cycles, slices.Clone(path))
		}
		steps++
		for next, bandwidth := range bandwidths[last] {
			if bandwidth > 0 && steps < mostSearchSteps && !slices.Contains(path, next) {
				extend(append(path, next))
			}
		}
	}
	extend([]int{0})
	return cycles
}

func layRings(cycles [][]int, bandwidths, shares [][]float64) {
	const share = 1.0 / directRings
	for range directRings {
		best, leastWorst, leastTotal := cycles[0], math.Inf(1), math.Inf(1)
		for _, cycle := range cycles {
			var worst, total float64
			for i, from := range cycle {
				to := cycle[(i+1)%len(cycle)]
				load := (shares[from][to] + share) / bandwidths[from][to]
				worst, total = max(worst, load), total+load
			}
			if worst < leastWorst || worst == leastWorst && total < leastTotal {
				best, leastWorst, leastTotal = cycle, worst, total
			}
		}
		for i, from := range best {
			shares[from][best[(i+1)%len(best)]] += share
		}
	}
}
