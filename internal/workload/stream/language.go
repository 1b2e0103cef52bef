package stream

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"go.starlark.net/starlark"

	"github.com/cutthrough-sim/cutthrough/internal/host/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/host/streamproc"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// mostWords bounds what the simulator itself must hold.
const mostWords = 1 << 28

// An Array is a sequence of words to a program.
type Array struct {
	config.Opaque
	*streamproc.Array
}

func (*Array) Type() string                 { return "array" }
func (a *Array) Len() int                   { return len(a.Words) }
func (a *Array) Index(i int) starlark.Value { return starlark.Float(a.Words[i]) }

func (it *Interpreter) NewArray(words []float64, width int) (*Array, error) {
	placed, err := it.Place(words, width)
	return &Array{"array", placed}, err
}

type streamValue struct {
	config.Opaque
	*streamproc.Stream
	isConditional bool
}

func (*streamValue) Type() string { return "stream" }

func newStream(s *streamproc.Stream) *streamValue {
	return &streamValue{"stream", s, false}
}

// A sinkValue is an operation that gives no stream.
type sinkValue struct {
	config.Opaque
	*streamproc.Operation
}

func newSink(o *streamproc.Operation, err error) (starlark.Value, error) {
	return &sinkValue{"operation", o}, err
}

// A call is a program's call of a built-in function.
type call struct {
	*Interpreter
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

func (c *call) unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.name, c.args, c.kwargs, pairs...)
}

// Builtins returns the functions that a stream program and its kernels may call.
func Builtins() starlark.StringDict {
	all := kernel.Builtins()
	for name, do := range map[string]func(*call) (starlark.Value, error){
		"array": (*call).array, "zeros": (*call).zeros, "read": (*call).read, "write": (*call).write, "gather": (*call).gather,
		"scatter": (*call).scatter, "scatter_add": (*call).scatter, "conditional": (*call).conditional, "apply": (*call).apply,
		"run": (*call).run, "metric": (*call).metric,
	} {
		all[name] = starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			it, ok := thread.Local(interpreterKey).(*Interpreter)
			if !ok {
				return nil, fmt.Errorf("%s can be called only inside the function program", name)
			}
			return do(&call{it, name, args, kwargs})
		})
	}
	return all
}

func (c *call) array() (starlark.Value, error) {
	var values starlark.Indexable
	width := 1
	if err := c.unpack("words", &values, "width?", &width); err != nil {
		return nil, err
	}
	if width < 1 || values.Len()%width != 0 {
		return nil, fmt.Errorf("%d words cannot be divided into records of width %d", values.Len(), width)
	}
	if err := c.hasRoomFor(float64(values.Len())); err != nil {
		return nil, err
	}
	words := make([]float64, values.Len())
	for i := range words {
		var isNumber bool
		words[i], isNumber = starlark.AsFloat(values.Index(i))
		if !isNumber {
			return nil, fmt.Errorf("an array is a flat list of numbers, but item %d is a %s", i, values.Index(i).Type())
		}
	}
	return c.NewArray(words, width)
}

func (c *call) zeros() (starlark.Value, error) {
	records, width := 0, 1
	if err := c.unpack("records", &records, "width?", &width); err != nil {
		return nil, err
	}
	if records < 0 || width < 1 {
		return nil, fmt.Errorf("there cannot be %d records of width %d", records, width)
	}
	if err := c.hasRoomFor(float64(records) * float64(width)); err != nil {
		return nil, err
	}
	return c.NewArray(make([]float64, records*width), width)
}

func (c *call) hasRoomFor(more float64) error {
	if err := c.CheckMemory(float64(c.Words) + more); err != nil || float64(c.Words)+more <= mostWords {
		return err
	}
	return fmt.Errorf("the arrays pass the limit of %d words that can be executed", mostWords)
}

func (c *call) strided(pairs ...any) (start, stride int, err error) {
	stride = 1
	if err = c.unpack(append(pairs, "start?", &start, "stride?", &stride)...); err == nil && (start < 0 || stride < 1 || max(start, stride) > mostWords) {
		err = fmt.Errorf("start must be from 0 to %d, and stride from 1 to the same", mostWords)
	}
	return start, stride, err
}

