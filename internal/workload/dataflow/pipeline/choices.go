package pipeline

import (
	"cmp"
	"container/heap"
	"slices"
)

// A partialChoice has an option for each of the first open stages, by its index. No choice that extends it costs under least.
type partialChoice struct {
	indices []int
	least   cost
	// serial breaks ties in the order of discovery.
	serial int
}

type frontier []partialChoice

func (f frontier) Len() int { return len(f) }
func (f frontier) Less(i, j int) bool {
	return cmp.Or(f[i].least.compare(f[j].least), cmp.Compare(f[i].serial, f[j].serial)) < 0
}
func (f frontier) Swap(i, j int) { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(c any)   { *f = append(*f, c.(partialChoice)) }
func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}

// choices yields an option for each open stage, cheapest first. It is a best-first search, which passes over whatever needs more
// hosts than there are, or computes for longer than the deadline.
func (s *search) choices(yield func([]option, cost) bool) {
	const mostSteps = 1_000_000
	var open frontier
	serial := 0
	push := func(indices []int) {
		c := partialChoice{indices: indices, serial: serial}
		for stage, options := range s.options {
			if stage < len(indices) {
				options = options[indices[stage]:]
			}
			c.least = c.least.plus(options[0].cost)
		}
		heap.Push(&open, c)
		serial++
	}
	for push([]int{0}); len(open) > 0; {
		if serial > mostSteps {
			s.isComplete = false
			return
		}
		c := heap.Pop(&open).(partialChoice)
		last := len(c.indices) - 1
		if c.indices[last]+1 < len(s.options[last]) {
			push(append(slices.Clone(c.indices[:last]), c.indices[last]+1))
		}
		choice := make([]option, len(c.indices))
		for stage, i := range c.indices {
			choice[stage] = s.options[stage][i]
		}
		switch seconds, _ := s.longestPath(choice); {
		case !s.hasHostsFor(choice):
		case s.Deadline != 0 && seconds > s.Deadline.Seconds()*tolerance:
			s.isShortOfTime = true
		case len(choice) < len(s.open):
			push(append(slices.Clone(c.indices), 0))
		case !yield(choice, c.least):
			return
		}
	}
}

// hasHostsFor reports whether the free hosts suffice for the first stages' options, and for the fewest that the others need.
func (s *search) hasHostsFor(choice []option) bool {
	left := 0
	for i, c := range s.classes {
		free := len(c.hosts)
		for _, o := range choice {
			free -= o.counts[i]
		}
		if free < 0 {
			return false
		}
		left += free
	}
	for _, fewest := range s.fewest[len(choice):] {
		left -= fewest
	}
	return left >= 0
}

// longestPath returns the least time that a block spends in computing, and the stages that it goes through. An open stage
// beyond the choice counts with its fastest option.
func (s *search) longestPath(choice []option) (seconds float64, last *Stage) {
	ends := make(map[*Stage]float64, len(s.order))
	var end func(stage *Stage) float64
	end = func(stage *Stage) float64 {
		if _, isKnown := ends[stage]; !isKnown {
			var begin float64
			for _, in := range stage.From {
				if in.Delay == 0 && in.from.fastestSource == stage.fastestSource {
					begin = max(begin, end(in.from))
				}
			}
			ends[stage] = begin + s.fastest[stage]
			if i := slices.Index(s.open, stage); i >= 0 && i < len(choice) {
				ends[stage] = begin + choice[i].seconds
			}
		}
		return ends[stage]
	}
	for _, stage := range s.order {
		if end(stage) >= seconds {
			seconds, last = end(stage), stage
		}
	}
	return seconds, last
}
