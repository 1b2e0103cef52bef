// Package water holds boxes of rigid three-site water: it reads them, generates them and finds their pairs.
// Products are rounded with float64 before they are added, so that no processor fuses the two.
package water

import "math"

// A Vector is in nm.
type Vector = [3]float64

// A Molecule is O, H, H. Its oxygen is inside the box, and its hydrogens are at the images nearest to that.
type Molecule [3]Vector

// A Model is the hydrogen's charge, and the oxygen's Lennard-Jones parameters in nm and kJ/mol.
type Model struct{ Charge, Sigma, Epsilon float64 }

const (
	// Coulomb is the electric constant, in kJ/mol nm/e2.
	Coulomb     = 138.935458
	gasConstant = 8.31446261815324e-3 // kJ/mol/K
)

var Models = map[string]Model{
	"spc":  {0.41, 0.316557, 0.650194},
	"spce": {0.4238, 0.316555789, 78.19743111 * gasConstant},
}

func minus(a, b Vector) Vector { return Vector{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }

func plus(a, b Vector) Vector { return Vector{a[0] + b[0], a[1] + b[1], a[2] + b[2]} }

func times(k float64, v Vector) Vector {
	return Vector{float64(k * v[0]), float64(k * v[1]), float64(k * v[2])}
}

func dot(a, b Vector) float64 { return float64(a[0]*b[0]) + float64(a[1]*b[1]) + float64(a[2]*b[2]) }

func length(v Vector) float64 { return math.Sqrt(dot(v, v)) }

func cross(a, b Vector) Vector {
	term := func(i, j int) float64 { return float64(a[i]*b[j]) - float64(a[j]*b[i]) }
	return Vector{term(1, 2), term(2, 0), term(0, 1)}
}

// unit divides, so that a vector along an axis gives exactly 1.
func unit(v Vector) Vector {
	r := length(v)
	return Vector{v[0] / r, v[1] / r, v[2] / r}
}
