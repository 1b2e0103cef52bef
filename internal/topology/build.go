package topology

import (
	"slices"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/hostlist"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// Build returns a machine's graph. The workload needs hostsNeeded hosts, or 0 if it takes any number.
func Build(m *model.Machine, hostsNeeded int) (*Graph, error) {
	b := newBuilder(m, hostsNeeded)
	var err error
	switch spec := m.Topology.Spec.(type) {
	case *model.Wired:
		err = b.wired(spec)
	case *model.Star:
		err = b.star(spec)
	case *model.Grid:
		err = b.grid(spec)
	case *model.FatTree:
		err = b.fatTree(spec)
	}
	if err == nil {
		err = b.setLinks()
	}
	return b.Graph, err
}

type builder struct {
	*Graph
	machine     *model.Machine
	hostsNeeded int
	// changes holds what is said of single cables, by their lower port, the most specific last.
	changes map[int32][]model.Link
}

func newBuilder(m *model.Machine, hostsNeeded int) *builder {
	return &builder{&Graph{Kind: m.Topology.Kind, firstPort: []int32{0}}, m, hostsNeeded, map[int32][]model.Link{}}
}

// count returns how many hosts a topology that has no size of its own should have.
func (b *builder) count(hosts model.Hosts) (int, error) {
	if !hosts.Auto {
		return hosts.Count, nil
	}
	if b.hostsNeeded == 0 {
		return 0, hosts.Pos.Errorf("hosts: auto needs a workload with a number of ranks").
			Hint("give such a workload, or --set machine.topology.hosts=64")
	}
	return b.hostsNeeded, nil
}

// addHosts adds all the hosts, before any switch.
func (b *builder) addHosts(hosts model.Hosts, count int) error {
	if count > hostlist.MaxNames {
		return b.tooLarge()
	}
	if hosts.Count != 0 && hosts.Count != count {
		return hosts.Pos.Errorf("this %s has places for %d hosts, not %d", b.Kind, count, hosts.Count).
			Hint("make the hosts and the shape agree")
	}
	if err := checkUnique(hosts.Names); err != nil {
		return err
	}
	b.Ends = int32(count)
	for i := range count {
		if hosts.Names != nil {
			b.addNode(hosts.Names[i].Value, 1)
		} else {
			b.addNode("n"+strconv.Itoa(i), 1)
		}
	}
	return nil
}

func checkUnique(names []document.Text) error {
	seen := make(map[string]diag.Pos, len(names))
	for _, name := range names {
		if first, ok := seen[name.Value]; ok {
			return name.Pos.Errorf("the name %q is used twice, first at %s", name.Value, first).Hint("rename one of them")
		}
		seen[name.Value] = name.Pos
	}
	return nil
}

func (b *builder) addSwitch(name string, ports int) (int32, error) {
	if len(b.Peer)+ports > sim.MaxEntities {
		return 0, b.tooLarge()
	}
	return b.addNode(name, ports), nil
}

func (b *builder) tooLarge() error {
	return b.machine.Topology.Pos.Errorf("this topology passes the limit of %d hosts or %d ports", hostlist.MaxNames, sim.MaxEntities).
		Hint("model a part of the machine")
}

func (b *builder) addNode(name string, ports int) int32 {
	node := b.Nodes()
	b.names = append(b.names, name)
	for range ports {
		b.Owner, b.Peer = append(b.Owner, node), append(b.Peer, Unused)
	}
	b.firstPort = append(b.firstPort, int32(len(b.Peer)))
	return node
}

func (b *builder) connect(port, other int32) { b.Peer[port], b.Peer[other] = other, port }

func (b *builder) changeLink(port int32, change model.Link) {
	lower := min(port, b.Peer[port])
	b.changes[lower] = append(b.changes[lower], change)
}

func (b *builder) setLinks() error {
	for _, entry := range b.machine.Links {
		ports, err := b.FindCables(entry.Key)
		if err != nil {
			return err
		}
		for _, port := range ports {
			b.changeLink(port, entry.Value)
		}
	}
	b.Link = make([]Link, len(b.Peer))
	hostLink := b.machine.Link.Link
	if grid, ok := b.machine.Topology.Spec.(*model.Grid); ok && grid.Direct {
		hostLink.Latency, hostLink.Length = 0, 0
	}
	hostLink = b.machine.HostLink.Over(hostLink)
	for i, peer := range b.Peer {
		port, link := int32(i), b.machine.Link.Link
		if peer < port {
			continue
		}
		if b.IsHost(port) {
			link = hostLink
		}
		for _, change := range b.changes[port] {
			link = change.Over(link)
		}
		delay, err := link.Delay()
		if err != nil {
			return err
		}
		b.Link[port], b.Link[peer] = Link{link.Bandwidth, delay}, Link{link.Bandwidth, delay}
	}
	return nil
}

// FromCables returns a graph with no names or speeds. It has so many hosts, and then switches with so many ports.
// Each end of a cable is a node and a port's number.
func FromCables(hosts int, switchPorts []int, cables [][2][2]int32) *Graph {
	b := &builder{Graph: &Graph{Kind: "wired", Ends: int32(hosts), firstPort: []int32{0}}}
	for _, ports := range append(slices.Repeat([]int{1}, hosts), switchPorts...) {
		b.addNode("", ports)
	}
	for _, ends := range cables {
		b.connect(b.Port(ends[0][0], ends[0][1]), b.Port(ends[1][0], ends[1][1]))
	}
	return b.Graph
}

// product multiplies sizes, but stops growing past any limit that matters.
func product(sizes ...int) int {
	result := 1
	for _, size := range sizes {
		result = min(result*size, 1<<30)
	}
	return result
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
