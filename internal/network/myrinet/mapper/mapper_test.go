package mapper

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	packetlevel "github.com/cutthrough-sim/cutthrough/internal/network/level/packet"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

func boot(t *testing.T, keys string) (*topology.Graph, *Start, error) {
	m, g := machines.Build(t, "link: {bandwidth: 160 MB/s, latency: 50 ns}, switch: {latency: 150 ns, flow_control: stop-go}, "+keys)
	f, err := fabric.New(m, g)
	if err != nil {
		t.Fatal(err)
	}
	var engine sim.Engine
	start, err := Boot(sched.NewRuntime(&engine, m, nil, nil), packetlevel.New(endpoint.NewPacketEndpoints(&engine, f, 1, nil)), f, m.Mapper,
		func() error { return engine.Run(func() error { return nil }) })
	return g, start, err
}

func TestTheMapperRecoversRandomCablings(t *testing.T) {
	for seed := range uint64(200) {
		random := sim.NewRandom(seed, "cabling")
		between := func(low, high int) int { return low + random.Below(high-low+1) }
		switches, hosts := between(4, 40), between(2, 30)
		g, start, err := boot(t, fmt.Sprintf("myrinet: {}, mapper: {host: n%d}, topology: %s", between(0, hosts-1), machines.Cabling(between, switches, hosts)))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if err := compare(start.Map, g); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		dependencies := routing.NewDependencies(g, 1)
		for src := range g.Ends {
			for dst := range g.Ends {
				route := routing.Walk(g, start.Routes, routing.Header{Src: src, Dst: dst})
				dependencies.AddRoute(route)
				if g.Neighbour(route[len(route)-1].Port) != dst {
					t.Fatalf("seed %d: the route from %d misses %d", seed, src, dst)
				}
			}
		}
		if cycle := dependencies.Cycle(); cycle != nil {
			t.Fatalf("seed %d: the routes can deadlock at %v", seed, cycle)
		}
	}
}

// compare lays a map over the true graph, by where each switch's path really leads.
func compare(c *Map, g *topology.Graph) error {
	var entries, nodes []int32
	for _, s := range c.Switches {
		entry := g.Peer[c.Home]
		for _, turn := range s.Path {
			entry = g.Peer[entry+int32(turn)]
		}
		entries, nodes = append(entries, entry), append(nodes, g.Owner[entry])
	}
	mapped := slices.Repeat([]int32{topology.Unused}, len(g.Peer))
	for i, s := range c.Switches {
		for offset, host := range s.Hosts {
			mapped[entries[i]+int32(offset)], mapped[host] = host, entries[i]+int32(offset)
		}
		for offset, far := range s.Trunks {
			mapped[entries[i]+int32(offset)] = entries[far.Switch] + int32(far.Offset)
		}
	}
	slices.Sort(nodes)
	if len(slices.Compact(nodes)) != len(c.Switches) || !slices.Equal(mapped, g.Peer) {
		return fmt.Errorf("the map has %d switches and the cables\n%v\nbut the network has %d and\n%v", len(c.Switches), mapped, g.Switches(), g.Peer)
	}
	return nil
}

func TestNetworksThatCannotBeMapped(t *testing.T) {
	for keys, want := range map[string]string{
		"mapper: {}, topology: {kind: star, hosts: 17}":                            "largest_switch",
		"mapper: {}, myrinet: {ports: absolute}, topology: {kind: star, hosts: 2}": "relative ports",
		"mapper: {}, host_link: {latency: 1 s}, topology: {kind: star, hosts: 2}":  "raise machine.mapper.timeout",
		`mapper: {}, topology: {kind: wired, hosts: [a, b], cables: ["a -- b"]}`:   "switches",
	} {
		_, _, err := boot(t, keys)
		testkit.ErrorHas(t, err, want)
	}
}
