// Package mapper is Myrinet's mapper as a simulated program. It maps an unknown cabling by probe packets, hands out
// up*/down* routes, and keeps exploring, so that routes follow failures and repairs. Hosts that no longer hear the
// mapper take over, so that each part of a broken network has one.
package mapper

import (
	"maps"
	"reflect"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// A mapper is the mapping program on one host, from when it starts until it stands down.
type mapper struct {
	*Service
	home int32
	// began is when its latest exploration began, and due when the next will: never while it is exploring.
	began, due   sim.Time
	hasStoodDown bool
	// takeover is the index of its entry in the Stats, or unlisted.
	takeover int

	// current is the plan in force, and fitting the last map found that the plan suits.
	current *plan
	fitting *Map
	// candidate is a map that needs other routes. It is adopted only when it is found twice in a row, since probes can be lost.
	candidate *Map
	// outdated marks the hosts that are owed their routes.
	outdated []bool
}

func (m *mapper) pause() {
	m.due = m.runtime.Now() + m.spec.Pause
	m.runtime.AtDaemon(m.due, m.waking)
}

func (m *mapper) explore() {
	m.Stats.Explorations++
	m.began, m.due = m.runtime.Now(), sim.Never
	explore(m.home, m.spec.LargestSwitch, m.sendProbes, m.consider)
}

// consider acts on the outcome of an exploration. A mapper that finds no other host is cut off, and has learnt nothing of the routes.
func (m *mapper) consider(found *Map) {
	if found != nil && len(found.hosts()) > 1 {
		if slices.ContainsFunc(found.hosts(), func(host int32) bool { return m.precedes(host, m.home) }) {
			m.standDown()
			return
		}
		m.noteTakeover()
		switch {
		case m.routesStand(found):
			m.fitting = found
		case reflect.DeepEqual(found, m.candidate):
			m.adopt(found)
		case m.runtime.IsBusy() && !m.mustWait():
			m.candidate = found
			m.explore()
			return
		}
	}
	m.candidate = nil
	m.distributeRoutes()
	m.pause()
}

// routesStand reports whether the hosts on a map need no new routes. A host's answer to a probe says which plan it
// holds, so the mapper notices routes that another mapper has handed out.
func (m *mapper) routesStand(found *Map) bool {
	if slices.ContainsFunc(found.hosts(), func(host int32) bool { return m.held[host] != m.current && !m.outdated[host] }) {
		return false
	}
	isInherited := m.current.Home != m.home
	return reflect.DeepEqual(found, m.fitting) || isInherited && m.current.suits(m.fabric.Graph, found)
}

func (m *mapper) adopt(c *Map) {
	m.current, m.fitting = newPlan(c), c
	m.Stats.Remaps = append(m.Stats.Remaps, m.runtime.Now())
	for host := range m.fabric.Ends {
		m.outdated[host] = m.current.paths[[2]int32{m.home, host}] != nil
	}
}

// distributeRoutes sends their routes to the hosts that have not confirmed them. A route to a host that is not on the map stays.
func (m *mapper) distributeRoutes() {
	current, paths := m.current, m.current.paths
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
			m.held[host] = current
			m.send(host, paths[[2]int32{host, m.home}], probeBytes, func(int32) { m.outdated[host] = m.outdated[host] && m.current != current }, nil)
		}, nil)
	}
}
