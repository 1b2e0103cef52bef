package nbody

import (
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/nbody/gravity"
)

// sampled is how many particles' forces by a tree are compared with a direct sum.
const sampled = 256

// integrate does the arithmetic of all steps. The tree is that of the first evaluation, or nil for direct summation.
func (s *Spec) integrate(t *gravity.Tree) error {
	if err := s.drawSphere(); err != nil {
		return err
	}
	system := s.system
	system.Fields = make([]gravity.Field, s.count)
	if system.Velocities == nil {
		system.Velocities = gravity.PlummerVelocities(system.Particles, s.seed)
	}
	if err := s.evaluate(t, 0); err != nil {
		return err
	}
	kinetic, potential := system.Energies()
	before := kinetic + potential
	for step := 1; step <= s.Steps; step++ {
		err := system.Leapfrog(s.TimeStep, func() (err error) {
			if t != nil {
				if t, err = s.planNext(); err != nil {
					return err
				}
			}
			return s.evaluate(t, step)
		})
		if err != nil {
			return err
		}
	}
	kinetic, potential = system.Energies()
	after := kinetic + potential
	if !isFinite(before) || !isFinite(after) {
		return s.At("particles").Errorf("the energy of these particles is too large to compute").Hint("use smaller units, more softening or a shorter time_step")
	}
	s.metrics = map[string]float64{"kinetic_energy": kinetic, "potential_energy": potential, "total_energy": after}
	if s.Steps > 0 && before != 0 {
		s.metrics["energy_drift"] = math.Abs((after - before) / before)
	}
	if t == nil {
		return nil
	}
	return s.measureError()
}

// planNext adds the evaluation of particles that have moved, and returns its tree.
func (s *Spec) planNext() (*gravity.Tree, error) {
	before := s.owners()
	t := gravity.NewTree(s.system.Particles, s.Angle, s.Group)
	e, err := s.planTree(t)
	if err == nil {
		e.addMigrants(before, s.owners())
		s.evaluations = append(s.evaluations, e)
	}
	return t, err
}

// evaluate finds every particle's field. Each is summed in an order of its own, which no number of cores can change.
func (s *Spec) evaluate(t *gravity.Tree, step int) (err error) {
	particles, fields := s.system.Particles, s.system.Fields
	if t == nil {
		all := s.allSources()
		err = inParallel(s.ctx, s.count, func() func(int) {
			accumulator := newAccumulator(s.graph)
			return func(i int) { fields[particles[i].ID] = accumulator.fieldAt(i, all) }
		})
	} else {
		err = inParallel(s.ctx, len(t.Groups), func() func(int) {
			accumulator, list := newAccumulator(s.graph), []float64(nil)
			return func(group int) {
				g := t.Groups[group]
				t.Walk(g, &list)
				for i := 0; i < g.Count() && s.ctx.Err() == nil; i++ {
					fields[particles[int(g.First)+i].ID] = accumulator.fieldAt(i, list)
				}
			}
		})
	}
	if id := slices.IndexFunc(fields, func(f gravity.Field) bool { return !isFinite(f.Acceleration.Square() + f.Potential) }); err == nil && id >= 0 {
		return s.explainInfinity(int32(id), step)
	}
	return err
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (s *Spec) allSources() []float64 {
	words := make([]float64, 0, s.count*gravity.PointWords)
	for _, p := range s.system.Particles {
		words = p.AppendTo(words)
	}
	return words
}

func (s *Spec) explainInfinity(id int32, step int) error {
	particles := s.system.Particles
	place := particles[slices.IndexFunc(particles, func(p gravity.Particle) bool { return p.ID == id })].Place
	twin := slices.IndexFunc(particles, func(p gravity.Particle) bool { return p.ID != id && p.Place == place })
	switch {
	case twin >= 0 && step == 0 && s.lines != nil:
		return diag.Pos{File: s.Particles.file.Value, Line: s.lines[id]}.Errorf("this particle is where that of line %d is, and their force is not finite", s.lines[particles[twin].ID]).
			Hint("raise workload.softening, or move or merge them")
	case s.Kernel != nil:
		return s.graph.At.Errorf("the kernel gives particle %d a force or a potential that is not finite, in step %d", id+1, step).
			Hint("look for a division by 0, or the root of a negative number")
	}
	return s.At("softening").Errorf("the force on particle %d is not finite in step %d", id+1, step).Hint("raise the softening, or shorten the time_step")
}

// measureError compares the last forces with direct sums, for particles that are spread evenly through the tree.
func (s *Spec) measureError() error {
	all, errors := s.allSources(), make([]float64, min(sampled, s.count))
	err := inParallel(s.ctx, len(errors), func() func(int) {
		accumulator := newAccumulator(s.graph)
		return func(i int) {
			at := (2*i + 1) * s.count / (2 * len(errors))
			exact, got := accumulator.fieldAt(at, all).Acceleration, s.system.Fields[s.system.Particles[at].ID].Acceleration
			errors[i] = math.Sqrt(workload.Ratio(got.Plus(-1, exact).Square(), exact.Square()))
		}
	})
	slices.Sort(errors)
	s.metrics["median_force_error"] = errors[len(errors)/2]
	return err
}
