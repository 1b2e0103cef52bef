package simulation

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

func (s *Simulation) warnOfNoLatency(graph *topology.Graph) {
	m := &s.Model.Machine
	isGiven := m.Has("link", "latency") || m.Has("host_link", "latency") || m.Has("switch", "latency") ||
		s.Level.Offers(usage.LogGPLevel) && m.Has("loggp", "L")
	if graph.Kind == "wired" && !isGiven && !slices.ContainsFunc(graph.Link, func(l topology.Link) bool { return l.Latency > 0 }) {
		s.Warnings.Addf("%s: nothing gives the latency of cables or switches, so small messages take too little time: add it, as in "+
			"--set machine.link.latency=50ns --set machine.switch.latency=130ns", m.Topology.Pos)
	}
}

// warnOfOverriddenLinks names the general settings of links that lose to each cable's own. It finds them by building the
// graph with another value, so that only package topology knows which setting wins.
func (s *Simulation) warnOfOverriddenLinks(graph *topology.Graph, hosts int) {
	m := &s.Model.Machine
	try := func(section, key string, change func(*model.Machine)) {
		list := listThatGives(m, key)
		if list == "" || !m.Has(section, key) {
			return
		}
		changed := *m
		change(&changed)
		if other, err := topology.Build(&changed, hosts); err == nil && slices.Equal(other.Link, graph.Link) {
			s.Warnings.Ignore(m.At(section, key), section+"."+key, "each cable has its own; machine.links changes some, and machine.topology."+list+".*."+key+" all")
		}
	}
	try("link", "bandwidth", func(m *model.Machine) { m.Link.Bandwidth *= 2 })
	try("link", "latency", func(m *model.Machine) { m.Link.Latency++ })
	try("host_link", "bandwidth", func(m *model.Machine) { m.HostLink.Bandwidth *= 2 })
	try("host_link", "latency", func(m *model.Machine) { m.HostLink.Latency++ })
}

// listThatGives returns the topology's key under which some cable has its own value for a key of links, or "".
func listThatGives(m *model.Machine, key string) string {
	switch spec := m.Topology.Spec.(type) {
	case *model.Wired:
		if slices.ContainsFunc(spec.Cables, func(c model.Cable) bool { return c.Has(key) }) {
			return "cables"
		}
	case *model.Zoned:
		return "links"
	}
	return ""
}

// warnOfOwnSpeeds says which of a platform's hosts a later node.speed does not reach. Those that differ from its first are in
// machine.nodes, which the user never wrote.
func (s *Simulation) warnOfOwnSpeeds(graph *topology.Graph) {
	m := &s.Model.Machine
	platform, at := m.Topology.Pos.File, m.At("node", "speed")
	var hosts []string
	for _, entry := range m.Nodes {
		if entry.Value.Has("speed") && entry.Value.At("speed").File == platform {
			hosts = append(hosts, entry.Key.Value)
		}
	}
	if graph.Places != nil && hosts != nil && m.Has("node", "speed") && at.File != platform {
		s.Warnings.Addf("%s: node.speed does not reach %s, to which %s gives other speeds; for one speed on all hosts, add --set machine.nodes=null",
			at, diag.List(hosts, 4), platform)
	}
}
