package vliw

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

var merrimac = model.Cluster{FPUs: 4, Latency: 4, Registers: 768, ReadPorts: 3, Iterations: 3, SRFRate: 4, SRFLatency: 3, SwitchRate: 1}

func withPorts(fpus, each int) model.Cluster {
	c := merrimac
	c.FPUs, c.ReadPorts = fpus, each
	return c
}

func withRegisters(count int) model.Cluster {
	c := merrimac
	c.Registers = count
	return c
}

func checked(t *testing.T, g *kernel.Graph, cluster model.Cluster) *checker {
	t.Helper()
	s, err := New(g, &cluster)
	if err != nil {
		t.Fatal(err)
	}
	c := &checker{Schedule: s, graph: g, cluster: cluster, ops: s.placement.ops, cycles: s.placement.cycles}
	if faults := c.faults(); faults != "" {
		t.Fatalf("on %+v:\n%s", cluster, faults)
	}
	return c
}

func TestRandomKernels(t *testing.T) {
	const kernels = 200
	near, exact := 0, 0
	for seed := range uint64(kernels) {
		r := rand.New(rand.NewPCG(seed, 0))
		g := randomKernel(r)
		s := checked(t, g, merrimac)
		if s.Interval <= s.MinInterval+1 {
			near++
		}
		if s.Interval == s.MinInterval {
			exact++
		}
		checked(t, g, model.Cluster{FPUs: 3 + r.IntN(6), Latency: 1 + r.IntN(8), Registers: 96 + r.IntN(200), ReadPorts: 1 + r.IntN(3),
			Iterations: r.IntN(5), SRFRate: 1 + r.IntN(4), SRFLatency: 1 + r.IntN(8), SwitchRate: 1 + r.IntN(3)})
	}
	t.Logf("%d of %d kernels are within a cycle of the lower bound, and %d at it", near, kernels, exact)
	if near < kernels*9/10 {
		t.Error("that is too few")
	}
}

func TestUnrolledWaterStaysNearItsBound(t *testing.T) {
	for _, neighbours := range []int{1, 8, 16, 64} {
		g := water(neighbours)
		s := checked(t, g, merrimac)
		start := time.Now()
		again, _ := New(g, &merrimac)
		t.Logf("%d operations: interval %d, length %d, %d registers, in %v", len(g.Ops), s.Interval, s.Length, s.Registers, time.Since(start))
		if s.Interval > s.MinInterval+s.MinInterval/100 || s.Bound != "FPUs" || s.Length > 4*s.Interval {
			t.Errorf("%d neighbours: %s set %d, from %d, with length %d", neighbours, s.Bound, s.Interval, s.MinInterval, s.Length)
		}
		if !slices.Equal(s.Slots, again.Slots) {
			t.Errorf("%d neighbours: two runs differ", neighbours)
		}
	}
}

func TestLowering(t *testing.T) {
	product := func(b *builder) int32 { return b.op(kernel.Multiply, b.read(), b.read()) }
	sum := build(func(b *builder) { b.write(b.op(kernel.Add, product(b), b.read())) })
	for _, test := range []struct {
		name                         string
		graph                        *kernel.Graph
		cluster                      model.Cluster
		fpuSlots, length, references int
	}{
		{"fused", sum, merrimac, 1, 10, 8},
		// The add waits a cycle for the one FPU, which a later iteration's multiply has.
		{"too few ports to fuse", sum, withPorts(1, 2), 2, 15, 10},
		{"fused through a sign", build(func(b *builder) { b.op(kernel.Total, b.op(kernel.Negate, product(b))) }), merrimac, 1, 7, 6},
		{"shared product", build(func(b *builder) { p := product(b); b.write(b.op(kernel.Add, p, p)) }), merrimac, 2, 14, 9},
		{"written sign", chain(kernel.Negate, 1), merrimac, 1, 10, 4},
		{"cancelled signs", chain(kernel.Negate, 2), merrimac, 0, 6, 2},
		{"divide", chain(kernel.Divide, 1), withPorts(16, 3), 8, 38, 31},
		{"inverse square root", chain(kernel.InverseSqrt, 1), withPorts(16, 3), 11, 46, 40},
		{"square root", chain(kernel.Sqrt, 1), withPorts(16, 3), 12, 50, 43},
	} {
		s := checked(t, test.graph, test.cluster)
		onFPUs := slices.DeleteFunc(s.Slots, func(s Slot) bool { return !strings.HasPrefix(s.Unit, "FPU") })
		if len(onFPUs) != test.fpuSlots || s.Length != test.length || s.LocalReferences != test.references {
			t.Errorf("%s: %d FPU slots, length %d, %d references", test.name, len(onFPUs), s.Length, s.LocalReferences)
		}
	}
}

