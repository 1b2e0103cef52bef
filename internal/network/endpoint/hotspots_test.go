package endpoint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/blame"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

// record carries messages as carry does, with every span kept.
func carryTraced(t machines.Failer, f *fabric.Fabric, newLevel level, sends []send) ([]times, *blame.Blame, *timeline.SpanStore, error) {
	spans := timeline.NewSpanStore(timeline.Plan{Duration: sim.Millisecond, Hosts: int(f.Ends), Lanes: 1 << 20, Budget: 1 << 30})
	all, ends, deadlock := carryWith(t, f, newLevel, sends, &timeline.Tracer{Spans: spans})
	ends.Blame.Finish()
	return all, ends.Blame, spans, deadlock
}

// With one speed, whatever a packet takes beyond the idle formula is waiting, in the network or at its sender.
func TestHotspotsSumToAllTheWaiting(t *testing.T) {
	testkit.Property(t, 150, func(t *rapid.T) {
		link, inSwitch := between(t, 1, 4), between(t, 0, 5)
		f := newFabric(t, fmt.Sprintf(`%s, link: {bandwidth: 1 GB/s, latency: %d ns}, nic: {startup: 2 ns},
			switch: {latency: %d ns, gap: %d ns, virtual_channels: %d, flow_control: %s}`, strings.ReplaceAll(machines.Draw(t), "up-down", "minimal"),
			link, inSwitch, between(t, 0, 1), between(t, 1, 3), rapid.SampledFrom([]string{"credit", "stop-go"}).Draw(t, "control")))
		sends := randomSends(uint64(between(t, 0, 1e6)), f.Ends, 100, 400*sim.Nanosecond, 1, 150-between(t, 0, 140))
		for name, newLevel := range levels {
			got, blame, _, deadlock := carryTraced(t, f, newLevel, sends)
			if deadlock != nil {
				continue
			}
			var beyondIdle, charged float64
			var bytes, carried int64
			for i, s := range sends {
				hops := len(routing.Walk(f.Graph, f.NewRouter(), routing.Header{Src: s.src, Dst: s.dst}))
				beyondIdle += (got[i].arrived - s.at - sim.Time(2+(hops+1)*link+hops*inSwitch+int(s.bytes))*sim.Nanosecond).Seconds()
				bytes += s.bytes * int64(hops+1)
			}
			for port, delay := range blame.Delay {
				charged, carried = charged+delay, carried+blame.Bytes[port]
			}
			testkit.Near(t, charged+blame.SenderQueue, beyondIdle, 1e-9, "%s level", name)
			if carried != bytes {
				t.Fatalf("%s level: ports carried %d B, want %d", name, carried, bytes)
			}
		}
	})
}

func TestTracingChangesNoTimeAndDrawsLanesInOrder(t *testing.T) {
	testkit.Property(t, 100, func(t *rapid.T) {
		f := drawUneven(t)
		sends := randomSends(uint64(between(t, 0, 1e6)), f.Ends, 60, 500*sim.Nanosecond, 0, 300-between(t, 0, 300))
		for name, newLevel := range levels {
			want, _ := carry(t, f, newLevel, sends)
			got, _, spans, _ := carryTraced(t, f, newLevel, sends)
			if !slices.Equal(got, want) {
				t.Fatalf("%s level: recording changes %v to %v", name, want, got)
			}
			ends := map[int32]sim.Time{}
			for _, s := range spans.Spans {
				if s.Start < ends[s.Lane] || (s.Kind == timeline.Stalled) == (s.Cause == s.Lane) {
					t.Fatalf("%s level: %+v follows a span that ends at %d", name, s, ends[s.Lane])
				}
				ends[s.Lane] = s.End
			}
		}
	})
}

func TestChainsEndWhereTheDefinitionSays(t *testing.T) {
	// Hosts 0 to 3 send to host 7 through a line of switches, and so back up in turn. Host 4 sends to host 5, and
	// shares with them only the first trunk.
	f := newFabric(t, `link: {bandwidth: 1 GB/s, latency: 1 ps}, switch: {buffer: 1 B}, topology: {kind: wired, hosts: "n[0-7]",
		switches: {"s[0-3]": 6}, cables: ["n[3,2,1,0] -- s[0-3]:0", "s[0-2]:1 -- s[1-3]:2", "n4 -- s0:3", "n5 -- s1:3", "n6 -- s2:3", "n7 -- s3:3"]}`)
	sends := []send{{src: 0, dst: 7}, {src: 1, dst: 7}, {src: 2, dst: 7}, {src: 3, dst: 7}, {src: 4, dst: 5}}
	for i := range sends {
		sends[i].at, sends[i].bytes = sim.Time(i)*10*sim.Nanosecond, 1000
	}
	for name, newLevel := range levels {
		_, blame, _, _ := carryTraced(t, f, newLevel, sends)
		// While n0 moves, four wait on s3:3, less their late starts. Then three wait on s2:1, two on s1:1, one on s0:1.
		for port, want := range map[string][2]float64{"s3:3": {3900, 960}, "s2:1": {3000, 1000}, "s1:1": {2000, 1000}, "s0:1": {1000, 0}} {
			id, _ := f.FindPort(config.Text{Value: port})
			testkit.Near(t, blame.Delay[id]*1e9, want[0], 0.005, "%s level: %s", name, port)
			testkit.Near(t, blame.VictimDelay[id]*1e9, want[1], 0.005, "%s level: victims of %s", name, port)
		}
	}
}
