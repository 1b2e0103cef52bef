package md

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/simulation/loader"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/workload/stream/water"
)

// nearestShift returns the sum of whole edges that brings a nearest to b.
func nearestShift(a, b water.Vector, edges []water.Vector) (best water.Vector) {
	if len(edges) == 0 {
		return best
	}
	least := math.Inf(1)
	for step := -2.0; step <= 2; step++ {
		e := edges[0]
		shift := nearestShift(water.Vector{a[0] + step*e[0], a[1] + step*e[1], a[2] + step*e[2]}, b, edges[1:])
		square := 0.0
		for k := range shift {
			shift[k] += step * e[k]
			square += (a[k] + shift[k] - b[k]) * (a[k] + shift[k] - b[k])
		}
		if square < least {
			best, least = shift, square
		}
	}
	return best
}

// plainForces goes through all pairs. With no screening it is Coulomb's law.
func plainForces(box *water.Box, edges []water.Vector, cutoff, screening float64) (forces []float64, energy float64) {
	m := water.Models["spc"]
	charges, forces := []float64{-2 * m.Charge, m.Charge, m.Charge}, make([]float64, 9*len(box.Molecules))
	for i, a := range box.Molecules {
		for j, b := range box.Molecules[:i] {
			shift := nearestShift(a[0], b[0], edges)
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

// saved writes molecules as extended XYZ. Those of a rectangular box also fill any box that is sheared from it.
func saved(t *testing.T, box *water.Box, comment string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d\n%s\n", 3*len(box.Molecules), comment)
	for _, m := range box.Molecules {
		for atom, place := range m {
			fmt.Fprintf(&text, "%c %g %g %g\n", "OHH"[atom], 10*place[0], 10*place[1], 10*place[2])
		}
	}
	return testkit.Files(t, "box.xyz", text.String())
}

func prepared(t *testing.T, keys string, g grid) *Spec {
	tree, err := loader.Merge(t.Context(), []string{"merrimac"}, nil, new(diag.Warnings))
	if err != nil {
		t.Fatal(err)
	}
	m, err := model.Decode(t.Context(), tree, topology.Kinds())
	if err != nil {
		t.Fatal(err)
	}
	spec, _ := config.Parse([]byte("{"+keys+"}"), "test", "")
	s := &Spec{evaluation: evaluation{work: make([]rankWork, g.count())}}
	if err := config.Decode(spec, "workload", s); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Prepare(t.Context(), &m.Machine, new(diag.Warnings)); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestForcesEqualAPlainDoubleLoops(t *testing.T) {
	const cutoff = 0.6
	molecules := water.Generate(151, water.Vector{1, 1.1, 1.3}, 1).Stretched(water.Vector{1.5, 1.6, 1.9})
	plain := []string{"variant: expanded", "variant: fixed", "variant: variable", "variant: blocked"}
	for _, c := range []struct {
		comment string
		edges   []water.Vector
		keys    []string
	}{
		{"cell: 15 16 19", []water.Vector{{1.5, 0, 0}, {0, 1.6, 0}, {0, 0, 1.9}}, append(plain, "variant: fixed, neighbours: 3", "variant: variable, strip: 7",
			"variant: blocked, block: 3", "variant: fixed, force_model: screened", "variant: blocked, force_model: screened")},
		{`Lattice="15 0 0 6 16 0 -7.5 8 19"`, []water.Vector{{1.5, 0, 0}, {0.6, 1.6, 0}, {-0.75, 0.8, 1.9}}, plain},
		{`Lattice="15 0 0 6 16 0 0 0 19" pbc="T T F"`, []water.Vector{{1.5, 0, 0}, {0.6, 1.6, 0}}, plain},
		{`pbc="F F F"`, nil, plain[2:]},
	} {
		path := saved(t, molecules, c.comment)
		for _, keys := range c.keys {
			screening, tolerance := 0.0, 1e-8
			if strings.Contains(keys, "screened") {
				screening, tolerance = 3/cutoff, 0.05 // Of forces in the hundreds.
			}
			forces, energy := plainForces(molecules, c.edges, cutoff, screening)
			for _, g := range []grid{{1, 1, 1}, {2, 1, 1}, {4, 3, 2}} {
				s := prepared(t, fmt.Sprintf("molecules: %q, cutoff: %g nm, %s", path, cutoff, keys), g)
				if err := s.evaluateWhole(s.box, g, func(int) *model.Node { return s.node }); err != nil {
					t.Fatal(err)
				}
				testkit.Near(t, s.energies["coulomb_kj_mol"], energy, tolerance/10, "%s, %s on %v", c.comment, keys, g)
				for i := range forces {
					if !(math.Abs(s.forces[i]-forces[i]) < tolerance) {
						t.Fatalf("%s, %s on %v: word %d is %g, not %g", c.comment, keys, g, i, s.forces[i], forces[i])
					}
				}
			}
		}
	}
}

func TestASampleHasThePairsOfASkewedOrOpenBox(t *testing.T) {
	molecules := water.Generate(900, water.Vector{1, 1, 1}, 1).Stretched(water.Vector{3, 3, 3})
	for _, comment := range []string{`Lattice="30 0 0 15 30 0 15 15 30"`, `Lattice="90 0 0 0 90 0 0 0 90" pbc="F F F"`} {
		g := grid{1, 1, 1}
		s := prepared(t, fmt.Sprintf("molecules: %q, cutoff: 0.9 nm", saved(t, molecules, comment)), g)
		sides, want := s.box.EquivalentSides(s.cutoff), float64(len(s.box.Pairs(s.cutoff)))
		volume := 27.0
		if strings.Contains(comment, "pbc") {
			volume = 900 * 900 * 2 * math.Pi / 3 * math.Pow(s.cutoff, 3) / want
		}
		testkit.Near(t, sides[0]*sides[1]*sides[2], volume, 0.03, "the volume for %s", comment)
		if err := s.evaluateSample(sides, g, func(int) *model.Node { return s.node }); err != nil {
			t.Fatal(err)
		}
		// A generated box is a lattice, whose neighbours come in shells.
		testkit.Near(t, s.pairs, want, 0.12, "the pairs of %s", comment)
	}
}
