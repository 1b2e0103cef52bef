package stream

import (
	"cmp"
	"context"
	"errors"

	"go.starlark.net/starlark"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/host/streamproc"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

const interpreterKey = "interpreter"

// mostSteps bounds the interpreter.
const mostSteps = 200_000_000

// An Interpreter runs a stream program's functions on one processor.
type Interpreter struct {
	*streamproc.Processor
	Metrics map[string]float64
	// Strip is the length of all strips, or 0 to have them fit.
	Strip int

	ctx     context.Context
	program *config.Program
	thread  *starlark.Thread
}

func NewInterpreter(ctx context.Context, program *config.Program, p *streamproc.Processor, strip int) *Interpreter {
	it := &Interpreter{p, map[string]float64{}, strip, ctx, program, config.NewThread(ctx, mostSteps).Thread}
	it.thread.SetLocal(interpreterKey, it)
	return it
}

// Call calls a function of the program. An error that has no position gets the program's line.
func (it *Interpreter) Call(f starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	result, err := starlark.Call(it.thread, f, args, nil)
	if placed, ok := errors.AsType[*diag.Error](err); ok {
		return nil, placed
	} else if err != nil {
		problem := it.program.ExplainWith(err, "see the manual's page on stream processors, which lists what a program and a kernel may call")
		problem.Cause = err
		return nil, cmp.Or[error](it.ctx.Err(), problem)
	}
	return result, nil
}
