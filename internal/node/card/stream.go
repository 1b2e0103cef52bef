package card

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/kernel/vliw"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// CanStream reports whether a machine has cards that run a stream program's kernels.
func CanStream(a *model.Accelerator) bool { return a != nil && a.Cards > 0 && a.Pipelines == nil }

// ScheduleStream schedules a kernel whose every element has records of its own. A generic chip has no schedule.
func ScheduleStream(a *model.Accelerator, g *kernel.Graph) (*vliw.Schedule, error) {
	if a.SIMD == nil {
		return nil, nil
	}
	var use vliw.Use
	for input := range g.Inputs {
		use.Resident = append(use.Resident, input)
	}
	return vliw.ForElement(g, a.SIMD, use)
}

// Lanes returns how many records a card works on at once.
func Lanes(a *model.Accelerator) int {
	if a.SIMD == nil {
		return 1
	}
	return a.Chips * a.SIMD.Blocks * a.SIMD.Elements
}

// A Batch is a kernel's work on so many records. It takes words from the card's memory, and puts words there.
type Batch struct {
	*kernel.Graph
	Schedule         *vliw.Schedule
	Records, In, Out int
}

// A Limit is the time that one part needs, and its name in words for users.
type Limit struct {
	Seconds float64
	Name    string
}

func Slowest(limits ...Limit) Limit {
	return slices.MaxFunc(limits, func(a, b Limit) int { return cmp.Compare(a.Seconds, b.Seconds) })
}

// Time returns that of a card's chips, and names what sets it.
func (b Batch) Time(a *model.Accelerator) Limit {
	bytes := float64(b.In+b.Out) * float64(a.Word)
	if g := a.Generic; g != nil {
		chips := float64(a.Chips)
		return Slowest(Limit{float64(b.Flops()*b.Records) / (float64(g.Peak) * g.Kernel) / chips, "the chips' arithmetic"},
			Limit{Seconds(bytes, g.MemoryBandwidth) / chips, "the chips' memory"})
	}
	// In a turn each element gets a record. The busiest chip and block have these shares of a turn's words.
	s, cycle, turns := a.SIMD, a.SIMD.Cycle.Seconds(), ceiling(b.Records, Lanes(a))
	share := func(parts int) float64 {
		return float64(ceiling(b.Records, parts)) / float64(b.Records) / float64(turns)
	}
	moving := Slowest(
		Limit{Seconds(bytes*share(a.Chips), s.Port), "the chips' ports"},
		Limit{float64(b.In+b.Out) * share(a.Chips*s.Blocks) * cycle, "the blocks' memories"},
		Limit{float64(b.Out) * share(a.Chips) / s.TreeRate * cycle, "the reduction tree"})
	working := Limit{float64(b.Schedule.Interval) * cycle, "its interval, which is set by " + b.Schedule.Bound}
	alone, pace := moving.Seconds+float64(float64(b.Schedule.Length)*cycle), Slowest(working, moving)
	// Records can come and go beside the arithmetic only if an element has room for a second set.
	if b.Schedule.MemoryWords+2*(b.In+b.Out)/b.Records > s.MemoryWords {
		pace.Seconds = alone
	}
	// The tree adds up the blocks' totals, for one element of each after another.
	drain := float64(s.Latency*bits.Len(uint(s.Blocks-1))) + float64(len(b.Totals)*s.Elements)/s.TreeRate
	return Limit{alone + float64(float64(turns-1)*pace.Seconds) + float64(drain*cycle), pace.Name}
}

// A Strip is some records' way through a card.
type Strip struct {
	// In and Out are the words that cross the bus, and Chips the seconds of the kernels.
	In, Out int
	Chips   float64
	// Loads and Stores are the bytes that the host's memory moves before and after.
	Loads, Stores float64
}

// StreamJob deals strips to so many cards, and goes through them so many times, which need not be whole. The host
// loads a card's next strip while that works on the one before; it must load so many bytes before the job begins.
func StreamJob(a *model.Accelerator, strips []Strip, cards int, times float64) (job Job, first float64) {
	// Beyond so many copies, filling and draining the pipeline no longer matter.
	const mostCopies = 8
	copies, word := min(math.Ceil(times), mostCopies), float64(a.Word)
	strips, times = slices.Repeat(strips, int(copies)), times/copies
	job.Label = "running kernels"
	for i, s := range strips {
		r := Round{In: float64(s.In) * word, Chips: s.Chips, Out: float64(s.Out) * word}
		if a.Chips > 1 {
			r.Chips = max(r.Chips, Seconds(max(r.In, r.Out), a.Ring))
		}
		// A result comes into the host's memory, and is read there.
		if r.Intake = r.Out + r.Out + s.Stores; i+cards < len(strips) {
			r.Intake += strips[i+cards].Loads
		}
		if job.Rounds = append(job.Rounds, r.Repeated(times)); i < cards {
			first += float64(s.Loads * times)
		}
	}
	return job, first
}
