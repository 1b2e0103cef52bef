// Package dram shares the bandwidth of each host's memory among the work and the copies that use it at the same time.
//
// An access has a demand, in bytes a second, and a time that it takes alone. While the demands on a host add up to more
// than its bandwidth, all its accesses slow down by one factor (proportional sharing). So one virtual clock serves them
// all, and they keep their order of ending.
package dram

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// An Access is work, or the copy of a message.
type Access struct {
	// Demand is in bytes a second, and Seconds is the time that it takes at that rate.
	Demand, Seconds float64
	// Copying is the figure that limits a copy that is alone. It is NoFigure for work, which keeps its own account.
	Copying usage.Figure
	Owner   Owner
}

// An Owner hears when its access ends, and how much longer that took than it would have alone.
type Owner interface {
	Accessed(lost sim.Time)
}

// Memories holds the memories of all hosts.
type Memories struct {
	engine *sim.Engine
	nodes  model.Nodes
	used   *usage.Record
	ending sim.Kind
	hosts  []memory
}

type memory struct {
	// active is in order of ending.
	active sim.FIFO[active]
	// demand and bandwidth are in bytes a second.
	demand, bandwidth float64
	// copies counts the active copies, and copying is the Copying of the latest.
	copies  int
	copying usage.Figure
	// clock is the virtual time, in seconds, as it was when updated.
	clock        float64
	updated, due sim.Time
}

type active struct {
	Access
	// until is the virtual time at which it ends.
	until float64
	began sim.Time
}

func New(engine *sim.Engine, nodes model.Nodes, used *usage.Record) *Memories {
	m := &Memories{engine: engine, nodes: nodes, used: used}
	m.ending = engine.OnAct(func(host, _ int32) { m.endAccesses(host) })
	return m
}

// Begin starts an access now.
func (m *Memories) Begin(host int32, a Access) {
	for added := int32(len(m.hosts)); added <= host; added++ {
		m.hosts = append(m.hosts, memory{bandwidth: float64(m.nodes.Of(added).MemoryBandwidth)})
	}
	h := m.advance(host)
	h.demand += a.Demand
	if a.Copying != usage.NoFigure {
		h.copies++
		h.copying = a.Copying
	}
	h.active.Push(active{a, h.clock + a.Seconds, m.engine.Now()})
	for i := h.active.Len() - 1; i > 0 && h.active.At(i-1).until > h.active.At(i).until; i-- {
		*h.active.At(i - 1), *h.active.At(i) = *h.active.At(i), *h.active.At(i - 1)
	}
	m.scheduleEnd(host)
}

// speed returns the virtual seconds that pass in a real one.
func (h *memory) speed() float64 {
	if h.demand <= h.bandwidth {
		return 1
	}
	return h.bandwidth / h.demand
}

func (m *Memories) advance(host int32) *memory {
	h := &m.hosts[host]
	elapsed, speed := m.engine.Now()-h.updated, h.speed()
	h.updated = m.engine.Now()
	if h.active.Len() == 0 {
		h.clock, h.demand, h.due = 0, 0, sim.Never // That also clears the errors of rounding.
		return h
	}
	h.clock += float64(speed * elapsed.Seconds())
	switch {
	case h.copies > 0 && speed < 1:
		m.used.Copying.Add(usage.HostMemoryBandwidth, host, elapsed)
	case h.copies > 0:
		m.used.Copying.Add(h.copying, host, elapsed)
	}
	return h
}

func (h *memory) timeLeft() sim.Time {
	return sim.FromSeconds(max(h.active.At(0).until-h.clock, 0) / h.speed())
}

// scheduleEnd schedules the end of a host's first access. An earlier event is left in place, and will schedule the next.
func (m *Memories) scheduleEnd(host int32) {
	if h := &m.hosts[host]; h.active.Len() > 0 && h.updated+h.timeLeft() < h.due {
		h.due = h.updated + h.timeLeft()
		m.engine.At(h.due, m.ending, host, 0)
	}
}

func (m *Memories) endAccesses(host int32) {
	if m.hosts[host].due != m.engine.Now() {
		return
	}
	m.advance(host)
	// An owner may begin another access, which may move the hosts.
	for h := &m.hosts[host]; h.active.Len() > 0 && h.timeLeft() == 0; h = &m.hosts[host] {
		a := h.active.Pop()
		h.demand -= a.Demand
		if a.Copying != usage.NoFigure {
			h.copies--
		}
		lost := m.engine.Now() - a.began - sim.FromSeconds(a.Seconds)
		if lost <= 1 { // A picosecond is only rounding.
			lost = 0
		}
		a.Owner.Accessed(lost)
	}
	m.hosts[host].due = sim.Never
	m.scheduleEnd(host)
}
