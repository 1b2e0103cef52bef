package nbody

import (
	"cmp"
	_ "embed"
	"slices"

	"go.starlark.net/starlark"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/workload/nbody/gravity"
)

//go:embed gravity.star
var newton string

const (
	// A target is a place, and a field is an acceleration and a potential.
	targetWords, fieldWords = 3, 4
	// batch is how many sources a kernel takes at once, so that its values stay in the cache.
	batch        = 256
	tracingSteps = 50_000_000
)

// Kernel is a user's own force law.
type Kernel struct {
	config.Origin
	config.Script
}

func (s *Spec) traceKernel(warnings *diag.Warnings) (err error) {
	builtins := kernel.Builtins()
	builtins["softening"] = starlark.Float(s.Softening)
	var program *config.Program
	if s.Kernel == nil {
		program, err = config.LoadText("gravity.star", newton, nil, builtins)
	} else if program, err = s.Kernel.Load(s.ctx, s.Kernel.Origin, builtins); err == nil {
		program.WarnOfUnreadParams(s.Kernel.Params, warnings)
	}
	if err != nil {
		return err
	}
	pair, err := program.Function("pair", "target", "source")
	if err != nil {
		return err
	}
	g, err := kernel.Trace(config.NewThread(s.ctx, tracingSteps).Thread, pair, []kernel.Port{{Width: targetWords}, {Width: gravity.PointWords}})
	if err != nil {
		return cmp.Or[error](s.ctx.Err(), program.ExplainWith(err, "see the manual's page on N-body runs, which shows a kernel"))
	}
	g.At = program.Line(int(pair.(*starlark.Function).Position().Line))
	if !slices.Equal(g.Outputs, []kernel.Port{{Width: fieldWords}}) {
		return g.At.Errorf("the kernel pair must return one list of %d words", fieldWords).Hint("end it with return [ax, ay, az, potential]")
	}
	if slices.ContainsFunc(g.Ops, func(op kernel.Op) bool { return op.Code == kernel.Running || op.Code == kernel.Total }) {
		return g.At.Errorf("the kernel pair may not call running or total").Hint("remove those calls: what the kernel returns is summed over the sources")
	}
	s.graph = g
	return nil
}

// An accumulator executes a kernel for one target at a time. In its copy of the graph the target's words are constants, and
// the outputs are totals.
type accumulator struct {
	*kernel.Runner
	targetOps []*kernel.Op
}

func newAccumulator(g *kernel.Graph) *accumulator {
	a, own := new(accumulator), &kernel.Graph{Ops: slices.Clone(g.Ops), Inputs: g.Inputs, Totals: make([]string, fieldWords)}
	for i := range own.Ops {
		switch op := &own.Ops[i]; {
		case op.Code == kernel.Read && op.Port == 0:
			op.Code = kernel.Constant
			a.targetOps = append(a.targetOps, op)
		case op.Code == kernel.Write:
			op.Code, op.Port = kernel.Total, op.Word
		}
	}
	a.Runner = kernel.NewRunner(own)
	return a
}

// fieldAt returns the field that all other sources make at the source with index target.
func (a *accumulator) fieldAt(target int, sources []float64) gravity.Field {
	own := target * gravity.PointWords
	for _, op := range a.targetOps {
		op.Value = sources[own+int(op.Word)]
	}
	clear(a.Sums)
	for _, others := range [][]float64{sources[:own], sources[own+gravity.PointWords:]} {
		for words := range slices.Chunk(others, batch*gravity.PointWords) {
			// Only an input can make it fail.
			_, _ = a.Run(len(words)/gravity.PointWords, func(int, int) ([]float64, error) { return words, nil })
		}
	}
	return gravity.Field{Acceleration: gravity.Vector(a.Sums), Potential: a.Sums[3]}
}
