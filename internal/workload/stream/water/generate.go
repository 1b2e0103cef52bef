package water

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// Density is the density of liquid water, in molecules a cubic nm.
const Density = 33.43

// SPC's bonds, and the cosine and sine of half the tetrahedral angle between them.
const bond, cosHalfAngle, sinHalfAngle = 0.1, 0.5773502691896258, 0.816496580927726

// Generate returns a box at Density, with sides in the proportions of shape, which must be positive.
// Its molecules are turned at random, and lie near the sites of a lattice whose vacancies are evenly spread.
func Generate(molecules int, shape Vector, seed uint64) *Box {
	const jitter = 0.2 // of the spacing, from end to end
	size := times(cubeRoot(float64(molecules)/Density/(shape[0]*shape[1]*shape[2])), shape)
	b := newBox(rectangular(size), [3]bool{})
	b.Molecules = make([]Molecule, molecules)
	counts, spacing, sites := [3]int{1, 1, 1}, size, 1
	for sites < molecules {
		axis := slices.Index(spacing[:], slices.Max(spacing[:]))
		counts[axis]++
		spacing[axis], sites = size[axis]/float64(counts[axis]), counts[0]*counts[1]*counts[2]
	}
	random := sim.NewRandom(seed, "water")
	for i := range b.Molecules {
		var oxygen Vector
		site := i * sites / molecules
		for axis, n := range counts {
			oxygen[axis] = float64((float64(site%n) + 0.5 + float64(jitter*(random.Fraction()-0.5))) * spacing[axis])
			site /= n
		}
		b.Molecules[i] = turned(oxygen, &random)
	}
	return b
}

// Stretched returns a rectangular box with other sides. Its molecules keep their sizes, and move apart or together.
func (b *Box) Stretched(sides Vector) *Box {
	stretched := newBox(rectangular(sides), b.isOpen)
	for _, m := range b.Molecules {
		for axis, oxygen := range m[0] {
			for atom := range m {
				m[atom][axis] += float64(oxygen * (sides[axis]/b.widths[axis] - 1))
			}
		}
		stretched.Molecules = append(stretched.Molecules, m)
	}
	return stretched
}

// turned returns a molecule that faces anywhere.
func turned(oxygen Vector, random *sim.Random) Molecule {
	ahead, other := direction(random), direction(random)
	across := minus(other, times(dot(other, ahead), ahead))
	middle, arm := plus(oxygen, times(bond*cosHalfAngle, ahead)), times(bond*sinHalfAngle/length(across), across)
	return Molecule{oxygen, plus(middle, arm), minus(middle, arm)}
}

// direction draws by rejection, since sines differ between processors.
func direction(random *sim.Random) Vector {
	for {
		v := Vector{random.Fraction() - 0.5, random.Fraction() - 0.5, random.Fraction() - 0.5}
		if r := length(v); 0 < r && r <= 0.5 {
			return times(1/r, v)
		}
	}
}

// cubeRoot descends by Newton's method. Unlike math.Cbrt, it gives the same bits on every processor.
func cubeRoot(v float64) float64 {
	for x := max(v, 1); ; {
		next := (x + x + v/(x*x)) / 3
		if !(next < x) {
			return x
		}
		x = next
	}
}
