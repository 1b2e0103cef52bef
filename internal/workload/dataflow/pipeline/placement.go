package pipeline

import (
	"iter"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// A placement gives each open stage its hosts, in the order of search.open.
type placement [][]int32

// placements yields ways to give the stages their numbers of hosts: side by side, near their neighbours in the graph, spread over
// the switches, and at random.
func (s *search) placements(choice []option) iter.Seq[placement] {
	const atRandom = 5
	return func(yield func(placement) bool) {
		ranks := []func(stage int, soFar placement, host int32) int{
			func(int, placement, int32) int { return 0 }, s.distanceToNeighbours, s.crowding,
		}
		for seed := range uint64(atRandom) {
			random := sim.NewRandom(seed, "mapping")
			ranks = append(ranks, func(_ int, _ placement, host int32) int { return int(random.For(uint64(host)) >> 33) })
		}
		var seen []placement
		for _, rank := range ranks {
			p := s.placeBy(choice, rank)
			if !slices.ContainsFunc(seen, p.equal) && !yield(p) {
				return
			}
			seen = append(seen, p)
		}
	}
}

func (p placement) equal(other placement) bool { return slices.EqualFunc(p, other, slices.Equal) }

// placeBy takes the free host of the lowest rank, one after another.
func (s *search) placeBy(choice []option, rank func(stage int, soFar placement, host int32) int) placement {
	p, isTaken := make(placement, len(choice)), map[int32]bool{}
	for stage, o := range choice {
		for i, count := range o.counts {
			for range count {
				best, lowest := int32(-1), math.MaxInt
				for _, host := range s.classes[i].hosts {
					if r := rank(stage, p, host); r < lowest && !isTaken[host] {
						best, lowest = host, r
					}
				}
				isTaken[best], p[stage] = true, append(p[stage], best)
			}
		}
		slices.Sort(p[stage])
	}
	return p
}

// crowding counts the placed hosts on a host's switch.
func (s *search) crowding(_ int, soFar placement, host int32) (count int) {
	for _, other := range slices.Concat(soFar...) {
		if s.fabric.Neighbour(other) == s.fabric.Neighbour(host) {
			count++
		}
	}
	return count
}

// distanceToNeighbours sums the switches between a host and those of the same stage, of its inputs and of its consumers.
func (s *search) distanceToNeighbours(stage int, soFar placement, host int32) (sum int) {
	neighbours := []*Stage{s.open[stage]}
	for to, in := range s.inputs {
		if to == s.open[stage] {
			neighbours = append(neighbours, in.from)
		} else if in.from == s.open[stage] {
			neighbours = append(neighbours, to)
		}
	}
	for _, neighbour := range neighbours {
		hosts := s.fixed[neighbour]
		if i := slices.Index(s.open, neighbour); i >= 0 {
			hosts = soFar[i]
		}
		for _, other := range hosts {
			sum += s.distance(host, other)
		}
	}
	return sum
}

func (s *search) distance(from, to int32) int {
	leaves := [2]int32{s.fabric.Neighbour(from), s.fabric.Neighbour(to)}
	if _, isKnown := s.distances[leaves]; !isKnown {
		s.distances[leaves] = len(routing.Walk(s.fabric.Graph, s.router, routing.Header{Src: from, Dst: to}))
	}
	return s.distances[leaves]
}

// swapped returns a placement in which one host has changed places with another of its class, which may be free.
func (s *search) swapped(p placement, random *sim.Random) placement {
	stage := random.Below(len(p))
	host := p[stage][random.Below(len(p[stage]))]
	alike := s.classes[slices.IndexFunc(s.classes, func(c class) bool { return slices.Contains(c.hosts, host) })].hosts
	other, changed := alike[random.Below(len(alike))], make(placement, len(p))
	for i, hosts := range p {
		for _, h := range hosts {
			switch h {
			case host:
				h = other
			case other:
				h = host
			}
			changed[i] = append(changed[i], h)
		}
		slices.Sort(changed[i])
	}
	return changed
}
