package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// In this model the packet for the slow link holds the sender's for 10 ms, and the other then takes 5 ms. No link needs
// more than 10 ms for a block.
const blockedSender = `{cutthrough: 1, machine: {link: {bandwidth: 100 MB/s}, links: {n1: {bandwidth: 10 MB/s}}, topology: {kind: star, hosts: 3}},
	workload: {kind: tables, hosts: {n0: {source: {blocks: 40, every: 12 ms}, transmit: [{size: 100 kB, to: n1}, {size: 500 kB, to: n2}]}}}}`

func TestAPipelinesRateIsTheMeasuredOne(t *testing.T) {
	blocked := testkit.Files(t, "m.yaml", blockedSender)
	for _, c := range []struct {
		name, input string
		set         []string
		rate, bound float64
		finding     string
	}{
		{"the source's", "hpsc", nil, 100, 128, ""},
		{"just below the bound", "hpsc", []string{"period=7.9ms"}, 1 / 7.9e-3, 128, ""},
		{"just above it, before any deadline is missed", "hpsc", []string{"period=7.8ms"}, 128, 128, "stage doppler"},
		{"held below the bound by blocking", blocked, nil, 1 / 15e-3, 100, "the latency grows"},
		{"which a slower source avoids", blocked, []string{"workload.hosts.n0.source.every=16ms"}, 1 / 16e-3, 100, ""},
		// Eight blocks finish, the first at 36 ms; the last is given up at 501 ms.
		{"after an outage", "hpsc", []string{"machine.faults.outages=[{switch: top1, at: 100ms}]"}, 7 / 0.465, 128, "42 of 50 blocks are dropped"},
	} {
		r := e2e.Run(t, c.set, c.input)
		testkit.Near(t, r.Metrics["blocks_per_s"], c.rate, 0.005, "%s", c.name)
		testkit.Near(t, r.Metrics["max_blocks_per_s"], c.bound, 0.005, "%s: the bound", c.name)
		if c.finding == "" && kindsOf(r) != nil || c.finding != "" && (!slices.Equal(kindsOf(r), []string{"overloaded"}) || !strings.Contains(fmt.Sprint(r.Findings), c.finding)) {
			t.Errorf("%s: got %+v", c.name, r.Findings)
		}
	}
}

func TestChanceAloneDoesNotMarkAPipelineAsOverloaded(t *testing.T) {
	for _, seed := range strings.Fields("1 2 3 4 5 6 7 8") {
		if r := e2e.Run(t, []string{"network=flow", "machine.node.variation=10%", "seed=" + seed}, "hpsc"); r.Findings != nil {
			t.Errorf("seed %s: %+v", seed, r.Findings)
		}
	}
}
