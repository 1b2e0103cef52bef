package e2e

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

func TestAJoinWaitsForItsSlowBranchUnlessThatIsDelayed(t *testing.T) {
	for delay, latency := range []float64{17e-3, 14e-3} {
		r := e2e.Run(t, []string{fmt.Sprint("delay=", delay)}, testkit.Data("models/join.yaml"))
		testkit.Near(t, r.Metrics["blocks_per_s"], 50, 1e-4, "the rate with a delay of %d", delay)
		testkit.Near(t, r.Metrics["max_latency_s"], latency, 1e-4, "the latency with a delay of %d", delay)
	}
}

// graphOf returns a model of some stages after the source in, on hosts of 1 Gflop/s with a network too fast to matter.
func graphOf(t *testing.T, stages string) string {
	return testkit.Files(t, "m.yaml", `cutthrough: 1
machine: {node: {speed: 1 Gflop/s}, link: {bandwidth: 10 TB/s}, topology: {kind: star, hosts: 8}}
workload: {kind: pipeline, blocks: 48, stages: [{name: in, hosts: n0, source: {every: 10 ms, size: 1 kB}}, `+stages+"]}")
}

func TestGraphsWorkedByHand(t *testing.T) {
	for _, c := range []struct {
		name, stages      string
		set               []string
		capacity, latency float64
	}{
		{"a stage that takes four blocks has four periods", "{name: a, hosts: n1, from: in, takes: 4, work: 32 Mflop}", nil, 125, 32e-3},
		{"as it has when its interface holds only those", "{name: a, hosts: n1, from: in, takes: 4, work: 32 Mflop}", []string{"machine.nic={memory: 4 kB, mtu: 1 kB}"}, 125, 32e-3},
		{"hosts that take turns do all the work of their blocks", "{name: a, hosts: 'n[1-3]', from: in, exchange: round-robin, work: 24 Mflop}", nil, 125, 24e-3},
		{"turns of two blocks", "{name: a, hosts: 'n[1-2]', from: in, exchange: round-robin, takes: 2, work: 32 Mflop}", nil, 125, 32e-3},
		{"a slower second source", "{name: slow, hosts: n1, source: {every: 30 ms, size: 1 kB, start: 20 ms}}, {name: a, hosts: n2, from: [{stage: in, takes: 3}, slow], work: 15 Mflop}", nil, 200, 15e-3},
		{"whose earlier blocks add no latency", "{name: slow, hosts: n1, source: {every: 30 ms, size: 1 kB}}, {name: a, hosts: n2, from: [{stage: in, takes: 3}, slow], work: 15 Mflop}", nil, 200, 15e-3},
		{"a loop through hosts that take turns", "{name: a, hosts: 'n[1-3]', from: [in, {stage: b, delay: 2}], exchange: round-robin, work: 14 Mflop}, {name: b, hosts: n4, from: a, work: 2 Mflop}", nil, 125, 16e-3},
		{"a loop holds one block", "{name: a, hosts: n1, from: [in, {stage: b, delay: 1}], work: 3 Mflop}, {name: b, hosts: n2, from: a, work: 5 Mflop}", nil, 125, 8e-3},
		{"feedback on a host that a later stage shares", "{name: a, hosts: n1, from: [in, {stage: a, delay: 1}], work: 3 Mflop}, {name: b, hosts: n1, from: a, work: 5 Mflop}", []string{"machine.node.memory_bandwidth=unlimited"}, 125, 8e-3},
		{"a loop holds as many blocks as its delay", "{name: a, hosts: n1, from: [in, {stage: b, delay: 2}], work: 3 Mflop}, {name: b, hosts: n2, from: a, work: 5 Mflop}", nil, 200, 8e-3},
	} {
		r := e2e.Run(t, c.set, graphOf(t, c.stages))
		testkit.Near(t, r.Metrics["blocks_per_s"], 100, 1e-4, "%s: the rate", c.name)
		testkit.Near(t, r.Metrics["max_blocks_per_s"], c.capacity, 1e-4, "%s: the capacity", c.name)
		testkit.Near(t, r.Metrics["max_latency_s"], c.latency, 1e-4, "%s: the latency", c.name)
	}
}

func TestAGraphThatCannotRunIsRefusedWithItsStages(t *testing.T) {
	for stages, want := range map[string]string{
		"{name: a, hosts: n1, from: [in, b]}, {name: b, hosts: n2, from: a}":                          "the cycle a <- b <- a has no delay",
		"{name: a, hosts: n1, from: in, takes: 2}, {name: b, hosts: n2, from: [in, a]}":               "the rates cannot balance: stage b",
		"{name: a, hosts: n1, from: [in, {stage: a, delay: 1, takes: 2}]}":                            "the rates cannot balance: stage a",
		"{name: b, hosts: n1, source: {every: 7 ms, size: 1 B}}, {name: a, hosts: n2, from: [in, b]}": "in gives stage a a block's worth every 10 ms, but b does every 7 ms",
		"{name: a, hosts: n1, from: in}, {name: b, hosts: n2, from: {stage: b, delay: 1}}":            "no source's blocks ever reach stage b",
		"{name: a, hosts: n1, from: [in, im]}":                                                        `no stage is called "im"`,
		"{name: a, hosts: n1, from: in, takes: 5}":                                                    "try blocks: 50",
	} {
		_, err := e2e.Try(t, nil, graphOf(t, stages))
		testkit.ErrorHas(t, err, "m.yaml:3:", want)
	}
}

