package streammd

import (
	"fmt"
	"math"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/input"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/water"
)

// plainForces goes through all pairs. With no screening it is Coulomb's law.
func plainForces(box *water.Box, cutoff, screening float64) (forces []float64, energy float64) {
	m := water.Models["spc"]
	charges, forces := []float64{-2 * m.Charge, m.Charge, m.Charge}, make([]float64, 9*len(box.Molecules))
	for i, a := range box.Molecules {
		for j, b := range box.Molecules[:i] {
			var shift water.Vector
			for k := range shift {
				shift[k] = -box.Size[k] * math.Round((a[0][k]-b[0][k])/box.Size[k])
			}
			for atoms := range 9 {
				p, q := atoms/3, atoms%3
				d := water.Vector{a[p][0] + shift[0] - b[q][0], a[p][1] + shift[1] - b[q][1], a[p][2] + shift[2] - b[q][2]}
				r := math.Hypot(d[0], math.Hypot(d[1], d[2]))
				if atoms == 0 && r >= cutoff {
					break
				}
				strength, x := water.Coulomb*charges[p]*charges[q], screening*r
				energy += strength * math.Erfc(x) / r
				push := strength * (math.Erfc(x) + 2*x*math.Exp(-x*x)/math.Sqrt(math.Pi)) / (r * r)
				if atoms == 0 {
					push += 24 * m.Epsilon * (2*math.Pow(m.Sigma/r, 12) - math.Pow(m.Sigma/r, 6)) / r
				}
				for k := range d {
					forces[9*i+3*p+k] += push * d[k] / r
					forces[9*j+3*q+k] -= push * d[k] / r
				}
			}
		}
	}
	return forces, energy
}

func TestForcesEqualAPlainDoubleLoops(t *testing.T) {
	const cutoff = 0.6
	tree, err := input.Merge(t.Context(), []string{"merrimac"}, nil, new(diag.Warnings))
	if err != nil {
		t.Fatal(err)
	}
	m, err := model.Decode(t.Context(), tree)
	if err != nil {
		t.Fatal(err)
	}
	box := water.Generate(151, water.Vector{1, 1.1, 1.3}, 1)
	for _, keys := range []string{"variant: expanded", "variant: fixed", "variant: fixed, neighbours: 3", "variant: variable", "variant: variable, strip: 7",
		"variant: blocked", "variant: blocked, block: 3", "variant: fixed, force_model: screened", "variant: blocked, force_model: screened"} {
		for _, g := range []grid{{1, 1, 1}, {2, 1, 1}, {4, 3, 2}} {
			spec, _ := document.Parse(fmt.Appendf(nil, "{molecules: 151, cutoff: %g nm, %s}", cutoff, keys), "test", "")
			s := &Spec{evaluation: evaluation{shares: make([]share, g.count())}}
			if err := document.Decode(spec, "workload", s); err != nil {
				t.Fatal(err)
			}
			if _, err := s.Prepare(t.Context(), &m.Machine, new(diag.Warnings)); err != nil {
				t.Fatal(err)
			}
			if err := s.evaluateWhole(box, g); err != nil {
				t.Fatal(err)
			}
			screening, tolerance := 0.0, 1e-8
			if s.ForceModel == "screened" {
				screening, tolerance = 3/cutoff, 0.05 // Of forces in the hundreds.
			}
			forces, energy := plainForces(box, cutoff, screening)
			testkit.Near(t, s.energies["coulomb_kj_mol"], energy, tolerance/10, "%s on %v", keys, g)
			for i := range forces {
				if !(math.Abs(s.forces[i]-forces[i]) < tolerance) {
					t.Fatalf("%s on %v: word %d is %g, not %g", keys, g, i, s.forces[i], forces[i])
				}
			}
		}
	}
}
