package mapper

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

const mostHosts = 1024

// silentRounds is assumed: so many rounds of pause and exploration pass unheard before a host takes over.
const silentRounds = 3

// A Start is the outcome of mapping a network before its workload begins.
type Start struct {
	Map      *Map
	Routes   routing.Listed
	Duration sim.Time
	Probes   int64
	// TakeoverAfter is how long the next host in order waits for a silent mapper.
	TakeoverAfter sim.Time

	plan *plan
}

// Boot maps an idle network without faults, in an engine of its own, which run drives.
func Boot(runtime *sched.Runtime, net network.Network, f *fabric.Fabric, spec *model.Mapper, run func() error) (start *Start, err error) {
	home, err := check(f, spec)
	if err != nil {
		return nil, err
	}
	m := newService(runtime, net, f, spec, home).addMapper(home)
	start = &Start{Routes: routing.Listed{Graph: f.Graph, Routes: make([][][]routing.Hop, f.Ends)}}
	explore(home, spec.LargestSwitch, m.sendProbes, func(c *Map) { start.Map, start.Duration = c, runtime.Now() })
	if err := run(); err != nil {
		return nil, err
	}
	if start.Map == nil || len(start.Map.hosts()) < int(f.Ends) {
		return nil, spec.At("timeout").Errorf("the mapper does not find every host, since answers come later than its timeout of %s", spec.Timeout).
			Hint("raise machine.mapper.timeout")
	}
	round := spec.Pause + start.Duration
	start.TakeoverAfter = cmp.Or(spec.TakeoverAfter, silentRounds*round)
	if start.TakeoverAfter <= round {
		return nil, spec.At("takeover_after").Errorf("hosts would take over from a working mapper, which they hear only every %s: a pause and an exploration", round).
			Hint("raise machine.mapper.takeover_after, or leave it out")
	}
	start.plan, start.Probes = newPlan(start.Map), m.Stats.Probes
	for src := range f.Ends {
		for dst := range f.Ends {
			route, _, _ := follow(f.Graph, src, start.plan.paths[[2]int32{src, dst}])
			start.Routes.Routes[src] = append(start.Routes.Routes[src], route)
		}
	}
	return start, nil
}

// check returns the mapper's host, if it can map this network.
func check(f *fabric.Fabric, spec *model.Mapper) (home int32, err error) {
	const remedy = "use routing: up-down, which gives such routes directly"
	switch {
	case f.Switches() == 0 || f.Ends > mostHosts || f.Switches() >= mostSwitches:
		return 0, spec.At().Errorf("the mapper needs from 1 to %d switches, and at most %d hosts", mostSwitches-1, mostHosts).Hint(remedy)
	case f.Myrinet != nil && !f.Myrinet.Relative():
		return 0, f.Myrinet.At("ports").Errorf("the mapper needs relative ports, so that a probe can retrace its path").Hint(remedy)
	}
	for node := f.Ends; node < f.Nodes(); node++ {
		if first, end := f.Ports(node); int(end-first) > spec.LargestSwitch {
			return 0, spec.At("largest_switch").Errorf("%s has %d ports, more than the mapper would probe", f.Name(node), end-first).
				Hint("raise machine.mapper.largest_switch, up to 32; or " + remedy)
		}
	}
	if spec.Has("host") {
		return f.Host(spec.Host)
	}
	return 0, nil
}
