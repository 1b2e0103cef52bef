package tables

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// bottleneck returns what needs the most time for each block, and the rate that it allows.
func (r *run) bottleneck() (name string, blocksPerSecond float64) {
	var most float64
	perResource, stages := r.resourceTimes()
	for _, resource := range r.env.Resources {
		if perResource[resource] > most {
			most, name = perResource[resource], fmt.Sprintf("%s of %s", resource.Name, r.fabric.Name(resource.Host))
			if stages[resource] != nil {
				name = fmt.Sprintf("stage %s, on %s", strings.Join(stages[resource], " with "), r.fabric.Name(resource.Host))
			}
		}
	}
	f, perPort := r.fabric, r.portTimes()
	if port := int32(slices.Index(perPort, slices.Max(perPort))); perPort[port] > most {
		most, name = perPort[port], fmt.Sprintf("the link from %s to %s", f.PortName(port), f.PortName(f.Peer[port]))
	}
	return name, workload.Ratio(1, most)
}

// share turns a station's work into what one block needs of it, had none been dropped.
func (w *worker) share() float64 {
	return workload.Ratio(float64(w.passed+w.discarded), float64(w.passed)*float64(w.run.blocks))
}

// resourceTimes returns the seconds that a block needs of each core and bus, and the stages that run on each.
func (r *run) resourceTimes() (map[*exec.Resource]float64, map[*exec.Resource][]string) {
	times, stages := map[*exec.Resource]float64{}, map[*exec.Resource][]string{}
	for _, resource := range r.env.Resources {
		times[resource] = resource.Busy.Seconds() / float64(r.blocks)
	}
	for _, w := range r.workers {
		if w.core == nil {
			continue
		}
		if times[w.core] += w.busy.Seconds() * (w.share() - 1/float64(r.blocks)); w.Name != "" {
			stages[w.core] = append(stages[w.core], w.Name)
		}
	}
	return times, stages
}

// portTimes returns the seconds that a block needs of each port.
func (r *run) portTimes() []float64 {
	f := r.fabric
	times := make([]float64, len(f.Wires))
	for _, w := range r.workers {
		for _, p := range w.out {
			if p.isLocal() {
				continue
			}
			packets := f.Packets(int64(p.Size))
			bytes := float64(int64(p.Size) + packets*(f.Overhead(len(p.route))+int64(f.Stack.Header)))
			add := func(port int32, perPacket sim.Time) {
				times[port] += float64(r.sent[p]) * w.share() * (bytes/float64(f.Link[port].Bandwidth) + float64(packets)*perPacket.Seconds())
			}
			add(w.host, f.Startup)
			for _, hop := range p.route {
				add(hop.Port, f.Switch.Gap)
			}
		}
	}
	return times
}
