package calibrate

import (
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/fit"
	"github.com/cutthrough-sim/cutthrough/internal/formats/timings"
)

// A burst is what a link whose rate is limited by a token bucket lets through at once.
type burst struct{ bytes, perByte float64 }

// findBurst looks for a ping-pong that beats the rate of back-to-back messages. The burst has 0 bytes if there is none.
func findBurst(pingPong []fit.Point, backToBack []timings.Timing) (b burst) {
	const margin, fewest = 0.8, 2
	b.perByte = bestPerByte(slices.DeleteFunc(pointsOf(backToBack), func(p fit.Point) bool { return p.Bytes < largeMessage }))
	var gains []float64
	faster := 0
	for _, p := range pingPong {
		if p.Seconds < margin*p.Bytes*b.perByte {
			faster++
		}
		if p.Bytes < largeMessage/4 && p.Seconds < p.Bytes*b.perByte && !b.limitsRoundTrip(p) {
			gains = append(gains, p.Bytes-(p.Seconds-pingPong[0].Seconds)/b.perByte)
		}
	}
	// Large messages must agree, or else the back-to-back benchmark is simply slower.
	if last := len(pingPong) - 1; faster >= fewest && gains != nil && pingPong[last].Seconds > 0.95*pingPong[last].Bytes*b.perByte {
		// A message that is smaller than the burst gains less.
		slices.Sort(gains)
		b.bytes = math.Round(fit.Median(gains[len(gains)/2:]))
	}
	return b
}

// limitsRoundTrip reports whether a round trip lasts only as long as the bucket takes to fill again.
func (b burst) limitsRoundTrip(p fit.Point) bool { return 2*p.Seconds < 1.15*p.Bytes*b.perByte }

// without returns the timings that a link without a token bucket would have given.
func (b burst) without(all []timings.Timing) (plain []timings.Timing) {
	for _, t := range all {
		if size := float64(t.Bytes); b.bytes == 0 || !b.limitsRoundTrip(fit.Point{Bytes: size, Seconds: t.Seconds}) {
			t.Seconds += min(size, b.bytes) * b.perByte
			plain = append(plain, t)
		}
	}
	return plain
}
