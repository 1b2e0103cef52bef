package cabling

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// An island is a set of parts that cables join.
type island struct{ hosts int }

// leaveOutIslands keeps the island with the most hosts, since no job spans two. If two have the most, either may be
// meant: all stay, and the topology is refused as disconnected.
func (p *plan) leaveOutIslands(warnings *diag.Warnings) {
	islandOf, islands := p.findIslands()
	slices.SortFunc(islands, func(a, b *island) int { return b.hosts - a.hosts })
	if len(islands) < 2 || islands[1].hosts == 0 || islands[1].hosts == islands[0].hosts {
		return
	}
	isApart := func(part *part) bool { return islandOf[part] != islands[0] }
	lost := slices.DeleteFunc(slices.Clone(p.parts), func(part *part) bool { return !part.isHost || !isApart(part) })
	var names []string
	for _, host := range lost {
		names = append(names, host.name)
	}
	warnings.Addf("%s: no cable joins %s to the largest network, of %s, so the machine leaves out %s",
		lost[0].at, units.Count(len(names), "host"), units.Count(islands[0].hosts, "host"), diag.List(names, 8))
	p.parts = slices.DeleteFunc(p.parts, isApart)
	p.cables = slices.DeleteFunc(p.cables, func(c cable) bool { return isApart(c.ends[0].part) })
}

func (p *plan) findIslands() (islandOf map[*part]*island, islands []*island) {
	neighbours := map[*part][]*part{}
	for _, c := range p.cables {
		a, b := c.ends[0].part, c.ends[1].part
		neighbours[a] = append(neighbours[a], b)
		neighbours[b] = append(neighbours[b], a)
	}
	islandOf = map[*part]*island{}
	for _, first := range p.parts {
		if islandOf[first] != nil {
			continue
		}
		found := new(island)
		islands = append(islands, found)
		for queue := []*part{first}; len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if islandOf[next] != nil {
				continue
			}
			islandOf[next] = found
			queue = append(queue, neighbours[next]...)
			if next.isHost {
				found.hosts++
			}
		}
	}
	return islandOf, islands
}
