package nccl

import (
	"math"
	"math/bits"
	"slices"
)

// A Communicator holds groups of GPUs that all make the same call at the same moment.
type Communicator struct {
	*Library
	members [][]int32
	// classes is nil until the first plan.
	classes  []*class
	plans    map[callKey]*Plan
	traffics map[trafficKey]*traffic
}

type callKey struct {
	op    Op
	bytes int64
}

// A shape is all that NCCL's choices depend on.
type shape struct {
	ranks, domains int
	// widest is the most members in one domain.
	widest int
	// lanes is the number of NICs that each domain uses side by side.
	lanes int
	// ringBandwidth is the nominal bandwidth of the rings within a domain, or infinity if no domain has two members.
	ringBandwidth float64
}

// depth is that of a binary tree of the domains.
func (s shape) depth() int { return bits.Len(uint(s.domains - 1)) }

// A class holds the groups of one shape, which run the same algorithm.
type class struct {
	shape
	groups []group
	routes [patterns]*routes
}

type group struct {
	// number is the group's place in its communicator.
	number  int
	members []int32
	// domains lists the members domain by domain, in the order in which they first appear.
	domains [][]int32
}

// Communicator takes groups of equal size, of GPUs' ids. Its routes are found when a plan first needs them.
func (l *Library) Communicator(groups [][]int32) *Communicator {
	return &Communicator{Library: l, members: groups, plans: map[callKey]*Plan{}, traffics: map[trafficKey]*traffic{}}
}

func (c *Communicator) classify() {
	known := map[shape]*class{}
	for number, members := range c.members {
		g := group{number, members, c.byDomain(members)}
		s := c.shapeOf(&g)
		if known[s] == nil {
			known[s] = &class{shape: s}
			c.classes = append(c.classes, known[s])
		}
		known[s].groups = append(known[s].groups, g)
	}
}

func (l *Library) byDomain(members []int32) (domains [][]int32) {
	places := map[int32]int{}
	for _, id := range members {
		domain := l.fabric.GPUs[id].Domain
		place, ok := places[domain]
		if !ok {
			place, places[domain], domains = len(domains), len(domains), append(domains, nil)
		}
		domains[place] = append(domains[place], id)
	}
	return domains
}

func (l *Library) shapeOf(g *group) shape {
	s := shape{ranks: len(g.members), domains: len(g.domains), lanes: max(l.settings.Channels/channelsPerRing, 1), ringBandwidth: math.Inf(1)}
	var nics []int32
	for _, members := range g.domains {
		nics = l.appendNICs(nics[:0], members)
		s.widest, s.lanes = max(s.widest, len(members)), min(s.lanes, len(nics))
		if len(members) > 1 {
			s.ringBandwidth = min(s.ringBandwidth, l.ringBandwidth(members))
		}
	}
	return s
}

// appendNICs appends those that some GPUs of a domain use, each once, to an empty list.
func (l *Library) appendNICs(nics, members []int32) []int32 {
	for _, id := range members {
		nics = append(nics, l.fabric.GPUs[id].NIC)
	}
	slices.Sort(nics)
	return slices.Compact(nics)
}

// lanesOf returns, for each of a group's domains, so many of its NICs, evenly spread.
func (l *Library) lanesOf(g *group, lanes int) [][]int32 {
	all := make([][]int32, len(g.domains))
	for d, members := range g.domains {
		nics := l.appendNICs(nil, members)
		for lane := range lanes {
			nics[lane] = nics[lane*len(nics)/lanes]
		}
		all[d] = nics[:lanes]
	}
	return all
}
