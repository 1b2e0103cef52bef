package sample

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

const (
	// A run is sampled if its effort would pass longEffort, which takes 15 to 30 s. Its sample takes sampleEffort, or a quarter of its steps.
	longEffort, sampleEffort = 200e6, 40e6
	// An event's effort is 1 in a small run, and grows by 1 for every ranksInCache until cache misses set the simulator's pace.
	ranksInCache, mostEffort = 4096, 12
	// A sample has a step to warm up and two to compare. Steps that draw their messages at random need enough to meet the rare draws.
	fewestSteps, fewestRandomSteps = 3, 64
	// A run is steady if its estimated error is within tolerance. Fewer than a full set of batches may agree by chance, and so must
	// agree within closeTolerance.
	tolerance, closeTolerance = 0.01, 0.001
	batches                   = 8
	mostMarks                 = 256
)

// Steps cuts an iterative program short once it is steady. Until then it only watches, so a run that never settles is the whole run.
// Its error comes from the method of batch means (Law, "Simulation Modeling and Analysis", chapter 9).
type Steps struct {
	// Limit is the number of steps that every rank takes.
	Limit int

	policy       Policy
	engine       *sim.Engine
	total, ranks int
	// marks has an entry for every stride'th step, from the start.
	marks  []Mark
	stride int
	// nextTrial is the first step after which the run may be cut.
	nextTrial int
}

// AllSteps is for a program that is never cut short.
func AllSteps(steps int) *Steps { return &Steps{Limit: steps, total: steps} }

func NewSteps(policy Policy, engine *sim.Engine, steps, ranks int, areRandom bool) *Steps {
	s := &Steps{Limit: steps, policy: policy, engine: engine, total: steps, ranks: ranks, stride: 1, nextTrial: fewestSteps}
	if areRandom {
		s.nextTrial = fewestRandomSteps
	}
	return s
}

// Pass notes that a rank has taken so many steps, from 0 on. The first rank to get there may lower Limit to that number.
func (s *Steps) Pass(steps int) {
	if !s.policy.IsAllowed || steps%s.stride != 0 {
		return
	}
	if steps == mostMarks*s.stride {
		for i := range mostMarks / 2 {
			s.marks[i] = s.marks[2*i]
		}
		s.marks, s.stride = s.marks[:mostMarks/2], 2*s.stride
	}
	i := steps / s.stride
	isFirst := i == len(s.marks)
	if isFirst {
		s.marks = append(s.marks, Mark{})
	}
	s.marks[i].Pass(s.engine.Now())
	if isFirst && steps >= s.nextTrial && steps <= s.total/2 && float64(steps) >= s.wanted(steps) {
		// Trials grow apart, since one of many would pass by chance.
		if s.nextTrial = steps + steps/2; s.isSteady() {
			s.Limit = steps
		}
	}
}

// wanted returns the size of a sample, from the effort of the steps so far. It is the whole for a run that is quick.
func (s *Steps) wanted(steps int) float64 {
	each, total := float64(s.engine.Events())*min(1+float64(s.ranks)/ranksInCache, mostEffort)/float64(steps), float64(s.total)
	if each*total < longEffort && !s.policy.IsForced {
		return total
	}
	return min(sampleEffort/each, total/4)
}

// Expected returns the steps that the run will simulate if its next trial succeeds, given those that its mean rank has taken.
func (s *Steps) Expected(taken int) int {
	if !s.policy.IsAllowed || s.Limit < s.total {
		return s.Limit
	}
	// Before any step has ended, the events so far are the least that one takes.
	if steps := max(int(math.Ceil(s.wanted(max(taken, 1)))), s.nextTrial); steps <= s.total/2 {
		return steps
	}
	return s.total
}

// measured returns the marks after the warm-up, which is the first third.
func (s *Steps) measured() []Mark { return s.marks[max((len(s.marks)-1)/3, 1):] }

func (s *Steps) isSteady() bool {
	marks := s.measured()
	// Only the leader has passed the latest marks.
	passed := marks
	for len(passed) > 0 && passed[len(passed)-1].Passed < s.ranks {
		passed = passed[:len(passed)-1]
	}
	if len(passed) <= max(len(marks)/2, 1) || passed[len(passed)-1].Last-passed[0].Last < max(s.policy.LeastSpan, 1) {
		return false
	}
	allowed := tolerance
	if len(marks) <= batches {
		allowed = closeTolerance
	}
	return scatter(marks, Leader)+spreading(passed) <= allowed*pace(marks, Leader)
}

// pace returns the seconds from one mark to the next.
func pace(marks []Mark, clock Clock) float64 {
	last := len(marks) - 1
	return (clock(marks[last]) - clock(marks[0])) / float64(last)
}

// scatter returns how uncertain the pace is, from its differences between batches of steps, and from its drift.
func scatter(marks []Mark, clock Clock) float64 {
	last, mean := len(marks)-1, pace(marks, clock)
	deviations := make([]float64, min(batches, last))
	for i := range deviations {
		deviations[i] = pace(marks[i*last/len(deviations):(i+1)*last/len(deviations)+1], clock) - mean
	}
	return Margin(deviations, len(deviations)-1) + math.Abs(pace(marks[last/2:], clock)-mean)
}

// spreading returns how fast the ranks are drawing apart, or together.
func spreading(marks []Mark) float64 {
	paces := [...]float64{pace(marks, Leader), pace(marks, Mean), pace(marks, Tail)}
	return max(paces[0], paces[1], paces[2]) - min(paces[0], paces[1], paces[2])
}

// Extrapolate is for a run that has ended. It returns nil if that was whole, and otherwise scales the machine's counters and
// also returns the time that it has skipped.
func (s *Steps) Extrapolate() (sample *Sample, skipped sim.Time) {
	if s.Limit == s.total {
		return nil, 0
	}
	marks, rest := s.measured(), float64(s.total-s.Limit)/float64(s.stride)
	each, from, end := pace(marks, Mean), marks[0].Last, marks[len(marks)-1].Last
	skipped = sim.FromSeconds(rest * each)
	times := float64(s.total) / float64(s.Limit)
	s.policy.Scale(times, times)
	doubt := rest * (scatter(marks, Mean) + spreading(marks))
	return &Sample{
		Unit: "step", Simulated: s.Limit, Total: s.total, Error: LeastError + doubt/(end+skipped).Seconds(), Duration: end,
		Periods: []Period{Verbatim(0, from), {from, end, end - from + skipped}},
	}, skipped
}
