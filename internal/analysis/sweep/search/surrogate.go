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

// Where the fit of a surrogate begins, and to which a weak prior draws it. All are assumed.
const (
	usualReach = 1.0
	usualNoise = 1e-3
	leastNoise = 1e-6
)

// A surrogate guesses one figure of a design from those of others. It is a Gaussian process with a Matérn 5/2 kernel.
type surrogate struct {
	axes []axis
	// scales holds the distance over which each axis matters, and then the noise. Each fit begins at the last one's.
	scales []float64

	known [][]int
	posterior
	mean float64
}

// A posterior holds the Cholesky factor of the known designs' correlations, and their figures divided by it.
type posterior struct {
	factor    blas64.Triangular
	whitened  []float64
	variance  float64
	deviation float64 // Twice the negative logarithm of its probability.
}

func newSurrogate(axes []axis) *surrogate {
	return &surrogate{axes: axes, scales: append(slices.Repeat([]float64{usualReach}, len(axes)), usualNoise)}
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

// fit learns figures, and moves each scale a step if that explains them better.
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
			if other := s.solve(centred); other.deviation < s.deviation {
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
	p.deviation = float64(n)*math.Log(p.variance) + math.Pow(math.Log(noise/usualNoise)/4, 2)
	for i := range n {
		p.deviation += 2 * math.Log(p.factor.Data[i*n+i])
	}
	for _, reach := range s.scales[:len(s.axes)] {
		p.deviation += math.Pow(math.Log(reach/usualReach), 2)
	}
	return p
}

func (p *posterior) whiten(vector []float64) {
	blas64.Trsv(blas.NoTrans, p.factor, blas64.Vector{N: len(vector), Inc: 1, Data: vector})
}

// guess returns the mean and the standard deviation of a design's figure.
func (s *surrogate) guess(design []int) (mean, spread float64) {
	links := make([]float64, len(s.known))
	for i, other := range s.known {
		links[i] = s.correlation(design, other)
	}
	s.whiten(links)
	unexplained := max(1+s.scales[len(s.axes)]-floats.Dot(links, links), leastNoise)
	return s.mean + floats.Dot(links, s.whitened), math.Sqrt(s.variance * unexplained)
}

// logChanceBelow returns the logarithm of the probability that a design's figure is below zero.
func (s *surrogate) logChanceBelow(design []int) float64 {
	mean, spread := s.guess(design)
	z := mean / spread
	if z > farOut {
		return -z*z/2 - math.Log(z*math.Sqrt(2*math.Pi))
	}
	return math.Log(distuv.UnitNormal.CDF(-z))
}

// logGain returns the logarithm of how far a design's figure is expected to be below the best, counting 0 for above.
func (s *surrogate) logGain(design []int, best float64) float64 {
	mean, spread := s.guess(design)
	z := (mean - best) / spread
	if z > farOut {
		return math.Log(spread) - z*z/2 - math.Log(z*z*math.Sqrt(2*math.Pi))
	}
	return math.Log(spread * (distuv.UnitNormal.Prob(z) - z*distuv.UnitNormal.CDF(-z)))
}

// farOut is the number of standard deviations beyond which the tails' leading terms stand in, since they underflow.
const farOut = 20
