package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestRadarGivesTheFiguresInItsHeader(t *testing.T) {
	radar := testkit.Data("models/radar.yaml")
	easy, hard := e2e.Run(t, nil, radar), e2e.Run(t, []string{"period=2ms"}, radar)
	testkit.Near(t, easy.Metrics["blocks_per_s"], 100, 0.001, "rate")
	testkit.Near(t, easy.Metrics["max_latency_s"], 0.020, 0.05, "latency")
	testkit.Near(t, hard.Metrics["blocks_per_s"], 145, 0.01, "capped rate")
	if easy.Metrics["missed_deadlines"] != 0 || hard.Metrics["missed_deadlines"] == 0 || !strings.Contains(hard.LimitedBy, "link from io/n0") {
		t.Errorf("got %+v and %+v", easy, hard)
	}
}

// pipeline returns a model on a star where 1 kB takes 1 us. Its source n0 emits 12 blocks of 12 kB, every 100 us.
func pipeline(t *testing.T, stages string) string {
	return testkit.Files(t, "p.yaml", fmt.Sprintf(`{cutthrough: 1, machine: {link: {bandwidth: 1 GB/s}, topology: {kind: star, hosts: 8}},
		workload: {kind: pipeline, blocks: 12, deadline: 1 s, stages: [{name: in, hosts: n0, source: {every: 100 us, size: 12 kB}}, %s]}}`, stages))
}

func TestPipelinesByHand(t *testing.T) {
	const three, two = `{name: a, hosts: "n[1-3]", from: in, `, `{name: b, hosts: "n[4-5]", from: a, `
	for _, c := range []struct {
		stages              string
		set                 []string
		messages, kilobytes int64
		metrics             map[string]float64
		limit               string
	}{
		{stages: three + "rate: 100 MB/s}", messages: 3, kilobytes: 12, limit: "stage a",
			metrics: map[string]float64{"max_latency_s": 52e-6, "max_blocks_per_s": 25000, "a.utilisation": 480.0 / 1152}},
		{stages: three + "exchange: broadcast}", messages: 3, kilobytes: 36, limit: "link from n0", metrics: map[string]float64{"max_latency_s": 36e-6}},
		{stages: three + "exchange: round-robin, rate: 50 MB/s}, " + two + "exchange: scatter}", messages: 3, kilobytes: 24,
			metrics: map[string]float64{"max_latency_s": 264e-6, "blocks_per_s": 10000, "max_blocks_per_s": 12500}},
		{stages: three + "exchange: round-robin}, " + two + "exchange: round-robin}", messages: 2, kilobytes: 24},
		{stages: three + "output_ratio: 0.5}, " + two + "exchange: corner-turn}", messages: 9, kilobytes: 18},
		{stages: three + "}, " + two + "exchange: gather}", messages: 7, kilobytes: 24},
		{stages: three + `rate: 100 MB/s, rates: {n3: 400 MB/s}, split: by-rate}`, messages: 3, kilobytes: 12,
			metrics: map[string]float64{"max_latency_s": 32e-6}},
		{stages: three + "}, {name: b, hosts: n7, from: in}", messages: 4, kilobytes: 24},
		// A burst of completions does not pass for the steady rate.
		{stages: `{name: a, hosts: "n[1-5]", from: in, exchange: round-robin, time: 10 ms}`,
			metrics: map[string]float64{"blocks_per_s": 500, "max_blocks_per_s": 500}},
		// Two stages on the same hosts share their cores, and a third of the corner turn stays inside them.
		{stages: three + `time: 10 us}, {name: b, hosts: "n[1-3]", from: a, exchange: corner-turn, time: 30 us}`, messages: 12, kilobytes: 24,
			limit: "stage a with b", metrics: map[string]float64{"max_blocks_per_s": 25000}},
		{stages: three + "}", set: []string{"machine.nic.bus={bandwidth: 200 MB/s}"}, messages: 3, kilobytes: 12, limit: "bus of n0"},
		// A stage that takes 250 us a block falls behind, drops blocks if it may not queue, or holds back the source.
		{stages: three + "time: 250 us}", messages: 3, kilobytes: 12, metrics: map[string]float64{"blocks_per_s": 4000, "a.max_queue": 7, "in.max_queue": 0}},
		{stages: three + "time: 250 us, queue: 0}, " + two + "}", metrics: map[string]float64{"dropped_blocks": 8, "missed_deadlines": 8, "a.drops": 24}},
		{stages: three + "time: 250 us}", set: []string{"machine.nic={mtu: 1 kB, memory: 4 kB}"}, messages: 3, kilobytes: 12,
			metrics: map[string]float64{"blocks_per_s": 4000, "a.max_queue": 1, "in.max_queue": 5}},
	} {
		for _, level := range []string{"packet", "byte"} {
			r := e2e.Run(t, append(c.set, "network="+level), pipeline(t, c.stages))
			if c.messages != 0 && (r.Messages != 12*c.messages || r.Bytes != 12000*c.kilobytes) || !strings.Contains(r.LimitedBy, c.limit) {
				t.Errorf("%s: got %+v", c.stages, r)
			}
			for name, want := range c.metrics {
				testkit.Near(t, r.Metrics[name], want, 1e-6, "%s %v: %s at the %s level", c.stages, c.set, name, level)
			}
		}
	}
}

