package md

import (
	"math"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/cutthrough-sim/cutthrough/internal/host/streamproc"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/stream"
	"github.com/cutthrough-sim/cutthrough/internal/workload/stream/water"
)

// An evaluation is what executing the program showed.
type evaluation struct {
	work    []rankWork
	profile streamproc.Profile
	// times is how often each node repeats its strips, if they are a sample.
	times float64
	// computed counts the padding too.
	pairs, computed float64
	// A sample has neither energies nor forces.
	energies map[string]float64
	forces   []float64
}

// A rankWork is one node's part of an evaluation.
type rankWork struct {
	passes []streamproc.Pass
	flops  float64
	// halo exchanges the positions that nodes need of each other's molecules. The forces on those go back, and are as large.
	halo workload.Exchange
}

func (e *evaluation) addHalo(importer, owner int, molecules float64) {
	bytes := int64(math.Round(molecules)) * moleculeWords * model.WordBytes
	to, from := &e.work[importer].halo, &e.work[owner].halo
	to.Receives = append(to.Receives, workload.Message{Peer: owner, Bytes: bytes})
	from.Sends = append(from.Sends, workload.Message{Peer: importer, Bytes: bytes})
}

// checkEffort refuses to go through the pairs in a part of the box if they are too many.
func (s *Spec) checkEffort(whole, part water.Vector) error {
	const mostPairs = 30e6
	density := float64(s.count) / (whole[0] * whole[1] * whole[2])
	molecules := density * part[0] * part[1] * part[2]
	if pairs := molecules * density * 2 * math.Pi / 3 * math.Pow(s.cutoff, 3); max(pairs, molecules) > mostPairs {
		return s.At("cutoff").Errorf("%.3g pairs of %.3g molecules would be executed, over the limit of %g", pairs, molecules, mostPairs).
			Hint("lower the cutoff; a sample, or a squarer grid of nodes, also has fewer")
	}
	return nil
}

func (s *Spec) evaluateWhole(box *water.Box, g grid, nodeOf func(rank int) *model.Node) error {
	s.times, s.energies, s.forces = 1, map[string]float64{}, make([]float64, moleculeWords*len(box.Molecules))
	domains := g.decompose(box, s.cutoff)
	for node := range s.work {
		imports := domains.imports(node)
		for _, molecules := range imports {
			s.addHalo(node, domains.owners[molecules[0]], float64(len(molecules)))
		}
		if err := s.execute(nodeOf(node), box, domains.pairs[node], append([][]int32{domains.owned[node]}, imports...), &s.work[node]); err != nil {
			return err
		}
	}
	return nil
}

// evaluateSample executes one domain of a generated box, which has just enough domains round it and may have smaller
// ones. Every node then does the same.
func (s *Spec) evaluateSample(size water.Vector, g grid, nodeOf func(rank int) *model.Node) error {
	const largestDomain = 4000
	each, density := float64(s.count)/float64(g.count()), float64(s.count)/(size[0]*size[1]*size[2])
	shrink := math.Cbrt(min(largestDomain/each, 1))
	var small grid
	var shape water.Vector
	for axis := range g {
		shrink = min(max(shrink, 2.01*s.cutoff*float64(g[axis])/size[axis]), 1)
	}
	for axis := range g {
		side := shrink * size[axis] / float64(g[axis])
		small[axis] = min(g[axis], 2*int(math.Ceil(s.cutoff/side))+1)
		shape[axis] = side * float64(small[axis])
	}
	if err := s.checkEffort(size, shape); err != nil {
		return err
	}
	box := water.Generate(int(math.Ceil(density*shape[0]*shape[1]*shape[2])), shape, s.seed)
	box = box.Stretched(shape) // Whole molecules do not give exactly the density of the real box.
	domains := small.decompose(box, s.cutoff)
	imports := domains.imports(0)
	owned := float64(max(len(domains.owned[0]), 1))
	s.times = max(each/owned, 1)
	smallest := nodeOf(0) // Every rank has the data of this one.
	for rank := range s.work {
		smallest = slices.MinFunc([]*model.Node{smallest, nodeOf(rank)}, model.ByMemory)
	}
	if err := s.execute(smallest, box, domains.pairs[0], append([][]int32{domains.owned[0]}, imports...), &s.work[0]); err != nil {
		return err
	}
	for node := range s.work {
		s.work[node].passes, s.work[node].flops = s.work[0].passes, s.work[0].flops
		for _, molecules := range imports {
			at, offset, count := g.coordinates(node), small.coordinates(domains.owners[molecules[0]]), float64(len(molecules))
			for axis := range at {
				switch {
				case offset[axis] == 0:
					count /= shrink // A halo grows with the domain's sides along it.
				case small[axis] < g[axis] && offset[axis] > small[axis]/2:
					offset[axis] -= small[axis]
				}
				at[axis] += offset[axis]
			}
			s.addHalo(node, g.node(at), count)
		}
	}
	all := float64(s.count) / owned
	s.profile.Scale(all)
	s.pairs, s.computed = math.Round(s.pairs*all), s.computed*all
	return nil
}

// execute runs the variant's program on one node's pairs.
func (s *Spec) execute(node *model.Node, box *water.Box, pairs []water.Pair, owned [][]int32, into *rankWork) error {
	count, interpreter := float64(len(pairs)), stream.NewInterpreter(s.ctx, s.program, streamproc.New(node, &s.profile), s.Strip)
	l := s.newLists(box, pairs, owned)
	forces, fields := make([]float64, moleculeWords*len(l.slots)), starlark.StringDict{}
	for _, a := range []struct {
		name  string
		words []float64
		width int
	}{
		{"positions", l.positions(box), moleculeWords * l.inRecord}, {"forces", forces, moleculeWords * l.inRecord}, {"shifts", shifts(box), moleculeWords},
		{"centres", l.centres, 1}, {"images", l.images, 1}, {"neighbours", l.neighbours, l.forCentre}, {"marks", l.marks, 1},
	} {
		fields[a.name], _ = interpreter.NewArray(a.words, a.width) // All are checked together.
	}
	if err := interpreter.CheckMemory(float64(interpreter.Words) * s.times); err != nil {
		return s.At("molecules").Errorf("%v", err).Hint("use more nodes, or fewer molecules")
	}
	totals, err := interpreter.Call(s.main, starlarkstruct.FromStringDict(starlark.String("lists"), fields))
	if err != nil {
		return s.relocateError(err)
	}
	useful := count * s.flopsAPair
	into.passes, into.flops = interpreter.Passes, useful*s.times
	s.pairs += count
	s.computed += float64(l.computed())
	s.profile.Useful += useful
	if s.energies == nil {
		return nil
	}
	for name, value := range totals.(*starlark.Dict).Entries() {
		s.energies[string(name.(starlark.String))+"_kj_mol"] += float64(value.(starlark.Float))
	}
	for slot, molecule := range l.slots {
		for i := 0; i < moleculeWords && molecule != dummy; i++ {
			s.forces[moleculeWords*int(molecule)+i] += forces[moleculeWords*slot+i]
		}
	}
	return nil
}
