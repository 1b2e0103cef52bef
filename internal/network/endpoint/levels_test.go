package endpoint_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/level/bytelevel"
	"github.com/cutthrough-sim/cutthrough/internal/network/level/packet"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

type level func(*endpoint.PacketEndpoints) endpoint.Level

var levels = map[string]level{"byte": bytelevel.New, "packet": packet.New}

type send struct {
	at                sim.Time
	src, dst          int32
	bytes, connection int64
}

type times struct{ departed, firstByte, arrived sim.Time }

type listener struct {
	engine *sim.Engine
	times  *times
}

func (r listener) Notify(notice network.Notice) {
	*map[network.Notice]*sim.Time{
		network.Departed: &r.times.departed, network.FirstByte: &r.times.firstByte, network.Arrived: &r.times.arrived,
	}[notice] = r.engine.Now()
}

func newFabric(t machines.Failer, keys string) *fabric.Fabric {
	t.Helper()
	f, err := fabric.New(machines.Build(t, keys))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return f
}

// carry returns the times of each message, which are -1 for what a deadlock prevents.
func carry(t machines.Failer, f *fabric.Fabric, newLevel level, sends []send) (all []times, deadlock error) {
	all, _, deadlock = carryWith(t, f, newLevel, sends, nil)
	return all, deadlock
}

func carryWith(t machines.Failer, f *fabric.Fabric, newLevel level, sends []send, tracer *timeline.Tracer) (all []times, ends *endpoint.PacketEndpoints, deadlock error) {
	var engine sim.Engine
	ends = endpoint.NewPacketEndpoints(&engine, f, 1, tracer)
	net := newLevel(ends)
	all = slices.Repeat([]times{{-1, -1, -1}}, len(sends))
	sending := engine.OnAct(func(_, i int32) {
		s := sends[i]
		net.Send(&network.Message{
			Src: s.src, Dst: s.dst, Bytes: s.bytes, Connection: s.connection,
			Listener: listener{&engine, &all[i]}, Wants: network.Departed | network.FirstByte,
		})
	})
	for i, s := range sends {
		engine.At(s.at, sending, 0, int32(i))
	}
	if err := engine.Run(func() error { return nil }); err != nil {
		t.Fatalf("%v", err)
	}
	deadlock = net.Deadlock()
	if deadlock != nil && !errors.Is(deadlock, diag.ErrDeadlock) {
		t.Fatalf("%v", deadlock)
	}
	return all, ends, deadlock
}

func randomSends(seed uint64, hosts int32, count int, within sim.Time, smallest, largest int) []send {
	random := sim.NewRandom(seed, "sends")
	sends := make([]send, count)
	for i := range sends {
		sends[i] = send{
			at: sim.Time(random.Below(int(within))), src: int32(random.Below(int(hosts))), dst: int32(random.Below(int(hosts))),
			bytes: int64(smallest + random.Below(largest-smallest+1)), connection: int64(random.Below(3)),
		}
		if i%2 == 0 { // Round times make ties.
			sends[i].at -= sends[i].at % (4 * sim.Nanosecond)
		}
	}
	return sends
}

func between(t *rapid.T, low, high int) int { return rapid.IntRange(low, high).Draw(t, "n") }

func TestPacketLevelEqualsByteLevelWithCreditsAndOneChannel(t *testing.T) {
	deadlocks := 0
	testkit.Property(t, 300, func(t *rapid.T) {
		link, inSwitch, gap := between(t, 1, 4000), between(t, 0, 5000), between(t, 0, 2)
		buffer := (2*link+inSwitch+999)/1000 + between(t, 0, 40)
		const ring = "topology: {kind: torus, shape: [6]}" // With one channel it often deadlocks.
		shape := rapid.SampledFrom([]string{machines.Draw(t), machines.Draw(t), machines.Draw(t), ring}).Draw(t, "shape")
		f := newFabric(t, fmt.Sprintf(`%s, link: {bandwidth: 1 GB/s, latency: %d ps},
			switch: {latency: %d ps, gap: %d ns, buffer: %d B, virtual_channels: 1}, nic: {startup: %d ns, mtu: %d B}`,
			shape, link, inSwitch, gap, buffer, between(t, 0, 3), between(t, 5, 90)))
		// Empty packets with no gap all pass at one instant, in an order that is each level's own.
		sends := randomSends(uint64(between(t, 0, 1e6)), f.Ends, 150-between(t, 0, 149), 300*sim.Nanosecond, max(1-gap, 0), 100-between(t, 0, 99))
		want, wantDeadlock := carry(t, f, bytelevel.New, sends)
		got, gotDeadlock := carry(t, f, packet.New, sends)
		if !slices.Equal(got, want) || (gotDeadlock == nil) != (wantDeadlock == nil) {
			t.Fatalf("packet level: %v, %v\nbyte level:   %v, %v", got, gotDeadlock, want, wantDeadlock)
		}
		if wantDeadlock != nil {
			deadlocks++
		}
	})
	if deadlocks == 0 {
		t.Error("no case deadlocked, so that outcome went untested")
	}
}

