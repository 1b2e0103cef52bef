package vliw

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

var grape = model.SIMD{Multiply: 2, Add: 2, Latency: 4, Iterations: 3, Registers: 32, MemoryWords: 256}

func withWords(registers, memory int) model.SIMD {
	e := grape
	e.Registers, e.MemoryWords = registers, memory
	return e
}

func checkedElement(t *testing.T, g *kernel.Graph, e model.SIMD, use Use) *checker {
	t.Helper()
	s, err := ForElement(g, &e, use)
	if err != nil {
		t.Fatalf("on %+v: %v", e, err)
	}
	c := &checker{Schedule: s, graph: g, element: &e, use: use, ops: s.placement.ops, cycles: s.placement.cycles}
	if faults := c.faults(); faults != "" {
		t.Fatalf("on %+v with %+v:\n%s", e, use, faults)
	}
	return c
}

// traced takes a function from a program, with inputs of these widths.
func traced(t *testing.T, text, name string, arguments []string, widths ...int) *kernel.Graph {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	params, err := config.Parse([]byte("{charge: 0.41, sigma: 0.3166, epsilon: 0.65, coulomb: 138.9, cutoff: 1, variant: expanded, force_model: plain}"), "params", "")
	must(err)
	builtins := kernel.Builtins()
	for _, unused := range []string{"read", "gather", "apply", "run", "scatter_add", "conditional"} {
		builtins[unused] = starlark.None
	}
	program, err := config.LoadText("sample.star", text, params, builtins)
	must(err)
	f, err := program.Function(name, arguments...)
	must(err)
	var inputs []kernel.Port
	for _, width := range widths {
		inputs = append(inputs, kernel.Port{Width: width})
	}
	g, err := kernel.Trace(new(starlark.Thread), f, inputs)
	must(err)
	return g
}

func gravity(t *testing.T) *kernel.Graph {
	return traced(t, `
def gravity(here, there):
    d = [there[k] - here[k] for k in range(3)]
    inverse = rsqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.0025)
    potential = there[3] * inverse
    scale = potential * (inverse * inverse)
    return [scale * x for x in d] + [-potential]
`, "gravity", []string{"here", "there"}, 3, 4)
}

func waterPair(t *testing.T) *kernel.Graph {
	text, err := os.ReadFile("../../../workload/stream/md/water.star")
	if err != nil {
		t.Fatal(err)
	}
	return traced(t, string(text), "pairs", []string{"centre", "shift", "neighbours"}, 9, 9, 9)
}

func TestForcesStayNearTheirBoundsOnAnElement(t *testing.T) {
	for _, g := range []*kernel.Graph{gravity(t), waterPair(t)} {
		for _, use := range []Use{{[]int{0}, true}, {[]int{0}, false}, {[]int{0, 1}, true}, {}} {
			s := checkedElement(t, g, grape, use)
			t.Logf("%s with %+v: %s set %d, from %d, with length %d, %d registers and %d words", g.Name, use, s.Bound, s.Interval, s.MinInterval, s.Length, s.Registers, s.MemoryWords)
			if s.Interval > s.MinInterval+s.MinInterval/20 {
				t.Error("that is too slow")
			}
			if again, _ := ForElement(g, &grape, use); !slices.Equal(s.Slots, again.Slots) {
				t.Error("two runs differ")
			}
		}
	}
	// Multiplies: 3 squares, 10 in the inverse square root, and 6 more.
	if s := checkedElement(t, gravity(t), grape, Use{[]int{0}, true}); s.MinInterval != 2*19 || s.Bound != "the multiplier" {
		t.Errorf("gravity: %s set %d, from %d", s.Bound, s.Interval, s.MinInterval)
	}
}

func TestRandomKernelsOnElements(t *testing.T) {
	const kernels = 16
	near, spilling := 0, 0
	for seed := range uint64(kernels) {
		r := rand.New(rand.NewPCG(seed, 0))
		g := randomElementKernel(r)
		use := Use{[]int{0, 1}[:r.IntN(3)], r.IntN(2) == 0}
		s := checkedElement(t, g, grape, use)
		if s.Interval <= s.MinInterval+s.MinInterval/10 {
			near++
		}
		if s.MemoryWords > 0 {
			spilling++
		}
		// Three registers do for any kernel, and the memory that a refusal asks for is just enough.
		e := model.SIMD{Multiply: 1 + r.IntN(5), Add: 1 + r.IntN(5), Latency: 1 + r.IntN(8), Iterations: r.IntN(5), Registers: 3 + r.IntN(1+r.IntN(40))}
		_, err := ForElement(g, &e, use)
		problem, ok := errors.AsType[*diag.Error](err)
		if !ok {
			t.Fatalf("seed %d fits no memory: %v", seed, err)
		}
		if _, err := fmt.Sscanf(problem.Remedy, "split the kernel, or raise machine.node.accelerator.simd.memory_words to %d", &e.MemoryWords); err != nil {
			t.Fatalf("seed %d: %v", seed, problem)
		}
		checkedElement(t, g, e, use)
		e.MemoryWords--
		if _, err := ForElement(g, &e, use); err == nil {
			t.Errorf("seed %d fits a word less than it asked for", seed)
		}
	}
	t.Logf("%d of %d kernels are within a tenth of the lower bound, and %d take memory", near, kernels, spilling)
	if near < kernels*8/10 || spilling < kernels/4 {
		t.Error("that is too few")
	}
}

