package whatif

import (
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestFasterLinksTakeFewAndShortSettings(t *testing.T) {
	const links = `<link id="k" bandwidth="1GBps"/><link id="l" bandwidth="1GBps"/><link id="m" bandwidth="1GBps"/><link id="n" bandwidth="1GBps"/>`
	for machine, want := range map[string][]string{
		`{cutthrough: 1, network: loggp, machine: {loggp: {L: 1 us, G: 6 ns/B}}}`: {"machine.loggp.G=3ns/B"},
		`graph { e -- s [bandwidth="3 GB/s"]; {a b c d} -- s [bandwidth="1 GB/s"] }`: {
			"machine.topology.cables.*.bandwidth=2GB/s", "machine.topology.cables.0.bandwidth=6GB/s"},
		`<platform><zone id="z" routing="Full"><host id="a" speed="1f"/><host id="b" speed="1f"/>` + links + `<route src="a" dst="b"><link_ctn id="k"/></route></zone></platform>`: {
			"machine.topology.links.*.bandwidth=2GB/s"},
	} {
		s, err := simulation.Load(t.Context(), []string{testkit.Files(t, "m", machine)}, simulation.Options{Set: []string{"workload={kind: ping-pong, size: 1 kB}"}})
		if err != nil {
			t.Fatal(err)
		}
		run, err := s.Run(t.Context(), new(timeline.Tracer), nil)
		if err != nil {
			t.Fatal(err)
		}
		got := propose(s, explain.NewRun(s, run), nil)[0].Set
		faster, err := s.With(t.Context(), got)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v and %v, want %v", got, err, want)
		}
		for port, link := range s.Fabric.Link {
			testkit.Near(t, float64(faster.Fabric.Link[port].Bandwidth), 2*float64(link.Bandwidth), 1e-12, "%v: port %d", got, port)
		}
	}
}
