package reference

import (
	"fmt"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/samples"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// These tests hold the engine to other simulators' results. With -v they print every error.

const dragonfly = samples.BookSimsDragonfly

// TestAgainstBookSim holds one virtual channel to the README's claim, and the other cases to docs/evidence/validation.md, rounded up.
func TestAgainstBookSim(t *testing.T) {
	const (
		tree     = "machine.topology={kind: fat-tree, down: [4, 4, 4], up: [1, 4, 4]}"
		torus    = "machine.topology={kind: torus, shape: [8, 8]}"
		channels = "machine.switch.virtual_channels="
	)
	cases := []struct {
		name string
		set  []string
		// saturation is the load at which some flow first stops growing, if that is not the overload throughput.
		saturation, latencyTolerance, throughputTolerance float64
	}{
		{"xbar16_p16_uniform", []string{"machine.topology={kind: star, hosts: 16}", "workload.warmup=30us", "workload.measure=90us"}, 0, 0.05, 0.02},
		{"mesh8x8_p16_uniform", nil, 0, 0.05, 0.02},
		{"mesh8x8_p16_transpose", []string{"workload.pattern=transpose"}, 16.0 / 17 / 7, 0.05, 0.02},
		{"fattree4x3_1vc_p16_uniform", []string{tree, "machine.routing=random"}, 0, 0.05, 0.02},
		{"fattree4x3_4vc_p16_uniform", []string{tree, "machine.routing=random", channels + "4"}, 0, 0.03, 0.07},
		{"torus8x8_2vc_p16_uniform", []string{torus, channels + "2"}, 0, 0.03, 0.01},
		{"torus8x8_4vc_p16_uniform", []string{torus, channels + "4"}, 0, 0.09, 0.03},
		{"dfly72_min_uniform", []string{dragonfly}, 0, 0.07, 0.09},
		{"dfly72_min_adversarial", []string{dragonfly, "workload.pattern=next-group"}, 0, 0.01, 0.02},
	}
	rows := testkit.SharedTable(t, "data/booksim/expected.csv")
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			at := func(load string) map[string]float64 {
				return e2e.Run(t, append(c.set, "workload.load="+load), testkit.Data("models/traffic.yaml")).Metrics
			}
			for _, row := range rows {
				if row[0] == c.name && row[1] == "1.0" {
					metrics := at("1")
					testkit.Compare(t, "overload throughput", metrics["accepted_load"], testkit.Number(t, row[2]), c.throughputTolerance)
					t.Logf("the least served host gets %.4f", metrics["least_accepted_load"])
					if metrics["least_accepted_load"] < metrics["accepted_load"]/100 {
						t.Errorf("a host starves: %v", metrics)
					}
					if c.saturation == 0 {
						c.saturation = testkit.Number(t, row[2])
					}
				}
			}
			compared := 0
			for _, row := range rows {
				if row[0] == c.name && testkit.Number(t, row[1]) <= 0.8*c.saturation {
					testkit.Compare(t, "latency at "+row[1], at(row[1])["mean_latency_s"]*1e9, testkit.Number(t, row[3]), c.latencyTolerance)
					compared++
				}
			}
			if compared < 3 {
				t.Errorf("only %d loads were compared", compared)
			}
		})
	}
}

// TestAgainstSimGrid holds every network to the README's claim.
func TestAgainstSimGrid(t *testing.T) {
	seconds := map[string]float64{}
	for _, row := range testkit.SharedTable(t, "data/simgrid/expected.csv") {
		trace, platform := row[0], row[2]
		inputs := []string{testkit.Shared(t, "data/simgrid/platforms/"+platform+".xml"), testkit.Shared(t, "data/simgrid/traces/"+trace+"/index.txt")}
		testkit.Compare(t, trace+" on "+platform+" as flows", e2e.Run(t, nil, inputs...).Seconds, testkit.Number(t, row[3]), 0.01)
		seconds[trace+platform] = e2e.Run(t, []string{"network=packet"}, inputs...).Seconds
		testkit.Compare(t, trace+" on "+platform, seconds[trace+platform], testkit.Number(t, row[3]), 0.04)
	}
	if slowdown := seconds["nas-is-A-32fattree64"] / seconds["nas-is-A-32flat64"]; !(slowdown >= 1.15) {
		t.Errorf("the tapered fat tree slows IS by a factor of only %.3f", slowdown)
	}
}

func TestAgainstLogGOPSim(t *testing.T) {
	for _, row := range testkit.SharedTable(t, "data/goal/expected.csv") {
		set := fmt.Sprintf("machine.loggp={L: %s ns, o: %s ns, g: %s ns, G: %s ns/B, O: %s ns/B, S: %s B}", row[1], row[2], row[3], row[4], row[5], row[6])
		result := e2e.Run(t, []string{set}, testkit.Data("models/loggops.yaml"), testkit.Shared(t, "data/goal/"+row[0]))
		testkit.Compare(t, row[0]+" with L "+row[1], result.Seconds*1e9, testkit.Number(t, row[7]), 1e-9)
	}
}
