package topology

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// landmarkCount is enough that, on a torus of a few dimensions, some landmark lies on a shortest path between any two far leaves.
const landmarkCount = 128

// A survey holds the distances from each switch to some leaves, its landmarks. A path through a landmark bounds the distance
// between two leaves, which spares a search from most leaves of a mesh or a torus.
type survey struct {
	*Trunks
	landmarks []int32
	distances [][landmarkCount]int32
	// longest is the greatest distance between two leaves that is known.
	longest int32
	// lucky is the landmark that last gave a short path.
	lucky int
}

// boundByLandmarks returns a distance between two leaves, and all the leaves that may be further than that from another.
func (t *Trunks) boundByLandmarks() (longest int, doubtful []int32) {
	// Where paths are shorter than this, most pairs are nearly the furthest, and a wave has few steps anyway.
	const longPath = 12
	if len(t.Leaves) <= landmarkCount {
		return 0, t.Leaves
	}
	var search Search
	search.From(t, t.Leaves[0], nil)
	if search.Steps[t.furthestLeaf(&search)] < longPath || slices.ContainsFunc(t.Leaves, func(s int32) bool { return search.Steps[s] < 0 }) {
		return 0, t.Leaves
	}
	s := newSurvey(t, &search)
	var around [landmarkCount][]int32
	for _, leaf := range t.Leaves {
		distances := s.distances[leaf][:]
		nearest := slices.Index(distances, slices.Min(distances))
		around[nearest] = append(around[nearest], leaf)
	}
	for i, landmark := range s.landmarks {
		search.From(t, landmark, nil)
		doubtful = append(doubtful, slices.DeleteFunc(around[i], func(leaf int32) bool { return s.isNearAll(leaf, &search) })...)
	}
	return int(s.longest), doubtful
}

func (t *Trunks) furthestLeaf(search *Search) int32 {
	i := len(search.Order) - 1
	for !t.HasEnds[search.Order[i]] {
		i--
	}
	return search.Order[i]
}

// newSurvey goes on from a search. Its first landmarks are each the furthest from the one before, which most often finds the longest
// distance. The rest are at random: they bear on how soon the answer comes, and not on what it is.
func newSurvey(t *Trunks, search *Search) *survey {
	const sweeps = 4
	s, rng := &survey{Trunks: t, distances: make([][landmarkCount]int32, len(t.HasEnds))}, sim.NewRandom(0, "landmarks")
	for i := range landmarkCount {
		landmark := t.Leaves[rng.Below(len(t.Leaves))]
		if i < sweeps {
			landmark = t.furthestLeaf(search)
		}
		search.From(t, landmark, nil)
		for _, leaf := range t.Leaves {
			s.distances[leaf][i] = search.Steps[leaf]
		}
		s.landmarks, s.longest = append(s.landmarks, landmark), max(s.longest, search.Steps[t.furthestLeaf(search)])
	}
	return s
}

// isNearAll reports whether a leaf is sure to be within the longest distance of every other, given a search from a landmark near it.
func (s *survey) isNearAll(leaf int32, near *Search) bool {
	for i, other := range slices.Backward(near.Order) {
		if near.Steps[leaf]+near.Steps[other] <= s.longest {
			break
		}
		// Beyond a part of the switches, a wave is the faster way to tell.
		if i < len(near.Order)*7/8 || s.HasEnds[other] && !s.hasShortPath(leaf, other) {
			return false
		}
	}
	return true
}

func (s *survey) hasShortPath(a, b int32) bool {
	for range landmarkCount {
		if s.distances[a][s.lucky]+s.distances[b][s.lucky] <= s.longest {
			return true
		}
		s.lucky = (s.lucky + 1) % landmarkCount
	}
	return false
}
