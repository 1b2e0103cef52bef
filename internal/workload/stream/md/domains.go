package md

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/workload/stream/water"
)

// A grid cuts a box into one domain for each node. The first dimension varies fastest.
type grid [3]int

func (g grid) count() int { return g[0] * g[1] * g[2] }

func (g grid) node(at [3]int) int {
	wrap := func(axis int) int { return (at[axis]%g[axis] + g[axis]) % g[axis] }
	return wrap(0) + g[0]*(wrap(1)+g[1]*wrap(2))
}

func (g grid) place(node int) [3]int {
	return [3]int{node % g[0], node / g[0] % g[1], node / g[0] / g[1]}
}

// A split gives each molecule and each pair of a box to a node.
type split struct {
	owners []int
	pairs  [][]water.Pair
	owned  [][]int32
}

// split gives a pair between two domains to the one from which the other lies forwards, which halves what a node imports.
func (g grid) split(box *water.Box, cutoff float64) *split {
	s := &split{make([]int, len(box.Molecules)), make([][]water.Pair, g.count()), make([][]int32, g.count())}
	all := make([]int32, len(box.Molecules))
	for i := range all {
		all[i] = int32(i)
	}
	s.deal(box, g, all, 0, [3]int{})
	for _, p := range box.Pairs(cutoff) {
		if s.owners[p.I] != s.owners[p.J] {
			from, to := g.place(s.owners[p.I]), g.place(s.owners[p.J])
			for axis, step := range water.Steps(p.Image) {
				if g[axis] > 1 {
					from[axis] += g[axis] * step
				}
			}
			if slices.Compare(from[:], to[:]) > 0 {
				p = reversed(p)
			}
		}
		s.pairs[s.owners[p.I]] = append(s.pairs[s.owners[p.I]], p)
	}
	return s
}

// deal cuts along one axis after another, so that every domain has as many molecules.
func (s *split) deal(box *water.Box, g grid, molecules []int32, axis int, at [3]int) {
	if axis == len(g) {
		slices.Sort(molecules)
		s.owned[g.node(at)] = molecules
		for _, molecule := range molecules {
			s.owners[molecule] = g.node(at)
		}
		return
	}
	slices.SortFunc(molecules, along(box, axis))
	for at[axis] = range g[axis] {
		s.deal(box, g, molecules[len(molecules)*at[axis]/g[axis]:len(molecules)*(at[axis]+1)/g[axis]], axis+1, at)
	}
}

// depth is how far a molecule's oxygen is from one of the box's faces, to which the domains' walls are parallel.
func depth(box *water.Box, molecule int32, axis int) float64 {
	return box.Depth(box.Molecules[molecule][0], axis)
}

// along orders molecules by their depths.
func along(box *water.Box, axis int) func(a, b int32) int {
	return func(a, b int32) int {
		return cmp.Or(cmp.Compare(depth(box, a, axis), depth(box, b, axis)), int(a-b))
	}
}

// imports returns the other nodes' molecules that a node's pairs need, in order of their owners.
func (s *split) imports(node int) (byOwner [][]int32) {
	var all []int32
	for _, p := range s.pairs[node] {
		if s.owners[p.J] != node {
			all = append(all, p.J)
		}
	}
	slices.SortFunc(all, func(a, b int32) int {
		if s.owners[a] != s.owners[b] {
			return s.owners[a] - s.owners[b]
		}
		return int(a - b)
	})
	for all = slices.Compact(all); len(all) > 0; {
		count := 1
		for count < len(all) && s.owners[all[count]] == s.owners[all[0]] {
			count++
		}
		byOwner, all = append(byOwner, all[:count]), all[count:]
	}
	return byOwner
}
