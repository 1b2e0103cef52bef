package topology

import (
	"cmp"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// Bisection returns the most that one half of the hosts can send to the other, and what that half's own cables could
// carry. The worst halves are hard to find in general, so it tries those that suit the topology's shape.
func (g *Graph) Bisection() (across, offered units.Bandwidth) {
	g, across = g.ScaleOut(), units.Bandwidth(math.Inf(1))
	for _, order := range g.ordersToHalve() {
		if flow, cables := g.maxFlow(order[:len(order)/2]); flow < across {
			across, offered = flow, cables
		}
	}
	return across, offered
}

// ordersToHalve sorts the hosts along each dimension of a regular shape, and in any other or damaged one from side to side.
func (g *Graph) ordersToHalve() [][]int32 {
	orders := [][]int32{g.Hosts}
	sortBy := func(key func(host int32) int32) {
		compare := func(a, b int32) int { return cmp.Compare(key(g.CabledEnd(a)), key(g.CabledEnd(b))) }
		orders = append(orders, slices.SortedStableFunc(slices.Values(g.Hosts), compare))
	}
	var shape []int32
	switch {
	case g.Grid != nil:
		shape = g.Grid.Shape[:len(g.Grid.Shape)-1]
	case g.Dragonfly != nil:
		shape = g.Dragonfly.Shape
	}
	if g.Grid == nil && g.Dragonfly == nil && g.Tree == nil || g.Whole != nil {
		_, near := g.Distances(g.CabledEnd(0))
		for _, from := range []int32{near[0], near[len(near)-1]} {
			rank := make([]int32, g.Nodes())
			_, order := g.Distances(from)
			for i, node := range order {
				rank[node] = int32(i)
			}
			sortBy(func(host int32) int32 { return rank[host] })
		}
	}
	stride := int32(1)
	for _, size := range shape {
		sortBy(func(host int32) int32 { return (g.Neighbour(host) - g.Ends) / stride % size })
		stride *= size
	}
	return orders
}

// maxFlow returns what some hosts can send to all the others, by Dinic's algorithm, and the speed of their cables.
func (g *Graph) maxFlow(senders []int32) (flow, cables units.Bandwidth) {
	f := &flowSearch{Graph: g, room: make([]units.Bandwidth, len(g.Peer)), sends: make([]bool, g.Ends), leastRoom: 1e-3}
	for _, host := range senders {
		f.sends[host] = true
	}
	var sources []int32
	for end := range g.Ends {
		f.sends[end] = f.sends[g.HostOf(end)]
		if f.sends[end] {
			sources, cables = append(sources, end), cables+g.Link[end].Bandwidth
		}
	}
	for port, link := range g.Link {
		f.room[port] = link.Bandwidth
		if link.Bandwidth > 0 {
			f.leastRoom = min(f.leastRoom, link.Bandwidth/1e6)
		}
	}
	for before := units.Bandwidth(-1); flow > before; {
		before = flow
		f.layer(sources)
		for _, end := range sources {
			flow += f.push(end, units.Bandwidth(math.Inf(1)))
		}
	}
	return flow, cables
}

type flowSearch struct {
	*Graph
	room  []units.Bandwidth
	sends []bool
	// depth counts cables from the senders, from 1; next is each node's first port that may still lead on.
	depth, next []int32
	// leastRoom is above any rounding error that matters, and far below the slowest link.
	leastRoom units.Bandwidth
}

func (f *flowSearch) layer(sources []int32) {
	f.depth, f.next = make([]int32, f.Nodes()), slices.Clone(f.firstPort)
	for _, end := range sources {
		f.depth[end] = 1
	}
	for queue := slices.Clone(sources); len(queue) > 0; queue = queue[1:] {
		for port, end := f.Ports(queue[0]); port < end; port++ {
			if next := f.Neighbour(port); f.room[port] > f.leastRoom && f.depth[next] == 0 {
				f.depth[next], queue = f.depth[queue[0]]+1, append(queue, next)
			}
		}
	}
}

func (f *flowSearch) push(node int32, most units.Bandwidth) (pushed units.Bandwidth) {
	if f.IsHost(node) && !f.sends[node] {
		return most
	}
	for _, end := f.Ports(node); f.next[node] < end; f.next[node]++ {
		if port := f.next[node]; f.room[port] > f.leastRoom && f.depth[f.Neighbour(port)] == f.depth[node]+1 {
			taken := f.push(f.Neighbour(port), min(most-pushed, f.room[port]))
			f.room[port], f.room[f.Peer[port]] = f.room[port]-taken, f.room[f.Peer[port]]+taken
			pushed += taken
			if most-pushed <= f.leastRoom {
				break
			}
		}
	}
	return pushed
}