// chain returns a topology in which n0 reaches n1 over cables of these speeds.
func chain(megabytes []int) string {
	ends := []string{"n0"}
	for s := range len(megabytes) - 1 {
		ends = append(ends, fmt.Sprintf("s%d:0", s), fmt.Sprintf("s%d:1", s))
	}
	ends = append(ends, "n1")
	var cables []string
	for i, speed := range megabytes {
		cables = append(cables, fmt.Sprintf(`{ends: "%s -- %s", bandwidth: %d MB/s}`, ends[2*i], ends[2*i+1], speed))
	}
	return fmt.Sprintf(`topology: {kind: wired, hosts: [n0, n1], switches: {"s[0-9]": 2}, cables: [%s]}`, strings.Join(cables, ", "))
}

func TestIdleNetworkFollowsTheFormula(t *testing.T) {
	testkit.Property(t, 500, func(t *rapid.T) {
		speeds := rapid.SliceOfN(rapid.SampledFrom([]int{160, 1000, 1000, 3000, 7000}), 1, 7).Draw(t, "speeds")
		if rapid.Bool().Draw(t, "equal") {
			speeds = slices.Repeat(speeds[:1], len(speeds))
		}
		link, inSwitch, startup, header := between(t, 0, 20), between(t, 0, 30), between(t, 0, 9), between(t, 0, 5)
		channels, buffer := between(t, 1, 3), "flow_control: "+rapid.SampledFrom([]string{"credit", "stop-go"}).Draw(t, "control")
		if rapid.Bool().Draw(t, "tight") {
			buffer = fmt.Sprintf("buffer: %d B", max(1, ((2*link+inSwitch)*slices.Max(speeds)+999)/1000))
		}
		f := newFabric(t, fmt.Sprintf(`%s, link: {bandwidth: 1 GB/s, latency: %d ns},
			switch: {latency: %d ns, virtual_channels: %d, %s}, nic: {startup: %d ns, header: %d B}`,
			chain(speeds), link, inSwitch, channels, buffer, startup, header))
		if err := packet.Check(f); err != nil {
			t.Fatal(err)
		}
		bytes, hops := int64(between(t, 0, 1500)), len(speeds)-1
		check := func(name string, bytes int64) {
			want := float64(startup+(hops+1)*link+hops*inSwitch)*1e3 + float64(bytes+int64(header))*1e6/float64(slices.Min(speeds))
			got, _ := carry(t, f, levels[name], []send{{src: 0, dst: 1, bytes: bytes}})
			// A byte's time is seldom whole, so each buffer's worth may be a picosecond late.
			if off := math.Abs(float64(got[0].arrived) - want); off > 10+want*1e-3 || channels == 1 && name == "packet" && off > 20 {
				t.Fatalf("%s level: %d B arrive at %d ps, want %.0f", name, bytes, got[0].arrived, want)
			}
		}
		check("byte", bytes)
		check("packet", bytes)
		if channels == 1 {
			check("packet", 5<<30+bytes)
		}
	})
}

// drawUneven returns a network of any kind, with any flow control, channels and speeds.
func drawUneven(t *rapid.T) *fabric.Fabric {
	speed := func() int { return rapid.SampledFrom([]int{250, 1000, 1000, 3000}).Draw(t, "speed") }
	return newFabric(t, fmt.Sprintf(`%s, link: {bandwidth: %d MB/s, latency: %d ns}, host_link: {bandwidth: %d MB/s},
		links: {n1: {bandwidth: %d MB/s, latency: %d ns}}, nic: {mtu: %d B},
		switch: {latency: %d ns, gap: %d ns, virtual_channels: %d, flow_control: %s}`,
		machines.Draw(t), speed(), between(t, 0, 5), speed(), speed(), between(t, 0, 9), between(t, 20, 400),
		between(t, 0, 5), between(t, 0, 1), between(t, 1, 4), rapid.SampledFrom([]string{"credit", "stop-go"}).Draw(t, "control")))
}

