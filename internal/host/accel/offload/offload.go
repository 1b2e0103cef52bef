// Package offload runs jobs on the hosts' accelerator cards. Each card has its own chips and link, but shares its host's DMA.
package offload

import (
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// Cards holds the accelerator cards of all hosts.
type Cards struct {
	runtime *sched.Runtime
	spec    *model.Accelerator
	nodes   model.Nodes
	hosts   map[int32]*host
	// warnings becomes nil after the warning about idle cards, which is given only once.
	warnings *diag.Warnings
}

type host struct {
	cards []*device
	// dma is nil if it could never be the limit.
	dma *sched.Resource
	// drivers counts the ranks that have asked for cards.
	drivers int
}

// A device is one card. The two directions of its link are one resource if they may not overlap.
type device struct {
	chips, down, up *sched.Resource
	slowdown        float64
}

// New takes nil for a machine without an accelerator.
func New(runtime *sched.Runtime, spec *model.Accelerator, nodes model.Nodes, warnings *diag.Warnings) *Cards {
	return &Cards{runtime, spec, nodes, map[int32]*host{}, warnings}
}

// PerRank returns how many cards each of a host's ranks drives.
func PerRank(spec *model.Accelerator, ranksOnHost int) int {
	if spec == nil || spec.Cards == 0 {
		return 0
	}
	return max(spec.Cards/ranksOnHost, 1)
}

// Driver assigns a host's next cards to one of its ranks, which share cards if there are too few. It returns nil without cards.
func (c *Cards) Driver(hostID int32, ranksOnHost int) *Driver {
	count := PerRank(c.spec, ranksOnHost)
	if count == 0 {
		return nil
	}
	if idle := c.spec.Cards - count*ranksOnHost; idle > 0 && c.warnings != nil {
		c.warnings.Addf("%d of a host's %d cards are idle, since each of its %d ranks drives %d: change the cards or ranks_per_host", idle, c.spec.Cards, ranksOnHost, count)
		c.warnings = nil
	}
	h := c.host(hostID)
	d := &Driver{Cards: c, dma: h.dma}
	for i := range count {
		d.devices = append(d.devices, h.cards[(h.drivers*count+i)%len(h.cards)])
	}
	h.drivers++
	return d
}

func (c *Cards) host(id int32) *host {
	if c.hosts[id] != nil {
		return c.hosts[id]
	}
	h, bus, ways := new(host), c.spec.Bus, 1
	for i := range c.spec.Cards {
		name := func(part string) string {
			if c.spec.Cards == 1 {
				return part
			}
			return fmt.Sprintf("%s of card %d", part, i)
		}
		d := &device{down: c.runtime.NewResource(id, name("bus")), slowdown: 1}
		d.up = d.down
		if bus.Overlap {
			d.up, ways = c.runtime.NewResource(id, name("bus back")), 2
		}
		d.chips = c.runtime.NewResource(id, name("chips"))
		d.chips.IsAccelerator, d.chips.Number = true, int32(i)
		if c.spec.GPU != nil {
			d.slowdown = c.nodes.GPUSlowdown(id, int32(i))
		}
		h.cards = append(h.cards, d)
	}
	if bus.HostLimit != 0 && float64(bus.HostLimit) < float64(bus.Bandwidth)*float64(ways*c.spec.Cards) {
		h.dma = c.runtime.NewResource(id, "DMA")
	}
	c.hosts[id] = h
	return h
}

// Busiest returns the busy times of the busiest card's chips, of the busiest direction of a bus, and of the busiest DMA.
func (c *Cards) Busiest() (chips, bus, dma sim.Time) {
	for _, h := range c.hosts {
		for _, d := range h.cards {
			chips, bus = max(chips, d.chips.Busy), max(bus, d.down.Busy, d.up.Busy)
		}
		if h.dma != nil {
			dma = max(dma, h.dma.Busy)
		}
	}
	return chips, bus, dma
}

// A Driver runs one rank's jobs on its cards.
type Driver struct {
	*Cards
	devices []*device
	dma     *sched.Resource
}

// Count returns how many cards the rank drives.
func (d *Driver) Count() int { return len(d.devices) }

// Run is an operation that does jobs one after another. The host's part is done on the rank's core.
func (d *Driver) Run(t *sched.Task, token int, jobs ...accel.Job) {
	const stages = 3
	d.runtime.Usage.Mark(usage.Cards)
	d.runtime.Usage.Mark(usage.Offload)
	t.Spawn(token, &sched.Steps{Count: stages * len(jobs), Take: func(t *sched.Task, step int) {
		job := &jobs[step/stages]
		if step%stages == 0 {
			d.pack(t, 0, job.Shared)
			return
		}
		for i, device := range d.devices[:min(len(d.devices), len(job.Rounds))] {
			if step%stages == 1 {
				d.transfer(t, 0, device.down, loading, job.Shared, 1)
			} else {
				t.Spawn(0, &cardProgram{Driver: d, device: device, job: job, nextLoad: i, nextWork: i})
			}
		}
	}})
}
