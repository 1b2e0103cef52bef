package blame

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
)

// A history says whom a wait is charged to, as segments in order. The first has no beginning.
type history []segment

// A segment ends at a time. Its root is the channel at the end of the chain, which a flow holds.
type segment struct {
	end  sim.Time
	root int32
	flow timeline.Flow
}

// fullSRAM stands for the flow of a segment whose root leads to a host that has no room.
var fullSRAM = timeline.Flow{Src: -2, Dst: -2}

func (h *history) add(s segment) {
	if last := len(*h) - 1; last < 0 || s.end > (*h)[last].end && (s.root != (*h)[last].root || s.flow != (*h)[last].flow) {
		*h = append(*h, s)
	} else {
		(*h)[last].end = max((*h)[last].end, s.end)
	}
}

// forget drops what has ended by a time, once that is worth moving the rest for.
func (h *history) forget(until sim.Time) {
	if half := len(*h) / 2; half > 1 && (*h)[half].end <= until {
		*h = (*h)[:copy(*h, (*h)[h.after(until):])]
	}
}

// after returns the index of the first segment that ends after a time.
func (h history) after(t sim.Time) int {
	low, high := 0, len(h)
	for low < high {
		if middle := (low + high) / 2; h[middle].end <= t {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// visit goes through the segments between two times, cut to fit, and returns how far they reach.
func (h history) visit(from, to sim.Time, visit func(start sim.Time, s segment)) sim.Time {
	for i := h.after(from); i < len(h) && from < to; i++ {
		s := h[i]
		s.end = min(s.end, to)
		visit(from, s)
		from = s.end
	}
	return from
}
