// Package search looks for the best of many designs by trying few.
//
// The method is Bayesian optimisation. After a Latin hypercube, surrogates predict the goal, each limit, and whether a design
// runs at all. The next batch holds the designs whose expected improvement, times their probability of being feasible, is
// greatest. Batches do not depend on the number of cores, so the same seed and results give the same search anywhere.
package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

const (
	// A budget is spent in about this many batches, of at least leastBatch designs.
	batches, leastBatch = 20, 4
	// mostKnown bounds the trials that the surrogates are fitted to, since the cost of a fit is cubic.
	mostKnown = 200
	// mostCandidates bounds the designs that are considered for a batch. In a larger space they are drawn at random.
	mostCandidates = 2000
)

// A Trial is a design that has been tried.
type Trial struct {
	Choice []int
	Score
}

type searcher struct {
	Goal
	sizes  space.Sizes
	axes   []axis
	random sim.Random
	trials []Trial
	taken  map[string]bool

	value, finishes *surrogate
	limits          []*surrogate
}

// Run tries at most budget designs, and returns them best first. It passes try one batch at a time.
func Run(keys []space.Key, goal Goal, budget int, seed uint64, try func(designs [][]int) ([]Score, error)) ([]Trial, error) {
	s := &searcher{Goal: goal, random: sim.NewRandom(seed, "search"), taken: map[string]bool{}}
	for _, key := range keys {
		s.sizes, s.axes = append(s.sizes, len(key.Values)), append(s.axes, newAxis(key.Values))
	}
	s.value, s.finishes = newSurrogate(s.axes), newSurrogate(s.axes)
	for range goal.Limits {
		s.limits = append(s.limits, newSurrogate(s.axes))
	}
	all, size := s.sizes.Count(budget), max(budget/batches, leastBatch)
	for len(s.trials) < min(budget, all) {
		var batch [][]int
		switch left := budget - len(s.trials); {
		case all <= budget:
			batch = s.sizes.First(all)
		case len(s.trials) == 0 || !s.trials[0].Ran:
			batch = s.latinHypercube(min(3*size, (left+1)/2))
		default:
			batch = s.nextBatch(min(size, left))
		}
		scores, err := try(batch)
		if err != nil {
			return nil, err
		}
		for i, design := range batch {
			s.trials = append(s.trials, Trial{design, scores[i]})
		}
		goal.Rank(s.trials)
	}
	return s.trials, nil
}

func designID(design []int) string { return fmt.Sprint(design) }

// latinHypercube takes a batch in which each key's values are tried evenly.
func (s *searcher) latinHypercube(count int) [][]int {
	batch := make([][]int, count)
	for _, a := range s.axes {
		sim.Shuffle(sim.Random(s.random.Uint64()), batch)
		for i := range batch {
			batch[i] = append(batch[i], a.order[(i*len(a.order)+s.random.Below(len(a.order)))/count])
		}
	}
	for i := range batch {
		for s.taken[designID(batch[i])] {
			batch[i] = s.sizes.Draw(&s.random)
		}
		s.taken[designID(batch[i])] = true
	}
	return batch
}

// candidates returns at least the given number of untried designs.
func (s *searcher) candidates(least int) (designs [][]int) {
	most := mostCandidates + least
	if all := s.sizes.Count(most + len(s.taken)); all <= most+len(s.taken) {
		return slices.DeleteFunc(s.sizes.First(all), func(design []int) bool { return s.taken[designID(design)] })
	}
	seen := map[string]bool{}
	for n := 0; len(designs) < most; n++ {
		design := s.sizes.Draw(&s.random)
		if n%2 == 0 { // Half are near one of the best.
			design = slices.Clone(s.trials[s.random.Below(min(len(s.trials), 4))].Choice)
			for range 1 + s.random.Below(3) {
				i := s.random.Below(len(design))
				design[i] = s.axes[i].step(design[i], &s.random)
			}
		}
		if id := designID(design); !s.taken[id] && !seen[id] {
			designs = append(designs, design)
			seen[id] = true
		}
	}
	return designs
}

