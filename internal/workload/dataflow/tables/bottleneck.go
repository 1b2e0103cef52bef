package tables

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// longestCycle bounds how many blocks are looked at to find each actor's share of them.
const longestCycle = 5040

// bottleneck returns what needs the most time for each block, and the rate that it allows.
func (r *run) bottleneck() (name string, blocksPerSecond float64) {
	var most float64
	ofActor, ofEdge := r.shares()
	perResource, stages := r.resourceTimes(ofActor, ofEdge)
	for _, resource := range r.env.Resources {
		if perResource[resource] > most {
			most, name = perResource[resource], fmt.Sprintf("%s of %s", resource.Name, r.fabric.Name(resource.Host))
			if stages[resource] != nil {
				name = fmt.Sprintf("stage %s, on %s", strings.Join(stages[resource], " with "), r.fabric.Name(resource.Host))
			}
		}
	}
	f, perPort := r.fabric, r.portTimes(ofEdge)
	if port := int32(slices.Index(perPort, slices.Max(perPort))); perPort[port] > most {
		most, name = perPort[port], fmt.Sprintf("the link from %s to %s", f.PortName(port), f.PortName(f.Peer[port]))
	}
	return name, workload.Ratio(1, most)
}

// cycle returns after how many blocks the hosts that take them in turn begin again.
func (s *Spec) cycle() int {
	cycle := 1
	for _, e := range s.edges {
		for step := cycle; cycle%e.Turns != 0 && cycle < longestCycle; {
			cycle += step
		}
	}
	return cycle
}

// shares returns the fraction of all blocks that each actor handles, and that each edge carries, in the long run.
func (r *run) shares() (ofActor []float64, ofEdge map[*edge]float64) {
	cycle := r.cycle()
	ofActor, ofEdge = make([]float64, len(r.actors)), map[*edge]float64{}
	for number := range cycle {
		reached := make([]bool, len(r.actors))
		var reach func(a *actor)
		reach = func(a *actor) {
			reached[a.id] = true
			ofActor[a.id] += 1 / float64(cycle)
			for _, e := range a.out {
				if !e.sends(number) {
					continue
				}
				ofEdge[e] += 1 / float64(cycle)
				if !reached[e.to.id] {
					reach(e.to)
				}
			}
		}
		for _, source := range r.sources {
			reach(source)
		}
	}
	return ofActor, ofEdge
}

// resourceTimes returns the seconds that a block needs of each core and bus, and the stages that take most of them.
// What stacks and buses need is taken from the run.
func (r *run) resourceTimes(ofActor []float64, ofEdge map[*edge]float64) (map[*sched.Resource]float64, map[*sched.Resource][]string) {
	others, processing, stages := map[*sched.Resource]float64{}, map[*sched.Resource]float64{}, map[*sched.Resource][]string{}
	for _, resource := range r.env.Resources {
		others[resource] = resource.Busy.Seconds() / float64(r.blocks)
	}
	for _, w := range r.workers {
		if w.core == nil {
			continue
		}
		others[w.core] -= w.busy.Seconds() / float64(r.blocks)
		seconds := ofActor[w.id] * w.Time.Seconds()
		for _, e := range w.in {
			seconds += ofEdge[e] * workload.Ratio(float64(e.Size), float64(w.Rate))
		}
		processing[w.core] += seconds * w.core.Slowdown()
		if w.Name != "" {
			stages[w.core] = append(stages[w.core], w.Name)
		}
	}
	for core, time := range processing {
		if others[core] > time {
			delete(stages, core)
		}
		others[core] += time
	}
	return others, stages
}

// portTimes returns the seconds that a block needs of each port.
func (r *run) portTimes(ofEdge map[*edge]float64) []float64 {
	f := r.fabric
	times := make([]float64, len(f.Wires))
	for _, e := range r.edges {
		if e.isLocal() {
			continue
		}
		packets := f.Packets(int64(e.Size))
		bytes := float64(int64(e.Size) + packets*(f.Overhead(len(e.route))+int64(f.Stack.Header)))
		add := func(port int32, perPacket sim.Time) {
			times[port] += ofEdge[e] * (bytes/float64(f.Link[port].Bandwidth) + float64(packets)*perPacket.Seconds())
		}
		add(e.from.host, f.Startup)
		for _, hop := range e.route {
			add(hop.Port, f.Switch.Gap)
		}
	}
	return times
}

func (s *Spec) StageOn(host int32) string {
	for _, a := range s.actors {
		if a.host == host && (a.Rate != 0 || a.Time != 0) {
			return a.Name
		}
	}
	return ""
}
