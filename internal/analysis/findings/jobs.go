package findings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// interference names the job that the others slow most, and the one that shares most of its links.
func (f *finder) interference() *suspect {
	const slowedAbove = 1.045
	if len(f.Jobs) < 2 {
		return nil
	}
	victim := slices.MaxFunc(f.Jobs, func(a, b simulation.Job) int { return cmp.Compare(a.Slowdown(), b.Slowdown()) })
	culprit, ports := f.closestNeighbour(victim)
	if victim.Slowdown() < slowedAbove || ports == nil {
		return nil
	}
	s := f.suspect(workload.Interference, culprit.Name, "job %s delays job %s, which takes %.3g times as long as it does alone: they share %s, such as %s",
		culprit.Name, victim.Name, victim.Slowdown(), units.Count(len(ports), "link"), f.Fabric.PortName(ports[0]))
	if culprit.Slowdown() >= slowedAbove {
		s.Text += fmt.Sprintf(", and %s itself takes %.3g times as long", culprit.Name, culprit.Slowdown())
	}
	s.Cost, s.IsMeasured, s.whole, s.wholeName = new(victim.Seconds-victim.Alone), true, victim.Seconds, "the time of job "+victim.Name
	s.isFault, s.Remedy = true, "keeping the jobs apart"
	return s
}

// closestNeighbour returns the job that keeps most busy the links which a job uses, and the ports of those links, worst first.
// Jobs that share no link may still share a switch's buffers; the ports are then nil.
func (f *finder) closestNeighbour(job simulation.Job) (closest simulation.Job, ports []int32) {
	own, most := slices.Sorted(maps.Keys(job.Bytes)), 0.0
	for _, other := range f.Jobs {
		load := func(port int32) float64 {
			return float64(job.Bytes[port]) * float64(other.Bytes[port]) / float64(f.Fabric.Link[port].Bandwidth)
		}
		shared, sum := slices.DeleteFunc(slices.Clone(own), func(port int32) bool { return other.Bytes[port] == 0 }), 0.0
		for _, port := range shared {
			sum += load(port)
		}
		if other.Name != job.Name && sum > most {
			slices.SortStableFunc(shared, func(a, b int32) int { return cmp.Compare(load(b), load(a)) })
			closest, ports, most = other, shared, sum
		}
	}
	return closest, ports
}

// coarseLevel doubts the slowdown of jobs that share busy links, at a level without queues.
func (f *finder) coarseLevel() *suspect {
	const busyAbove = 0.1
	if len(f.Jobs) < 2 || f.simulation.MovesPackets() || f.Fabric.HasZones() {
		return nil
	}
	// Only the first few are looked at, since each takes a pass over all the others.
	for _, job := range slices.SortedStableFunc(slices.Values(f.Jobs), func(a, b simulation.Job) int { return cmp.Compare(a.Slowdown(), b.Slowdown()) })[:min(len(f.Jobs), 16)] {
		if other, ports := f.closestNeighbour(job); ports != nil && f.Busy(ports[0]) > busyAbove*f.Time.Seconds() {
			misses := "has no queues in the switches, so no small message waits behind another job's data, and nothing is blocked"
			if f.simulation.Level.Offers(usage.LogGPLevel) {
				misses = "lets messages compete only at their hosts"
			}
			s := f.suspect(workload.CoarseLevel, f.Fabric.PortName(ports[0]), "job %s may delay job %s more than this run shows: they share %s, and the %s level %s",
				other.Name, job.Name, units.Count(len(ports), "link"), f.simulation.Level.Name, misses)
			s.Remedy = "a run with --network packet"
			return s
		}
	}
	return nil
}
