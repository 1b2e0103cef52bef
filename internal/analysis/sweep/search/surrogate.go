package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A surrogate's fit begins at these values, and a weak prior draws it toward them. All are assumed.
const (
	priorLengthScale = 1.0
	priorNoise       = 1e-3
	leastNoise       = 1e-6
)

// A surrogate predicts one figure of a design from those of others. It is a Gaussian process with a Matérn 5/2 covariance.
type surrogate struct {
	axes []axis
	// scales holds the length scale of each axis, and then the noise. Each fit starts from the previous fit's.
	scales []float64

	known [][]int
	posterior
	mean float64
}

// A posterior holds the Cholesky factor of the known designs' correlations, and their figures divided by it.
type posterior struct {
	factor   blas64.Triangular
	whitened []float64
	variance float64
	deviance float64 // Twice the negative logarithm of its probability.
}

func newSurrogate(axes []axis) *surrogate {
	return &surrogate{axes: axes, scales: append(slices.Repeat([]float64{priorLengthScale}, len(axes)), priorNoise)}
}

func (s *surrogate) correlation(a, b []int) float64 {
	sum := 0.0
	for i := range s.axes {
		d := s.axes[i].distance(a[i], b[i]) / s.scales[i]
		sum += d * d
	}
	r := math.Sqrt(5 * sum)
	return (1 + r + r*r/3) * math.Exp(-r)
}

// fit conditions the process on the known figures, and moves each scale a step if that explains them better.
func (s *surrogate) fit(known [][]int, figures []float64) {
	s.known, s.mean = known, stat.Mean(figures, nil)
	centred := slices.Clone(figures)
	floats.AddConst(-s.mean, centred)
	s.posterior = s.solve(centred)
	for i, before := range s.scales {
		step := 1.6
		if i == len(s.axes) {
			step = 5
		}
		for _, factor := range []float64{step, 1 / step} {
			s.scales[i] = max(before*factor, leastNoise)
			if other := s.solve(centred); other.deviance < s.deviance {
				s.posterior = other
				break
			}
			s.scales[i] = before
		}
	}
}

func (s *surrogate) solve(centred []float64) (p posterior) {
	n, noise := len(centred), s.scales[len(s.axes)]
	matrix := blas64.Symmetric{N: n, Stride: n, Uplo: blas.Lower, Data: make([]float64, n*n)}
	for i, a := range s.known {
		for j, b := range s.known[:i] {
			matrix.Data[i*n+j] = s.correlation(a, b)
		}
		matrix.Data[i*n+i] = 1 + noise
	}
	p.factor, _ = lapack64.Potrf(matrix) // The noise keeps it positive definite.
	p.whitened = slices.Clone(centred)
	p.whiten(p.whitened)
	p.variance = max(floats.Dot(p.whitened, p.whitened)/float64(n), 1e-200)
	p.deviance = float64(n)*math.Log(p.variance) + math.Pow(math.Log(noise/priorNoise)/4, 2)
	for i := range n {
		p.deviance += 2 * math.Log(p.factor.Data[i*n+i])
	}
	for _, lengthScale := range s.scales[:len(s.axes)] {
		p.deviance += math.Pow(math.Log(lengthScale/priorLengthScale), 2)
	}
	return p
}

func (p *posterior) whiten(vector []float64) {
	blas64.Trsv(blas.NoTrans, p.factor, blas64.Vector{N: len(vector), Inc: 1, Data: vector})
}

// predict returns the mean and the standard deviation of a design's figure.
func (s *surrogate) predict(design []int) (mean, stdDev float64) {
	correlations := make([]float64, len(s.known))
	for i, other := range s.known {
		correlations[i] = s.correlation(design, other)
	}
	s.whiten(correlations)
	unexplained := max(1+s.scales[len(s.axes)]-floats.Dot(correlations, correlations), leastNoise)
	return s.mean + floats.Dot(correlations, s.whitened), math.Sqrt(s.variance * unexplained)
}

// logProbabilityNegative returns the logarithm of the probability that a design's figure is below zero.
func (s *surrogate) logProbabilityNegative(design []int) float64 {
	mean, stdDev := s.predict(design)
	z := mean / stdDev
	if z > tailCutoff {
		return -z*z/2 - math.Log(z*math.Sqrt(2*math.Pi))
	}
	return math.Log(distuv.UnitNormal.CDF(-z))
}

// logExpectedImprovement returns the logarithm of how far a design's figure is expected to be below the best, where any figure above counts as 0.
func (s *surrogate) logExpectedImprovement(design []int, best float64) float64 {
	mean, stdDev := s.predict(design)
	z := (mean - best) / stdDev
	if z > tailCutoff {
		return math.Log(stdDev) - z*z/2 - math.Log(z*z*math.Sqrt(2*math.Pi))
	}
	return math.Log(stdDev * (distuv.UnitNormal.Prob(z) - z*distuv.UnitNormal.CDF(-z)))
}

// tailCutoff is the number of standard deviations beyond which the normal tails would underflow, and their leading terms are used.
const tailCutoff = 20
