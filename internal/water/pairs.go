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

// steps returns how many boxes away an image is along each axis.
func steps(image uint8) [3]int {
	k := int(image)
	return [3]int{k%3 - 1, k/3%3 - 1, k/9 - 1}
}

// Shift returns what moves a molecule into an image.
func (b *Box) Shift(image uint8) (shift Vector) {
	for axis, step := range steps(image) {
		shift[axis] = float64(float64(step) * b.Size[axis])
	}
	return shift
}

// Pairs returns the molecules whose oxygens are closer than a cutoff of at most half the shortest side.
// As in GROMACS, I < J, and the order is by I, then Image, then J.
func (b *Box) Pairs(cutoff float64) []Pair {
	if !(cutoff > 0) {
		return nil
	}
	var pairs []Pair
	g := newGrid(b, cutoff)
	for i, m := range b.Molecules {
		first, home := len(pairs), g.cell(m[0])
		for direction := range uint8(Images) {
			cell, image := g.beside(home, direction)
			shift := b.Shift(image)
			for _, j := range g.members[g.index(cell)] {
				if int(j) <= i {
					continue
				}
				if d := plus(minus(m[0], b.Molecules[j][0]), shift); dot(d, d) < cutoff*cutoff {
					pairs = append(pairs, Pair{int32(i), j, image})
				}
			}
		}
		slices.SortFunc(pairs[first:], func(p, q Pair) int { return cmp.Or(cmp.Compare(p.Image, q.Image), cmp.Compare(p.J, q.J)) })
	}
	return pairs
}

// A grid sorts molecules into cells wider than the cutoff, so that a pair is in adjoining cells.
type grid struct {
	size    Vector
	counts  [3]int
	members [][]int32
}

func newGrid(b *Box, cutoff float64) *grid {
	const margin = 1 + 1e-9 // against rounding at a cell's wall
	g, most := &grid{size: b.Size}, float64(len(b.Molecules)+1)
	for axis, side := range b.Size {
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

func (g *grid) cell(place Vector) (cell [3]int) {
	for axis, n := range g.counts {
		cell[axis] = min(int(place[axis]/g.size[axis]*float64(n)), n-1)
	}
	return cell
}

func (g *grid) index(cell [3]int) int { return cell[0] + g.counts[0]*(cell[1]+g.counts[1]*cell[2]) }

// beside returns the next cell in a direction, and the image that brings the first cell up to it.
func (g *grid) beside(cell [3]int, direction uint8) ([3]int, uint8) {
	image, weights := NoShift, [3]int{1, 3, 9}
	for axis, step := range steps(direction) {
		if cell[axis] += step; cell[axis] < 0 || cell[axis] == g.counts[axis] {
			cell[axis] -= step * g.counts[axis]
			image -= step * weights[axis]
		}
	}
	return cell, uint8(image)
}
