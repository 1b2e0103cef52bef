package routing

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// A metric gives, for routes to one switch, the cables left from each node, and which trunks bring a packet nearer.
// Nodes that cannot reach the switch are at -1.
type metric func(last int32) (distance []int32, leadsOn func(port int32) bool)

func plainMetric(g *topology.Graph) metric {
	return func(last int32) ([]int32, func(int32) bool) {
		distance, _ := g.Distances(last)
		return distance, func(port int32) bool { return distance[g.Neighbour(port)] == distance[g.Owner[port]]-1 }
	}
}

// upDownMetric orders nodes by their distance from the first host, so that every cable leads up or down. A route
// climbs until it can reach its end by descending alone. It never climbs again, so no routes can close a cycle.
func upDownMetric(g *topology.Graph) metric {
	top := g.CabledEnd(0)
	_, fromTop := g.Distances(top)
	height := make([]int, g.Nodes())
	for depth, node := range fromTop {
		height[node] = -depth
	}
	climbs := func(port int32) bool { return height[g.Neighbour(port)] > height[g.Owner[port]] }
	return func(last int32) ([]int32, func(int32) bool) {
		distance, descends := slices.Repeat([]int32{-1}, int(g.Nodes())), make([]bool, g.Nodes())
		distance[last], descends[last] = 0, true
		for queue := []int32{last}; len(queue) > 0; queue = queue[1:] {
			for port, end := g.Ports(queue[0]); port < end; port++ {
				if above := g.Neighbour(port); g.IsTrunk(port) && climbs(port) && !descends[above] {
					distance[above], descends[above] = distance[queue[0]]+1, true
					queue = append(queue, above)
				}
			}
		}
		for _, node := range fromTop[1:] {
			for port, end := g.Ports(node); port < end && !descends[node]; port++ {
				if above := g.Neighbour(port); above != topology.Unused && climbs(port) && (distance[node] < 0 || distance[above]+1 < distance[node]) {
					distance[node] = distance[above] + 1
				}
			}
		}
		distance[top] = distance[g.Neighbour(top)] + 1
		return distance, func(port int32) bool {
			node, next := g.Owner[port], g.Neighbour(port)
			if descends[node] {
				return distance[next] == distance[node]-1 && descends[next] && !climbs(port)
			}
			return distance[next] == distance[node]-1 && climbs(port)
		}
	}
}
