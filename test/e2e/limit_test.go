package e2e

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// Each case has a setting that relieves its limit, so that the name is held to the simulator's own behaviour.
func TestEveryRunNamesItsLimit(t *testing.T) {
	const card = "machine.node.accelerator."
	for _, c := range []struct{ run, kind, words, relief string }{
		{"grape-dr dgemm", "arithmetic", "the card's chips", card + "cards=2"},
		{"grape-dr dgemm workload.k=256", "host", "the host's adding", card + "adding=100GB/s"},
		{"fermi dgemm workload.k=256 " + card + "generic.memory_bandwidth=5GB/s", "memory", "the card's memory", card + "generic.memory_bandwidth=10GB/s"},
		{"fermi dgemm " + card + "bus.bandwidth=400MB/s", "bus", "the bus to the cards", card + "bus.bandwidth=800MB/s"},
		{"fermi lu", "arithmetic", "the card's chips", card + "chips=2"},
		{"merrimac water nodes=16 machine.link.bandwidth=5MB/s", "link", "links", "machine.link.bandwidth=10MB/s"},
		{"fat-tree halo hosts=32 network=flow workload.work=0 machine.switch.bandwidth=20GB/s", "link", "total bandwidth of a switch", "machine.switch.bandwidth=40GB/s"},
		{"merrimac water", "arithmetic", "kernels", "machine.node.stream.cluster.fpus=8"},
		{"merrimac spmv", "memory", "memory system", "machine.node.stream.dram.rate=100"},
		{"fat-tree ping-pong hosts=2", "link", "bandwidth of the links", "machine.link.bandwidth=200Gb/s"},
		{"fat-tree ping-pong hosts=2 workload.size=8B", "latency", "latency of messages", "machine.link.latency=0"},
		{"fat-tree ping-pong hosts=2 workload.size=8B machine.mpi.send_overhead=5us", "host", "overhead", "machine.mpi.send_overhead=1us"},
		{"fat-tree ping-pong hosts=2 machine.nic.bus.bandwidth=1GB/s", "bus", "bus to the network interface", "machine.nic.bus.bandwidth=2GB/s"},
		{"fat-tree ping-pong hosts=2 workload.ranks_per_host=2", "memory", "inside a host", "machine.loopback.bandwidth=100GB/s"},
		{"loggops ping-pong workload.size=8B machine.loggp.L=20us", "latency", "latency of messages", "machine.loggp.L=1us"},
		{"t3e halo", "arithmetic", "computing on the cores", "machine.node.slowdown=0.5"},
		{"blocking machine.link.latency=0 machine.switch.latency=0", "link", "port 1 of switch s1", "machine.link.bandwidth=320MB/s"},
		{"mesh-traffic workload.load=0.9 workload.measure=2us", "link", "contention", "machine.switch.buffer=256B"},
	} {
		var inputs, set []string
		for word := range strings.SplitSeq(c.run, " ") {
			if strings.Contains(word, "=") {
				set = append(set, word)
			} else {
				inputs = append(inputs, word)
			}
		}
		plain, traced := e2e.Run(t, set, inputs...), e2e.RunWith(t, explained, set, inputs...)
		if plain.Limit.Kind != c.kind || traced.Limit.Kind != c.kind || !strings.Contains(traced.Limit.Text, c.words) || !strings.HasPrefix(traced.Explanation[0], traced.Limit.Text) {
			t.Errorf("%s: got %+v, and with --explain %+v", c.run, plain.Limit, traced.Limit)
		}
		if c.kind == "link" && plain.LimitedBy != "" {
			t.Errorf("%s is also said to be limited by %s", c.run, plain.LimitedBy)
		}
		if relieved := e2e.Run(t, append(set, c.relief), inputs...); relieved.Seconds > 0.9*plain.Seconds {
			t.Errorf("%s: %s takes it only from %g s to %g", c.run, c.relief, plain.Seconds, relieved.Seconds)
		}
	}
}

// A long chain is sampled. Its few large messages come last, and must not hide its many small ones.
func TestTheLimitOfAVeryLongChainIsNotBiased(t *testing.T) {
	script := testkit.Files(t, "chain.star", `def main(rank, ranks):
    for size in [1000] * 15000 + [0] * 100000 + [1000000] * 20:
        for sender in (0, 1):
            send(1 - sender, size) if rank == sender else recv(sender)
`)
	machine := testkit.Files(t, "m", "{cutthrough: 1, network: flow, machine: {link: {bandwidth: 1 GB/s, latency: 0.5 us}, topology: {kind: star, hosts: 2}}}")
	r := e2e.RunWith(t, explained, []string{"workload={kind: script, ranks: 2, file: " + script + "}"}, machine)
	seconds := map[string]float64{}
	for _, limit := range r.CriticalPath.Limits {
		seconds[limit.Kind] += limit.Seconds
	}
	// An eager sender goes on at once, so each message is one step of the chain.
	testkit.Near(t, seconds["latency"], 2*115020*1e-6, 0.03, "latency")
	testkit.Near(t, seconds["link"], 2*(15000*1e-6+20*1e-3), 0.05, "bandwidth")
}

func TestTheHeadlineAndTheHotspotsAgree(t *testing.T) {
	r := e2e.RunWith(t, explained, nil, "t3e", "halo")
	worst := r.Hotspots[0]
	node, number, _ := strings.Cut(worst.Port, ":")
	// All of a torus's hosts are alike, so no port may be called the bottleneck.
	if !strings.Contains(r.Explanation[0], "none stands out") || !strings.Contains(r.Explanation[0], "port "+number+" of switch "+node+",") || len(worst.Flows) == 0 {
		t.Errorf("%q does not name %+v", r.Explanation[0], worst)
	}
	var lost float64
	for _, h := range r.Hotspots {
		lost += h.Lost
	}
	testkit.Near(t, lost, r.CriticalPath.Contention, 1e-6, "the hotspots' losses")
}

// A host's ranks share its link, so a message waits while others' packets are stalled, for ports that it never uses.
func TestASendersStallsArePutDownToThePortsThatCausedThem(t *testing.T) {
	set := []string{"machine.topology={kind: fat-tree, hosts: 16, radix: 8, taper: 3}", "machine.ranks_per_host=16", "workload={kind: fft, grid: [128, 128, 128]}"}
	r := e2e.RunWith(t, explained, set, "fat-tree")
	var ports int
	for _, h := range r.Hotspots {
		if h.Lost > r.CriticalPath.Contention/50 {
			ports++
		}
	}
	// The last message itself waits at three ports, but more than those stall its sender.
	if most := slices.MaxFunc(r.Hotspots, func(a, b cutthrough.Hotspot) int { return cmp.Compare(a.Delay, b.Delay) }); ports <= 3 || r.Hotspots[0].Port != most.Port {
		t.Errorf("%d ports cost time, and first is %+v", ports, r.Hotspots[0])
	}
}
