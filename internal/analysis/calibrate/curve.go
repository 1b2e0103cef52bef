package calibrate

import (
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/fit"
	"github.com/cutthrough-sim/cutthrough/internal/formats/timings"
)

func pointsOf(all []timings.Timing) []fit.Point {
	points := make([]fit.Point, len(all))
	for i, t := range all {
		points[i] = fit.Point{Bytes: float64(t.Bytes), Seconds: t.Seconds}
	}
	return fit.Thin(points)
}

// A curve is a ping-pong's time by size.
type curve struct {
	segments []fit.Segment
	noise    float64
	// perByte is the time of a byte at the best steady rate.
	perByte float64
	// eagerSegments counts the segments below the eager limit, or is 0 if that is not seen.
	eagerSegments int
}

// newCurve breaks the points into lines. It forces a break above the given size, unless that is negative.
func newCurve(points []fit.Point, above float64) *curve {
	c := &curve{noise: fit.Noise(points)}
	if split := slices.IndexFunc(points, func(p fit.Point) bool { return p.Bytes > above }); split > 0 {
		c.segments, points = fit.Segments(points[:split], c.noise), points[split:]
		c.eagerSegments = len(c.segments)
	}
	c.segments = append(c.segments, fit.Segments(points, c.noise)...)
	// A slope is a bandwidth only where bytes take most of the time. An earlier segment's must be clearly better than the
	// last one's, and its messages too large to pass in one burst of a link whose rate is limited in software.
	const margin = 1.15
	c.perByte = c.segments[len(c.segments)-1].PerByte
	for _, s := range c.segments {
		if s.Last() >= largeMessage/4 && s.PerByte*(s.Last()-s.First()) > s.Fixed && s.PerByte*margin < c.perByte {
			c.perByte = s.PerByte
		}
	}
	return c
}

// useCommonRate gives every segment the best rate, unless its points clearly need a lower one.
func (c *curve) useCommonRate(perByte float64) {
	c.perByte = perByte
	for i, s := range c.segments {
		_, own := fit.Line(s.Points, c.noise)
		if common, misfit := fit.Line(s.Points, c.noise, perByte); s.PerByte < perByte || misfit < own+fit.Penalty(len(s.Points)+8) {
			c.segments[i] = common
		}
	}
}

// jump returns by how much the time rises at the start of a segment, in seconds and as a share.
func jump(segments []fit.Segment, i int) (seconds, share float64) {
	at := math.Sqrt(segments[i-1].Last() * segments[i].First())
	seconds = segments[i].At(at) - segments[i-1].At(at)
	return seconds, seconds / segments[i-1].At(at)
}

// findHandshake takes the steepest rise of at least half the one-way latency for the eager limit.
func (c *curve) findHandshake(all []timings.Timing) {
	steepest := 0.0
	for i := 1; i < len(c.segments); i++ {
		if seconds, share := jump(c.segments, i); seconds > c.segments[0].Fixed/2 && share > steepest {
			c.eagerSegments, steepest = i, share
		}
	}
	if c.eagerSegments > 0 {
		refineBreak(&c.segments[c.eagerSegments-1], &c.segments[c.eagerSegments], all)
	}
}

// refineBreak locates the break between two segments, by giving each timing that thinning left out to the line that explains it.
func refineBreak(below, above *fit.Segment, all []timings.Timing) {
	var between []fit.Point
	for _, t := range all {
		if size := float64(t.Bytes); size > below.Last() && size < above.First() {
			between = append(between, fit.Point{Bytes: size, Seconds: t.Seconds})
		}
	}
	between = fit.Thin(between)
	cut, gain, most := 0, 0.0, 0.0
	for i, p := range between {
		// A timing that is too slow for a line may have been disturbed, and one that is too fast cannot.
		const disturbed = 0.2
		off := func(s *fit.Segment) float64 { return math.Abs(min(math.Log(p.Seconds/s.At(p.Bytes)), disturbed)) }
		gain += off(above) - off(below)
		if gain > most {
			cut, most = i+1, gain
		}
	}
	below.Points, above.Points = slices.Concat(below.Points, between[:cut]), slices.Concat(between[cut:], above.Points)
}

// findEagerLimit returns the size above which a call's time jumps to at least double, or -1.
func findEagerLimit(points []fit.Point) (above float64) {
	segments, steepest := fit.Segments(points, fit.Noise(points)), 1.0
	above = -1
	for i := 1; i < len(segments); i++ {
		if _, share := jump(segments, i); share > steepest {
			above, steepest = segments[i-1].Last(), share
		}
	}
	return above
}

// lineWithin fits a line to the points that lie within a segment's sizes.
func lineWithin(points []fit.Point, s fit.Segment) (line fit.Segment) {
	points = slices.DeleteFunc(slices.Clone(points), func(p fit.Point) bool { return p.Bytes < s.First() || p.Bytes > s.Last() })
	if len(points) > 0 {
		line, _ = fit.Line(points, max(fit.Noise(points), 0.05))
	}
	return line
}
