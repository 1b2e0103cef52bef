package simulation

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// unusedEntry says why a run had no use for an entry that names some hosts, some cables, a stack or a time. It returns ""
// if it had, or if the key is no such entry.
func (s *Simulation) unusedEntry(key *document.Key, report *Report, env *workload.Env) string {
	name := document.Text{Value: key.Path[len(key.Path)-1]}
	switch entry := key.Value.Interface().(type) {
	case model.NodeChange:
		hosts, _ := s.Fabric.FindHosts(name) // The names were checked when the machine was built.
		if !slices.ContainsFunc(hosts, env.HasWorked) {
			return "the workload does not compute on that host"
		}
	case model.Link:
		if key.Parent.Name() == "machine.links" && !entry.Removed && !s.carriesBytes(name, report) {
			return "no message takes that cable"
		}
	case model.Stack:
		if name.Value != s.Model.Machine.Stack {
			return "machine.stack chooses another"
		}
	case model.Outage:
		if entry.From > report.Time {
			return "the run ends before the outage begins"
		}
	}
	return ""
}

func (s *Simulation) carriesBytes(cables document.Text, report *Report) bool {
	ports, err := s.Fabric.FindCables(cables)
	return err != nil || slices.ContainsFunc(ports, func(port int32) bool {
		return report.meter[port].IsUsed || report.meter[s.Fabric.Peer[port]].IsUsed
	})
}
