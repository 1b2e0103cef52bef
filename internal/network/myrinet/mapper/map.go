package mapper

import (
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// A path is route words relative to each switch's input port.
type path []int

// back returns the path that retraces p from its end.
func (p path) back() path {
	reverse := make(path, len(p))
	for i, turn := range p {
		reverse[len(p)-1-i] = -turn
	}
	return reverse
}

// A Map is what probes have shown of a network. Switches have no names and do not tell their ports' numbers, so a
// switch is known by the path that first reached it, and a port by its offset from the one where that path comes in.
type Map struct {
	// Home is the mapper's host. It is at offset 0 of the first switch.
	Home     int32
	Switches []Switch
}

type Switch struct {
	Path path
	// Hosts and Trunks say what is at each offset.
	Hosts  map[int]int32
	Trunks map[int]Port
}

type Port struct{ Switch, Offset int }

// offsets lists the ports that have cables.
func (s Switch) offsets() []int {
	return slices.AppendSeq(slices.Collect(maps.Keys(s.Hosts)), maps.Keys(s.Trunks))
}

// hosts lists the hosts on the map in ascending order.
func (c *Map) hosts() (hosts []int32) {
	for _, s := range c.Switches {
		hosts = slices.AppendSeq(hosts, maps.Values(s.Hosts))
	}
	slices.Sort(hosts)
	return hosts
}

// routes returns up*/down* paths between all the hosts on the map, by their numbers.
func (c *Map) routes() map[[2]int32]path {
	g, hosts := c.graph()
	router := routing.New(g, routing.UpDown, 1, nil)
	paths := map[[2]int32]path{}
	for src := range g.Ends {
		for dst := range g.Ends {
			var turns path
			from := src
			for _, hop := range routing.Walk(g, router, routing.Header{Src: src, Dst: dst}) {
				turns, from = append(turns, int(hop.Port-g.Peer[from])), hop.Port
			}
			paths[[2]int32{hosts[src], hosts[dst]}] = turns
		}
	}
	return paths
}

// graph returns the map as a graph, and the numbers of its hosts. Home comes first, and so is at the top.
func (c *Map) graph() (*topology.Graph, []int32) {
	hosts := c.hosts()
	lowest, ports := make([]int, len(c.Switches)), make([]int, len(c.Switches))
	for i, s := range c.Switches {
		offsets := s.offsets()
		lowest[i], ports[i] = slices.Min(offsets), slices.Max(offsets)-slices.Min(offsets)+1
	}
	home := slices.Index(hosts, c.Home)
	hosts = slices.Concat(hosts[home:], hosts[:home])
	end := func(p Port) [2]int32 {
		return [2]int32{int32(len(hosts) + p.Switch), int32(p.Offset - lowest[p.Switch])}
	}
	var cables [][2][2]int32
	for i, s := range c.Switches {
		for offset, host := range s.Hosts {
			cables = append(cables, [2][2]int32{{int32(slices.Index(hosts, host)), 0}, end(Port{i, offset})})
		}
		for offset, far := range s.Trunks {
			cables = append(cables, [2][2]int32{end(Port{i, offset}), end(far)})
		}
	}
	return topology.FromCables(len(hosts), ports, cables), hosts
}
