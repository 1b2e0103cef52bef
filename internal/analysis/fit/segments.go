package fit

import (
	"cmp"
	"math"
	"slices"
)

// A Point is the time for a size.
type Point struct{ Bytes, Seconds float64 }

// A Segment is a straight line through some points, which are in order of size.
type Segment struct {
	Points         []Point
	Fixed, PerByte float64
}

func (s Segment) At(bytes float64) float64 { return s.Fixed + s.PerByte*bytes }
func (s Segment) First() float64           { return s.Points[0].Bytes }
func (s Segment) Last() float64            { return s.Points[len(s.Points)-1].Bytes }

const (
	fewestPoints = 3
	mostPoints   = 160
)

// Thin returns the median point of each size. If those are too many for the search for breaks, it takes medians of neighbours.
func Thin(points []Point) (thinned []Point) {
	points = slices.SortedStableFunc(slices.Values(points), func(a, b Point) int { return cmp.Or(cmp.Compare(a.Bytes, b.Bytes), cmp.Compare(a.Seconds, b.Seconds)) })
	for len(points) > 0 {
		same := 1
		for same < len(points) && points[same].Bytes == points[0].Bytes {
			same++
		}
		thinned = append(thinned, Point{points[0].Bytes, (points[same/2].Seconds + points[(same-1)/2].Seconds) / 2})
		points = points[same:]
	}
	if len(thinned) <= 2*mostPoints {
		return thinned
	}
	for group := range slices.Chunk(slices.Clone(thinned), len(thinned)/mostPoints|1) {
		slices.SortFunc(group, func(a, b Point) int { return cmp.Compare(a.Seconds, b.Seconds) })
		points = append(points, group[len(group)/2])
	}
	return points
}

// Noise estimates the relative deviation of thinned points, from how far each lies off the line between its neighbours.
func Noise(points []Point) float64 {
	var residuals []float64
	for i := 1; i+1 < len(points); i++ {
		before, p, after := points[i-1], points[i], points[i+1]
		share := (p.Bytes - before.Bytes) / (after.Bytes - before.Bytes)
		fromBefore, fromAfter := (1-share)*before.Seconds, share*after.Seconds
		residuals = append(residuals, math.Abs(p.Seconds-fromBefore-fromAfter)/math.Hypot(p.Seconds, math.Hypot(fromBefore, fromAfter)))
	}
	return max(madToDeviation*Median(residuals), leastNoise)
}

// Line fits one segment. If a cost per byte is given, it fits only the fixed cost.
func Line(points []Point, noise float64, perByte ...float64) (_ Segment, misfit float64) {
	s, weights := Segment{Points: points}, slices.Repeat([]float64{1}, len(points))
	const absoluteRounds, trimmedRounds = 8, 2
	for round := range absoluteRounds + trimmedRounds + 1 {
		s.solve(weights, perByte)
		misfit = 0
		for i, p := range points {
			residual := math.Abs(s.At(p.Bytes)/p.Seconds-1) / noise
			misfit += min(residual*residual, outlierCutoff*outlierCutoff)
			weights[i] = 1 / max(residual, 0.5)
			if round >= absoluteRounds {
				weights[i] = 1
				if residual > outlierCutoff {
					weights[i] = 1e-6
				}
			}
		}
	}
	return s, misfit
}

func (s *Segment) solve(weights, perByte []float64) {
	var w, x, y, xx, xy float64
	for i, p := range s.Points {
		weight := weights[i] / (p.Seconds * p.Seconds)
		w, x, y, xx, xy = w+weight, x+weight*p.Bytes, y+weight*p.Seconds, xx+weight*p.Bytes*p.Bytes, xy+weight*p.Bytes*p.Seconds
	}
	switch spread := w*xx - x*x; {
	case perByte != nil:
		s.PerByte = perByte[0]
	case spread > 1e-12*w*xx:
		s.PerByte = max((w*xy-x*y)/spread, 0)
	}
	s.Fixed = max((y-s.PerByte*x)/w, 0)
	if s.Fixed == 0 && perByte == nil {
		s.PerByte = xy / xx
	}
}

// Penalty is the misfit that an extra parameter must remove from a number of points to count as more than chance.
func Penalty(points int) float64 { return 2*math.Log(float64(points)) + 2 }

// Segments cuts thinned points where their line breaks, by dynamic programming.
func Segments(points []Point, noise float64) []Segment {
	type best struct {
		misfit float64
		last   Segment
	}
	upTo := make([]best, len(points)+1)
	for end := 1; end <= len(points); end++ {
		upTo[end].misfit = math.Inf(1)
		for start := 0; start <= end-min(fewestPoints, len(points)); start++ {
			if math.IsInf(upTo[start].misfit, 1) {
				continue
			}
			s, misfit := Line(points[start:end], noise)
			misfit += upTo[start].misfit + 2*Penalty(len(points))
			if misfit < upTo[end].misfit {
				upTo[end] = best{misfit, s}
			}
		}
	}
	var segments []Segment
	for end := len(points); end > 0; end -= len(upTo[end].last.Points) {
		segments = append(segments, upTo[end].last)
	}
	slices.Reverse(segments)
	return segments
}
