// Package gravity holds particles that attract each other, with G = 1: where they come from, the tree that sorts them,
// and how they move. It knows nothing of machines, nor the law of the force.
//
// Each product that is added to something is converted first. That forbids fused multiply-adds, whose rounding would
// differ between processors.
package gravity

type Vector [3]float64

// Plus returns v and so many times another.
func (v Vector) Plus(times float64, other Vector) Vector {
	return Vector{v[0] + float64(times*other[0]), v[1] + float64(times*other[1]), v[2] + float64(times*other[2])}
}

func (v Vector) Times(factor float64) Vector { return Vector{}.Plus(factor, v) }

// Square returns the square of the vector's length.
func (v Vector) Square() float64 {
	return float64(v[0]*v[0]) + float64(v[1]*v[1]) + float64(v[2]*v[2])
}

// A Point is a mass at a place: a particle, or the centre of mass of several.
type Point struct {
	Place Vector
	Mass  float64
}

// PointWords is how many numbers a point is.
const PointWords = 4

func (p *Point) AppendTo(words []float64) []float64 {
	return append(words, p.Place[0], p.Place[1], p.Place[2], p.Mass)
}

// A Particle keeps its ID, which counts from 0, however a tree reorders it.
type Particle struct {
	Point
	ID int32
}

// A Field is what a particle feels of all the others, for each unit of its mass.
type Field struct {
	Acceleration Vector
	Potential    float64
}

// A System is particles in any order, and their velocities and fields by ID.
type System struct {
	Particles  []Particle
	Velocities []Vector
	Fields     []Field
}

// Leapfrog takes a step of kick, drift and kick. The fields must be up to date, and evaluate must make them so again.
func (s *System) Leapfrog(step float64, evaluate func() error) error {
	s.kick(step / 2)
	for i := range s.Particles {
		p := &s.Particles[i]
		p.Place = p.Place.Plus(step, s.Velocities[p.ID])
	}
	if err := evaluate(); err != nil {
		return err
	}
	s.kick(step / 2)
	return nil
}

func (s *System) kick(time float64) {
	for id, field := range s.Fields {
		s.Velocities[id] = s.Velocities[id].Plus(time, field.Acceleration)
	}
}

// Energies counts each pair once.
func (s *System) Energies() (kinetic, potential float64) {
	for _, p := range s.Particles {
		kinetic += float64(p.Mass / 2 * s.Velocities[p.ID].Square())
		potential += float64(p.Mass / 2 * s.Fields[p.ID].Potential)
	}
	return kinetic, potential
}
