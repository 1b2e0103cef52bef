package topology

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A machine whose GPUs are linked has two networks in one graph, which no cable joins. Its nodes are the NICs, the GPUs,
// the scale-up switches and the scale-out switches, in that order. So a NIC has the same number as in the scale-out
// network alone, and a scale-out switch or port has a number that is higher by a constant.

// ScaleOut returns the network between hosts alone, which has the structure: the shape, the routes and the bisection.
func (g *Graph) ScaleOut() *Graph { return cmp.Or(g.scaleOut, g) }

// HasScaleUp reports whether GPUs are ends of the graph.
func (g *Graph) HasScaleUp() bool { return g.scaleOut != nil }

// Offsets returns what the graph adds to the numbers that ScaleOut gives to switches, and to their ports.
func (g *Graph) Offsets() (nodes, ports int32) {
	return g.Nodes() - g.ScaleOut().Nodes(), int32(len(g.Peer) - len(g.ScaleOut().Peer))
}

// IsScaleUp reports whether a node is a GPU or a switch between GPUs.
func (g *Graph) IsScaleUp(node int32) bool {
	nodes, _ := g.Offsets()
	return node >= g.NICs() && node < g.NICs()+nodes
}

// scaleUpPorts returns the first port of the scale-up network, and the one after its last.
func (g *Graph) scaleUpPorts() (first, end int32) { return g.NICs(), g.FromScaleOut(g.NICs()) }

// ScaleUpCables yields the lower port of each link between GPUs, or from a GPU to its switch.
func (g *Graph) ScaleUpCables() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for port, end := g.scaleUpPorts(); port < end; port++ {
			if g.Peer[port] > port && !g.IsInnerGPULink(port) && !yield(port) {
				return
			}
		}
	}
}

// ScaleUpSwitches yields the switch of each domain. Direct links have none.
func (g *Graph) ScaleUpSwitches() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for node := g.Ends; g.IsScaleUp(node) && !g.HasDirectLinks(); node++ {
			if !yield(node) {
				return
			}
		}
	}
}

// A namedChange is an entry of machine.links for one name.
type namedChange struct {
	name   config.Text
	change *model.Link
}

// scaleUpOf returns what joins a machine's GPUs, with the name of its switches, or nil if nothing does. Without
// machine.scale_up, that is their buses.
func scaleUpOf(m *model.Machine) (_ *model.ScaleUp, switchName string) {
	switch gpus := m.GPUsPerHost(); {
	case m.ScaleUp != nil && gpus*m.ScaleUp.Hosts > 1:
		return m.ScaleUp, "gpu-switch"
	case gpus > 1:
		bus := m.Node.Accelerator.Bus
		return &model.ScaleUp{Hosts: 1, Link: model.Link{Bandwidth: bus.Bandwidth}}, "bus"
	}
	return nil, ""
}

// withScaleUp returns a graph that has the GPUs' network beside the one that is built.
func (b *builder) withScaleUp() (*Graph, error) {
	spec, switchName := scaleUpOf(b.machine)
	switch {
	case spec == nil:
		return b.Graph, nil
	case b.HasZones():
		return nil, b.machine.Topology.Pos.Errorf("a network of zones cannot have several GPUs in a host, or links between GPUs").
			Hint("describe the network as one <cluster>, or as a wired topology")
	}
	outer := b.Graph
	j := &builder{machine: b.machine, changes: map[int32][]*model.Link{}, Graph: &Graph{
		Kind: b.Kind, Ends: b.Ends + int32(len(b.GPUs)), Hosts: b.Hosts, Rails: b.Rails, GPUs: b.GPUs, IsMemoryBound: b.IsMemoryBound,
		scaleOut: outer, endsOf: b.endsOf, exposed: b.exposed, portsOf: b.portsOf, firstPort: []int32{0},
	}}
	outer.GPUs = nil
	portsOfGPU := 2
	if spec.Direct {
		portsOfGPU = 1 + int(j.GPUsPerHost())
	}
	if err := b.checkRoom(len(j.GPUs), portsOfGPU); err != nil {
		return nil, err
	}
	j.reserve(int(outer.Nodes())+2*len(j.GPUs), len(outer.Peer)+portsOfGPU*len(j.GPUs))
	j.addEndsOfBoth(spec.Hosts)
	if spec.Direct {
		if err := j.addDirectLinks(spec); err != nil {
			return nil, err
		}
	} else {
		j.addDomainSwitches(spec.Hosts, switchName)
	}
	j.addScaleOut()
	return j.Graph, j.setScaleUpLinks(spec, b.unknownLinks)
}

