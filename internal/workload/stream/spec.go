// Package stream runs a user's stream program, written in Starlark, on a stream processor or on a host and its cards.
package stream

import (
	"context"
	"maps"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/matrixmarket"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/host/streamproc"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type Spec struct {
	workload.Placed
	config.Script
	Matrix config.Path `key:"matrix" help:"a Matrix Market file, which the program gets from matrix()"`
	Strip  int         `key:"strip,positive" max:"1048576" help:"records in a strip; by default the most that let two strips fit, or about 1 MiB on a card"`

	interpreter *Interpreter
	profile     streamproc.Profile
}

// Prepare executes the program. A run then only simulates its timing.
func (s *Spec) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (none workload.Demand, _ error) {
	if err := CheckNode(&s.Placed, m, warnings); err != nil {
		return none, err
	}
	builtins, isRead := Builtins(), false
	builtins["matrix"] = starlark.NewBuiltin("matrix", func(thread *starlark.Thread, _ *starlark.Builtin, _ starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		isRead = true
		return s.readMatrix(ctx, thread)
	})
	program, err := s.Load(ctx, s.Origin, builtins)
	if err != nil {
		return none, err
	}
	main, err := program.Function("program")
	if err != nil {
		return none, err
	}
	program.WarnOfUnreadParams(s.Params, warnings)
	// The host is not known yet, so Bind checks the memory again.
	s.interpreter = NewInterpreter(ctx, program, streamproc.New(slices.MaxFunc(m.AllNodes(), model.ByMemory), &s.profile), s.Strip)
	if _, err := s.interpreter.Call(main); err != nil {
		return none, err
	}
	if len(s.interpreter.Passes) == 0 {
		return none, program.Line(1).Errorf("the workload is empty: the program never calls run").Hint("end with a line such as run(write(apply(f, read(x)), y))")
	}
	if s.Has("matrix") && !isRead {
		warnings.Ignore(s.At("matrix"), "workload.matrix", "the program never calls matrix()")
	}
	s.profile.Kernels = slices.DeleteFunc(s.profile.Kernels, func(k *streamproc.Kernel) bool {
		if !k.HasRun {
			warnings.Addf("%s: the kernel %s never runs on a record; give run what it returns, or something that needs that", k.At, k.Name)
		}
		return !k.HasRun
	})
	s.profile.Useful = s.profile.Flops
	return s.Need(1, m)
}

func (s *Spec) Bind(f *fabric.Fabric, warnings *diag.Warnings) error {
	if err := s.Placed.Bind(f, warnings); err != nil {
		return err
	}
	if err := streamproc.CheckMemory(s.NodeOf(0), float64(s.interpreter.Words)); err != nil {
		return s.At().Errorf("%v", err).Hint("give %s more memory, or choose another host with workload.placement", f.Name(s.Groups()[0][0]))
	}
	return nil
}

// readMatrix gives None if there is no file.
func (s *Spec) readMatrix(ctx context.Context, thread *starlark.Thread) (starlark.Value, error) {
	it, isInside := thread.Local(interpreterKey).(*Interpreter)
	if !isInside {
		return nil, diag.Errorf("matrix can be called only inside the function program")
	}
	if !s.Has("matrix") {
		return starlark.None, nil
	}
	m, err := matrixmarket.Read(ctx, s.Matrix.Value, s.Matrix.Pos)
	if err != nil {
		return nil, err
	}
	fields := starlark.StringDict{"rows": starlark.MakeInt(m.Rows), "columns": starlark.MakeInt(m.Columns)}
	for i, words := range [][]float64{m.Row, m.Column, m.Value} {
		if fields[[]string{"row", "column", "value"}[i]], err = it.NewArray(words, 1); err != nil {
			return nil, err
		}
	}
	return starlarkstruct.FromStringDict(starlark.String("matrix"), fields), nil
}

func (s *Spec) Describe() string {
	return "a stream program of " + units.Count(len(s.profile.Kernels), "kernel")
}

// Metrics names the metrics that every stream program may give. A * stands for a kernel.
var Metrics = []string{
	"useful_gflops", "total_gflops", "gflops_a_watt", "arithmetic_intensity", "executed_intensity", "memory_words", "dram_words", "bus_words",
	"lrf_share", "srf_share", "memory_share", "*.interval", "*.registers",
}

func (s *Spec) MetricNames() []string {
	return slices.Concat(Metrics, s.interpreter.program.FirstArguments("metric"))
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	return run{s, env, s.Repeat(env.NewWorld(), 1, workload.Phase{Issue: func(t *sched.Task, _ int) { Simulate(t, env, s.interpreter.Passes, 1, 1) }})}
}

type run struct {
	spec *Spec
	env  *workload.Env
	workload.Run
}

func (r run) Finish() (workload.Outcome, error) {
	outcome, err := r.Run.Finish()
	outcome.Metrics = map[string]float64{}
	AddMetrics(&outcome, r.env, &r.spec.profile, r.spec.Groups()[0])
	for _, name := range slices.Sorted(maps.Keys(r.spec.interpreter.Metrics)) {
		if _, isTaken := outcome.Metrics[name]; isTaken {
			r.env.Warnings.Addf("every stream program has a metric %s, so the program's own is dropped; give it another name", name)
		} else {
			outcome.Metrics[name] = r.spec.interpreter.Metrics[name]
		}
	}
	return outcome, err
}