func TestBadPipelinesAndTables(t *testing.T) {
	for stages, want := range map[string]string{
		"{name: a, hosts: n1, from: inn}":                    `did you mean "in"`,
		"{name: a, hosts: n9, from: in}":                     `no host "n9"`,
		"{name: in, hosts: n1, from: in}":                    "a name of its own",
		"{name: a, hosts: n1}":                               `either "source" or "from"`,
		"{name: a, hosts: n1, from: in, rates: {n2: 1 B/s}}": "not a host of stage a",
	} {
		_, err := e2e.Try(t, nil, pipeline(t, stages))
		testkit.ErrorHas(t, err, "p.yaml:2:", want)
	}
	for setting, want := range map[string]string{
		"workload.hosts.c.receive.1.size=1kB":           "sizes disagree: a sends 64 kB to entry 1 of c, which takes 1 kB",
		"workload.hosts.c.receive.1.address=0x7000f9ff": "addresses overlap in the receive table of c",
		"workload.hosts.a.transmit.0.dest_index=2":      "dest_index 2 is out of range",
		"workload.hosts.a.transmit.0.route=[2]":         "s0:2 is an unused port",
		"workload.hosts.a.source=null":                  "a would never get a block",
		"workload.hosts.a.time=1ms":                     "a source processes nothing",
		"machine.nic={mtu: 1 kB, memory: 100 kB}":       "c cannot put together a block of 128 kB",
		"workload.hosts.a.transmit=[{address: 0, size: 64 kB, to: d}, {address: 1, size: 64 kB, to: d}]": "overlap in the transmit table of a",
	} {
		_, err := e2e.Try(t, []string{setting}, "blocking")
		testkit.ErrorHas(t, err, want)
	}
}

func TestASenderFarAheadDoesNotFillAnInterfaceWithPartialBlocks(t *testing.T) {
	r := e2e.Run(t, []string{"machine.nic={mtu: 1 kB, memory: 128 kB}", "workload.hosts.e.source.blocks=2", "workload.hosts.a.source={start: 1 s, blocks: 2}"}, "blocking")
	// The first block is whole when a's 64 kB have come, and only then may the second's 128 kB follow, at 160 MB/s.
	testkit.Near(t, r.RankFinish[2]-1, 192e3/160e6, 0.01, "the second block's arrival after a begins")
}

func TestResendsGetPastAFullInterface(t *testing.T) {
	for _, trouble := range []string{"machine.faults.bit_error_rate=1e-7", "workload.stages.detect.rate=5MB/s"} {
		r := e2e.Run(t, []string{"machine.nic.reliable={}", trouble}, "hpsc")
		if r.Metrics["dropped_blocks"] != 0 || r.Faults.Resends == 0 || r.Metrics["detect.max_queue"] > 2 {
			t.Errorf("%s: %+v, %v", trouble, r.Faults, r.Metrics)
		}
	}
}