func (b *builder) reserve(nodes, ports int) {
	b.names, b.firstPort = slices.Grow(b.names, nodes), slices.Grow(b.firstPort, nodes)
	b.Owner, b.Peer = slices.Grow(b.Owner, ports), slices.Grow(b.Peer, ports)
}

func (b *builder) addEndsOfBoth(hostsPerDomain int) {
	for _, name := range b.scaleOut.names[:b.NICs()] {
		b.addNode(name, 1)
	}
	perDomain := int32(hostsPerDomain) * b.GPUsPerHost()
	for id := range int32(len(b.GPUs)) {
		b.GPUs[id].End, b.GPUs[id].Domain = b.addNode(b.GPUName(id), 1), id/perDomain
	}
}

func (b *builder) addDomainSwitches(hostsPerDomain int, name string) {
	for gpus := range slices.Chunk(b.GPUs, hostsPerDomain*int(b.GPUsPerHost())) {
		place := b.Name(gpus[0].Host)
		if hostsPerDomain > 1 {
			place = "domain" + strconv.Itoa(int(gpus[0].Domain))
		}
		node := b.addNode(place+"/"+name, len(gpus))
		for number, gpu := range gpus {
			b.connect(gpu.End, b.Port(node, int32(number)))
		}
	}
}

// addScaleOut copies the switches and the cables between hosts.
func (b *builder) addScaleOut() {
	outer := b.scaleOut
	for node := outer.Ends; node < outer.Nodes(); node++ {
		first, end := outer.Ports(node)
		b.addNode(outer.Name(node), int(end-first))
	}
	b.Forwarders, b.Link = outer.Forwarders, make([]Link, len(b.Peer))
	for port, peer := range outer.Peer {
		if here := b.FromScaleOut(int32(port)); peer != Unused {
			b.Peer[here], b.Link[here] = b.FromScaleOut(peer), outer.Link[port]
		}
	}
}

// FromScaleOut returns the graph's number for a port of ScaleOut.
func (g *Graph) FromScaleOut(port int32) int32 {
	if _, offset := g.Offsets(); port >= g.NICs() {
		return port + offset
	}
	return port
}

// ToScaleOut undoes FromScaleOut.
func (g *Graph) ToScaleOut(port int32) int32 {
	if _, offset := g.Offsets(); port >= g.NICs() {
		return port - offset
	}
	return port
}

func (b *builder) setScaleUpLinks(spec *model.ScaleUp, changes []namedChange) error {
	for _, c := range changes {
		if err := b.changeNamed(c); err != nil {
			return err
		}
	}
	var removed []int32
	for port := range b.ScaleUpCables() {
		link := spec.Link
		link.Bandwidth *= units.Bandwidth(b.LinksAt(port))
		for _, change := range b.changes[port] {
			link = change.Over(link)
		}
		if link.Removed {
			removed = append(removed, port)
			continue
		}
		if b.changes[port] != nil {
			b.setOwnCost(port, link.Cost)
		}
		delay, err := link.Delay()
		if err != nil {
			return err
		}
		b.Link[port] = Link{link.Bandwidth, delay, sharings[link.Sharing]}
		b.Link[b.Peer[port]] = b.Link[port]
	}
	if spec.Direct {
		b.setLinksInsideGPUs()
		return b.removeDirectLinks(removed)
	}
	if removed != nil {
		return b.machine.At("links").Errorf("without its link, %s cannot reach the other GPUs of its domain", b.Name(removed[0])).
			Hint("slow the link instead, by its bandwidth; or keep it, and leave the host out of the workload's placement")
	}
	return nil
}
