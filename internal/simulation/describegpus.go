package simulation

import (
	"fmt"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

func describeGPUs(m *model.Machine) string {
	a := m.Node.Accelerator
	text := fmt.Sprintf("%d per host, each with %s", a.Cards, units.Count(a.GPU.Multiprocessors, "multiprocessor"))
	text += clause(a.Memory != 0, ", memory %s", a.Memory)
	text += fmt.Sprintf(", memory bandwidth %s; launch time %s", a.GPU.MemoryBandwidth, a.GPU.Launch)
	return text + clause(m.GPUs != nil, " (machine.gpus changes some GPUs)")
}

func describePeaks(gpu *model.GPU) string {
	var peaks []string
	for _, precision := range model.Precisions {
		if peak := gpu.Peak.Of(precision); peak != 0 {
			peaks = append(peaks, fmt.Sprintf("%s %s", precision, peak))
		}
	}
	return strings.Join(peaks, ", ")
}

// describeScaleUp says how GPUs reach those of their own domain, and the others.
func (s *Simulation) describeScaleUp() []Part {
	g, spec := s.Fabric, s.Model.Machine.ScaleUp
	if len(g.GPUs) == 0 {
		return nil
	}
	nics := Part{"GPUs' NICs", describeNICsOfGPUs(g.Graph)}
	if !g.HasScaleUp() {
		return []Part{nics}
	}
	text := fmt.Sprintf("%s of up to %s, ", units.Count(g.Domains(), "domain"), units.Count(largestDomain(g.Graph), "GPU"))
	switch {
	case spec == nil:
		text += "which reach each other over their buses, since there is no machine.scale_up"
	case spec.Direct:
		text += "on direct links" + clause(g.LongestWay() > 1, "; GPUs forward, over at most %d links", g.LongestWay())
	default:
		text += "each on one switch" + clause(spec.Reduces, " that can reduce and multicast")
	}
	links := listLinks(func(yield func(topology.Link) bool) {
		g.ScaleUpCables()(func(port int32) bool { return yield(g.Link[port]) })
	})
	return []Part{{"scale-up network", text}, {"scale-up links", links}, nics}
}

// largestDomain counts the GPUs of the first, since only the last may be short.
func largestDomain(g *topology.Graph) (gpus int) {
	for gpus < len(g.GPUs) && g.GPUs[gpus].Domain == 0 {
		gpus++
	}
	return gpus
}

func describeNICsOfGPUs(g *topology.Graph) string {
	behind, most := map[int32]int{}, 0
	for _, gpu := range g.GPUs {
		behind[gpu.NIC]++
		most = max(most, behind[gpu.NIC])
	}
	if most == 1 {
		return "each GPU sends to other domains through a NIC of its own"
	}
	return fmt.Sprintf("%s send to other domains through %s, of which one serves up to %d", units.Count(len(g.GPUs), "GPU"), units.Count(len(behind), "NIC"), most)
}
