package routing

import "github.com/cutthrough-sim/cutthrough/internal/network/topology"

// A scaleUp router serves a graph that has GPUs as ends. It routes between the GPUs of a domain itself, and leaves
// packets between NICs to a router of the scale-out network, whose numbers it translates.
type scaleUp struct {
	*topology.Graph
	outer                  Router
	nics                   int32
	nodeOffset, portOffset int32
	// ownClasses is the number that routes over direct links use.
	ownClasses int
}

func newScaleUp(g *topology.Graph, name string, maxClasses int, portLoad *PortLoad) *scaleUp {
	r := &scaleUp{Graph: g, nics: g.NICs(), ownClasses: 1}
	r.nodeOffset, r.portOffset = g.Offsets()
	if portLoad != nil { // Routers weigh only the ports of switches, and those keep their order.
		portLoad = &PortLoad{portLoad.Load[r.portOffset:], portLoad.SeesAhead}
	}
	r.outer = New(g.ScaleOut(), name, maxClasses, portLoad)
	if g.HasDirectLinks() {
		r.ownClasses = int(g.LongestWay())
	}
	if maxClasses != 0 {
		r.ownClasses = min(r.ownClasses, maxClasses)
	}
	return r
}

func (r *scaleUp) Next(node int32, h *Header) Hop {
	switch {
	case h.Dst < r.nics:
		return r.translate(r.outer.Next(node-r.nodeOffset, h))
	case r.HasDirectLinks():
		return r.towards(node-r.Ends, r.GPUs[h.Dst-r.nics].Index)
	}
	return Hop{r.Peer[h.Dst], AnyClass}
}

func (r *scaleUp) translate(hop Hop) Hop {
	if hop.Port != Nowhere {
		hop.Port += r.portOffset
	}
	return hop
}

// towards returns the hop from the switch inside a GPU to the GPU of its host that has an index.
func (r *scaleUp) towards(id, index int32) Hop {
	gpu := r.GPUs[id]
	way := r.WaysOf(gpu.Domain)[gpu.Index][index]
	hop := Hop{r.Port(r.Ends+id, way.Next), AnyClass}
	if way.Links > 0 && r.ownClasses > 1 {
		hop.Class = classOfHop(r.ownClasses, way.Links-1)
	}
	return hop
}

func (r *scaleUp) Classes() int { return max(r.outer.Classes(), r.ownClasses) }

// Diameter is that of the routes between hosts.
func (r *scaleUp) Diameter() int { return r.outer.Diameter() }

func (r *scaleUp) Dependencies(depend func(from, to Hop)) {
	r.outer.Dependencies(func(from, to Hop) { depend(r.translate(from), r.translate(to)) })
	r.directDependencies(depend)
}

func (r *scaleUp) directDependencies(depend func(from, to Hop)) {
	if !r.HasDirectLinks() {
		return
	}
	for id := range int32(len(r.GPUs)) {
		for index := range r.GPUsPerHost() {
			if first := r.towards(id, index); r.IsTrunk(first.Port) {
				if second := r.towards(r.Neighbour(first.Port)-r.Ends, index); r.IsTrunk(second.Port) {
					depend(first, second)
				}
			}
		}
	}
}

// findCycle looks in each network apart, since no route crosses both.
func (r *scaleUp) findCycle() []string {
	if cycle := FindCycle(r.ScaleOut(), r.outer); cycle != nil || !r.HasDirectLinks() {
		return cycle
	}
	found := NewDependencies(r.Graph, r.ownClasses)
	r.directDependencies(found.Add)
	return found.Cycle()
}