// stapPrice is the price of the fewest hosts that can do each stage's flops in a period, or infinite if there are not so many.
func stapPrice(period float64) float64 {
	dsps := func(flops float64) int { return int(math.Ceil(max(flops, 0)/(120e6*period) - 1e-9)) }
	cheapest := math.Inf(1)
	for fpgas := range 5 {
		if count := 1 + dsps(14e6-float64(fpgas)*1e9*period) + dsps(9e6) + dsps(7e6) + dsps(2e6); count <= 28 {
			cheapest = min(cheapest, float64(2000*count+9000*fpgas))
		}
	}
	return cheapest
}

func TestStapGetsTheCheapestHostsThatKeepUp(t *testing.T) {
	if stapPrice(20e-3) != 27_000 {
		t.Fatal("the model's header works out 27,000 USD")
	}
	for _, ms := range []float64{12, 13, 14, 16, 18, 20, 23, 26, 30, 35, 40} {
		r := e2e.Run(t, []string{fmt.Sprintf("period=%gms", ms), "workload.blocks=500"}, testkit.Data("models/stap.yaml"))
		if r.Metrics["hosts_used_usd"] != stapPrice(ms/1e3) || r.Metrics["missed_deadlines"] != 0 || slices.Contains(kindsOf(r), "overloaded") {
			t.Errorf("at %g ms, want %g USD, got %v and %+v", ms, stapPrice(ms/1e3), r.Metrics, r.Findings)
		}
	}
}

func TestTheLackOfAMappingHasItsCause(t *testing.T) {
	for setting, want := range map[string]string{
		"period=2ms":                          "stage weights cannot keep up",
		"period=5ms":                          "weights needs at least 15",
		"workload.deadline=5ms":               "longer than the deadline of 5 ms",
		"workload.deadline=2ms":               "and the deadline is 2 ms",
		"machine.link.bandwidth=20MB/s":       "the link from io/n0",
		"machine.node_kinds.dsp.memory=50 kB": "for its buffers",
	} {
		_, err := e2e.Try(t, []string{setting}, testkit.Data("models/stap.yaml"))
		testkit.ErrorHas(t, err, "no mapping", want)
	}
}

func TestALoopThatIsBarelyTooSlowCannotKeepUp(t *testing.T) {
	// The stages take 8 ms. A host sends 0.5 ms of bytes to one host of the next, and then 0.75 ms to each of two.
	loop := graphOf(t, `{name: a, hosts: 'n[1-2]', from: [in, {stage: b, delay: 1, exchange: broadcast}], work: 8 Mflop},
  {name: b, hosts: 'n[3-4]', from: a, work: 8 Mflop, output_ratio: 1.5}`)
	for latency, want := range map[string][]string{"0ns": nil, "50ns": {"overloaded"}} {
		r := e2e.Run(t, []string{"machine.link={bandwidth: 1 MB/s, latency: " + latency + "}", "workload.blocks=500"}, loop)
		if isOverloaded := slices.Contains(kindsOf(r), "overloaded"); isOverloaded != (want != nil) {
			t.Errorf("with a latency of %s: %v, %+v", latency, r.Metrics, r.Findings)
		}
	}
}

func TestNoiseLowersTheCapacity(t *testing.T) {
	r := e2e.Run(t, []string{"machine.noise={every: 1 ms, takes: 100 us}"}, graphOf(t, "{name: a, hosts: n1, from: in, work: 5 Mflop}"))
	testkit.Near(t, r.Metrics["max_blocks_per_s"], 180, 1e-3, "the capacity")
}

func TestAMappingDoesNotOweItsDeadlineToLuck(t *testing.T) {
	model := graphOf(t, "{name: a, hosts: auto, from: in, work: 19 Mflop}")
	// Two hosts miss this deadline for about one block in 250, so they often pass a run of 500.
	for _, seed := range strings.Fields("1 2 3 4 5 6") {
		r := e2e.Run(t, []string{"machine.node.variation=10%", "workload.deadline=15ms", "seed=" + seed}, model)
		if r.Mapping.Hosts != 4 || !r.Mapping.IsRandom {
			t.Errorf("with seed %s, want three hosts and the source's: %+v", seed, r.Mapping)
		}
	}
}

func TestAStagesBuffersMustFitItsNode(t *testing.T) {
	// Stage a holds two blocks of 1 kB that come in and two of 3 kB that go out. b holds two of those, and three delayed ones of 1 kB.
	model := graphOf(t, "{name: a, hosts: n1, from: in, output_ratio: 3}, {name: b, hosts: n2, from: [a, {stage: in, delay: 1}]}")
	for memory, stage := range map[string]string{"9000B": "", "8999B": "stage b"} {
		r := e2e.Run(t, []string{"machine.node.memory=" + memory}, model)
		if slices.Contains(kindsOf(r), "out-of-memory") != (stage != "") || !strings.Contains(fmt.Sprint(r.Findings), stage) {
			t.Errorf("with %s: %+v", memory, r.Findings)
		}
	}
}
