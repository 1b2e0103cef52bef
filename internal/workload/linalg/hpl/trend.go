package hpl

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/sample"
)

// A stage's time is fitted to three terms: the largest part of the matrix that a rank updates, which falls in steps as ranks lose
// their blocks; the order of what is left, for the panel and its messages; and a constant, for latency.
const (
	terms         = 3
	fewestWindows = 2 * terms
)

type vector [terms]float64

func (v vector) dot(w vector) (sum float64) {
	for i := range v {
		sum += float64(v[i] * w[i])
	}
	return sum
}

// less returns v - times * w.
func (v vector) less(times float64, w vector) vector {
	for i := range v {
		v[i] -= float64(times * w[i])
	}
	return v
}

// termsOf sums the terms of some stages. Each is 1 at the start of a case.
func (c *caseRun) termsOf(first, last int) (sum vector) {
	largest := func(left, processes int) float64 {
		return float64(owned(left, c.NB, 0, processes)) / float64(owned(c.N, c.NB, 0, processes))
	}
	for stage := first; stage < last; stage++ {
		rows, columns := c.N-c.start(max(stage+1-c.Depth, 0)), c.N-c.start(stage+1)
		sum = sum.less(-1, vector{largest(rows, c.P) * largest(columns, c.Q), float64(columns) / float64(c.N), 1})
	}
	return sum
}

// fit returns the least-squares coefficients, by Gauss-Jordan elimination of the normal equations.
func fit(inputs []vector, outputs []float64) (coefficients vector) {
	var rows [terms]vector
	for n, input := range inputs {
		for i := range rows {
			rows[i] = rows[i].less(-input[i], input)
		}
		coefficients = coefficients.less(-outputs[n], input)
	}
	for i := range rows {
		rows[i][i] *= 1 + 1e-9 // Two terms are alike if one process row or column holds each block.
		for k := range rows {
			if times := rows[k][i] / rows[i][i]; k != i {
				rows[k] = rows[k].less(times, rows[i])
				coefficients[k] -= float64(times * coefficients[i])
			}
		}
	}
	for i := range rows {
		coefficients[i] /= rows[i][i]
	}
	return coefficients
}

// extrapolate returns the seconds of the whole factorisation, and how far off they may be. It goes by the last rank to begin each
// stage: the others may run ahead of that one for longer than a sample lasts, but not for ever.
func (c *caseRun) extrapolate() (seconds, doubt float64) {
	var inputs []vector
	var paces []float64
	var lead, sampled sim.Time
	for _, w := range c.windows {
		from, to, stages := w.marks[w.warmUp], w.marks[len(w.marks)-1], float64(w.last-w.first-w.warmUp)
		inputs, paces = append(inputs, vector{}.less(-1/stages, c.termsOf(w.first+w.warmUp, w.last))), append(paces, (to.Last-from.Last).Seconds()/stages)
		lead, sampled = max(lead, to.Last-to.First), sampled+to.Last-w.marks[0].Last
	}
	// The first window's warm-up is the start of the case itself, which fills the pipeline.
	coefficients, start := fit(inputs, paces), c.windows[0]
	seconds = (start.marks[start.warmUp].Last - c.began).Seconds() + coefficients.dot(c.termsOf(start.warmUp, c.panels))
	misses := make([]float64, len(paces))
	for i, pace := range paces {
		misses[i] = pace - coefficients.dot(inputs[i])
	}
	// The lead of the first rank over the last builds up and drains in a sample as in the whole, but counts for more there.
	fromLead := seconds * workload.Ratio(float64(lead), float64(sampled)) / 2
	return seconds, float64(float64(c.panels)*sample.Margin(misses, len(misses)-terms)) + fromLead
}
