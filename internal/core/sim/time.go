package sim

import (
	"math"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// Time is an instant or a duration, in picoseconds.
type Time int64

const (
	Nanosecond  Time = 1000
	Microsecond      = 1000 * Nanosecond
	Millisecond      = 1000 * Microsecond
	Second           = 1000 * Millisecond

	// Horizon is the last instant that a run may reach, after about 26 days. It leaves room to add a few durations
	// to an instant without wrapping, so that the engine alone has to check for overflow.
	Horizon Time = 1 << 61
	// Never is later than any event.
	Never Time = math.MaxInt64
)

// FromSeconds rounds to the picosecond. What is too long becomes a time just past the horizon.
func FromSeconds(seconds float64) Time {
	ps := float64(seconds*float64(Second)) + 0.5
	if !(ps <= float64(Horizon)) {
		return Horizon + 1
	}
	return Time(ps)
}

func (t Time) Seconds() float64 { return float64(t) / float64(Second) }

func (t Time) String() string { return units.FormatSeconds(t.Seconds()) }

// Exact spells a time so that it reads back unchanged.
func (t Time) Exact() string {
	names := []string{"ps", "ns", "us", "ms", "s"}
	for ; t%1000 == 0 && len(names) > 1; t /= 1000 {
		names = names[1:]
	}
	return strconv.FormatInt(int64(t), 10) + " " + names[0]
}

// Pace is the time that one byte takes, in picoseconds. It is seldom whole: 56 Gb/s is 142.857.
type Pace float64

func PaceOf(bandwidth units.Bandwidth) Pace { return Pace(float64(Second) / float64(bandwidth)) }

// For returns the time that so many bytes take. It does not check for overflow: see Fits.
func (p Pace) For(bytes int64) Time {
	// The inner conversion forbids a fused multiply-add, whose rounding would differ between processors.
	return Time(float64(float64(bytes)*float64(p)) + 0.5)
}

// Fits reports whether so many bytes take less than the horizon.
func (p Pace) Fits(bytes int64) bool { return float64(bytes)*float64(p) < float64(Horizon) }

// BytesIn returns the fewest bytes that last for t.
func (p Pace) BytesIn(t Time) int64 {
	const roundingError = 1e-6
	return int64(min(math.Ceil(float64(t)/float64(p)-roundingError), float64(Horizon)))
}
