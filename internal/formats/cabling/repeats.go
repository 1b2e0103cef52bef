package cabling

import (
	"maps"
	"slices"
)

// mostParallel bounds the search for an edge's other direction.
const mostParallel = 1024

// distinctEdges merges the edges that Graphviz takes for one: those between two nodes of a strict graph, or with one key.
func (d *dotGraph) distinctEdges() (distinct []edge, _ error) {
	type identity struct {
		ends [2]*node
		key  string
	}
	indexOf := map[identity]int{}
	for _, e := range d.edges {
		id := identity{e.ends, e.own["key"]}
		if d.isStrict {
			id.key = ""
		} else if id.key == "" {
			distinct = append(distinct, e)
			continue
		}
		if !d.isDirected && id.ends[0].index > id.ends[1].index {
			slices.Reverse(id.ends[:])
		}
		i, isRepeat := indexOf[id]
		if !isRepeat {
			indexOf[id] = len(distinct)
			distinct = append(distinct, e)
			continue
		}
		first := &distinct[i]
		if first.ends != e.ends {
			e = e.reversed()
		}
		if err := checkAgreement(e, first.own, e.own); err != nil {
			return nil, err
		}
		first.own = first.own.with(e.own)
	}
	return distinct, nil
}

// pairDirections makes one cable of a -> b and b -> a, unless their ports differ.
func pairDirections(edges []edge) (cables []edge, _ error) {
	// unpaired holds the indexes of the cables that have only one direction so far, by their tails and heads.
	unpaired := map[[2]*node][]int{}
	for _, e := range edges {
		back := e.reversed()
		candidates := unpaired[back.ends]
		hasSamePorts := func(i int) bool { return portsAgree(cables[i].ports(), back.ports()) }
		found := slices.IndexFunc(candidates, func(i int) bool { return hasSamePorts(i) && cables[i].attributes().conflict(e.attributes()) == "" })
		if found >= 0 {
			cable := &cables[candidates[found]]
			given := maps.Clone(cable.attributes())
			maps.DeleteFunc(given, func(_, value string) bool { return value == "" })
			cable.defaults, cable.own = back.attributes(), given
			unpaired[back.ends] = slices.Delete(candidates, found, found+1)
			continue
		}
		if other := slices.IndexFunc(candidates, hasSamePorts); other >= 0 {
			return nil, checkAgreement(e, cables[candidates[other]].attributes(), e.attributes())
		}
		if len(unpaired[e.ends]) == mostParallel {
			return nil, e.at.Errorf("the edges from %s to %s pass the limit of %d", e.ends[0].name, e.ends[1].name, mostParallel).
				Hint("give fewer edges, with their bandwidth together")
		}
		unpaired[e.ends] = append(unpaired[e.ends], len(cables))
		cables = append(cables, e)
	}
	return cables, nil
}

func portsAgree(a, b [2]int) bool {
	agree := func(a, b int) bool { return a == b || min(a, b) == nextFree }
	return agree(a[0], b[0]) && agree(a[1], b[1])
}

// checkAgreement refuses an edge that describes a cable otherwise than an earlier edge did.
func checkAgreement(e edge, earlier, later attributes) error {
	key := earlier.conflict(later)
	if key == "" {
		return nil
	}
	return e.at.Errorf("the cable between %s and %s has the %s %q and also %q", e.ends[0].name, e.ends[1].name, key, earlier[key], later[key]).
		Hint("give it one; a cable is the same in both directions")
}
