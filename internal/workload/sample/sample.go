// Package sample holds what the workloads share that simulate a part of a long, regular run, and extrapolate the rest.
//
// The simulator's clock runs only through the sample. The workload adds the time that it has skipped to its ranks' ends, and has
// the machine's counters scaled, so that everything after it sees the figures of a whole run. Only the critical path and the
// chart keep the simulator's clock, and [Sample.Periods] relates the two.
package sample

import (
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A Policy tells a workload whether it may sample its run. The zero value forbids that.
type Policy struct {
	// IsForced asks for a sample even of a run that would be quick.
	IsAllowed, IsForced bool
	// LeastSpan is the simulated time that a sample needs to meet a fair share of the machine's noise.
	LeastSpan sim.Time
	// EffortPerByte is the simulator's work on a byte of payload, where that on a message is 1.
	EffortPerByte float64
	// Scale multiplies all that the machine has counted so far: what its processors did, and what its network carried.
	Scale func(work, traffic float64)
}

// A Sample says what part of a run was simulated.
type Sample struct {
	// Simulated of the run's Total steps or panels were. Unit is "step" or "panel".
	Unit      string `json:"unit"`
	Simulated int    `json:"simulated"`
	Total     int    `json:"total"`
	// Error estimates how far the run's time may be from that of the run simulated whole, as a share of it.
	Error float64 `json:"relative_error"`
	// Duration is the sample's own length.
	Duration sim.Time `json:"-"`
	// Periods are in order, and together stand for the whole run. What lies between them is warm-up, and stands for nothing.
	Periods []Period `json:"-"`
}

func (s *Sample) String() string {
	return fmt.Sprintf("%s of %s were simulated and the rest extrapolated, with an estimated error of up to %s",
		units.Grouped(float64(s.Simulated)), units.Count(s.Total, s.Unit), Percent(s.Error))
}

// Warning is for a study that shows no run's own summary.
func (s *Sample) Warning() string {
	return "the run was sampled: " + s.String() + "; --set sampling=off simulates it whole"
}

// Percent writes an error to two digits.
func Percent(share float64) string { return units.FormatExact(units.Round(100*share, 2)) + "%" }

// A Period is a time on the simulator's clock, which StandsFor so much of the whole run.
type Period struct{ From, To, StandsFor sim.Time }

// Verbatim returns a period that stands only for itself.
func Verbatim(from, to sim.Time) Period { return Period{from, to, to - from} }

// Weight returns how much of the whole run a picosecond of the period stands for.
func (p Period) Weight() float64 { return float64(p.StandsFor) / float64(max(p.To-p.From, 1)) }

// Weight returns the mean weight of the time between two instants.
func (s *Sample) Weight(from, to sim.Time) (mean float64) {
	for _, p := range s.Periods {
		if overlap := min(to, p.To) - max(from, p.From); overlap > 0 {
			mean += float64(p.Weight() * (float64(overlap) / float64(to-from)))
		}
	}
	return mean
}

// LeastError is the error that is allowed for in any extrapolation, since no sample can show that the rest holds no surprise.
const LeastError = 0.001
