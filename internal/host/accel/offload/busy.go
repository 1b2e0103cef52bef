package offload

import "github.com/cutthrough-sim/cutthrough/internal/core/sim"

// Busiest returns for how long the busiest card's chips, the busiest way of a bus and the busiest DMA have been used.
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
