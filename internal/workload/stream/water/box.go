package water

import (
	"cmp"
	"math"
	"slices"
)

// A Box is a parallelepiped with a corner at the origin. It is periodic along each edge that is not open.
type Box struct {
	Molecules []Molecule

	edges  [3]Vector
	isOpen [3]bool
	// Each edge runs between two faces, which have a unit normal and are a width apart.
	normals [3]Vector
	widths  Vector
}

var allOpen = [3]bool{true, true, true}

func rectangular(sides Vector) [3]Vector {
	return [3]Vector{{sides[0], 0, 0}, {0, sides[1], 0}, {0, 0, sides[2]}}
}

// newBox ignores the edges that are open. They get their lengths from enclose.
func newBox(edges [3]Vector, isOpen [3]bool) *Box {
	b := &Box{edges: edges, isOpen: isOpen}
	b.straighten()
	b.chooseOpenEdges()
	for axis, edge := range b.edges {
		normal := unit(cross(b.edges[(axis+1)%3], b.edges[(axis+2)%3]))
		b.normals[axis] = times(math.Copysign(1, dot(normal, edge)), normal)
		b.widths[axis] = b.Depth(edge, axis)
	}
	return b
}

// straighten takes whole edges off each other while that shortens them. The images stay where they were, and the nearest
// come to be among the 27. Edges that lean by half, as a rhombic dodecahedron's do, are left alone.
func (b *Box) straighten() {
	const half, mostRounds = 0.501, 100
	for range mostRounds {
		before := b.edges
		for i := range b.edges {
			for j, other := range b.edges {
				lean := dot(b.edges[i], other) / dot(other, other)
				if i != j && !b.isOpen[i] && !b.isOpen[j] && math.Abs(lean) > half {
					b.edges[i] = minus(b.edges[i], times(math.Round(lean), other))
				}
			}
		}
		if b.edges == before {
			return
		}
	}
}

// chooseOpenEdges makes each a unit vector that is square to the other edges.
func (b *Box) chooseOpenEdges() {
	var basis []Vector
	rest := func(v Vector) Vector {
		for _, known := range basis {
			v = minus(v, times(dot(v, known), known))
		}
		return v
	}
	for axis, edge := range b.edges {
		if !b.isOpen[axis] {
			basis = append(basis, unit(rest(edge)))
		}
	}
	for axis := range b.edges {
		if b.isOpen[axis] {
			candidates := []Vector{rest(Vector{1, 0, 0}), rest(Vector{0, 1, 0}), rest(Vector{0, 0, 1})}
			b.edges[axis] = unit(slices.MaxFunc(candidates, func(u, v Vector) int { return cmp.Compare(length(u), length(v)) }))
			basis = append(basis, b.edges[axis])
		}
	}
}

// Depth returns how far a place is from the face at which an edge begins. In a rectangular box that is a coordinate.
func (b *Box) Depth(place Vector, axis int) float64 { return dot(place, b.normals[axis]) }

// whole returns the image of a molecule that a box keeps.
func (b *Box) whole(m Molecule) Molecule {
	for axis, edge := range b.edges {
		if b.isOpen[axis] {
			continue
		}
		m[0] = minus(m[0], times(math.Floor(b.Depth(m[0], axis)/b.widths[axis]), edge))
		for h := 1; h < len(m); h++ {
			m[h] = minus(m[h], times(math.Round(b.Depth(minus(m[h], m[0]), axis)/b.widths[axis]), edge))
		}
	}
	return m
}

// enclose gives the open edges the lengths that hold all molecules, and moves the molecules between their faces.
func (b *Box) enclose() {
	for axis, normal := range b.normals {
		if !b.isOpen[axis] {
			continue
		}
		low, high := math.Inf(1), math.Inf(-1)
		for _, m := range b.Molecules {
			low, high = min(low, b.Depth(m[0], axis)), max(high, b.Depth(m[0], axis))
		}
		for i, m := range b.Molecules {
			for atom, place := range m {
				b.Molecules[i][atom] = minus(place, times(low, normal))
			}
		}
		b.widths[axis] = max(high-low, bond)
		b.edges[axis] = times(b.widths[axis], normal)
	}
}

// LongestCutoff is the radius within which a molecule sees at most one image of another, which is among the 27: half the
// distance to the nearest image, or the least width if that is less. It is infinite if the box is all open.
func (b *Box) LongestCutoff() float64 {
	longest := math.Inf(1)
	for image := range uint8(NoShift) {
		if b.hasImage(image) {
			longest = min(longest, length(b.Shift(image))/2)
		}
	}
	for axis, width := range b.widths {
		if !b.isOpen[axis] {
			longest = min(longest, width)
		}
	}
	return longest
}

// EquivalentSides returns the sides of a rectangular periodic box in which as many molecules, evenly spread, have about as
// many pairs. An open box has no volume to go by, so its molecules' neighbours are counted.
func (b *Box) EquivalentSides(cutoff float64) Vector {
	if b.isOpen == [3]bool{} {
		first := length(b.edges[0])
		return Vector{first, length(cross(b.edges[0], b.edges[1])) / first, b.widths[2]}
	}
	count := float64(len(b.Molecules))
	side := cutoff * cubeRoot(4*math.Pi/3*count/max(b.meanNeighbours(cutoff), 1/count))
	return Vector{side, side, side}
}