func TestBounds(t *testing.T) {
	copies := build(func(b *builder) {
		for _, word := range b.reads(10) {
			b.write(word)
		}
	})
	for _, test := range []struct {
		bound           string
		graph           *kernel.Graph
		cluster         model.Cluster
		least, interval int
	}{
		{"FPUs", chain(kernel.Add, 20), merrimac, 5, 5},
		{"SRF bandwidth", copies, merrimac, 5, 5},
		{"the switch between clusters", chain(kernel.Take, 6), merrimac, 6, 6},
		{"register ports", chain(kernel.Add, 20), withPorts(4, 1), 10, 10},
		{"a recurrence", chain(kernel.Running, 1), merrimac, 4, 4},
		// Lifetimes of 3 and 4 cycles share one register.
		{"local registers", chain(kernel.Abs, 1), withRegisters(1), 1, 7},
		// Ports and FPUs each allow 2 cycles, but only two selects fit in one.
		{"scheduling", chain(kernel.Select, 5), withPorts(4, 2), 2, 3},
	} {
		if s := checked(t, test.graph, test.cluster); s.Bound != test.bound || s.MinInterval != test.least || s.Interval != test.interval {
			t.Errorf("%s: %s set %d, from %d", test.bound, s.Bound, s.Interval, s.MinInterval)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, test := range []struct {
		cluster      model.Cluster
		message, key string
	}{
		{withRegisters(1), "kernel sample needs 2 local registers, but a cluster has 1", "machine.node.stream.cluster.lrf_words"},
		{withPorts(1, 2), `kernel sample reads 3 registers at once for "where", but a cluster can read only 2`, "machine.node.stream.cluster.read_ports"},
	} {
		_, err := New(chain(kernel.Select, 3), &test.cluster)
		if e, ok := errors.AsType[*diag.Error](err); !ok || e.Message != test.message || !strings.Contains(e.Remedy, test.key) {
			t.Errorf("got %v, want %s", err, test.message)
		}
	}
}

func TestCheckerFindsDamage(t *testing.T) {
	g := randomKernel(rand.New(rand.NewPCG(1, 0)))
	last := func(c *checker) *operation { return &c.ops[len(c.ops)-1] }
	for fault, damage := range map[string]func(c *checker){
		"dependence":          func(c *checker) { c.cycles[len(c.ops)-1] = c.cycles[last(c).operands[0]] },
		"recurrence":          func(c *checker) { c.Interval = 3 },
		"length":              func(c *checker) { c.Length-- },
		"FPU overused":        func(c *checker) { c.cluster.FPUs-- },
		"SRF overused":        func(c *checker) { c.cluster.SRFRate = 1 },
		"switch overused":     func(c *checker) { c.cluster.SwitchRate = 0 },
		"read port overused":  func(c *checker) { c.cluster.ReadPorts = 1 },
		"write port overused": func(c *checker) { c.Interval /= 2 },
		"registers":           func(c *checker) { c.Registers-- },
		"slots meet":          func(c *checker) { c.Slots[1] = c.Slots[0] },
		"slots differ":        func(c *checker) { c.Slots = c.Slots[1:] },
		"cover misses":        func(c *checker) { c.ops = c.ops[:len(c.ops)-1] },
		"wrong kind":          func(c *checker) { last(c).unit = fpu },
		"reads":               func(c *checker) { last(c).operands = nil },
	} {
		c := checked(t, g, merrimac)
		damage(c)
		if !strings.Contains(c.faults(), fault) {
			t.Errorf("%q went unnoticed", fault)
		}
	}
}
