package tables

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// longestCycle bounds how many blocks are looked at to find each actor's share of them.
const longestCycle = 5040

// bottleneck returns what needs the most time for each iteration, and the rate that it allows.
func (r *run) bottleneck() (name string, perSecond float64) {
	ofActor, ofEdge := r.shares()
	ofFiring := r.firingTimes(ofActor, ofEdge)
	perResource, stages := r.resourceTimes(ofActor, ofFiring)
	var most float64
	for _, resource := range r.env.Resources {
		if perResource[resource] > most {
			most, name = perResource[resource], fmt.Sprintf("%s of %s", resource.Name, r.fabric.Name(resource.Host))
			if stages[resource] != nil {
				name = fmt.Sprintf("stage %s, on %s", strings.Join(stages[resource], " with "), r.fabric.Name(resource.Host))
			}
		}
	}
	if link, seconds := r.busiestLink(ofEdge); seconds > most {
		most, name = seconds, link
	}
	if loop, seconds := r.slowestLoop(ofActor, ofFiring, most); loop != nil {
		var names []string
		for _, a := range loop {
			names = append(names, cmp.Or(a.Name, r.fabric.Name(a.host)))
		}
		most, name = seconds, "the feedback loop through "+diag.List(slices.Compact(slices.Sorted(slices.Values(names))), 8)
	}
	return name, workload.Ratio(1, most)
}

// BusiestLink returns the link that needs the most time, and the share of the time that it needs to keep up with the sources.
func (s *Spec) BusiestLink() (name string, share float64) {
	_, ofEdge := s.shares()
	name, seconds := s.busiestLink(ofEdge)
	first := s.sources[0]
	return name, workload.Ratio(seconds, first.period.Seconds()*float64(first.repeats))
}

func (s *Spec) busiestLink(ofEdge map[*edge]float64) (name string, seconds float64) {
	f, perPort := s.fabric, s.portTimes(ofEdge)
	port := int32(slices.Index(perPort, slices.Max(perPort)))
	return fmt.Sprintf("the link from %s to %s", f.PortName(port), f.PortName(f.Peer[port])), perPort[port]
}

// cycle returns after how many iterations the hosts that take blocks in turn begin again.
func (s *Spec) cycle() int {
	cycle := 1
	for _, e := range s.edges {
		for step := cycle; cycle*e.from.repeats%e.Turns != 0 && cycle < longestCycle; {
			cycle += step
		}
	}
	return cycle
}

// shares returns how many firings each actor has, and how many pieces each edge carries, in a mean iteration.
func (s *Spec) shares() (ofActor []float64, ofEdge map[*edge]float64) {
	cycle, endless := s.cycle(), s.newSchedule(true)
	ofActor, ofEdge = make([]float64, len(s.actors)), map[*edge]float64{}
	for _, a := range s.actors {
		for firing := range cycle * a.repeats {
			if !endless.has(a, firing) {
				continue
			}
			ofActor[a.id] += 1 / float64(cycle)
			for _, e := range a.out {
				if e.sends(firing) {
					ofEdge[e] += 1 / float64(cycle)
				}
			}
		}
	}
	return ofActor, ofEdge
}

// firingTimes returns the seconds of a mean firing of each actor.
func (r *run) firingTimes(ofActor []float64, ofEdge map[*edge]float64) []float64 {
	times := make([]float64, len(r.workers))
	for _, w := range r.workers {
		if w.core == nil {
			continue
		}
		seconds := w.Time.Seconds()
		for _, e := range w.in {
			seconds += workload.Ratio(ofEdge[e]*float64(e.Size), ofActor[w.id]*float64(w.Rate))
		}
		times[w.id] = float64(seconds * w.core.Slowdown())
		if w.Work != 0 {
			times[w.id] += r.env.Estimate(cpu.Work{Flops: float64(w.Work)}, w.core).Seconds()
		}
		if noise := r.env.Machine.Noise; noise != nil {
			times[w.id] *= float64(noise.Every) / float64(noise.Every-noise.Takes)
		}
	}
	return times
}

// resourceTimes returns the seconds that an iteration needs of each core and bus, and the stages that take most of them.
// What stacks and buses need is taken from the run.
func (r *run) resourceTimes(ofActor, ofFiring []float64) (map[*sched.Resource]float64, map[*sched.Resource][]string) {
	others, processing, stages := map[*sched.Resource]float64{}, map[*sched.Resource]float64{}, map[*sched.Resource][]string{}
	for _, resource := range r.env.Resources {
		others[resource] = resource.Busy.Seconds() / float64(r.blocks)
	}
	for _, w := range r.workers {
		if w.core == nil {
			continue
		}
		others[w.core] -= w.busy.Seconds() / float64(r.blocks)
		processing[w.core] += float64(ofActor[w.id] * ofFiring[w.id])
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

// portTimes returns the seconds that an iteration needs of each port.
func (s *Spec) portTimes(ofEdge map[*edge]float64) []float64 {
	f := s.fabric
	times := make([]float64, len(f.Wires))
	for _, e := range s.edges {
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
		if a.host == host && a.computes() {
			return a.Name
		}
	}
	return ""
}
