package network

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/myrinet"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// A Status is what became of a message.
type Status uint8

const (
	Intact Status = iota
	// Corrupt is damage that the CRC missed, so the message arrives.
	Corrupt
	// The others lose it: to damage that the CRC caught, to a dead link, to a reset, or to a route that leads nowhere.
	Damaged
	LinkDown
	Reset
	NoRoute
)

func (f Status) IsLoss() bool { return f >= Damaged }

func (f Status) String() string {
	return [...]string{"nothing", "unnoticed damage", "a bit error", "a dead link", "a reset", "a wrong route"}[f]
}

// An outage is a time, from its start and before its end, in which a cable carries nothing.
type outage struct{ start, end sim.Time }

// findOutages lists those of each port, or returns nil if there are none.
func findOutages(g *topology.Graph, specs []model.Outage) ([][]outage, error) {
	if len(specs) == 0 {
		return nil, nil
	}
	outages := make([][]outage, len(g.Peer))
	for _, spec := range specs {
		ports, err := failingPorts(g, spec)
		if err != nil {
			return nil, err
		}
		for _, port := range ports {
			for _, end := range []int32{port, g.Peer[port]} {
				outages[end] = append(outages[end], outage{spec.From, spec.Until})
			}
		}
	}
	return outages, nil
}

func failingPorts(g *topology.Graph, spec model.Outage) ([]int32, error) {
	if spec.Has("link") {
		return g.FindCables(spec.Link)
	}
	names, err := model.Expand(spec.Switch)
	if err != nil {
		return nil, err
	}
	var ports []int32
	for _, name := range names {
		node, err := g.Switch(name)
		if err != nil {
			return nil, err
		}
		for port, end := g.Ports(node); port < end; port++ {
			if g.Peer[port] != topology.Unused {
				ports = append(ports, port)
			}
		}
	}
	return ports, nil
}

// FailsAt returns the first time, from a time on, at which a port's cable is dead, or Never.
func (f *Fabric) FailsAt(port int32, from sim.Time) sim.Time {
	first := sim.Never
	if f.outages != nil {
		for _, o := range f.outages[port] {
			if o.end > from {
				first = min(first, max(o.start, from))
			}
		}
	}
	return first
}

// HasPath reports whether live cables join two hosts at a time.
func (f *Fabric) HasPath(src, dst int32, at sim.Time) bool {
	reached := map[int32]bool{src: true}
	for queue := []int32{src}; len(queue) > 0; queue = queue[1:] {
		for port, end := f.Ports(queue[0]); port < end; port++ {
			if next := f.Neighbour(port); next != topology.Unused && !reached[next] && f.FailsAt(port, at) > at {
				reached[next], queue = true, append(queue, next)
			}
		}
	}
	return reached[dst]
}

// WithoutFaults returns the same network with nothing that fails.
func (f *Fabric) WithoutFaults() *Fabric {
	sound := *f
	sound.outages, sound.BitErrorRate = nil, 0
	return &sound
}

// statusOf decides what has become of a packet that lands at a time.
func (f *Fabric) statusOf(p *Packet, at sim.Time) Status {
	if p.doom < at {
		return LinkDown
	}
	if f.BitErrorRate == 0 {
		return Intact
	}
	// So many flips are beyond the CRC's knowing whatever follows, and drawing more would only take time.
	const mostFlips = 64
	bits := 8 * float64(p.Bytes)
	var flips int
	var syndrome byte
	for bit := -1.0; flips < mostFlips; flips++ {
		bit += math.Floor(math.Log(p.RNG.Fraction())/math.Log1p(-f.BitErrorRate)) + 1
		if bit >= bits*float64(p.cables) {
			break
		}
		syndrome ^= myrinet.Syndrome(int64(math.Mod(bit, bits)))
	}
	switch {
	case flips == 0:
		return Intact
	case syndrome == 0:
		return Corrupt
	}
	return Damaged
}
