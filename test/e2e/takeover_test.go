package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// withOutages runs the ring of myrinet-faults, in which switch sK has hosts n(2K) and n(2K+1), with no retransmission.
func withOutages(t *testing.T, outages string, set ...string) *cutthrough.Result {
	t.Helper()
	r, err := e2e.Try(t, append([]string{"machine.faults={outages: [" + outages + "]}", "machine.nic.reliable=null"}, set...), "myrinet-faults")
	if r == nil {
		t.Fatal(err)
	}
	return r
}

// mappers lists the hosts that took over, with a minus sign after each that stood down.
func mappers(r *cutthrough.Result) string {
	var hosts []string
	for _, takeover := range r.Mapper.Takeovers {
		if takeover.Until != 0 {
			takeover.Host += "-"
		}
		hosts = append(hosts, takeover.Host)
	}
	slices.Sort(hosts)
	return strings.Join(hosts, " ")
}

func TestHostsTakeOverInOrderAfterTheirSilence(t *testing.T) {
	// The mapper is cut off before its first exploration, so the silence begins at 0.
	for _, c := range []struct {
		cut, first, host string
		at               float64
	}{
		{"n0", "n0", "n1", 0.040}, {"n[0-2]", "n0", "n3", 0.046}, {"n5", "n5", "n0", 0.040}, {"n[0-5]", "n5", "n6", 0.055},
	} {
		r := withOutages(t, fmt.Sprintf("{link: %q, at: 1 ms}", c.cut), "workload.measure=100ms",
			"machine.mapper.host="+c.first, "machine.mapper.takeover_after=40ms", "machine.mapper.takeover_step=3ms")
		if mappers(r) != c.host || len(r.Mapper.Remaps) != 0 {
			t.Fatalf("without %s: %+v", c.cut, r.Mapper)
		}
		testkit.Near(t, r.Mapper.Takeovers[0].At, c.at, 1e-9, "the takeover without %s", c.cut)
	}
	r := withOutages(t, "{link: n0, at: 1 ms}", "workload.measure=100ms")
	testkit.Near(t, r.Mapper.Takeovers[0].At, 3*(0.010+r.Mapper.FirstMap), 1e-9, "the default of three rounds")
}

func TestEachPartHasOneMapperAndSoHasTheWhole(t *testing.T) {
	for _, c := range []struct {
		outages, mappers string
		remaps           int
	}{
		{`{link: "s0:4", at: 20 ms}`, "", 1},
		{"{link: n7, at: 20 ms, until: 200 ms}", "", 2},
		{"{link: n0, at: 20 ms, until: 200 ms}", "n1-", 0},
		{"{link: n0, at: 20 ms}, {link: n1, at: 120 ms}", "n1 n2", 0},
		// The routes between s1 and s3 went through s0.
		{"{switch: s0, at: 20 ms}", "n2", 1},
		// Only n0 changes routes, since those inside each other part are as they were.
		{`{link: "s[0,2]:4", at: 20 ms}`, "n2", 1},
		{`{link: "s[0-3]:4", at: 20 ms, until: 200 ms}`, "n2- n4- n6-", 2},
		// n1 routes round the trunk and back again. On its return n0 finds its old map, but replaces the routes of n1.
		{`{link: n0, at: 20 ms, until: 250 ms}, {link: "s0:4", at: 120 ms, until: 180 ms}`, "n1-", 3},
	} {
		if r := withOutages(t, c.outages); mappers(r) != c.mappers || len(r.Mapper.Remaps) != c.remaps {
			t.Errorf("%s: %+v", c.outages, r.Mapper)
		}
	}
}

func TestTheHostThatTookOverRoutesRoundATrunk(t *testing.T) {
	const outages = `machine.faults={outages: [{link: n0, at: 1 ms}, {link: "s0:4", at: 100 ms}]}`
	const exchange = `workload={kind: script, ranks: 8, source: "def main(rank, ranks):\n  sleep(0.15)\n  if rank == 1: send(2, 1000)\n  if rank == 2: recv(1)"}`
	r := e2e.Run(t, []string{outages, exchange}, "myrinet-faults")
	if mappers(r) != "n1" || len(r.Mapper.Remaps) != 1 || r.Faults.Severed != 0 || r.Messages != 1 {
		t.Errorf("got %+v and %+v", r.Mapper, r.Faults)
	}
	_, err := e2e.Try(t, []string{outages, exchange, "machine.mapper.takeover_after=1h", "machine.nic.reliable.give_up=50ms"}, "myrinet-faults")
	testkit.ErrorHas(t, err, "n1 gives up on n2")
}

// With next to no pause, one mapper or the other is always exploring.
func TestTwoMappersStopWhenTheWorkloadHasEnded(t *testing.T) {
	r := withOutages(t, `{link: "s[0,2]:4", at: 1 ms}`, "machine.mapper.pause=1us", "workload.measure=50ms")
	if mappers(r) != "n2" || r.Mapper.Explorations > 40 {
		t.Errorf("got %+v", r.Mapper)
	}
}

func TestATakeoverFromAWorkingMapperIsRefused(t *testing.T) {
	_, err := cutthrough.Load(t.Context(), []string{"myrinet-faults"}, cutthrough.LoadOptions{Set: []string{"machine.mapper.takeover_after=15ms"}})
	testkit.ErrorHas(t, err, "only every 18.59 ms", "raise machine.mapper.takeover_after")
}
