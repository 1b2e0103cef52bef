package kernel

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A word stands for the result of an operation while a kernel is traced.
type word struct {
	config.Opaque
	tracer *tracer
	op     Op
}

type conditionalInput struct {
	config.Opaque
	tracer *tracer
	port   int32
}

type conditionalOutput struct {
	config.Opaque
	record, when starlark.Value
}

const noBranches = "all clusters run one instruction, so write where(less(a, b), this, that)"

func (t *tracer) word(op Op) word { return word{"word", t, op} }

func (w word) Truth() starlark.Bool {
	w.tracer.misuse = errors.New("branches on a word: " + noBranches)
	return true
}

func (w word) CompareSameType(syntax.Token, starlark.Value, int) (bool, error) {
	return false, errors.New("a kernel cannot branch on words: " + noBranches)
}

var operators = map[syntax.Token]Code{syntax.PLUS: Add, syntax.MINUS: Subtract, syntax.STAR: Multiply, syntax.SLASH: Divide}

func (w word) Binary(operator syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	code, known := operators[operator]
	if !known {
		return nil, nil
	}
	if side == starlark.Right {
		return w.tracer.add(Op{Code: code}, other, w)
	}
	return w.tracer.add(Op{Code: code}, w, other)
}

func (w word) Unary(operator syntax.Token) (starlark.Value, error) {
	if operator != syntax.MINUS {
		return nil, nil
	}
	return w.tracer.add(Op{Code: Negate}, w)
}

// Builtins returns the functions that a kernel may call.
func Builtins() starlark.StringDict {
	all := starlark.StringDict{}
	define := func(name string, count int, do func(*tracer, starlark.Tuple) (starlark.Value, error)) {
		all[name] = starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			t, ok := thread.Local(tracerKey).(*tracer)
			if !ok {
				return nil, fmt.Errorf("%s can be called only inside a kernel, which is a function given to apply", name)
			}
			if len(args) != count || len(kwargs) > 0 {
				return nil, fmt.Errorf("%s takes %d arguments, without names", name, count)
			}
			return do(t, args)
		})
	}
	for name, code := range map[string]Code{"sqrt": Sqrt, "rsqrt": InverseSqrt, "magnitude": Abs, "minimum": Min, "maximum": Max, "less": Less, "where": Select, "running": Running} {
		define(name, code.Operands(), func(t *tracer, args starlark.Tuple) (starlark.Value, error) { return t.add(Op{Code: code}, args...) })
	}
	define("take", 2, (*tracer).take)
	define("total", 2, (*tracer).total)
	define("emit", 2, func(_ *tracer, args starlark.Tuple) (starlark.Value, error) {
		return conditionalOutput{"conditional record", args[0], args[1]}, nil
	})
	return all
}

func (t *tracer) take(args starlark.Tuple) (starlark.Value, error) {
	from, ok := args[0].(conditionalInput)
	if !ok || from.tracer != t {
		return nil, fmt.Errorf("take needs a conditional stream, not a %s; give apply conditional(stream)", args[0].Type())
	}
	when, err := t.intern(args[1])
	if err == nil && t.isTaken[from.port] {
		err = errors.New("a stream is taken only once in a kernel; keep its record in a variable, or widen it")
	}
	t.isTaken[from.port] = true
	return t.record(Op{Code: Take, Port: from.port, Args: [3]int32{when}}), err
}

func (t *tracer) total(args starlark.Tuple) (starlark.Value, error) {
	name, ok := starlark.AsString(args[0])
	if !ok {
		return nil, errors.New(`a total has a name, as in total("energy", e)`)
	}
	if !slices.Contains(t.Totals, name) {
		t.Totals = append(t.Totals, name)
	}
	_, err := t.add(Op{Code: Total, Port: int32(slices.Index(t.Totals, name))}, args[1])
	return starlark.None, err
}
