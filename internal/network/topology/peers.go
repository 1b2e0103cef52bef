package topology

import "slices"

// levels returns each node's distance from the nearest host, or -1.
func (g *Graph) levels() []int {
	level, queue := slices.Repeat([]int{-1}, int(g.Nodes())), make([]int32, g.Ends)
	for end := range g.Ends {
		level[end], queue[end] = 0, end
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for port, end := g.Ports(queue[0]); port < end; port++ {
			if next := g.Neighbour(port); next != Unused && level[next] < 0 {
				level[next], queue = level[queue[0]]+1, append(queue, next)
			}
		}
	}
	return level
}

// IsGlobal reports whether a trunk joins two groups of a dragonfly.
func (g *Graph) IsGlobal(port int32) bool {
	if g.HasScaleUp() {
		return !g.IsScaleUp(g.Owner[port]) && g.scaleOut.IsGlobal(g.ToScaleOut(port))
	}
	d := g.Dragonfly
	return d != nil && g.IsTrunk(port) && (g.Owner[port]-g.Ends)/d.PerGroup != (g.Neighbour(port)-g.Ends)/d.PerGroup
}

// CableClasses returns a port of each cable, grouped by the cable's role: the levels that it joins, and whether it leaves its group.
// On the scale-up network, that is the number of links that it stands for.
func (g *Graph) CableClasses() (classes [][]int32) {
	type role struct {
		levels, scaleUpLinks int
		isHost, isGlobal     bool
	}
	level, index := g.levels(), map[role]int{}
	for i, peer := range g.Peer {
		port, r := int32(i), role{}
		switch {
		case peer == Unused:
			continue
		case g.HasZones() && g.Switches() > 1:
			if g.Owner[port] <= g.Ends {
				continue
			}
		case peer < port || g.isInnerLink(port) || g.IsInnerGPULink(port):
			continue
		case g.IsScaleUp(g.Owner[port]):
			r.scaleUpLinks = g.LinksAt(port)
		default:
			r = role{level[g.Owner[port]] + level[g.Owner[peer]], 0, g.isHostCable(port), g.IsGlobal(port)}
		}
		if _, isKnown := index[r]; !isKnown {
			index[r], classes = len(classes), append(classes, nil)
		}
		classes[index[r]] = append(classes[index[r]], port)
	}
	return classes
}

// Parallel returns the trunks that routes could take in place of one, and that one. They are equivalent if the trunk leads up
// or down a tree. Otherwise they are all the switch's trunks, of which only some may lead the right way.
func (g *Graph) Parallel(trunk int32) (ports []int32, isEquivalent bool) {
	level := g.levels()
	from, to := g.Owner[trunk], g.Neighbour(trunk)
	isDown := level[to] < level[from]
	if isDown {
		from, to = to, from
	}
	for port, end := g.Ports(from); port < end; port++ {
		switch {
		case !g.IsTrunk(port) || level[g.Neighbour(port)] != level[to]:
		case isDown:
			ports = append(ports, g.Peer[port])
		default:
			ports = append(ports, port)
		}
	}
	return ports, level[from] != level[to]
}
