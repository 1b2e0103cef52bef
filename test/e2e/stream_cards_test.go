package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestHostsAndCardsComputeWhatMerrimacDoes(t *testing.T) {
	water := func(variant string, more ...string) []string {
		return append(more, "workload.molecules=216", "workload.cutoff=0.7nm", "workload.variant="+variant)
	}
	energies := []string{"pairs", "lj_kj_mol", "coulomb_kj_mol"}
	for _, c := range []struct {
		workload     string
		set, results []string
		machines     string
	}{
		{"fem", []string{"workload.params.side=30"}, []string{"heat", "memory_words"}, "grape-dr fermi grape-6 pentium-4"},
		{"spmv", []string{"workload.params.side=30"}, []string{"largest", "memory_words"}, "grape-dr fermi"},
		{"pagerank", []string{"workload.params.pages=500", "workload.strip=100"}, []string{"highest_rank", "memory_words"}, "grape-dr fermi"},
		{"water", water("expanded"), energies, "grape-dr fermi grape-6"},
		{"water", water("fixed", "workload.neighbours=2"), energies, "grape-dr"},
		{"water", water("variable", "workload.ranks=4"), energies, "fermi"},
		{"water", water("blocked", "workload.block=2"), energies, "fermi"},
	} {
		want := e2e.Run(t, c.set, "merrimac", c.workload).Metrics
		for machine := range strings.FieldsSeq(c.machines) {
			got := e2e.Run(t, c.set, machine, c.workload)
			for _, name := range c.results {
				testkit.Near(t, got.Metrics[name]/want[name], 1, 1e-12, "%s %s %v: %s", machine, c.workload, c.set, name)
			}
			if usesCards := machine == "grape-dr" || machine == "fermi"; usesCards != (got.Metrics["bus_words"] > 0) {
				t.Errorf("%s %s: %v", machine, c.workload, got.Metrics)
			}
		}
	}
}

// runOnChip runs a program on one chip of 4 blocks of 4 elements, at 1 GHz. Nothing else takes time until it is set.
func runOnChip(t *testing.T, text string, set ...string) (*cutthrough.Result, error) {
	machine := testkit.Files(t, "m.yaml", `{cutthrough: 1, machine: {link: {bandwidth: 1 GB/s}, topology: {kind: star, hosts: 1}, node: {speed: 1 Gflop/s, memory_bandwidth: unlimited,
		accelerator: {simd: {cycle: 1 ns, blocks: 4, elements: 4, port: 1000 TB/s, tree_rate: 1000}, bus: {bandwidth: 1000 TB/s}}}}}`)
	settings := []string{"workload.strip=3200"}
	for _, setting := range set {
		settings = append(settings, strings.Replace(setting, "card.", onCard, 1))
	}
	return e2e.Try(t, settings, machine, testkit.Files(t, "p.star", text))
}

func TestTheSlowestPartSetsTheTimeOnACard(t *testing.T) {
	const records = 320000
	power := func(multiplies int) string {
		return fmt.Sprintf(`
def power(x):
    y = x[0]
    for _ in range(%d):
        y *= x[1]
    return [y]

def program():
    run(write(apply(power, read(zeros(%d, 2))), zeros(%[2]d)))
`, multiplies, records)
	}
	const generic = "card.generic={peak: 2 Gflop/s, kernel_efficiency: 50%, memory_bandwidth: 4 GB/s}"
	for _, c := range []struct {
		multiplies int
		set        []string
		// nanoseconds are a record's.
		nanoseconds float64
		limit       string
	}{
		{20, nil, 20 * 2 / 16.0, "the multiplier"},
		{20, []string{"card.cards=2"}, 20 * 2 / 32.0, "the multiplier"},
		{1, nil, 3 / 4.0, "the blocks' memories"},
		{1, []string{"card.simd.port=1GB/s"}, 24, "ports"},
		{1, []string{"card.simd.tree_rate=0.1"}, 10, "the reduction tree"},
		{1, []string{"card.chips=2", "card.ring=1GB/s"}, 16, "the ring"},
		{1, []string{"card.bus.bandwidth=100MB/s"}, 160, "the bus"},
		{1, []string{"card.bus.bandwidth=100MB/s", "card.bus.overlap=false"}, 240, "the bus"},
		{1, []string{"card.bus.host_limit=100MB/s"}, 240, "DMA"},
		{1, []string{"card.packing=100MB/s"}, 160, "the host,"},
		{1, []string{"machine.node.memory_bandwidth=100MB/s"}, 240 + 160, "the host,"},
		// With room for one strip, loading and working take turns.
		{1, []string{"card.bus.bandwidth=100MB/s", "card.memory=100kB"}, 240, "the bus"},
		{20, []string{"card.simd=null", generic}, 20, "arithmetic"},
		{1, []string{"card.simd=null", generic}, 6, "the chips' memory"},
		{20, []string{"card.cards=0"}, 20, ""},
		{20, []string{"card.cards=0", "machine.node.memory_bandwidth=100MB/s"}, 240, ""},
	} {
		r, err := runOnChip(t, power(c.multiplies), c.set...)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Near(t, r.Seconds*1e9/records, c.nanoseconds, 0.03, "%v", c)
		if !strings.Contains(r.LimitedBy, c.limit) {
			t.Errorf("%v is limited by %q", c, r.LimitedBy)
		}
	}
}

