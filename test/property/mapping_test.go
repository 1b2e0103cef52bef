package property

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// smallCase returns a model with two or three stages to map onto five hosts. Its two switches are joined by a slow cable.
func smallCase(t *rapid.T) (model string, stages int, prices []float64) {
	draw := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(t, name) }
	priceOf := map[string]int{"slow": 100 * draw("price", 8, 12), "fast": 100 * draw("price", 15, 45)}
	var nodes []string
	for host := 1; host <= 5; host++ {
		kind := rapid.SampledFrom([]string{"slow", "fast"}).Draw(t, "kind")
		nodes, prices = append(nodes, fmt.Sprintf("n%d: {kind: %s}", host, kind)), append(prices, float64(priceOf[kind]))
	}
	stages = draw("stages", 2, 3)
	list := fmt.Sprintf("{name: s0, hosts: n0, source: {every: 10 ms, size: %d kB}}", 20*draw("size", 1, 8))
	for i := 1; i <= stages; i++ {
		from := fmt.Sprintf("s%d", draw("from", max(i-2, 0), i-1))
		if i == 3 && from == "s1" {
			from = fmt.Sprintf("[s1, {stage: s2, delay: %d}]", draw("delay", 0, 1))
		}
		list += fmt.Sprintf(", {name: s%d, hosts: auto, from: %s, exchange: %s, work: %d kflop, output_ratio: %g}", i, from,
			rapid.SampledFrom([]string{"scatter", "corner-turn", "broadcast"}).Draw(t, "exchange"), 310*draw("work", 1, 9), float64(draw("output", 1, 4))/4)
	}
	return fmt.Sprintf(`{cutthrough: 1,
		machine: {node_kinds: {slow: {speed: 100 Mflop/s, price: %d USD}, fast: {speed: %d Mflop/s, price: %d USD}}, nodes: {%s},
			link: {bandwidth: 60 MB/s}, links: {"a:3": {bandwidth: %d MB/s}}, nic: {mtu: 32 kB},
			topology: {kind: wired, hosts: ["n[0-5]"], switches: {a: 4, b: 4}, cables: ["n[0-2] -- a:[0-2]", "n[3-5] -- b:[0-2]", "a:3 -- b:3"]}},
		workload: {kind: pipeline, blocks: 40, deadline: %d ms, stages: [%s]}}`,
		priceOf["slow"], 100*draw("speed", 2, 5), priceOf["fast"], strings.Join(nodes, ", "), 7*draw("cable", 1, 6), 60-5*draw("deadline", 0, 9), list), stages, prices
}

// cheapestByExhaustion runs every assignment of hosts to stages, in order of price, until one does the job.
func cheapestByExhaustion(t *testing.T, path string, stages int, prices []float64) float64 {
	type assignment struct {
		set   []string
		price float64
	}
	var all []assignment
	for code := range int(math.Pow(float64(stages+1), float64(len(prices)))) {
		var a assignment
		hosts := make([][]string, stages+1)
		for host, price := range prices {
			if stage := code % (stages + 1); stage > 0 {
				hosts[stage], a.price = append(hosts[stage], fmt.Sprintf("n%d", host+1)), a.price+price
			}
			code /= stages + 1
		}
		for stage, names := range hosts {
			if names != nil {
				a.set = append(a.set, fmt.Sprintf("workload.mapping.s%d=[%s]", stage, strings.Join(names, ", ")))
			}
		}
		if len(a.set) == stages {
			all = append(all, a)
		}
	}
	slices.SortStableFunc(all, func(a, b assignment) int { return cmp.Compare(a.price, b.price) })
	for _, a := range all {
		if doesTheJob(e2e.Run(t, a.set, path)) && doesTheJob(e2e.Run(t, append(a.set, "workload.blocks=500"), path)) {
			return a.price
		}
	}
	return math.Inf(1)
}

func doesTheJob(r *cutthrough.Result) bool {
	return r.Metrics["missed_deadlines"] == 0 && !slices.ContainsFunc(r.Findings, func(f cutthrough.Finding) bool { return f.Kind == "overloaded" })
}

func TestTheMappingIsAsCheapAsExhaustiveSearchFinds(t *testing.T) {
	var cases, impossible, equal int
	testkit.Property(t, 50, func(r *rapid.T) {
		model, stages, prices := smallCase(r)
		path := testkit.Files(t, "m.yaml", model)
		want := cheapestByExhaustion(t, path, stages, prices)
		result, err := e2e.Try(t, []string{"workload.blocks=500"}, path)
		switch cases++; {
		case math.IsInf(want, 1):
			testkit.ErrorHas(r, err, "no mapping")
			impossible++
		case err != nil:
			r.Fatalf("%g USD would do, but: %v\n%s", want, err, model)
		case !doesTheJob(result) || result.Mapping.Price > 1.05*want || result.Mapping.Price < want:
			r.Fatalf("want %g USD, got %+v with %v\n%s", want, result.Mapping, result.Metrics, model)
		case result.Mapping.Price == want:
			equal++
		}
	})
	t.Logf("of %d cases, %d have no mapping, and in %d the prices are equal", cases, impossible, equal)
}
