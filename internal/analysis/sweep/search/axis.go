package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// An axis is a key's values. Quantities lie evenly from 0 to 1 in order of size; other values are all equally far apart.
type axis struct {
	// order lists the values from the least, and rank is its inverse.
	order, rank []int
	isOrdered   bool
}

func newAxis(values []string) axis {
	a := axis{order: make([]int, len(values)), rank: make([]int, len(values)), isOrdered: true}
	sizes := make([]float64, len(values))
	for i, value := range values {
		q, err := units.Parse(value)
		a.order[i], sizes[i] = i, q.Value
		a.isOrdered = a.isOrdered && err == nil
	}
	slices.SortStableFunc(a.order, func(i, j int) int { return cmp.Compare(sizes[i], sizes[j]) })
	for rank, i := range a.order {
		a.rank[i] = rank
	}
	return a
}

func (a *axis) distance(i, j int) float64 {
	switch {
	case i == j:
		return 0
	case a.isOrdered:
		return math.Abs(float64(a.rank[i]-a.rank[j])) / float64(len(a.rank)-1)
	}
	return 1
}

// step returns a value near another: often the next, and at times far off.
func (a *axis) step(from int, random *sim.Random) int {
	if !a.isOrdered {
		return random.Below(len(a.order))
	}
	length := int(math.Pow(float64(len(a.order)), random.Fraction()*random.Fraction()))
	return a.order[min(max(a.rank[from]+length*(2*random.Below(2)-1), 0), len(a.order)-1)]
}
