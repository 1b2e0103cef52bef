package routing

import "github.com/cutthrough-sim/cutthrough/internal/network/topology"

// A grid router finishes one dimension before it begins the next, and takes the shorter way round a ring.
//
// On a torus it uses two classes. A packet keeps one class throughout a dimension: the upper if its coordinate must
// fall, else the lower. In each direction one class then never takes the wrap-around cable, and the other never takes
// the cable opposite it, so neither can close the ring.
type grid struct {
	*topology.Graph
	classes     int
	likeSimGrid bool
}

func newGrid(g *topology.Graph, name string, maxClasses int) *grid {
	r := &grid{g, 1, name == SimGrid}
	if g.Grid.Wraps && maxClasses != 1 {
		r.classes = 2
	}
	return r
}

func (r *grid) Classes() int { return r.classes }

func (r *grid) Next(node int32, h *Header) Hop {
	here, src, dst := node-r.Ends, h.Src/r.Grid.HostsPerSwitch, h.Dst/r.Grid.HostsPerSwitch
	for dimension, size := range r.Grid.Shape {
		if at, to := here%size, dst%size; at != to {
			forward, backward := r.ways(at, to, size)
			if forward && backward {
				forward = h.RNG.Below(2) == 0
			}
			return Hop{r.Port(node, r.Grid.PortNumber(dimension, forward)), r.class(src%size, to)}
		}
		here, src, dst = here/size, src/size, dst/size
	}
	return Hop{r.Peer[h.Dst], AnyClass}
}

// ways reports in which directions a packet may go from one coordinate to another.
func (r *grid) ways(from, to, size int32) (forward, backward bool) {
	ahead := (to - from + size) % size
	switch {
	case !r.Grid.Wraps:
		return to > from, to < from
	case 2*ahead == size && r.likeSimGrid:
		return from != size/2, from == size/2
	}
	return 2*ahead <= size, 2*ahead >= size
}

func (r *grid) class(from, to int32) int32 {
	if r.classes == 2 && from > to {
		return 1
	}
	return 0
}

func (r *grid) Diameter() int {
	switches := int32(1)
	for _, size := range r.Grid.Shape {
		if r.Grid.Wraps {
			switches += size / 2
		} else {
			switches += size - 1
		}
	}
	return int(switches)
}

func (r *grid) Dependencies(depend func(from, to Hop)) {
	for node := r.Ends; node < r.Nodes(); node++ {
		rest := node - r.Ends
		_, end := r.Ports(node)
		for dimension, size := range r.Grid.Shape {
			for _, forward := range []bool{true, false} {
				in, out := r.Port(node, r.Grid.PortNumber(dimension, !forward)), r.Port(node, r.Grid.PortNumber(dimension, forward))
				for class := int32(0); class < int32(r.classes) && r.IsTrunk(in); class++ {
					from := Hop{r.Peer[in], class}
					if r.IsTrunk(out) && r.passes(rest%size, size, forward, class) {
						depend(from, Hop{out, class})
					}
					for turn := r.Port(node, r.Grid.PortNumber(dimension+1, true)); turn < end; turn++ {
						if r.IsTrunk(turn) {
							depend(from, Hop{turn, AnyClass})
						}
					}
				}
			}
			rest /= size
		}
	}
}

// passes reports whether a route of a class goes straight through a coordinate. If one does, so does one that runs
// between the coordinate's neighbours or from one of them to an end of the ring.
func (r *grid) passes(at, size int32, forward bool, class int32) bool {
	distance := func(from, to int32) int32 {
		if !forward {
			from, to = to, from
		}
		return (to - from + size) % size
	}
	ends := []int32{(at + size - 1) % size, (at + 1) % size, 0, size - 1}
	for _, from := range ends {
		for _, to := range ends {
			mayGoForward, mayGoBackward := r.ways(from, to, size)
			goesThisWay := forward && mayGoForward || !forward && mayGoBackward
			if goesThisWay && r.class(from, to) == class && from != at && distance(from, at) < distance(from, to) {
				return true
			}
		}
	}
	return false
}
