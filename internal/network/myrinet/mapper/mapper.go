// Package mapper is Myrinet's mapper as a simulated program. It maps an unknown cabling by probe packets, hands out
// up*/down* routes, and keeps exploring, so that routes follow failures and repairs.
package mapper

import (
	"maps"
	"reflect"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

const mostHosts = 1024

// A Start is the outcome of mapping a network before its workload begins.
type Start struct {
	Map      *Map
	Routes   routing.Listed
	Duration sim.Time
	Probes   int64
}

type Stats struct {
	Explorations, Probes int64
	// Remaps holds the time at which each new map was adopted.
	Remaps []sim.Time
}

type Mapper struct {
	Stats Stats

	runtime *sched.Runtime
	network network.Network
	fabric  *fabric.Fabric
	spec    *model.Mapper
	home    int32
	waking  sim.Kind
	asleep  bool

	// current is the map in force. A differing one is adopted only when it is found twice in a row, since probes can be lost.
	current, candidate *Map
	paths              map[[2]int32]path
	// installed holds the routes that hosts have been sent in this run, and outdated the hosts that are owed theirs.
	installed map[[2]int32][]routing.Hop
	outdated  []bool
}

func newMapper(runtime *sched.Runtime, net network.Network, f *fabric.Fabric, spec *model.Mapper) *Mapper {
	return &Mapper{runtime: runtime, network: net, fabric: f, spec: spec, installed: map[[2]int32][]routing.Hop{}, outdated: make([]bool, f.Ends)}
}

// Boot maps an idle network without faults, in an engine of its own, which run drives.
func Boot(runtime *sched.Runtime, net network.Network, f *fabric.Fabric, spec *model.Mapper, run func() error) (start *Start, err error) {
	m := newMapper(runtime, net, f, spec)
	if m.home, err = check(f, spec); err != nil {
		return nil, err
	}
	start = &Start{Routes: routing.Listed{Graph: f.Graph, Routes: make([][][]routing.Hop, f.Ends)}}
	explore(m.home, spec.LargestSwitch, m.sendProbes, func(c *Map) { start.Map, start.Duration = c, runtime.Now() })
	if err := run(); err != nil {
		return nil, err
	}
	if start.Map != nil {
		m.paths = start.Map.routes()
	}
	if len(m.paths) < int(f.Ends*f.Ends) {
		return nil, spec.At("timeout").Errorf("the mapper does not find every host, since answers come later than its timeout of %s", spec.Timeout).
			Hint("raise machine.mapper.timeout")
	}
	for src := range f.Ends {
		for dst := range f.Ends {
			route, _, _ := follow(f.Graph, src, m.paths[[2]int32{src, dst}])
			start.Routes.Routes[src] = append(start.Routes.Routes[src], route)
		}
	}
	start.Probes = m.Stats.Probes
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

// Monitor keeps exploring for as long as anything else happens in a run.
func Monitor(runtime *sched.Runtime, net network.Network, f *fabric.Fabric, spec *model.Mapper, start *Start) *Mapper {
	m := newMapper(runtime, net, f, spec)
	m.home, m.current = start.Map.Home, start.Map
	m.waking = runtime.OnAct(func(_, _ int32) {
		m.asleep = !runtime.IsBusy()
		if !m.asleep {
			m.explore()
		}
	})
	m.pause()
	return m
}

func (m *Mapper) pause() { m.runtime.AtDaemon(m.runtime.Now()+m.spec.Pause, m.waking) }

// Reroute returns the route that a host was last sent, if any.
func (m *Mapper) Reroute(src, dst int32) []routing.Hop {
	if m.asleep {
		m.asleep = false
		m.pause()
	}
	return m.installed[[2]int32{src, dst}]
}

func (m *Mapper) explore() {
	m.Stats.Explorations++
	explore(m.home, m.spec.LargestSwitch, m.sendProbes, func(found *Map) {
		switch {
		case found == nil || found.isAlone() || reflect.DeepEqual(found, m.current):
		case reflect.DeepEqual(found, m.candidate):
			m.adopt(found)
		case m.runtime.IsBusy():
			m.candidate = found
			m.explore()
			return
		}
		m.candidate = nil
		m.distributeRoutes()
		m.pause()
	})
}

func (m *Mapper) adopt(c *Map) {
	m.current, m.paths = c, c.routes()
	m.Stats.Remaps = append(m.Stats.Remaps, m.runtime.Now())
	for host := range m.fabric.Ends {
		m.outdated[host] = m.paths[[2]int32{m.home, host}] != nil
	}
}

// handOut sends their routes to the hosts that have not confirmed them. A route to a host that is not on the map stays.
func (m *Mapper) distributeRoutes() {
	current, paths := m.current, m.paths
	for host := range m.fabric.Ends {
		if !m.outdated[host] {
			continue
		}
		var bytes int64
		routes := map[[2]int32][]routing.Hop{}
		for dst := range m.fabric.Ends {
			if turns := paths[[2]int32{host, dst}]; turns != nil {
				routes[[2]int32{host, dst}], _, _ = follow(m.fabric.Graph, host, turns)
				bytes += probeBytes + int64(len(turns))
			}
		}
		m.send(m.home, paths[[2]int32{m.home, host}], bytes, func(int32) {
			maps.Copy(m.installed, routes)
			m.send(host, paths[[2]int32{host, m.home}], probeBytes, func(int32) { m.outdated[host] = m.outdated[host] && m.current != current }, nil)
		}, nil)
	}
}
