// Package accel prices work on a host's accelerator cards, as jobs. It keeps no queues: package offload runs the jobs.
package accel

import (
	"cmp"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A Job is one call of the cards' library. The shared input goes to every card, and then the cards take the rounds in turn.
type Job struct {
	// Shared is the bytes of the input that every card gets.
	Shared float64
	Rounds []Round
	// Prefetches is set if a round's input may go to the card while its chips work on the round before.
	Prefetches bool
	// HostAdds is set if the host takes the output in by adding it to a matrix.
	HostAdds bool
	// Label says what the chips do, as in "multiplying".
	Label string
}

// A Round is the work of one card. The host packs the input, which then crosses the bus. Then, all at once, the chips
// work, their output crosses the bus, and the host takes it in.
type Round struct {
	// In and Out are in bytes, and Chips in seconds.
	In, Chips, Out float64
	// Intake is the bytes that the host's memory moves to take the output in.
	Intake float64
	// HostWork is the seconds of other work that the host does meanwhile.
	HostWork float64
	// Helps is set if most of that is the host's own share of the computing.
	Helps bool
	// Times is how many rounds this one stands for. Each of them pays the bus's set-up time.
	Times float64
	// Limiter is what sets the time of the chips.
	Limiter timeline.Limiter
}

// repeated returns one round that stands for r done several times.
func (r Round) repeated(times float64) Round {
	return Round{r.In * times, r.Chips * times, r.Out * times, r.Intake * times, r.HostWork * times, r.Helps, max(r.Times, 1) * times, r.Limiter}
}

// Plus returns a round that stands for both.
func (r Round) Plus(other Round) Round {
	if other.Chips > r.Chips {
		r.Limiter = other.Limiter
	}
	return Round{r.In + other.In, r.Chips + other.Chips, r.Out + other.Out, r.Intake + other.Intake, r.HostWork + other.HostWork, r.Helps, r.Times + other.Times, r.Limiter}
}

// Add appends count equal rounds, merged so that each card gets at most maxRounds. A card's first round is never merged, since
// that is the one that cannot be prefetched.
func (j *Job) Add(round Round, count, cards, maxRounds int) {
	for range min(count, cards) {
		j.Rounds = append(j.Rounds, round.repeated(1))
	}
	count -= min(count, cards)
	for waves := min(maxRounds-1, units.CeilDiv(count, cards)); waves > 0; waves-- {
		each := units.CeilDiv(count, waves*cards)
		for range cards {
			if times := min(each, count); times > 0 {
				j.Rounds = append(j.Rounds, round.repeated(float64(times)))
				count -= times
			}
		}
	}
}

func (j *Job) total() (all Round) {
	for _, r := range j.Rounds {
		all = all.Plus(r)
	}
	return all
}

// repeat makes the job stand for several like it.
func (j *Job) repeat(times float64) {
	j.Shared *= times
	for i, r := range j.Rounds {
		j.Rounds[i] = r.repeated(times)
	}
}

// AddHostWork spreads other work of the host's over the rounds, in proportion to the chips' time in each.
func (j *Job) AddHostWork(seconds float64) {
	all := j.total()
	for i, r := range j.Rounds {
		j.Rounds[i].Helps = seconds > all.HostWork
		j.Rounds[i].HostWork += seconds * r.Chips / all.Chips
	}
}

// A limit is the time that one part of a card needs, and that part's name in words for users.
type limit struct {
	seconds float64
	limiter timeline.Limiter
	name    string
}

func onChips(seconds float64) limit  { return limit{seconds, timeline.Chips, "the chips' arithmetic"} }
func inMemory(seconds float64) limit { return limit{seconds, timeline.CardMemory, "the chips' memory"} }
func onRing(seconds float64) limit {
	return limit{seconds, timeline.ChipLinks, "the ring between the chips"}
}
func atPorts(seconds float64) limit { return limit{seconds, timeline.ChipLinks, "the chips' ports"} }
func inTree(seconds float64) limit  { return limit{seconds, timeline.ChipLinks, "the reduction tree"} }

func slowest(limits ...limit) limit {
	return slices.MaxFunc(limits, func(a, b limit) int { return cmp.Compare(a.seconds, b.seconds) })
}

// takes gives the chips the time of the slowest of some parts that work at once.
func (r *Round) takes(limits ...limit) {
	bottleneck := slowest(limits...)
	r.Chips, r.Limiter = bottleneck.seconds, bottleneck.limiter
}

// Seconds returns the time that bytes take at a rate. A rate of 0 is unlimited.
func Seconds[Rate ~float64](bytes float64, rate Rate) float64 {
	return bytes / cmp.Or(float64(rate), math.Inf(1))
}