func TestOnlyWhatTheHostMakesOrNeedsCrossesTheBus(t *testing.T) {
	const start = "def f(x):\n  return [x[0] * x[0]]\ndef g(x, y):\n  return [x[0] + y[0]]\ndef program():\n  a = zeros(100)\n  x = read(a)\n  "
	for last, want := range map[string]float64{
		"run(write(x, a))":                                            0,
		"run(write(apply(f, apply(f, x)), a))":                        200,
		"run(write(apply(g, x, apply(f, x)), a))":                     200,
		"y = apply(f, x)\n  run(write(y, a), write(apply(f, y), a))":  300,
		"run(write(apply(f, gather(a, apply(f, x))), a))":             400,
		"y = apply(f, x)\n  run(write(apply(g, y, gather(a, y)), a))": 500,
		"run(apply(lambda x: total('sum', x[0]), x))":                 101,
	} {
		if r, err := runOnChip(t, start+last); err != nil || r.Metrics["bus_words"] != want {
			t.Errorf("%s: %v, %+v", last, err, r)
		}
	}
}

func TestWhatDoesNotFitACardIsRefused(t *testing.T) {
	const text = "def same(x):\n  return x\ndef program():\n  a = zeros(10, 8)\n  run(write(apply(same, read(a)), a))"
	for set, want := range map[string][]string{
		"card.simd.memory_words=10": {"p.star:1", "6 too few", "memory_words to 16"},
		"card.memory=400kB":         {"needs 409.6 kB", "9.6 kB too little", "lower workload.strip"},
		"machine.node.memory=600B":  {"p.star:4", "640 B of a host's memory"},
	} {
		_, err := runOnChip(t, text, set)
		testkit.ErrorHas(t, err, want...)
	}
	_, err := e2e.Try(t, nil, "grape-dr", "water")
	testkit.ErrorHas(t, err, "conditional streams", "expanded and fixed")
	_, err = e2e.Try(t, []string{"workload.variant=fixed", "workload.neighbours=2", "machine.node.accelerator.simd.memory_words=40"}, "grape-dr", "water")
	testkit.ErrorHas(t, err, "too few", "simd.memory_words to", "lower workload.neighbours")
}

func TestIdleCardsAreWarnedOf(t *testing.T) {
	const small = "workload.params.side=10"
	for want, r := range map[string]*cutthrough.Result{
		"the host does it all":        e2e.Run(t, []string{small}, "grape-6", "spmv"),
		"run on the stream processor": e2e.Run(t, []string{small, "machine.node.stream={}"}, "fermi", "spmv"),
	} {
		if r.Seconds == 0 || r.Metrics["bus_words"] != 0 || !strings.Contains(fmt.Sprint(r.Warnings), want) {
			t.Errorf("%v, %q", r.Metrics, r.Warnings)
		}
	}
}

func TestASampleOnCardsStandsForTheWhole(t *testing.T) {
	size := []string{"workload.molecules=9000", "workload.cutoff=0.7nm", "cards=2"}
	whole, sample := e2e.Run(t, size, "fermi", "water"), e2e.Run(t, append(size, "workload.execute_up_to=0"), "fermi", "water")
	testkit.Compare(t, "time", sample.Seconds, whole.Seconds, 0.1)
	testkit.Compare(t, "words", sample.Metrics["bus_words"], whole.Metrics["bus_words"], 0.05)
}
