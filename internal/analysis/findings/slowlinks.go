package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// An outlier is a cable that differs from the median of its peers.
type outlier struct {
	port int32
	peer topology.Link
	// excess is the seconds that the difference adds to the cable's traffic.
	excess float64
}

// cableClasses groups each cable with its peers.
func (f *finder) cableClasses() [][]int32 {
	if f.classes == nil && f.Used.Has(usage.Network) {
		f.classes = f.Fabric.CableClasses()
	}
	return f.classes
}

// outliers returns the cables that carried traffic and are worse than their peers, worst first. The order goes from bad to good.
func (f *finder) outliers(order func(a, b topology.Link) int, isWorse func(link, peer topology.Link) bool) (found []outlier) {
	g := f.Fabric
	if !slices.ContainsFunc(g.Kinds, func(w *fabric.Wire) bool { return order(w.Link, g.Kinds[0].Link) != 0 }) {
		return nil
	}
	orderPorts := func(a, b int32) int { return order(g.Link[a], g.Link[b]) }
	isWorsePort := func(a, b int32) bool { return isWorse(g.Link[a], g.Link[b]) }
	isScaleUp := func(port int32) bool { return g.IsScaleUp(g.Owner[port]) }
	add := func(worse []int32, peer int32) {
		for _, port := range worse {
			if busy := f.cableBusy(port); busy > 0 {
				found = append(found, outlier{port, g.Link[peer], busy * float64(1-g.Link[port].Bandwidth/g.Link[peer].Bandwidth)})
			}
		}
	}
	for _, class := range f.cableClasses() {
		if isScaleUp(class[0]) { // These are all designed alike, so their best stands for them, however many are worse.
			best := slices.MaxFunc(class, orderPorts)
			add(slices.DeleteFunc(slices.Clone(class), func(port int32) bool { return !isWorsePort(port, best) }), best)
			continue
		}
		if len(class) > 1 {
			add(outliersOf(class, orderPorts, isWorsePort))
		} else if worse, peer := outliersOf(slices.DeleteFunc(slices.Concat(f.classes...), isScaleUp), orderPorts, isWorsePort); slices.Contains(worse, class[0]) {
			add(class, peer)
		}
	}
	slices.SortStableFunc(found, func(a, b outlier) int { return cmp.Compare(b.excess, a.excess) })
	return found
}

// cableBusy returns the seconds of the busier direction of a port's cable.
func (f *finder) cableBusy(port int32) float64 { return max(f.Busy(port), f.Busy(f.Fabric.Peer[port])) }

func (f *finder) slowCable() *suspect {
	const slowBelow = 0.9
	slow := f.outliers(func(a, b topology.Link) int { return cmp.Compare(a.Bandwidth, b.Bandwidth) },
		func(link, peer topology.Link) bool { return link.Bandwidth < slowBelow*peer.Bandwidth })
	if slow == nil {
		return nil
	}
	port, usual := slow[0].port, slow[0].peer.Bandwidth
	s := f.cablesSuspect(slow, fmt.Sprintf("it runs at %s where its peers have %s, and is busy for %s of the run",
		f.formatSpeed(port, f.Fabric.Link[port].Bandwidth), f.formatSpeed(port, usual), explain.Percent(min(f.cableBusy(port)/f.Time.Seconds(), 1))))
	for _, o := range slow {
		s.Set = append(s.Set, f.simulation.CableSetting(o.port, "bandwidth", config.BandwidthSetting(o.peer.Bandwidth)))
	}
	gain := slow[0].excess
	if s.isOnGPUs { // No link can save the time for which the busiest GPU computes.
		gain = min(gain, f.Time.Seconds()-slices.Max(f.GPUSeconds()))
	}
	f.estimate(s, gain)
	return s
}

// longCable needs a second run, since no count says how much of the time waits for one cable's latency.
func (f *finder) longCable() *suspect {
	const longAbove = 4
	long := f.outliers(func(a, b topology.Link) int { return cmp.Compare(b.Latency, a.Latency) },
		func(link, peer topology.Link) bool {
			return link.Latency > longAbove*(peer.Latency+f.Fabric.Switch.Latency)
		})
	if long == nil {
		return nil
	}
	s := f.cablesSuspect(long, fmt.Sprintf("its latency is %s where its peers have %s", f.Fabric.Link[long[0].port].Latency, long[0].peer.Latency))
	for _, o := range long {
		s.Set = append(s.Set, f.simulation.CableSetting(o.port, "latency", config.FormatSetting(units.Quantity{Value: o.peer.Latency.Seconds(), Dimension: units.Time})))
	}
	s.needsProof, s.isWorthARun = true, f.usesGPUs()
	return s
}

func (f *finder) cablesSuspect(cables []outlier, evidence string) *suspect {
	var names []string
	for _, o := range cables {
		names = append(names, f.Fabric.EndName(f.simulation.NamedEnd(o.port)))
	}
	s := f.suspect(workload.SlowLink, names[0], "%s is slow: %s%s", f.describeCable(f.Fabric.Graph, f.simulation.NamedEnd(cables[0].port)), evidence, andOthers(names, "cable"))
	s.isFault, s.Remedy = true, mending(names, "cable")
	return s
}

func mending(names []string, noun string) string {
	if len(names) == 1 {
		return "mending " + noun + " " + names[0]
	}
	return "mending the " + units.Count(len(names), noun)
}

func (f *finder) describeCable(g *topology.Graph, port int32) string {
	if g.HasZones() {
		return "link " + g.PortName(port)
	}
	text := "the cable from " + g.EndName(port) + " to " + g.EndName(g.Peer[port])
	if nic := min(port, g.Peer[port]); nic < g.NICs() && g.GPUsBehind(nic) != nil {
		text += ", at the NIC of " + diag.List(g.GPUsBehind(nic), 2) + ","
	}
	return text
}

// formatSpeed writes a link's speed in bytes if the model does, and otherwise in bits.
func (f *finder) formatSpeed(port int32, speed units.Bandwidth) string {
	path := []string{"machine", "link", "bandwidth"}
	if f.Fabric.IsScaleUp(f.Fabric.Owner[port]) {
		path = slices.Insert(path, 1, "scale_up")
	}
	if written := f.simulation.Model.Resolved.Get(path...); written != nil && strings.Contains(written.Text, "B") {
		return speed.String()
	}
	return units.Format(8*float64(speed), "b/s")
}
