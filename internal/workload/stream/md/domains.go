package md

import (
	"cmp"
	"maps"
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

func (g grid) coordinates(node int) [3]int {
	return [3]int{node % g[0], node / g[0] % g[1], node / g[0] / g[1]}
}

// A decomposition gives each molecule and each pair of a box to a node.
type decomposition struct {
	owners []int
	pairs  [][]water.Pair
	owned  [][]int32
}

// decompose gives a pair between two domains to the one from which the other lies forwards (the half-shell method).
func (g grid) decompose(box *water.Box, cutoff float64) *decomposition {
	d := &decomposition{make([]int, len(box.Molecules)), make([][]water.Pair, g.count()), make([][]int32, g.count())}
	all := make([]int32, len(box.Molecules))
	for i := range all {
		all[i] = int32(i)
	}
	d.assign(box, g, all, 0, [3]int{})
	for _, p := range box.Pairs(cutoff) {
		if d.owners[p.I] != d.owners[p.J] {
			from, to := g.coordinates(d.owners[p.I]), g.coordinates(d.owners[p.J])
			for axis, step := range water.Steps(p.Image) {
				if g[axis] > 1 {
					from[axis] += g[axis] * step
				}
			}
			if slices.Compare(from[:], to[:]) > 0 {
				p = reversed(p)
			}
		}
		d.pairs[d.owners[p.I]] = append(d.pairs[d.owners[p.I]], p)
	}
	return d
}

// assign cuts along one axis after another, so that every domain has as many molecules.
func (d *decomposition) assign(box *water.Box, g grid, molecules []int32, axis int, at [3]int) {
	if axis == len(g) {
		slices.Sort(molecules)
		d.owned[g.node(at)] = molecules
		for _, molecule := range molecules {
			d.owners[molecule] = g.node(at)
		}
		return
	}
	slices.SortFunc(molecules, along(box, axis))
	for at[axis] = range g[axis] {
		d.assign(box, g, molecules[len(molecules)*at[axis]/g[axis]:len(molecules)*(at[axis]+1)/g[axis]], axis+1, at)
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
func (d *decomposition) imports(node int) (byOwner [][]int32) {
	needed := map[int][]int32{}
	for _, p := range d.pairs[node] {
		if owner := d.owners[p.J]; owner != node {
			needed[owner] = append(needed[owner], p.J)
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(needed)) {
		slices.Sort(needed[owner])
		byOwner = append(byOwner, slices.Compact(needed[owner]))
	}
	return byOwner
}