func TestElementBounds(t *testing.T) {
	copies := build(func(b *builder) {
		b.Inputs = []kernel.Port{{Width: 10}}
		for _, word := range b.reads(10) {
			b.write(word)
		}
	})
	selects := build(func(b *builder) {
		b.write(b.op(kernel.Select, b.op(kernel.Select, b.read(), b.read(), b.read()), b.read(), b.read()))
	})
	for _, test := range []struct {
		bound           string
		graph           *kernel.Graph
		element         model.SIMD
		use             Use
		least, interval int
	}{
		{"the multiplier", chain(kernel.Multiply, 20), grape, Use{}, 40, 40},
		{"the adder", chain(kernel.Add, 20), grape, Use{Accumulates: true}, 42, 42},
		{"the integer unit", chain(kernel.Max, 20), grape, Use{}, 20, 20},
		{"the local memory's port", copies, grape, Use{Resident: []int{0}}, 20, 20},
		{"the broadcast", selects, grape, Use{}, 5, 5},
		{"a recurrence", chain(kernel.Abs, 1), grape, Use{Accumulates: true}, 12, 12},
		// Two lifetimes of 4 cycles share one register.
		{"local registers", chain(kernel.Abs, 1), withWords(1, 256), Use{}, 1, 8},
	} {
		if s := checkedElement(t, test.graph, test.element, test.use); s.Bound != test.bound || s.MinInterval != test.least || s.Interval != test.interval {
			t.Errorf("%s: %s set %d, from %d", test.bound, s.Bound, s.Interval, s.MinInterval)
		}
	}
}

func TestElementErrors(t *testing.T) {
	// All 40 powers are live before the first add.
	powers := traced(t, `
def powers(x):
    all = [x[0] * x[0]]
    for _ in range(39):
        all.append(all[-1] * all[-1])
    sum = all.pop()
    for power in reversed(all):
        sum += power
    return [sum]
`, "powers", []string{"x"}, 1)
	const alone = ", but the elements of a SIMD chip cannot pass words to each other"
	for _, test := range []struct {
		graph           *kernel.Graph
		element         model.SIMD
		use             Use
		message, remedy string
	}{
		{powers, withWords(32, 4), Use{Resident: []int{0}},
			"kernel powers needs 42 words, 2 of them for its records, but an element has 36 (32 registers and 4 of local memory): 6 too few", "simd.memory_words to 10"},
		{chain(kernel.Add, 3), withWords(1, 256), Use{}, "kernel sample needs 2 registers for the operands of one operation, but an element has 1", "simd.registers"},
		{powers, grape, Use{Resident: []int{1}}, "kernel powers has 1 inputs, so input 2 cannot stay in an element", "that input"},
		{chain(kernel.Take, 1), grape, Use{}, "kernel sample calls take" + alone, "plain stream"},
		{chain(kernel.Emit, 1), grape, Use{}, "kernel sample calls emit" + alone, "where("},
		{chain(kernel.Running, 1), grape, Use{}, "kernel sample calls running" + alone, "total("},
	} {
		_, err := ForElement(test.graph, &test.element, test.use)
		if e, ok := errors.AsType[*diag.Error](err); !ok || e.Message != test.message || !strings.Contains(e.Remedy, test.remedy) {
			t.Errorf("got %v, want %s", err, test.message)
		}
	}
}

func TestCheckerFindsDamageOnAnElement(t *testing.T) {
	sound := checkedElement(t, waterPair(t), grape, Use{[]int{0}, true})
	first := func(label string) int {
		return slices.IndexFunc(sound.ops, func(op operation) bool { return op.label == label })
	}
	for _, test := range []struct {
		fault  string
		damage func(c *checker)
	}{
		{"multiplier overused", func(c *checker) { c.element.Multiply++ }},
		{"adder overused", func(c *checker) { c.element.Add++ }},
		{"memory overused", func(c *checker) { c.cycles[first("spill")] = c.cycles[first("reload")] }},
		{"dependence", func(c *checker) { c.element.Latency++ }},
		{"before its store", func(c *checker) { c.cycles[first("reload")] = c.cycles[first("spill")] }},
		{"before its store", func(c *checker) { c.cycles[first("store sum")] += c.Interval }},
		{"registers", func(c *checker) { c.element.Registers = c.Registers - 1 }},
		{"memory is", func(c *checker) { c.MemoryWords-- }},
		{"memory overflows", func(c *checker) { c.element.MemoryWords = c.MemoryWords }},
		{"wrong kind", func(c *checker) { c.use.Resident = nil }},
		{"no sum", func(c *checker) { c.ops[first("load sum")].isCarried = false }},
		{"reads", func(c *checker) { c.ops[first("reload")].store = first("store sum") }},
	} {
		c, schedule, element := *sound, *sound.Schedule, grape
		c.Schedule, c.element, c.ops, c.cycles = &schedule, &element, slices.Clone(c.ops), slices.Clone(c.cycles)
		test.damage(&c)
		if !strings.Contains(c.faults(), test.fault) {
			t.Errorf("%q went unnoticed", test.fault)
		}
	}
}
