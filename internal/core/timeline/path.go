package timeline

import (
	"math/bits"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// A Step is something that happens on a lane, and that takes the sum of its Parts.
type Step struct {
	Subject
	Lane int32
	// Limiter sets the pace of the step's work or, for a message, of its bytes.
	Limiter Limiter
	Start   sim.Time
	Parts   Split
	// Latency is the part of a message's Transfer that does not depend on its size.
	Latency sim.Time
	// Backpressure is the part of its Contention for which its sender was stalled, whichever message it was sending.
	Backpressure sim.Time
	// HeldBy names the ports at which most of the rest starts.
	HeldBy Holdups
}

// A PathStep is a step of a critical path, with the chain before it and that chain's totals. It never changes.
type PathStep struct {
	Step
	End    sim.Time
	Totals Split
	Before *PathStep
	depth  int32
}

// A Holdup is the time for which a port held a message up, and the flow that first had the port meanwhile, or NoFlow.
type Holdup struct {
	Port   int32
	Holder Flow
	Time   sim.Time
}

// Holdups holds the few worst. A new port takes the place of the least, if its wait is the longer.
type Holdups struct {
	worst [3]Holdup
	count int32
}

func (h *Holdups) Add(port int32, time sim.Time, holder Flow) {
	least := 0
	for i, known := range h.All() {
		if known.Port == port {
			h.worst[i].Time += time
			return
		}
		if known.Time < h.worst[least].Time {
			least = i
		}
	}
	if int(h.count) < len(h.worst) {
		least = int(h.count)
		h.count++
	}
	if time >= h.worst[least].Time {
		h.worst[least] = Holdup{port, holder, time}
	}
}

func (h *Holdups) All() []Holdup { return h.worst[:h.count] }

// fullDepth is how many steps a chain keeps whatever their length. After that it keeps only those that reach across a
// multiple of their samplingInterval, which bounds its memory. Totals miss nothing.
const fullDepth = 20000

// samplingInterval is a power of two, and about a fullDepth'th of the time so far.
func (s *PathStep) samplingInterval() sim.Time { return 1 << bits.Len64(uint64(s.End/fullDepth)) }

// Weight returns how many steps of the whole chain this one stands for. It must take some time.
func (s *PathStep) Weight() float64 {
	if s.depth <= fullDepth {
		return 1
	}
	return max(float64(s.samplingInterval())/float64(s.End-s.Start), 1)
}

func (s *PathStep) isKept() bool {
	return s.depth <= fullDepth || s.Start^s.End >= s.samplingInterval()
}

// Then returns the chain with one more step. Any time between them is idle. A nil chain is the start of the run.
func (last *PathStep) Then(step Step) *PathStep {
	next := new(PathStep)
	follow(next, last, &step)
	return next
}

func follow(next, last *PathStep, step *Step) {
	*next = PathStep{Step: *step, End: step.Start, Totals: last.TotalsAt(step.Start), Before: last}
	for part, time := range step.Parts {
		next.Totals[part], next.End = next.Totals[part]+time, next.End+time
	}
	if last != nil {
		next.depth = last.depth + 1
		if !last.isKept() {
			next.Before, next.depth = last.Before, last.depth
		}
	}
}

// TotalsAt returns the chain's totals, with idle time from its end until a time.
func (last *PathStep) TotalsAt(t sim.Time) (totals Split) {
	if last != nil {
		totals, t = last.Totals, t-last.End
	}
	totals[Idle] += t
	return totals
}

// Chain returns the steps that are kept, in order of time, without those that take none.
func (last *PathStep) Chain() (chain []*PathStep) {
	for s := last; s != nil; s = s.Before {
		if s.End > s.Start {
			chain = append(chain, s)
		}
	}
	slices.Reverse(chain)
	return chain
}
