package gravity

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

const (
	// plummerRadius gives a sphere of mass 1 an energy of -1/4.
	plummerRadius = 3 * math.Pi / 16
	// plummerMass is the inner share of the endless sphere that is drawn.
	plummerMass = 0.999
)

// Plummer draws a sphere of equal particles, with a mass of 1 that is centred on the origin. It uses no function but the
// square root, which is the same on every processor.
func Plummer(count int, seed uint64) []Particle {
	particles, rng := make([]Particle, count), sim.NewRandom(seed, "places")
	var centre Vector
	for i := 0; i < count; {
		// The mass within r is the cube of r / sqrt(1 + r^2), which is thus spread as the radii in a uniform ball are.
		if direction, square := inBall(&rng); square*math.Sqrt(square) < plummerMass {
			p := Point{direction.Times(plummerRadius / math.Sqrt(1-square)), 1 / float64(count)}
			particles[i], centre = Particle{p, int32(i)}, centre.Plus(p.Mass, p.Place)
			i++
		}
	}
	for i := range particles {
		particles[i].Place = particles[i].Place.Plus(-1, centre)
	}
	return particles
}

// PlummerVelocities draws the velocities that keep such a sphere in equilibrium and at rest.
func PlummerVelocities(particles []Particle, seed uint64) []Vector {
	velocities, random := make([]Vector, len(particles)), sim.NewRandom(seed, "velocities")
	var drift Vector
	for _, p := range particles {
		escape := math.Sqrt(2 / math.Sqrt(p.Place.Square()+plummerRadius*plummerRadius))
		for rng := random.For(uint64(p.ID)); ; {
			// The density in velocity goes as the binding energy to the power 7/2.
			share, square := inBall(&rng)
			if bound := 1 - square; rng.Fraction() < bound*bound*bound*math.Sqrt(bound) {
				velocities[p.ID] = share.Times(escape)
				break
			}
		}
		drift = drift.Plus(p.Mass, velocities[p.ID])
	}
	for id := range velocities {
		velocities[id] = velocities[id].Plus(-1, drift)
	}
	return velocities
}

// inBall draws evenly from the ball of radius 1.
func inBall(rng *sim.Random) (v Vector, square float64) {
	for {
		v = Vector{-1, -1, -1}.Plus(2, Vector{rng.Fraction(), rng.Fraction(), rng.Fraction()})
		square = v.Square()
		if square < 1 {
			return v, square
		}
	}
}
