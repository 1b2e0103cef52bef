package findings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// slowPace is how many times as long as on its peers work must take, for a host or a GPU to be slow.
const slowPace = 1.04

// A workingHost stands for a host's slowest core.
type workingHost struct {
	host int32
	// pace is how many times as long its work took as on a standard host of its kind, and seconds is the time of that work.
	pace, seconds float64
}

func (f *finder) workingHosts() []workingHost {
	slowest := map[int32]workingHost{}
	for _, core := range f.Resources {
		if core.Standard > 0 {
			if pace := float64(core.Priced) / float64(core.Standard); pace > slowest[core.Host].pace {
				slowest[core.Host] = workingHost{core.Host, pace, core.Priced.Seconds()}
			}
		}
	}
	return slices.SortedFunc(maps.Values(slowest), func(a, b workingHost) int { return cmp.Or(cmp.Compare(b.pace, a.pace), cmp.Compare(a.host, b.host)) })
}

// slowNode names the hosts whose work took longer than it would have on the median host of their kind.
func (f *finder) slowNode() *suspect {
	if len(f.machine.Nodes) == 0 {
		return nil // Hosts that are all alike differ only by chance.
	}
	hosts, kindOf := f.workingHosts(), f.simulation.Nodes.KindOf
	byKind := map[string][]workingHost{}
	for _, h := range hosts {
		byKind[kindOf(h.host)] = append(byKind[kindOf(h.host)], h)
	}
	var slow []workingHost
	peers := map[string]workingHost{}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		outliers, peer := outliersOf(byKind[kind], func(a, b workingHost) int { return cmp.Compare(b.pace, a.pace) },
			func(h, peer workingHost) bool {
				return h.pace >= slowPace*peer.pace && f.makeLike(h.host, peer.host) != nil
			})
		slow, peers[kind] = append(slow, outliers...), peer
	}
	if len(slow) == 0 {
		return nil
	}
	peerOf := func(h workingHost) workingHost { return peers[kindOf(h.host)] }
	excess := func(h workingHost) float64 { return h.seconds * (1 - peerOf(h).pace/h.pace) }
	slices.SortStableFunc(slow, func(a, b workingHost) int { return cmp.Compare(excess(b), excess(a)) })
	var names, settings []string
	for _, h := range slow {
		names, settings = append(names, f.Fabric.Name(h.host)), append(settings, f.makeLike(h.host, peerOf(h).host)...)
	}
	s := f.suspect(workload.SlowNode, names[0], "node %s is slow: %s takes %.3g times as long as on its peers%s", names[0], f.describeWork(slow[0]), slow[0].pace/peerOf(slow[0]).pace, andOthers(names, "node"))
	s.isFault, s.Remedy, s.Set = true, mending(names, "node"), settings
	// One program gains no more than its slowest host loses to the next slowest.
	gain := excess(slow[0])
	for _, h := range hosts {
		if f.Jobs == nil && !slices.Contains(slow, h) {
			gain = min(gain, slow[0].seconds-h.seconds)
		}
	}
	f.estimate(s, max(gain, 0))
	return s
}

func (f *finder) describeWork(h workingHost) string {
	if own := f.simulation.Nodes.OwnSlowdown(h.host); len(slices.Compact(slices.Clone(own))) > 1 {
		return fmt.Sprint("the work on its socket ", slices.Index(own, slices.Max(own)))
	}
	return "its work"
}

// makeLike returns the settings that give a host the speed and the slowdown of a peer, where those differ.
func (f *finder) makeLike(host, peer int32) (settings []string) {
	stated := func(host int32) (units.FlopRate, []float64) {
		nodes := f.simulation.Nodes
		if own := nodes.OwnSlowdown(host); own != nil {
			return nodes.Of(host).Speed, own
		}
		return nodes.Of(host).Speed, []float64{1}
	}
	at := "machine.nodes." + config.Step(f.Fabric.Name(host))
	speed, slowdown := stated(host)
	peersSpeed, peersSlowdown := stated(peer)
	if speed != peersSpeed {
		settings = append(settings, at+".speed="+config.FormatSetting(units.Quantity{Value: float64(peersSpeed), Dimension: units.Work.Per(units.Time)}))
	}
	if !slices.Equal(slowdown, peersSlowdown) {
		settings = append(settings, at+".slowdown="+units.FormatExact(slices.Max(peersSlowdown)))
	}
	return settings
}
