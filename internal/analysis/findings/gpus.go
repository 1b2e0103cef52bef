package findings

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// slowGPU names the GPUs that have worked, and that machine.gpus makes slower than the median GPU.
func (f *finder) slowGPU() *suspect {
	if len(f.machine.GPUs) == 0 {
		return nil
	}
	g := f.Fabric
	slowdown := func(gpu topology.GPU) float64 { return f.simulation.Nodes.OwnGPUSlowdown(gpu.Host, gpu.Index) }
	outliers, peer := outliersOf(g.GPUs, func(a, b topology.GPU) int { return cmp.Compare(slowdown(b), slowdown(a)) },
		func(gpu, peer topology.GPU) bool { return slowdown(gpu) >= slowPace*slowdown(peer) })
	seconds := f.GPUSeconds()
	var slow []int32
	for _, gpu := range outliers {
		if id, _ := g.GPUOf(gpu.Host, gpu.Index); seconds[id] > 0 {
			slow = append(slow, id)
		}
	}
	if slow == nil {
		return nil
	}
	pace := func(id int32) float64 { return slowdown(g.GPUs[id]) / slowdown(peer) }
	excess := func(id int32) float64 { return seconds[id] * (1 - 1/pace(id)) }
	slices.SortStableFunc(slow, func(a, b int32) int { return cmp.Compare(excess(b), excess(a)) })
	worst, gain := seconds[slow[0]], excess(slow[0])
	var names, settings []string
	for _, id := range slow {
		names = append(names, g.GPUName(id))
		settings = append(settings, "machine.gpus."+config.Step(g.GPUName(id))+".slowdown="+units.FormatExact(slowdown(peer)))
		seconds[id] = 0
	}
	s := f.suspect(workload.SlowNode, names[0], "GPU %s is slow: its kernels take %.3g times as long as on its peers%s", names[0], pace(slow[0]), andOthers(names, "GPU"))
	s.isFault, s.Remedy, s.Set = true, mending(names, "GPU"), settings
	if f.Jobs == nil { // One program gains no more than its slowest GPU loses to the busiest of the sound ones.
		gain = min(gain, worst-slices.Max(seconds))
	}
	f.estimate(s, max(gain, 0))
	return s
}
