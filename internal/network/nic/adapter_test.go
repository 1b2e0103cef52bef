package nic

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/level/bytelevel"
	"github.com/cutthrough-sim/cutthrough/internal/network/level/packet"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

var levels = map[string]func(*endpoint.PacketEndpoints) endpoint.Level{"byte": bytelevel.New, "packet": packet.New}

type message struct {
	network.Message
	engine               *sim.Engine
	sendAt, arrivedAt    sim.Time
	departures, arrivals int
}

func (m *message) Notify(notice network.Notice) {
	if notice == network.Departed {
		m.departures++
	} else {
		m.arrivals, m.arrivedAt = m.arrivals+1, m.engine.Now()
	}
}

// carry sends the messages that a function makes for so many hosts, and checks that each is heard of exactly once.
func carry(t machines.Failer, level, keys string, messages func(hosts int) []message) ([]message, Counts) {
	m, g := machines.Build(t, keys)
	f, err := fabric.New(m, g)
	if err != nil {
		t.Fatalf("%v", err)
	}
	var engine sim.Engine
	runtime := sched.NewRuntime(&engine, m, nil, nil)
	a := New(levels[level](endpoint.NewPacketEndpoints(&engine, f, 1, nil)), runtime, f, &m.NIC, nil, 1)
	all := messages(int(g.Ends))
	for i := range all {
		m := &all[i]
		m.engine, m.Listener, m.Wants = &engine, m, network.Departed
		runtime.ContinueAt(m.sendAt, 0, sched.Func(func() { a.Send(&m.Message) }))
	}
	if err := engine.Run(func() error { return nil }); err != nil || a.Deadlock() != nil {
		t.Fatalf("%s level: %v, %v", level, err, a.Deadlock())
	}
	for i, m := range all {
		if m.departures != 1 || m.arrivals != 1 {
			t.Fatalf("%s level: message %d departs %d times and arrives %d times", level, i, m.departures, m.arrivals)
		}
	}
	return all, a.Counts
}

func TestNoMessageVanishesUncounted(t *testing.T) {
	var seen Counts
	testkit.Property(t, 150, func(t *rapid.T) {
		between := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "n") }
		oneOf := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		reliable := oneOf("null", "{timeout: 3 us, window: 4}")
		keys := fmt.Sprintf(`%s, link: {bandwidth: 1 GB/s, latency: %d ns}, host_link: {bandwidth: %s},
			switch: {latency: 3 ns, virtual_channels: %d, flow_control: %s, reset_after: %d ns},
			nic: {mtu: %d B, memory: %s, reliable: %s, bus: %s}, myrinet: {ports: absolute},
			faults: {bit_error_rate: %s, outages: [{link: n1, at: 300 ns, until: 900 ns}, {link: n0, at: %d ns, until: 2 us}]}`,
			oneOf(machines.Draw(t), "topology: {kind: torus, shape: [6]}"), between(0, 4), oneOf("1 GB/s", "400 MB/s"),
			between(1, 3), oneOf("credit", "stop-go"), between(200, 900), between(8, 100), oneOf("null", "100 B"), reliable,
			oneOf("null", "{bandwidth: 500 MB/s}"), oneOf("0", "1e-4"), between(0, 1500))
		seed := uint64(between(0, 1e6))
		for level := range levels {
			all, counts := carry(t, level, keys, func(hosts int) []message {
				random, all := sim.NewRandom(seed, "messages"), make([]message, 60)
				for i := range all {
					all[i].Message = network.Message{
						Src: int32(random.Below(hosts)), Dst: int32(random.Below(hosts)), Bytes: int64(random.Below(250)), Connection: int64(random.Below(2)),
					}
					all[i].sendAt = sim.Time(random.Below(1e6))
				}
				return all
			})
			var lost int64
			for _, m := range all {
				if m.Status.IsLoss() {
					lost++
				}
			}
			losses := counts.Damaged + counts.Severed + counts.Reset
			if lost != counts.MessagesLost || lost > losses || (reliable == "null" && losses > 0) != (lost > 0) {
				t.Fatalf("%s level: %d messages are lost, with %+v", level, lost, counts)
			}
			seen.Damaged, seen.Severed, seen.Reset = seen.Damaged+counts.Damaged, seen.Severed+counts.Severed, seen.Reset+counts.Reset
			seen.Duplicates += counts.Duplicates
		}
	})
	if min(seen.Damaged, seen.Severed, seen.Reset, seen.Duplicates) < 100 {
		t.Errorf("some kind of fault is hardly tested: %+v", seen)
	}
}

func TestBitErrorsFollowTheirRate(t *testing.T) {
	const packets, bits = 40000, 2 * 8 * 1000
	many := func(int) []message {
		return slices.Repeat([]message{{Message: network.Message{Dst: 1, Bytes: 1000}}}, packets)
	}
	_, rare := carry(t, "packet", "topology: {kind: star, hosts: 2}, faults: {bit_error_rate: 1e-5}", many)
	testkit.Near(t, float64(rare.Damaged+rare.Corrupt), packets*(1-math.Pow(1-1e-5, bits)), 0.04, "packets with errors")
	// Of packets with many errors, a CRC of 8 bits misses one in 256, or one in 128 of those with an even number.
	_, dense := carry(t, "packet", "topology: {kind: star, hosts: 2}, faults: {bit_error_rate: 1e-3}", many)
	testkit.Near(t, float64(dense.Corrupt), packets/256, 0.25, "errors missed")
}

func TestTimesThroughStackAndBus(t *testing.T) {
	const stack = "stack: s, stacks: {s: {send: 10 us, receive: 20 us, per_packet: 1 us, per_byte: 2 ns/B, header: 500 B}}"
	for keys, microseconds := range map[string]float64{
		// Three packets of 1 us each on the wire.
		"nic: {mtu: 1 kB, memory: 1 kB}":                           3,
		"myrinet: {}, nic: {mtu: 1 kB, header: 6 B, reliable: {}}": 3.03,
		// Each takes 3 us on a bus, and the last must then cross the wire and the other bus.
		"nic: {mtu: 1 kB, bus: {bandwidth: 500 MB/s, setup: 1 us}}":                                     9 + 1 + 3,
		"nic: {mtu: 1 kB, bus: {bandwidth: 500 MB/s, setup: 1 us, send: pio, pio_bandwidth: 200 MB/s}}": 15 + 1 + 3,
		// The first packet takes 13 us to send and 1.5 us on the wire; the receiver then needs 20 us, and 3 us for each.
		stack + ", nic: {mtu: 1 kB}": 13 + 1.5 + 20 + 9,
	} {
		for level := range levels {
			all, _ := carry(t, level, keys+", topology: {kind: star, hosts: 2}", func(int) []message {
				return []message{{Message: network.Message{Dst: 1, Bytes: 3000}}}
			})
			testkit.Near(t, all[0].arrivedAt.Seconds()*1e6, microseconds, 1e-9, "%s at the %s level", keys, level)
		}
	}
}
