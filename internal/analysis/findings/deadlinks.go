package findings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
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
		names = append(names, g.EndName(port))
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
	s.Text += ": the run loses " + units.Count(f.Faults.Severed, "packet") + " there" + f.lostForGood()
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

// bitErrors names damage to packets, whose cost is the wait to resend them.
func (f *finder) bitErrors() *suspect {
	if f.Faults == nil || f.Faults.Damaged == 0 {
		return nil
	}
	s := f.suspect(workload.BitErrors, "the network", "the links damage packets: the run loses %s to bit errors%s", units.Count(f.Faults.Damaged, "packet"), f.lostForGood())
	s.isFault, s.isCertain = true, f.Faults.MessagesLost > 0
	s.Remedy, s.Set = "mending the links", []string{"machine.faults.bit_error_rate=0"}
	return s
}

func (f *finder) lostForGood() string {
	if f.Faults.MessagesLost == 0 {
		return ""
	}
	return ", and " + units.Count(f.Faults.MessagesLost, "message") + " for good"
}

// removedCable names the missing cables beside which others carried traffic.
func (f *finder) removedCable() *suspect {
	type gap struct {
		name   string
		beside int32
	}
	g := f.Fabric
	var gaps []gap
	var settings []string
	for _, entry := range f.machine.Links {
		if !entry.Value.Removed {
			continue
		}
		settings = append(settings, "machine.links."+config.Step(entry.Key.Value)+".removed=false")
		names, _ := model.Expand(entry.Key) // The names were checked when the machine was built.
		for _, name := range names {
			port, _ := g.FindPort(name)
			if beside := f.cablesBeside(port); beside != nil {
				gaps = append(gaps, gap{name.Value, slices.MaxFunc(beside, func(a, b int32) int { return cmp.Compare(f.cableBusy(a), f.cableBusy(b)) })})
			}
		}
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(f.cableBusy(b.beside), f.cableBusy(a.beside)) })
	if gaps == nil || f.cableBusy(gaps[0].beside) == 0 {
		return nil
	}
	var names []string
	for _, gap := range gaps {
		names = append(names, gap.name)
	}
	busy := f.cableBusy(gaps[0].beside)
	s := f.suspect(workload.DeadLink, names[0], "the cable at %s is missing%s: traffic takes other ways, and %s beside it is busy for %s of the run",
		names[0], andOthers(names, "cable"), g.EndName(gaps[0].beside), explain.Percent(min(busy/f.Time.Seconds(), 1)))
	s.isFault, s.Remedy, s.Set = true, mending(names, "cable"), settings
	s.needsProof = busy < leastShare*f.Time.Seconds()
	return s
}

// cablesBeside returns the ports that may carry a removed cable's traffic: the other trunks of the two switches that it
// joined, or else the other cables of the host or the switch by which it was named.
func (f *finder) cablesBeside(port int32) (beside []int32) {
	g := f.Fabric
	nodes, isTrunk, whole := []int32{g.Owner[port]}, false, g.ScaleOut().Whole
	switch {
	case g.IsInGPU(g.Owner[port]): // The switches inside a host's GPUs are consecutive, and a port's number is the other's index.
		nodes, isTrunk = append(nodes, nodes[0]-g.GPUs[nodes[0]-g.Ends].Index+g.Number(port)), true
	case g.IsHost(port) && g.Rails != nil:
		return g.Rails[port]
	case whole != nil && whole.IsTrunk(g.ToScaleOut(port)):
		nodes, isTrunk = append(nodes, g.Owner[g.FromScaleOut(whole.Peer[g.ToScaleOut(port)])]), true
	}
	for _, node := range nodes {
		for other, end := g.Ports(node); other < end; other++ {
			if g.Peer[other] != topology.Unused && g.IsTrunk(other) == isTrunk {
				beside = append(beside, other)
			}
		}
	}
	return beside
}
