package findings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// outage names the cables, or the switch, on which packets were lost.
func (f *finder) outage() *suspect {
	g, lost := f.Fabric, map[int32]int64{}
	for port, count := range f.Severed {
		lost[f.simulation.NamedEnd(port)] += count
	}
	// The mapper's probes find a dead cable even where the workload never needs it.
	if len(lost) == 0 || f.Faults == nil || f.Faults.Severed == 0 {
		return nil
	}
	ports := slices.SortedFunc(maps.Keys(lost), func(a, b int32) int { return cmp.Or(cmp.Compare(lost[b], lost[a]), cmp.Compare(a, b)) })
	var names []string
	for _, port := range ports {
		names = append(names, g.PortName(port))
	}
	dies := g.FailsAt(ports[0], 0)
	when := fmt.Sprintf("from %s on", dies)
	if revives := g.RevivesAt(ports[0], dies); revives < f.Time {
		when = fmt.Sprintf("from %s to %s", dies, revives)
	}
	s := f.suspect(workload.DeadLink, names[0], "%s is dead %s%s", f.describeCable(g.Graph, ports[0]), when, andOthers(names, "cable"))
	s.Remedy = mending(names, "cable")
	if node, isSwitch := f.deadSwitch(ports[0], dies); isSwitch {
		s.Where, s.Text, s.Remedy = g.Name(node), "switch "+g.Name(node)+" is dead "+when, "mending switch "+g.Name(node)
	}
	s.Text += ": the run loses " + units.Count(f.Faults.Severed, "packet") + " there"
	if lost := f.Faults.MessagesLost; lost > 0 {
		s.Text += ", and " + units.Count(lost, "message") + " for good"
	}
	s.isFault, s.isCertain, s.Set = true, true, []string{"machine.faults.outages=null"}
	return s
}

// deadSwitch returns the switch at either end of a dead cable, if all its cables are dead at that time.
func (f *finder) deadSwitch(port int32, at sim.Time) (node int32, isDead bool) {
	g := f.Fabric
	for _, node := range []int32{g.Owner[port], g.Neighbour(port)} {
		isDead := !g.IsHost(node)
		for port, end := g.Ports(node); port < end; port++ {
			isDead = isDead && (g.Peer[port] == topology.Unused || g.FailsAt(port, at) == at)
		}
		if isDead {
			return node, true
		}
	}
	return 0, false
}

// removedCable names the missing cables between switches whose other trunks carried traffic.
func (f *finder) removedCable() *suspect {
	g, whole := f.Fabric, f.Fabric.Whole
	if whole == nil {
		return nil
	}
	type gap struct{ port, beside int32 }
	var gaps []gap
	var settings []string
	for _, entry := range f.machine.Links {
		ports, _ := whole.FindCables(entry.Key) // The names were checked when the machine was built.
		if !entry.Value.Removed {
			continue
		}
		settings = append(settings, "machine.links."+config.Step(entry.Key.Value)+".removed=false")
		for _, port := range ports {
			beside := slices.Concat(f.trunksOf(whole.Owner[port]), f.trunksOf(whole.Neighbour(port)))
			if whole.IsTrunk(port) && g.Peer[port] == topology.Unused && beside != nil {
				gaps = append(gaps, gap{port, slices.MaxFunc(beside, func(a, b int32) int { return cmp.Compare(f.cableBusy(a), f.cableBusy(b)) })})
			}
		}
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(f.cableBusy(b.beside), f.cableBusy(a.beside)) })
	if gaps == nil || f.cableBusy(gaps[0].beside) == 0 {
		return nil
	}
	var names []string
	for _, gap := range gaps {
		names = append(names, whole.PortName(gap.port))
	}
	busy := f.cableBusy(gaps[0].beside)
	s := f.suspect(workload.DeadLink, names[0], "%s is missing%s: routes go round it, and %s beside it is busy for %s of the run",
		f.describeCable(whole, gaps[0].port), andOthers(names, "cable"), g.PortName(gaps[0].beside), explain.Percent(min(busy/f.Time.Seconds(), 1)))
	s.isFault, s.Remedy, s.Set = true, mending(names, "cable"), settings
	s.needsProof = busy < leastShare*f.Time.Seconds()
	return s
}

func (f *finder) trunksOf(node int32) (trunks []int32) {
	for port, end := f.Fabric.Ports(node); port < end; port++ {
		if f.Fabric.IsTrunk(port) {
			trunks = append(trunks, port)
		}
	}
	return trunks
}
