package property

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// A graph's first stage is its source. Times are in milliseconds.
type graph []graphStage

type graphStage struct {
	hosts int
	time  float64
	// span is how many of the source's blocks go into one of this stage.
	span   int
	inputs []graphInput
}

type graphInput struct {
	from, delay int
	exchange    string
}

func randomGraph(t *rapid.T) graph {
	g := graph{{hosts: 1, span: 1}}
	input := func(from, delay int) graphInput {
		return graphInput{from, delay, rapid.SampledFrom([]string{"scatter", "gather", "broadcast", "corner-turn"}).Draw(t, "exchange")}
	}
	for i := range rapid.IntRange(1, 7).Draw(t, "stages") {
		stage := graphStage{hosts: rapid.IntRange(1, 3).Draw(t, "hosts"), time: float64(rapid.IntRange(1, 12).Draw(t, "time"))}
		for _, from := range rapid.SliceOfNDistinct(rapid.IntRange(0, i), 1, 3, rapid.ID).Draw(t, "inputs") {
			stage.inputs, stage.span = append(stage.inputs, input(from, 0)), max(stage.span, g[from].span)
		}
		if stage.span < 4 && rapid.IntRange(0, 3).Draw(t, "decimates") == 3 {
			stage.span *= 2
		}
		g = append(g, stage)
	}
	// A delayed edge may go forward or close a loop.
	for range rapid.IntRange(0, 2).Draw(t, "delays") {
		from, to := rapid.IntRange(1, len(g)-1).Draw(t, "from"), rapid.IntRange(1, len(g)-1).Draw(t, "to")
		if g[from].span == g[to].span {
			g[to].inputs = append(g[to].inputs, input(from, rapid.IntRange(1, 3).Draw(t, "delay")))
		}
	}
	return g
}

func (g graph) model(blocks int, period float64) string {
	stages, hosts := []string{fmt.Sprintf("{name: s0, hosts: n0, source: {every: %g ms, size: 3600 B}}", period)}, 1
	for i, stage := range g[1:] {
		var from []string
		for _, in := range stage.inputs {
			from = append(from, fmt.Sprintf("{stage: s%d, exchange: %s, delay: %d, takes: %d}", in.from, in.exchange, in.delay, stage.span/g[in.from].span))
		}
		stages = append(stages, fmt.Sprintf("{name: s%d, hosts: 'n[%d-%d]', work: %g Mflop, from: [%s]}", i+1, hosts, hosts+stage.hosts-1, stage.time*float64(stage.hosts), strings.Join(from, ", ")))
		hosts += stage.hosts
	}
	return fmt.Sprintf(`{cutthrough: 1, machine: {node: {speed: 1 Gflop/s, memory_bandwidth: unlimited}, link: {bandwidth: 100 TB/s}, topology: {kind: star, hosts: %d}},
		workload: {kind: pipeline, blocks: %d, stages: [%s]}}`, hosts, blocks, strings.Join(stages, ", "))
}

// ends returns when each stage finishes each of its blocks: it starts one when it has finished the last and has all the inputs.
func (g graph) ends(blocks int, period float64) [][]float64 {
	ends := make([][]float64, len(g))
	for block := range blocks {
		ends[0] = append(ends[0], float64(block)*period)
		for i, stage := range g {
			if i == 0 || (block+1)%stage.span != 0 {
				continue
			}
			var start float64
			number := len(ends[i])
			if number > 0 {
				start = ends[i][number-1]
			}
			for _, in := range stage.inputs {
				if newest := (number+1)*stage.span/g[in.from].span - 1 - in.delay; newest >= 0 {
					start = max(start, ends[in.from][newest])
				}
			}
			ends[i] = append(ends[i], start+stage.time)
		}
	}
	return ends
}

// capacity returns the source's blocks a millisecond that the slowest stage finishes, if they are all there from the start.
func (g graph) capacity() float64 {
	const blocks = 4800
	var slowest float64
	for _, ends := range g.ends(blocks, 0) {
		slowest = max(slowest, ends[len(ends)-1]-ends[len(ends)/2-1])
	}
	return blocks / 2 / slowest
}

func (g graph) worstLatency(blocks int, period float64) (latency float64) {
	for i, ends := range g.ends(blocks, period) {
		for number, end := range ends {
			latency = max(latency, end-float64((number+1)*g[i].span-1)*period)
		}
	}
	return latency
}

func TestAGraphsRateAndLatencyFollowFromItsRecurrence(t *testing.T) {
	const blocks = 240
	var cases, overloaded, loopBound int
	testkit.Property(t, 150, func(r *rapid.T) {
		g := randomGraph(r)
		capacity := g.capacity()
		load := rapid.SampledFrom([]float64{0.5, 0.95, 1.5}).Draw(r, "load")
		period := float64(int(1000/(load*capacity))) / 1000
		level := rapid.SampledFrom([]string{"network=packet", "network=flow"}).Draw(r, "level")
		result, err := e2e.Try(t, []string{level}, testkit.Files(t, "m.yaml", g.model(blocks, period)))
		if err != nil {
			r.Fatal(err, g.model(blocks, period))
		}
		testkit.Near(r, result.Metrics["max_latency_s"]*1e3, g.worstLatency(blocks, period), 1e-4, "the latency of %s", g.model(blocks, period))
		testkit.Near(r, result.Metrics["max_blocks_per_s"]/1e3, capacity, 1e-3, "the capacity")
		if load < 1 {
			testkit.Near(r, result.Metrics["blocks_per_s"]/1e3, 1/period, 1e-3, "the rate")
		} else {
			testkit.Near(r, result.Metrics["blocks_per_s"]/1e3, capacity, 0.03, "the rate when overloaded")
			overloaded++
		}
		if hasFinding := slices.ContainsFunc(result.Findings, func(f cutthrough.Finding) bool { return f.Kind == "overloaded" }); hasFinding != (load > 1) {
			r.Errorf("at a load of %g: %+v", load, result.Findings)
		}
		if cases++; strings.Contains(result.LimitedBy, "loop") {
			loopBound++
		}
	})
	t.Logf("of %d graphs, %d were overloaded, and a loop limited %d", cases, overloaded, loopBound)
	if overloaded == 0 || loopBound == 0 {
		t.Error("the cases are too alike")
	}
}
