package sample

import "github.com/cutthrough-sim/cutthrough/internal/core/sim"

// A Mark is a point in a program, with the times at which the ranks pass it.
type Mark struct {
	First, Last sim.Time
	Passed      int
	// delays sums the times after First.
	delays float64
}

// Pass notes one more rank.
func (m *Mark) Pass(now sim.Time) {
	if m.Passed == 0 {
		m.First = now
	}
	m.Last, m.Passed, m.delays = now, m.Passed+1, m.delays+(now-m.First).Seconds()
}

// A Clock reads a mark, in seconds. In a steady run all three advance at one pace, so their differences show how far a run is from
// steady. The mean has the least noise.
type Clock func(Mark) float64

func Leader(m Mark) float64 { return m.First.Seconds() }
func Mean(m Mark) float64   { return m.First.Seconds() + m.delays/float64(m.Passed) }
func Tail(m Mark) float64   { return m.Last.Seconds() }
