package model

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A NodeChange is what differs on some hosts.
type NodeChange struct {
	config.Origin
	Kind     string         `key:"kind" help:"the name of these hosts' kind in machine.node_kinds"`
	Speed    units.FlopRate `key:"speed,positive,unlimited" needs:"flops|products" help:"the speed of one core on these hosts, in place of that of their kind or of node.speed"`
	Slowdown []float64      `key:"slowdown,positive" needs:"work|gpu-work" max:"1e6" help:"the factor by which all computing on these hosts takes longer than on others of their kind; a list has one factor for each socket"`
}

// Nodes gives the node of each host.
type Nodes struct {
	plain, common *Node
	// changed has the hosts that machine.nodes names.
	changed map[int32]changedHost
	// slowGPUs has the GPUs that machine.gpus names.
	slowGPUs map[gpuPlace]float64
}

type changedHost struct {
	node, standard *Node
	slowdown       []float64
}

// UniformNodes gives every host the same node.
func UniformNodes(n *Node) Nodes { return Nodes{plain: n, common: n} }

// ResolveNodes applies machine.nodes and machine.gpus, given a way to find the hosts that a name or a range stands for.
func (m *Machine) ResolveNodes(find func(...config.Text) ([]int32, error)) (Nodes, error) {
	changes := map[int32]NodeChange{}
	for _, entry := range m.Nodes {
		hosts, err := find(entry.Key)
		if err != nil {
			return Nodes{}, err
		}
		if count := len(entry.Value.Slowdown); entry.Value.Has("slowdown") && count != 1 && count != m.Node.Sockets {
			return Nodes{}, entry.Value.At("slowdown").Errorf("there are %d slowdowns for %s", count, units.Count(m.Node.Sockets, "socket")).
				Hint("give one slowdown, or one for each socket")
		}
		for _, host := range hosts {
			change := changes[host]
			config.Overlay(entry.Value.Origin, &entry.Value, &change)
			changes[host] = change
		}
	}
	type variant struct {
		kind  string
		speed units.FlopRate
	}
	known := map[variant]*Node{}
	for _, n := range m.AllNodes() {
		known[variant{n.Kind, 0}], known[variant{n.Kind, n.Speed}] = n, n
	}
	fastest := map[string]units.FlopRate{}
	for _, change := range changes {
		fastest[change.Kind] = max(fastest[change.Kind], change.Speed)
	}
	nodeOf := func(v variant) *Node {
		if known[v] == nil {
			known[v] = known[variant{v.kind, 0}].withSpeed(v.speed)
		}
		return known[v]
	}
	standardOf := func(kind string) *Node {
		return nodeOf(variant{kind, cmp.Or(known[variant{kind, 0}].Speed, fastest[kind])})
	}
	slowGPUs, err := m.resolveGPUs(find)
	if err != nil {
		return Nodes{}, err
	}
	nodes := Nodes{&m.Node, &m.Node, make(map[int32]changedHost, len(changes)), slowGPUs}
	for host, change := range changes {
		nodes.changed[host] = changedHost{nodeOf(variant{change.Kind, change.Speed}), standardOf(change.Kind), change.Slowdown}
	}
	for _, n := range m.AllNodes() {
		if _, isInUse := fastest[n.Kind]; isInUse && m.Node.Speed == 0 {
			if standard := standardOf(n.Kind); standard.Speed > nodes.common.Speed {
				nodes.common = standard
			}
		}
	}
	return nodes, nil
}

// Of returns a host's node, with its kind and its own speed applied. Hosts that are alike share it.
func (n Nodes) Of(host int32) *Node {
	if h, ok := n.changed[host]; ok {
		return h.node
	}
	return n.plain
}

// Standard returns a host's node as its kind describes it, or machine.node if it has no kind. If that has no speed, it
// takes the highest of its hosts' own.
func (n Nodes) Standard(host int32) *Node {
	if h, ok := n.changed[host]; ok {
		return h.standard
	}
	return n.plain
}

// Common returns one node on which the work of all hosts can be compared: machine.node or, if that has no speed, the
// fastest Standard.
func (n Nodes) Common() *Node { return n.common }

// ByKind sorts hosts by the names of their kinds.
func (n Nodes) ByKind(hosts []int32) map[string][]int32 {
	if len(n.changed) == 0 {
		return map[string][]int32{"": hosts}
	}
	kinds := map[string][]int32{}
	for _, host := range hosts {
		kind := n.KindOf(host)
		kinds[kind] = append(kinds[kind], host)
	}
	return kinds
}

// KindOf returns the name of a host's kind, or "" if it has none.
func (n Nodes) KindOf(host int32) string { return n.Of(host).Kind }

// OwnSlowdown returns what machine.nodes gives a host: nothing, one factor, or one for each socket.
func (n Nodes) OwnSlowdown(host int32) []float64 { return n.changed[host].slowdown }

// Slowdown returns the factor by which computing takes longer on a host's slowest socket, without what chance adds.
func (n Nodes) Slowdown(host int32) float64 {
	if own := n.OwnSlowdown(host); own != nil {
		return n.Of(host).Slowdown * slices.Max(own)
	}
	return n.Of(host).Slowdown
}
