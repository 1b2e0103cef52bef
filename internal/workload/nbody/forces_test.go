package nbody

import (
	"math"
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/workload/nbody/gravity"
)

// plainLoop returns the accelerations by ID, and the potential energy.
func plainLoop(particles []gravity.Particle, softening float64) (accelerations []gravity.Vector, energy float64) {
	accelerations = make([]gravity.Vector, len(particles))
	for i, a := range particles {
		for _, b := range particles[:i] {
			dx, dy, dz := b.Place[0]-a.Place[0], b.Place[1]-a.Place[1], b.Place[2]-a.Place[2]
			r := math.Sqrt(dx*dx + dy*dy + dz*dz + softening*softening)
			energy -= a.Mass * b.Mass / r
			for k, d := range []float64{dx, dy, dz} {
				accelerations[a.ID][k] += b.Mass * d / (r * r * r)
				accelerations[b.ID][k] -= a.Mass * d / (r * r * r)
			}
		}
	}
	return accelerations, energy
}

// compare evaluates a sphere of unequal masses. It returns each force's error in order, and the potential energy's.
func compare(t *testing.T, s *Spec, count int) (errors []float64, ofEnergy float64) {
	s.ctx, s.count, s.system = t.Context(), count, &gravity.System{Particles: gravity.Plummer(count, 1)}
	for i := range s.system.Particles {
		s.system.Particles[i].Mass *= float64(1 + i%3)
	}
	want, energy := plainLoop(s.system.Particles, s.Softening)
	var sorted *gravity.Tree
	if s.Method == tree {
		sorted = gravity.NewTree(s.system.Particles, s.Angle, s.Group)
	}
	if err := s.traceKernel(new(diag.Warnings)); err != nil {
		t.Fatal(err)
	}
	if err := s.integrate(sorted); err != nil {
		t.Fatal(err)
	}
	for id, field := range s.system.Fields {
		errors = append(errors, math.Sqrt(field.Acceleration.Plus(-1, want[id]).Square()/want[id].Square()))
	}
	slices.Sort(errors)
	return errors, math.Abs(s.metrics["potential_energy"]/energy - 1)
}

func TestForcesAndEnergyEqualAPlainDoubleLoops(t *testing.T) {
	for _, s := range []*Spec{{Method: direct, Softening: 0.01}, {Method: direct}, {Method: direct, Softening: 1e-12}, {Method: tree, Group: 32}} {
		errors, ofEnergy := compare(t, s, 1000)
		worst := slices.Max(errors)
		t.Logf("%s, softening %g: forces within %.2g, energy within %.2g", s.Method, s.Softening, worst, ofEnergy)
		if !(worst < 1e-9 && ofEnergy < 1e-9) {
			t.Error("they differ")
		}
	}
}

func TestTheTreesMedianErrorIsUnderOnePerCent(t *testing.T) {
	var medians []float64
	for _, c := range []struct {
		angle float64
		group int
	}{{0.5, 1024}, {0.5, 32}, {0.5, 1}, {1, 1}} {
		s := &Spec{Method: tree, Softening: 0.01, Angle: c.angle, Group: c.group}
		errors, ofEnergy := compare(t, s, 4096)
		median := errors[len(errors)/2]
		t.Logf("angle %g, groups of %d: median %.2g, energy within %.2g", c.angle, c.group, median, ofEnergy)
		if c.angle == 0.5 && !(median < 0.01 && ofEnergy < 1e-3) {
			t.Error("that is too far")
		}
		testkit.Near(t, s.metrics["median_force_error"], median, 0.25, "the sample's median")
		medians = append(medians, median)
	}
	if !slices.IsSorted(medians) {
		t.Error("the error does not grow with smaller groups and a wider angle")
	}
}
