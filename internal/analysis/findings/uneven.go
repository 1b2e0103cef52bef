package findings

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// unevenWork names the rank that has most to compute. A pipeline's stages differ on purpose.
func (f *finder) unevenWork() (worst *suspect) {
	grouped, isGrouped := f.simulation.Workload.(workload.Grouped)
	if !isGrouped || f.isStaged() || !f.Used.Has(usage.Work) {
		return nil
	}
	free := make([][]*sched.Resource, f.Fabric.Ends)
	for _, core := range f.Resources {
		if core.IsCore && core.Number >= 0 { // A host makes its own cores in order, and its ranks take them in order.
			free[core.Host] = append(free[core.Host], core)
		}
	}
	var cores []*sched.Resource
	for _, hosts := range grouped.Groups() {
		cores = nil
		for _, host := range hosts {
			if len(free[host]) == 0 {
				return nil // Ranks share cores, so their work cannot be told apart.
			}
			cores, free[host] = append(cores, free[host][0]), free[host][1:]
		}
		if s := f.busiestRank(cores); s != nil && (worst == nil || *s.Cost > *worst.Cost) {
			worst = s
		}
	}
	if worst == nil && f.Jobs == nil {
		return f.serialWork(cores)
	}
	return worst
}

// spread returns the rank that has most of some time, and by how much that exceeds the mean.
func spread(cores []*sched.Resource, time func(*sched.Resource) sim.Time) (rank int, excess, mean float64) {
	for i, core := range cores {
		mean += time(core).Seconds() / float64(len(cores))
		if time(core) > time(cores[rank]) {
			rank = i
		}
	}
	return rank, time(cores[rank]).Seconds() - mean, mean
}

// timeTaken is a core's time for its work. Work that was preempted is priced again, which evens out over a run but not over a sample.
func (f *finder) timeTaken(core *sched.Resource) sim.Time {
	if f.Sample != nil {
		return core.Computed
	}
	return core.Priced
}

// busiestRank must have more work than the others, and also take longer: a fast host may be given more on purpose.
func (f *finder) busiestRank(cores []*sched.Resource) *suspect {
	const unevenAbove, notableShare = 0.2, 0.1
	rank, excess, mean := spread(cores, f.timeTaken)
	_, _, meanWork := spread(cores, func(core *sched.Resource) sim.Time { return core.Common })
	if excess < unevenAbove*mean || excess < notableShare*f.Time.Seconds() || cores[rank].Common.Seconds() < (1+unevenAbove)*meanWork {
		return nil
	}
	host := f.Fabric.Name(cores[rank].Host)
	s := f.suspect(workload.UnevenWork, host, "the work is uneven: rank %d, on %s, computes for %s where the mean rank does for %s",
		rank, host, units.FormatSeconds(mean+excess), units.FormatSeconds(mean))
	s.Remedy, s.Cost = "sharing the work evenly", &excess
	return s
}

// serialWork is for a traced run whose ranks have equal work in all, but not at the same time.
func (f *finder) serialWork(cores []*sched.Resource) *suspect {
	const notableShare = 0.25
	if f.Tracer == nil || f.IsPartial || f.Used.Has(usage.Cards) {
		return nil
	}
	rank, excess, mean := spread(cores, func(core *sched.Resource) sim.Time { return max(core.Priced, core.Computed) })
	// What the slowest rank takes in all has other causes.
	serial := f.Computing() - (mean + excess)
	if serial < notableShare*f.Time.Seconds() {
		return nil
	}
	s := f.suspect(workload.UnevenWork, f.Fabric.Name(cores[rank].Host), "the ranks wait for each other's computing: the critical path has %s of it, where the busiest rank has %s",
		units.FormatSeconds(f.Computing()), units.FormatSeconds(mean+excess))
	s.Remedy, s.Cost = "sharing each step's work evenly", &serial
	return s
}
