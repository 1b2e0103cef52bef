package timeline

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// A Change gives a Series a new value.
type Change struct {
	At    sim.Time
	Value int64
	// Cause is the channel that a state waits for, where it waits for one.
	Cause int32
}

// A Series is a value that is 0 until its first Change. Several changes may have one time.
type Series []Change

// The values of a series of signals.
const (
	Go = iota
	Stop
)

// A ChannelView is what one virtual channel has done: the states of its two ends, the bytes in the buffer at its far end,
// and the signals that the buffer has sent.
type ChannelView struct{ Sender, Receiver, Fill, Signals Series }

// A CloseView holds what the byte level records beyond spans, in bounded memory.
type CloseView struct {
	// Channels is indexed by lane.
	Channels []ChannelView
	// Every change between From and To is kept, and the last before From of each series. That is the whole run unless IsPartial.
	From, To  sim.Time
	IsPartial bool

	plan Plan
	kept int
}

func NewCloseView(plan Plan, channels int) *CloseView {
	return &CloseView{Channels: make([]ChannelView, channels), To: plan.Duration, plan: plan}
}

// Add appends a change, for now or later, to a series of the view, and reports whether the series has grown by it.
// A run with more changes than the budget keeps the plan's window, from its start and as far as the budget lasts.
func (v *CloseView) Add(s *Series, now sim.Time, c Change) bool {
	if c.At > v.To {
		return false
	}
	if v.kept >= v.plan.Budget && !v.IsPartial {
		v.keepOnlyWindow()
	}
	switch {
	case c.At > v.To:
	case c.At < v.From && len(*s) > 0:
		(*s)[0] = c
	case v.kept >= v.plan.Budget:
		v.To = min(v.To, now)
	default:
		*s = append(*s, c)
		v.kept++
		return true
	}
	return false
}

// Retract removes the change by which a series has just grown, unless it is the value with which the window begins.
func (v *CloseView) Retract(s *Series, at sim.Time) bool {
	last := len(*s) - 1
	if last < 1 || (*s)[last].At != at || at < v.From {
		return false
	}
	*s = (*s)[:last]
	v.kept--
	return true
}

func (v *CloseView) keepOnlyWindow() {
	v.IsPartial, v.From, v.To, v.kept = true, v.plan.From, min(v.plan.To, v.To), 0
	for i := range v.Channels {
		c := &v.Channels[i]
		for _, s := range []*Series{&c.Sender, &c.Receiver, &c.Fill, &c.Signals} {
			end := s.before(v.To + 1)
			*s = slices.Clone((*s)[max(min(s.before(v.From), end)-1, 0):end])
			v.kept += len(*s)
		}
	}
}

// before counts the changes before a time.
func (s Series) before(t sim.Time) int {
	count, _ := slices.BinarySearchFunc(s, t, func(c Change, t sim.Time) int { return cmp.Compare(c.At, t) })
	return count
}

// Periods yields each change of a series whose value holds for some time between From and To, with the time at which it ends.
func (v *CloseView) Periods(s Series) func(yield func(Change, sim.Time) bool) {
	return func(yield func(Change, sim.Time) bool) {
		for i, c := range s {
			end := v.To
			if i+1 < len(s) {
				end = min(end, s[i+1].At)
			}
			if max(c.At, v.From) < end && !yield(c, end) {
				return
			}
		}
	}
}
