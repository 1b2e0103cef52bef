package kernel

import (
	"math"
	"slices"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func trace(body string, inputs ...Port) (*Graph, error) {
	thread := new(starlark.Thread)
	globals, err := starlark.ExecFileOptions(new(syntax.FileOptions), thread, "k.star", "def k(x, y):\n  "+body, Builtins())
	if err != nil {
		return nil, err
	}
	return Trace(thread, globals["k"].(starlark.Callable), inputs)
}

func TestFlopsAreCountedFromWhatIsNeeded(t *testing.T) {
	g, err := trace("unused = x[0] * x[1]\n  return [(x[0] + y[0]) / sqrt(x[0] + y[0]), where(less(x[1], 0), -x[1], rsqrt(x[1]))]", Port{Width: 2}, Port{Width: 1})
	if err != nil || g.Flops() != 5 || !slices.Equal(g.Outputs, []Port{{Width: 2}}) {
		t.Errorf("%+v, %v", g, err)
	}
}

func TestWhatCannotBeTracedIsRefused(t *testing.T) {
	for body, want := range map[string]string{
		"return [1 if x[0] else take(y, 1)[0]]": "branches on a word",
		"return [x[0] < x[0]]":                  "cannot branch",
		"return x":                              "uses nothing of its conditional stream",
		"return [x[0] + take(y, 1)]":            "not a list",
		"return take(y, x[0]) + take(y, x[0])":  "only once",
		"return x[0]":                           "returns a word",
		"pass":                                  "returns no record",
	} {
		_, err := trace(body, Port{Width: 1}, Port{1, true})
		testkit.ErrorHas(t, err, want)
	}
}

func TestBatchesGiveWhatAPlainLoopDoes(t *testing.T) {
	g, err := trace("first = less(x[0], 0)\n  sum = running(minimum(x[1], 2) * take(y, first)[0] - magnitude(x[0]), first)\n"+
		"  total('all', maximum(sum, 1))\n  return emit([sum, x[1] / 4], less(0, x[1]))", Port{Width: 2}, Port{1, true})
	if err != nil {
		t.Fatal(err)
	}
	testkit.Property(t, 100, func(r *rapid.T) {
		count := rapid.IntRange(0, 40).Draw(r, "records")
		words := rapid.SliceOfN(rapid.Map(rapid.IntRange(-5, 5), func(i int) float64 { return float64(i) }), 3*count, 3*count).Draw(r, "words")
		inputs := [][]float64{words[:2*count], words[2*count:]}
		var want, got []float64
		var held, sum, all float64
		untaken := inputs[1]
		for x := range slices.Chunk(inputs[0], 2) {
			if x[0] < 0 {
				held, sum, untaken = untaken[0], 0, untaken[1:]
			}
			sum += min(x[1], 2)*held - math.Abs(x[0])
			all += max(sum, 1)
			if x[1] > 0 {
				want = append(want, sum, x[1]/4)
			}
		}
		runner := NewRunner(g)
		for len(inputs[0]) > 0 {
			outputs, _ := runner.Run(rapid.IntRange(0, len(inputs[0])/2).Draw(r, "batch"), func(port, records int) (next []float64, _ error) {
				next, inputs[port] = inputs[port][:records*g.Inputs[port].Width], inputs[port][records*g.Inputs[port].Width:]
				return next, nil
			})
			got = append(got, outputs[0]...)
		}
		if !slices.Equal(got, want) || runner.Sums[0] != all {
			r.Fatalf("got %v and %g, want %v and %g", got, runner.Sums[0], want, all)
		}
	})
}