func TestEveryLevelKeepsTheInvariants(t *testing.T) {
	testkit.Property(t, 200, func(t *rapid.T) {
		f := drawUneven(t)
		sends := randomSends(uint64(between(t, 0, 1e6)), f.Ends, 80-between(t, 0, 79), 500*sim.Nanosecond, 0, 400-between(t, 0, 400))
		for name, newLevel := range levels {
			got, deadlock := carry(t, f, newLevel, sends)
			if deadlock != nil {
				if provedFree(f) {
					t.Fatalf("%s level, on routes proved free of it: %v", name, deadlock)
				}
				continue
			}
			for i, s := range sends {
				slowerEnd := max(f.Wires[s.src].Pace, f.Wires[s.dst].Pace)
				if m := got[i]; m.departed < s.at || m.firstByte < s.at || m.arrived < max(m.departed, m.firstByte, s.at+slowerEnd.For(s.bytes)-50) {
					t.Fatalf("%s level: %+v has the times %+v", name, s, m)
				}
			}
			checkNoHostBeatsItsLink(t, f, sends, got)
		}
	})
}

func provedFree(f *fabric.Fabric) bool {
	dependencies := routing.NewDependencies(f.Graph, f.Classes)
	f.NewRouter().Dependencies(dependencies.Add)
	return dependencies.Cycle() == nil
}

func checkNoHostBeatsItsLink(t *rapid.T, f *fabric.Fabric, sends []send, got []times) {
	for i, first := range sends {
		var bytes int64
		var last sim.Time
		for j, s := range sends {
			if s.dst == first.dst && s.at >= first.at {
				bytes, last = bytes+s.bytes, max(last, got[j].arrived)
			}
		}
		if least := f.Wires[first.dst].Pace.For(bytes); last-first.at < least-least/500 {
			t.Fatalf("from message %d on, its receiver gets %d B in %s", i, bytes, last-first.at)
		}
	}
}

// Near saturation one picosecond moves most arrivals, so where the levels are not exactly equal we compare means.
func TestMeanLatencyStaysNearTheByteLevel(t *testing.T) {
	const tree = "routing: random, topology: {kind: fat-tree, down: [4, 4], up: [1, 2]}, "
	const link = "link: {bandwidth: 1 GB/s, latency: 4 ns}, "
	for name, keys := range map[string]string{
		"stop-go":       tree + link + "switch: {latency: 8 ns, flow_control: stop-go}",
		"fast trunks":   tree + link + "host_link: {bandwidth: 500 MB/s}, switch: {latency: 8 ns, buffer: 32 B}",
		"slow trunks":   tree + link + "host_link: {bandwidth: 4 GB/s}, switch: {latency: 8 ns, buffer: 64 B}",
		"deep buffers":  tree + link + "host_link: {bandwidth: 500 MB/s}, switch: {latency: 8 ns, buffer: 1 kB}",
		"shared trunks": tree + link + "host_link: {bandwidth: 250 MB/s}, switch: {latency: 8 ns, buffer: 32 B, virtual_channels: 4}",
		"four channels": tree + link + "switch: {latency: 8 ns, buffer: 32 B, virtual_channels: 4}",
		"torus":         "topology: {kind: torus, shape: [4, 4]}, " + link + "switch: {latency: 8 ns, buffer: 32 B}",
	} {
		f := newFabric(t, keys)
		for _, load := range []struct {
			within    sim.Time
			tolerance float64
		}{{20 * sim.Microsecond, 0.05}, {sim.Microsecond, 0.1}} {
			mean := map[string]float64{}
			for levelName, newLevel := range levels {
				for seed := range uint64(6) {
					sends := randomSends(seed, f.Ends, 300, load.within, 20, 200)
					got, _ := carry(t, f, newLevel, sends)
					for i, s := range sends {
						mean[levelName] += float64(got[i].arrived - s.at)
					}
				}
			}
			t.Logf("%s, within %s: %+.1f%%", name, load.within, 100*(mean["packet"]/mean["byte"]-1))
			testkit.Near(t, mean["packet"], mean["byte"], load.tolerance, "%s, within %s", name, load.within)
		}
	}
}
