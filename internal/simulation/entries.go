package simulation

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// unusedEntry says why a run had no use for an entry that names some hosts, some cables, a stack or a time. It returns ""
// if it had, or if the key is no such entry.
func (s *Simulation) unusedEntry(key *config.Key, result *Result, env *workload.Env) string {
	name := config.Text{Value: key.Path[len(key.Path)-1]}
	if key.Parent.Name() == "machine.link" && s.Model.Machine.Has("host_link", name.Value) && !env.Usage.Has(usage.Trunks) {
		return "host_link takes its place on the hosts' cables, and no message takes another"
	}
	switch entry := key.Value.Interface().(type) {
	case model.NodeChange:
		hosts, _ := s.Fabric.FindHosts(name) // The names were checked when the machine was built.
		if !slices.ContainsFunc(hosts, env.HasWorked) {
			return "the workload does not compute on that host"
		}
	case model.Link, []model.Link:
		if cables := s.cablesOf(key); cables != nil && s.Fabric.Whole == nil && !slices.ContainsFunc(cables, func(port int32) bool { return s.isUsed(port, result) }) {
			return "no message takes such a cable"
		}
	case model.Stack:
		if name.Value != s.Model.Machine.Stack {
			return "machine.stack chooses another"
		}
	case model.Outage:
		if entry.From > result.Time {
			return "the run ends before the outage begins"
		}
	}
	return ""
}

// cablesOf returns a port of each cable that an entry of machine.links or a dragonfly's link describes, or else nil.
func (s *Simulation) cablesOf(key *config.Key) (ports []int32) {
	f, name := s.Fabric, key.Path[len(key.Path)-1]
	switch key.Parent.Name() {
	case "machine.links":
		ports, _ = f.FindCables(config.Text{Value: name}) // The names were checked when the machine was built.
	case "machine.topology":
		ports = []int32{}
		groupOf := func(node int32) int32 { return (node - f.Ends) / f.Dragonfly.PerGroup }
		for port := range int32(len(f.Peer)) {
			if f.IsTrunk(port) && (groupOf(f.Owner[port]) != groupOf(f.Neighbour(port))) == (name == "global_link") {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

// isUsed reports whether a port's cable has carried a message, or has been removed.
func (s *Simulation) isUsed(port int32, result *Result) bool {
	peer := s.Fabric.Peer[port]
	return peer == topology.Unused || result.meter[port].IsUsed || result.meter[peer].IsUsed
}