func (c *call) read() (starlark.Value, error) {
	var a *Array
	start, stride, err := c.strided("array", &a)
	if err != nil {
		return nil, err
	}
	return newStream(streamproc.Read(a.Array, start, stride)), nil
}

func (c *call) write() (starlark.Value, error) {
	var in *streamValue
	var a *Array
	start, stride, err := c.strided("stream", &in, "array", &a)
	if err != nil {
		return nil, err
	}
	return newSink(streamproc.Write(in.Stream, a.Array, start, stride))
}

func (c *call) gather() (starlark.Value, error) {
	var a *Array
	var indices *streamValue
	if err := c.unpack("array", &a, "indices", &indices); err != nil {
		return nil, err
	}
	if float64(a.Width)*float64(indices.Width) > mostWords {
		return nil, fmt.Errorf("a gathered record would pass the limit of %d words", mostWords)
	}
	return newStream(streamproc.Gather(a.Array, indices.Stream)), nil
}

func (c *call) scatter() (starlark.Value, error) {
	var a *Array
	var in, indices *streamValue
	if err := c.unpack("stream", &in, "array", &a, "indices", &indices); err != nil {
		return nil, err
	}
	return newSink(streamproc.Scatter(in.Stream, a.Array, indices.Stream, c.name == "scatter_add"))
}

func (c *call) conditional() (starlark.Value, error) {
	var in *streamValue
	if err := c.unpack("stream", &in); err != nil {
		return nil, err
	}
	return &streamValue{in.Opaque, in.Stream, true}, nil
}

func (c *call) apply() (starlark.Value, error) {
	usage := errors.New("apply takes a function and then streams, as in apply(double, read(x))")
	if len(c.args) < 2 || len(c.kwargs) > 0 {
		return nil, usage
	}
	f, isFunction := c.args[0].(*starlark.Function)
	var inputs []*streamproc.Stream
	var ports []kernel.Port
	for _, arg := range c.args[1:] {
		in, ok := arg.(*streamValue)
		if !ok || !isFunction {
			return nil, usage
		}
		if err := c.CheckRecordWidth(in.Width); err != nil {
			return nil, err
		}
		inputs, ports = append(inputs, in.Stream), append(ports, kernel.Port{Width: in.Width, IsConditional: in.isConditional})
	}
	g, err := kernel.Trace(c.thread, f, ports)
	if err != nil {
		return nil, err
	}
	g.At = c.program.Line(int(f.Position().Line))
	o, err := c.Apply(g, inputs)
	if err != nil || len(o.Outputs) == 0 {
		return newSink(o, err)
	}
	var outputs starlark.Tuple
	for _, out := range o.Outputs {
		outputs = append(outputs, newStream(out))
	}
	if len(outputs) == 1 {
		return outputs[0], nil
	}
	return outputs, nil
}

func (c *call) run() (starlark.Value, error) {
	var sinks []*streamproc.Operation
	for _, arg := range c.args {
		if e, ok := arg.(*sinkValue); ok {
			sinks = append(sinks, e.Operation)
		}
	}
	if len(sinks) == 0 || len(sinks) < len(c.args)+len(c.kwargs) {
		return nil, errors.New("run takes writes, scatters, and kernels that only add to totals")
	}
	totals, err := c.Run(c.ctx, sinks, c.Strip)
	result := starlark.NewDict(len(totals))
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		_ = result.SetKey(starlark.String(name), starlark.Float(totals[name])) // A new dict takes any string.
	}
	return result, err
}

func (c *call) metric() (starlark.Value, error) {
	var name string
	var value starlark.Value
	if err := c.unpack("name", &name, "value", &value); err != nil {
		return nil, err
	}
	number, ok := starlark.AsFloat(value)
	if !ok || math.IsNaN(number) || math.IsInf(number, 0) {
		return nil, fmt.Errorf("%s is not a finite number", value)
	}
	c.Metrics[name] = number
	return starlark.None, nil
}
