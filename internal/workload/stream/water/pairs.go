package water

import (
	"cmp"
	"slices"
)

// A Pair says that molecule I, moved by the shift of Image, is near J.
type Pair struct {
	I, J  int32
	Image uint8
}

// A box has an image on every side, edge and corner. Image 26-k is the opposite of k.
const (
	Images  = 27
	NoShift = 13
)

// Steps returns how many boxes away an image is along each edge.
func Steps(image uint8) [3]int {
	k := int(image)
	return [3]int{k%3 - 1, k/3%3 - 1, k/9 - 1}
}

// Shift returns what moves a molecule into an image.
func (b *Box) Shift(image uint8) (shift Vector) {
	for axis, step := range Steps(image) {
		shift = plus(shift, times(float64(step), b.edges[axis]))
	}
	return shift
}

// hasImage is false for an image beyond an open face.
func (b *Box) hasImage(image uint8) bool {
	for axis, step := range Steps(image) {
		if step != 0 && b.isOpen[axis] {
			return false
		}
	}
	return true
}

// Pairs returns the molecules whose oxygens are closer than a cutoff of at most LongestCutoff.
// As in GROMACS, I < J, and the order is by I, then Image, then J.
func (b *Box) Pairs(cutoff float64) []Pair {
	if !(cutoff > 0) {
		return nil
	}
	var pairs []Pair
	g := newGrid(b, cutoff)
	for i := range b.Molecules {
		first := len(pairs)
		pairs = g.appendPairs(pairs, int32(i), int32(i+1))
		slices.SortFunc(pairs[first:], func(p, q Pair) int { return cmp.Or(cmp.Compare(p.Image, q.Image), cmp.Compare(p.J, q.J)) })
	}
	return pairs
}

// meanNeighbours returns how many others are within a cutoff of a molecule, from an even sample.
func (b *Box) meanNeighbours(cutoff float64) float64 {
	const mostSampled = 500
	var pairs []Pair
	g, found, sampled := newGrid(b, cutoff), 0, 0
	for i := 0; i < len(b.Molecules); i += 1 + len(b.Molecules)/mostSampled {
		pairs = g.appendPairs(pairs[:0], int32(i), 0)
		found, sampled = found+len(pairs), sampled+1
	}
	return float64(found) / float64(sampled)
}

// A grid sorts molecules into cells wider than the cutoff, so that a pair is in adjoining cells. The cells are skewed as the box is.
type grid struct {
	*Box
	cutoff  float64
	counts  [3]int
	members [][]int32
}

func newGrid(b *Box, cutoff float64) *grid {
	const margin = 1 + 1e-9 // against rounding at a cell's wall
	g, most := &grid{Box: b, cutoff: cutoff}, float64(len(b.Molecules)+1)
	for axis, side := range b.widths {
		g.counts[axis] = int(max(1, min(side/(cutoff*margin), most)))
	}
	// More cells than molecules would only cost memory.
	for n := g.counts[:]; float64(n[0])*float64(n[1])*float64(n[2]) > most; {
		n[slices.Index(n, slices.Max(n))] /= 2
	}
	g.members = make([][]int32, g.counts[0]*g.counts[1]*g.counts[2])
	for i, m := range b.Molecules {
		k := g.index(g.cell(m[0]))
		g.members[k] = append(g.members[k], int32(i))
	}
	return g
}

// appendPairs adds the pairs of molecule i with the others from a first one on.
func (g *grid) appendPairs(pairs []Pair, i, first int32) []Pair {
	oxygen := g.Molecules[i][0]
	home := g.cell(oxygen)
	for direction := range uint8(Images) {
		cell, image := g.beside(home, direction)
		if !g.hasImage(image) {
			continue
		}
		shift := g.Shift(image)
		for _, j := range g.members[g.index(cell)] {
			if j < first || j == i {
				continue
			}
			if d := plus(minus(oxygen, g.Molecules[j][0]), shift); dot(d, d) < g.cutoff*g.cutoff {
				pairs = append(pairs, Pair{i, j, image})
			}
		}
	}
	return pairs
}

func (g *grid) cell(place Vector) (cell [3]int) {
	for axis, n := range g.counts {
		cell[axis] = max(0, min(int(g.Depth(place, axis)/g.widths[axis]*float64(n)), n-1))
	}
	return cell
}

func (g *grid) index(cell [3]int) int { return cell[0] + g.counts[0]*(cell[1]+g.counts[1]*cell[2]) }

// beside returns the next cell in a direction, and the image that brings the first cell up to it.
func (g *grid) beside(cell [3]int, direction uint8) ([3]int, uint8) {
	image, weights := NoShift, [3]int{1, 3, 9}
	for axis, step := range Steps(direction) {
		cell[axis] += step
		if cell[axis] < 0 || cell[axis] == g.counts[axis] {
			cell[axis] -= step * g.counts[axis]
			image -= step * weights[axis]
		}
	}
	return cell, uint8(image)
}