// nextBatch takes the designs of highest acquisition value. Every second pick is penalised for resembling those already taken.
func (s *searcher) nextBatch(count int) (batch [][]int) {
	acquisition := s.fitSurrogates()
	designs := s.candidates(count)
	plain := make([]float64, len(designs))
	for i, design := range designs {
		plain[i] = max(acquisition(design), -math.MaxFloat64)
	}
	diversified := slices.Clone(plain)
	for len(batch) < count {
		best := floats.MaxIdx([][]float64{plain, diversified}[len(batch)%2])
		batch = append(batch, designs[best])
		s.taken[designID(designs[best])] = true
		for i, design := range designs {
			diversified[i] += math.Log(max(1-s.value.correlation(design, designs[best]), leastNoise))
		}
		plain[best], diversified[best] = math.Inf(-1), math.Inf(-1)
	}
	return batch
}

// fitSurrogates fits the surrogates, and returns the logarithm of the acquisition function.
func (s *searcher) fitSurrogates() func(design []int) float64 {
	known := s.trials
	if len(known) > mostKnown { // The best, and an even sample of the rest.
		known = slices.Clone(known[:mostKnown/2])
		for i, rest := 0, s.trials[mostKnown/2:]; i < mostKnown/2; i++ {
			known = append(known, rest[i*len(rest)/(mostKnown/2)])
		}
	}
	ran := slices.DeleteFunc(slices.Clone(known), func(t Trial) bool { return !t.Ran })
	values := mapSlice(ran, func(t Trial) float64 { return t.Value })
	if slices.Min(values) > 0 { // Times, prices and powers are products of what is varied, more than sums.
		values = mapSlice(values, math.Log)
	}
	floats.Scale(s.sign(), values)
	s.value.fit(designsOf(ran), values)

	var constraints []*surrogate
	for i, limit := range s.Limits {
		s.limits[i].fit(designsOf(ran), limit.margins(mapSlice(ran, func(t Trial) float64 { return t.Limited[i] })))
		constraints = append(constraints, s.limits[i])
	}
	if len(ran) < len(known) {
		s.finishes.fit(designsOf(known), mapSlice(known, func(t Trial) float64 { return side(t.Ran) }))
		constraints = append(constraints, s.finishes)
	}
	return func(design []int) (acquisition float64) {
		if ran[0].Feasible {
			acquisition = s.value.logExpectedImprovement(design, values[0])
		}
		for _, constraint := range constraints {
			acquisition += constraint.logProbabilityNegative(design)
		}
		return acquisition
	}
}

// margins turns figures into ones that are smooth, and below zero just where the limit allows them.
func (l Limit) margins(figures []float64) []float64 {
	if l.Bound > 0 && slices.Min(figures) > 0 && l.Relation[0] != '=' {
		return mapSlice(figures, func(figure float64) float64 {
			return side(l.allows(figure)) * math.Abs(math.Log(figure/l.Bound))
		})
	}
	// A count of misses is 0 all over the allowed side, so a step separates that side from the other.
	farthest := slices.Max(mapSlice(figures, func(figure float64) float64 { return math.Abs(l.excess(figure)) }))
	return mapSlice(figures, func(figure float64) float64 { return side(l.allows(figure))/2 + l.excess(figure)/cmp.Or(farthest, 1) })
}

func side(isAllowed bool) float64 {
	if isAllowed {
		return -1
	}
	return 1
}

func designsOf(trials []Trial) [][]int {
	return mapSlice(trials, func(t Trial) []int { return t.Choice })
}

func mapSlice[From, To any](items []From, of func(From) To) []To {
	all := make([]To, len(items))
	for i, item := range items {
		all[i] = of(item)
	}
	return all
}
