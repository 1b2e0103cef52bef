// Package fit finds the costs that explain timings. Errors are relative, no cost is negative, and outliers count for little.
package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Sample is a measured time, with the coefficient of each cost in it.
type Sample struct {
	Terms   []float64
	Seconds float64
}

// Error returns the relative error of the time that some costs predict.
func (s Sample) Error(costs []float64) (share float64) {
	for i, term := range s.Terms {
		share += term * costs[i] / s.Seconds
	}
	return share - 1
}

// Median returns 0 for no values. It leaves their order unchanged.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

const (
	// leastNoise keeps exact timings from making every rounding error an outlier.
	leastNoise = 0.003
	// madToDeviation turns the median absolute deviation into a standard deviation.
	madToDeviation = 1.4826
	// outlierCutoff is how many standard deviations make an outlier.
	outlierCutoff = 3.5
)

// Linear returns the costs and the errors' standard deviation. It minimises the absolute errors, and then refits without the outliers.
func Linear(samples []Sample) (costs []float64, noise float64) {
	const absoluteRounds, trimmedRounds = 25, 3
	weights, errors := slices.Repeat([]float64{1}, len(samples)), make([]float64, len(samples))
	for round := range absoluteRounds + trimmedRounds + 1 {
		costs = nonNegative(samples, weights)
		for i, s := range samples {
			errors[i] = math.Abs(s.Error(costs))
		}
		noise = max(madToDeviation*Median(errors), leastNoise)
		for i, err := range errors {
			switch {
			case round < absoluteRounds:
				weights[i] = 1 / max(err, leastNoise)
			case err > outlierCutoff*noise:
				weights[i] = 1e-9
			default:
				weights[i] = 1
			}
		}
	}
	return costs, noise
}

// nonNegative solves by weighted least squares, and drops the terms whose costs come out negative or undetermined.
func nonNegative(samples []Sample, weights []float64) []float64 {
	count := len(samples[0].Terms)
	scales, used := make([]float64, count), []int{}
	for term := range count {
		for _, s := range samples {
			scales[term] = max(scales[term], s.Terms[term]/s.Seconds)
		}
		if scales[term] > 0 {
			used = append(used, term)
		}
	}
	costs := make([]float64, count)
	for len(used) > 0 {
		a, b := mat.NewDense(len(samples), len(used), nil), mat.NewVecDense(len(samples), nil)
		for i, s := range samples {
			b.SetVec(i, math.Sqrt(weights[i]))
			for j, term := range used {
				a.Set(i, j, b.AtVec(i)*s.Terms[term]/s.Seconds/scales[term])
			}
		}
		var x mat.VecDense
		worst := len(used) - 1
		if len(samples) >= len(used) && x.SolveVec(a, b) == nil && mat.Cond(a, 2) < 1e9 {
			worst = slices.Index(x.RawVector().Data, mat.Min(&x))
			if x.AtVec(worst) >= 0 {
				for j, term := range used {
					costs[term] = x.AtVec(j) / scales[term]
				}
				break
			}
		}
		used = slices.Delete(used, worst, worst+1)
	}
	return costs
}
