package topology

import (
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A Tier is a level of a tree: the most hosts that it joins, and what each has when all send through it.
type Tier struct {
	Hosts     int
	Bandwidth units.Bandwidth
}

// Tiers goes from the leaves up to the first level that joins all hosts. It reads only the cables, so it suits a wired
// tree too. It returns nil if a cable lies within one level.
func (g *Graph) Tiers() (tiers []Tier) {
	g = g.ScaleOut()
	// Nodes that the levels so far have joined lead to one host, which counts their hosts.
	leader, hosts := make([]int32, g.Nodes()), make([]int, g.Nodes())
	for node := range g.Nodes() {
		leader[node] = node
		if g.IsHost(node) {
			leader[node] = g.HostOf(node)
		}
	}
	for _, host := range g.Hosts {
		hosts[host] = 1
	}
	groupOf := func(node int32) int32 {
		for ; leader[node] != node; node = leader[node] {
			leader[node] = leader[leader[node]]
		}
		return node
	}
	least := units.Bandwidth(math.Inf(1))
	for _, ports := range g.upPorts() {
		up := map[int32]units.Bandwidth{}
		for _, port := range ports {
			up[groupOf(g.Owner[port])] += g.Link[port].Bandwidth
		}
		for group, bandwidth := range up {
			least = min(least, bandwidth/units.Bandwidth(hosts[group]))
		}
		for _, port := range ports {
			if below, above := groupOf(g.Owner[port]), groupOf(g.Neighbour(port)); below != above {
				leader[above], hosts[below] = below, hosts[below]+hosts[above]
			}
		}
		joined := slices.Max(hosts)
		tiers = append(tiers, Tier{joined, least})
		if joined == len(g.Hosts) {
			break
		}
	}
	return tiers
}

// upPorts lists the ports that climb from each level.
func (g *Graph) upPorts() (levels [][]int32) {
	level := g.levels()
	for i := range g.Peer {
		port := int32(i)
		here, next := level[g.Owner[port]], g.Neighbour(port)
		switch {
		case next == Unused || here < 0 || level[next] < here:
			continue
		case level[next] == here:
			return nil
		}
		for here >= len(levels) {
			levels = append(levels, nil)
		}
		levels[here] = append(levels[here], port)
	}
	return levels
}
