package hpl

import (
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	format "github.com/cutthrough-sim/cutthrough/internal/formats/hpl"
)

// effortOf returns the simulator's work on a part of the program, in messages.
func (r *run) effortOf(t tally) float64 {
	return t.steps + float64(t.payload*r.env.Sampling.EffortPerByte)
}

// solveEffort returns the simulator's work on a block of the back substitution: two messages and two small products in each process row.
func (c *caseRun) solveEffort() float64 { return 2.5 * float64(c.P) }

// A headway follows the mean rank through a case's factorisation. It catches up only when it is asked, so that the ranks need
// only count their stages.
type headway struct {
	*counter
	// ended counts the stages that ranks have ended, and solves the blocks of the back substitution that they have turned to.
	ended, solves int
	// The mean rank has ended so many stages, which did this much. Its next is so far into one of the windows.
	taken            int
	done             tally
	inWindow, offset int
}

// next counts the stage that the mean rank is in, if there is one.
func (h *headway) next() tally {
	if h.inWindow == len(h.windows) {
		return tally{}
	}
	return h.stageOf(h.windows[h.inWindow].first + h.offset)
}

func (h *headway) catchUp(ranks int) {
	for ; h.taken < h.ended/ranks; h.taken++ {
		h.done.add(h.next(), 1)
		if w := h.windows[h.inWindow]; w.first+h.offset+1 < w.last {
			h.offset++
		} else {
			h.inWindow, h.offset = h.inWindow+1, 0
		}
	}
}

func (r *run) Progress() float64 {
	var done, all float64
	for _, c := range r.caseRuns {
		h, ranks := &c.headway, c.P*c.Q
		h.catchUp(ranks)
		all += r.effortOf(c.simulated) + c.solveEffort()*float64(c.solved.last-c.solved.first)
		done += r.effortOf(h.done) + c.solveEffort()*float64(h.solves)/float64(c.P)
		if part := h.ended % ranks; part > 0 {
			done += r.effortOf(h.next()) * float64(part) / float64(ranks)
		}
	}
	return done / all
}

// SoFar gives the rates of the cases that have ended, and that of the one in hand.
func (r *run) SoFar() (text string) {
	best := 0.0
	for i, c := range r.caseRuns {
		if i+1 < len(r.caseRuns) && r.caseRuns[i+1].hasBegun {
			best = max(best, format.Flops(c.N)/c.seconds())
			text = fmt.Sprintf("the best of the first %s was %s", units.Count(i+1, "run"), units.FlopRate(best))
		} else if own := r.rateSoFar(c); own != "" && text != "" {
			return text + "; in the next, " + own
		} else {
			return text + own
		}
	}
	return text
}

func (r *run) rateSoFar(c *caseRun) string {
	flops, seconds, panels := c.paceSoFar(r.env.Now())
	if flops == 0 || seconds == 0 {
		return ""
	}
	// HPL's own count of flops leaves out the triangular solves that every process row repeats.
	rate := flops / c.whole.flops * format.Flops(c.N) / seconds
	return fmt.Sprintf("%s of %s ran at %s; at that rate HPL would take %s, but its rate falls as the matrix shrinks",
		units.Grouped(float64(panels)), units.Count(c.panels, "panel"), units.FlopRate(rate), units.FormatSeconds(format.Flops(c.N)/rate))
}

// paceSoFar sums the stages that the mean rank has ended or, in a sample, those after each warm-up that all ranks have.
func (c *caseRun) paceSoFar(now sim.Time) (flops, seconds float64, panels int) {
	h, ranks := &c.headway, c.P*c.Q
	if c.sampling == nil {
		// Until the look-ahead is full, the stages update next to nothing.
		if h.catchUp(ranks); h.taken <= c.Depth+1 {
			return 0, 0, 0
		}
		return h.done.flops + h.next().flops*float64(h.ended%ranks)/float64(ranks), (now - c.began).Seconds(), min(h.taken, c.panels)
	}
	for _, w := range c.windows {
		for i := w.warmUp + 1; i < len(w.marks) && w.marks[i].Passed == ranks; i++ {
			flops += h.stageOf(w.first + i - 1).flops
			seconds, panels = seconds+(w.marks[i].Last-w.marks[i-1].Last).Seconds(), panels+1
		}
	}
	return flops, seconds, panels
}
