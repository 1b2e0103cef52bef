package routing

import "github.com/cutthrough-sim/cutthrough/internal/network/topology"

// A dragonfly router takes one global cable, and inside a group one cable for each dimension, in order. It has one class
// before the global cable, and another from there on. On a HyperX it may take the dimensions in any order instead.
type dragonfly struct {
	*topology.Graph
	chooser
	classes  int
	anyOrder bool
}

func newDragonfly(g *topology.Graph, c chooser, maxClasses int) *dragonfly {
	r := &dragonfly{g, c, 1, c.varies && g.Dragonfly.Groups == 1}
	if r.anyOrder {
		r.classes = max(r.dimensions(), 1)
	} else if g.Dragonfly.Groups > 1 {
		r.classes = 2
	}
	r.classes = min(r.classes, maxClasses)
	return r
}

func (r *dragonfly) Classes() int { return r.classes }

func (r *dragonfly) dimensions() int { return dimensionsOf(r.Dragonfly) }

func dimensionsOf(d *topology.Dragonfly) (count int) {
	for _, size := range d.Shape {
		count += min(int(size)-1, 1)
	}
	return count
}

func (r *dragonfly) Next(node int32, h *Header) Hop {
	d := r.Dragonfly
	here, last := node-r.Ends, h.Dst/d.HostsPerSwitch
	switch {
	case here == last:
		return Hop{r.Peer[h.Dst], AnyClass}
	case r.anyOrder:
		var room [24]int32
		ports := r.appendWays(room[:0], node, last)
		return Hop{ports[r.among(len(ports), h, func(i int) int32 { return ports[i] })], classOfHop(r.classes, int32(len(ports)-1))}
	case here/d.PerGroup == last/d.PerGroup:
		return Hop{r.firstWay(node, last), classOfHop(r.classes, 0)}
	}
	towards := func(cable int) Hop {
		member, number := d.GlobalPort(here/d.PerGroup, last/d.PerGroup, int32(cable))
		if member == here%d.PerGroup {
			return Hop{r.Port(node, number), classOfHop(r.classes, 0)}
		}
		return Hop{r.firstWay(node, member), 0}
	}
	if h.cable == 0 {
		h.cable = 1 + h.Dst%d.Cables
		if r.weighsRoutes() {
			h.cable = r.leastBusyCable(node, h)
		} else if r.varies {
			h.cable = 1 + int32(r.among(int(d.Cables), h, func(i int) int32 { return towards(i).Port }))
		}
	}
	return towards(int(h.cable - 1))
}

func (r *dragonfly) firstWay(node, member int32) int32 {
	var room [24]int32
	return r.appendWays(room[:0], node, member)[0]
}

// appendWays adds a port for each dimension in which a switch differs from another member of a group.
func (r *dragonfly) appendWays(ports []int32, node, member int32) []int32 {
	here := node - r.Ends
	for dimension, size := range r.Dragonfly.Shape {
		if here%size != member%size {
			ports = append(ports, r.Port(node, r.Dragonfly.LocalPort(dimension, here%size, member%size)))
		}
		here, member = here/size, member/size
	}
	return ports
}

func (r *dragonfly) Diameter() int { return (r.dimensions() + 1) * int(min(r.Dragonfly.Groups, 2)) }

// dimensionOf returns the dimension of a trunk's port; for a global one, the number of dimensions.
func (r *dragonfly) dimensionOf(port int32) (dimension int) {
	number := r.Number(port) - r.Dragonfly.HostsPerSwitch
	for ; dimension < len(r.Dragonfly.Shape) && number >= r.Dragonfly.Shape[dimension]-1; dimension++ {
		number -= r.Dragonfly.Shape[dimension] - 1
	}
	return dimension
}

func (r *dragonfly) Dependencies(depend func(from, to Hop)) {
	global, last := len(r.Dragonfly.Shape), classOfHop(r.classes, 0)
	eachTurn(r.Graph, func(from, to int32) {
		switch in, out := r.dimensionOf(r.Peer[from]), r.dimensionOf(to); {
		case in == out:
		case r.anyOrder:
			for after := range int32(r.dimensions() - 1) {
				depend(Hop{from, classOfHop(r.classes, after+1)}, Hop{to, classOfHop(r.classes, after)})
			}
		case in == global:
			depend(Hop{from, last}, Hop{to, last})
		case out == global:
			depend(Hop{from, 0}, Hop{to, last})
		case in < out:
			depend(Hop{from, 0}, Hop{to, 0})
			depend(Hop{from, last}, Hop{to, last})
		}
	})
}

// eachTurn visits each pair of trunks of which the first leads to the switch that the second leaves.
func eachTurn(g *topology.Graph, visit func(from, to int32)) {
	for from := range int32(len(g.Peer)) {
		if !g.IsTrunk(from) {
			continue
		}
		for to, end := g.Ports(g.Neighbour(from)); to < end; to++ {
			if g.IsTrunk(to) {
				visit(from, to)
			}
		}
	}
}
