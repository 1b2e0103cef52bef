package fabric

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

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

// RevivesAt returns the first time, from a time on, at which a port's cable is alive, or Never.
func (f *Fabric) RevivesAt(port int32, from sim.Time) sim.Time {
	for _, o := range f.outages[port] {
		if o.start <= from && from < o.end {
			return f.RevivesAt(port, o.end)
		}
	}
	return from
}

// Islands numbers the nodes, so that two have one number if live cables join them at a time.
func (f *Fabric) Islands(at sim.Time) []int32 {
	island := slices.Repeat([]int32{-1}, int(f.Nodes()))
	for first := range f.Nodes() {
		if island[first] >= 0 {
			continue
		}
		island[first] = first
		for queue := []int32{first}; len(queue) > 0; queue = queue[1:] {
			for port, end := f.Ports(queue[0]); port < end; port++ {
				if next := f.Neighbour(port); next != topology.Unused && island[next] < 0 && f.FailsAt(port, at) > at {
					island[next], queue = first, append(queue, next)
				}
			}
		}
	}
	return island
}

// WithoutFaults returns the same network with nothing that fails.
func (f *Fabric) WithoutFaults() *Fabric {
	sound := *f
	sound.outages, sound.BitErrorRate = nil, 0
	return &sound
}

// HasOutages reports whether any cable fails.
func (f *Fabric) HasOutages() bool { return f.outages != nil }
