package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Model returns the logarithm of each predicted time over the measured one, given positive values of its parameters.
type Model func(values []float64) ([]float64, error)

const (
	// Errors beyond usualError count only in proportion, so that outliers count for little. It is also the least noise that is assumed.
	usualError = 0.05
	// nudge is the change in a parameter's logarithm that shows its effect. It is down, since a parameter may be at its most.
	nudge = -0.01
	// A parameter is undetermined if its logarithm has a standard deviation above mostDoubt.
	mostDoubt = 0.3
	// pull draws each parameter toward its start, which settles those that nothing else does.
	pull = 0.02
)

// A problem is a model, with the logarithms of its parameters.
type problem struct {
	model             Model
	start, most, logs []float64
	// free lists the parameters that may change.
	free []int
	// err is the model's first.
	err error
}

// Nonlinear fits a model from a start, and keeps each parameter within its most. Parameters that the timings leave in doubt keep their start, one after another, until
// the rest are determined. The model need not be smooth.
func Nonlinear(model Model, start, most []float64) (values []float64, isDetermined []bool, _ error) {
	p := &problem{model: model}
	for i, value := range start {
		p.start, p.most = append(p.start, math.Log(value)), append(p.most, math.Log(most[i]))
	}
	p.logs = slices.Clone(p.start)
	p.scan()
	// One limit may hide another until the rest are right, so those that were in doubt get a second chance.
	if p.settle(); len(p.free) < len(start) {
		p.settle()
	}
	values, isDetermined = slices.Clone(start), make([]bool, len(start))
	for _, i := range p.free {
		values[i], isDetermined[i] = math.Exp(p.logs[i]), true
	}
	return values, isDetermined, p.err
}

// settle fits all parameters, and then does without those that are in doubt.
func (p *problem) settle() {
	p.free = nil
	for i := range p.logs {
		p.free = append(p.free, i)
	}
	for p.err == nil && len(p.free) > 0 {
		p.descend()
		doubts := p.doubts()
		worst := max(slices.Index(doubts, slices.Max(doubts)), 0)
		if doubts[worst] <= mostDoubt {
			return
		}
		p.logs[p.free[worst]] = p.start[p.free[worst]]
		p.free = slices.Delete(p.free, worst, worst+1)
	}
}

// Cost returns what Nonlinear minimises, for a model's errors.
func Cost(errors []float64) (cost float64) {
	for _, err := range errors {
		cost += math.Hypot(err, usualError) - usualError
	}
	return cost
}

func (p *problem) errors(logs []float64) (errors []float64) {
	values := make([]float64, len(logs))
	for i, log := range logs {
		values[i] = math.Exp(log)
	}
	if p.err == nil {
		errors, p.err = p.model(values)
	}
	return errors
}

func (p *problem) cost(logs []float64) float64 {
	cost := Cost(p.errors(logs))
	for i, log := range logs {
		cost += pull * (log - p.start[i]) * (log - p.start[i]) / 2
	}
	return cost
}

func (p *problem) moved(parameter int, by float64) []float64 {
	logs := slices.Clone(p.logs)
	logs[parameter] = min(logs[parameter]+by, p.most[parameter])
	return logs
}

// scan takes the best large step in any one parameter, while that helps much. So it finds those that limit nothing at the start.
func (p *problem) scan() {
	const leastGain = 0.1
	for range p.logs {
		best, least := p.logs, p.cost(p.logs)*(1-leastGain)
		for i := range p.logs {
			for _, doublings := range []float64{-4, -2, -1, 1, 2, 4} {
				logs := p.moved(i, doublings*math.Ln2)
				if cost := p.cost(logs); cost < least {
					best, least = logs, cost
				}
			}
		}
		if slices.Equal(best, p.logs) {
			return
		}
		p.logs = best
	}
}

// linearise returns the curvature of the cost in the free parameters, and its slope downhill, by reweighted least squares.
func (p *problem) linearise() (*mat.SymDense, *mat.VecDense) {
	errors := p.errors(p.logs)
	curvature, downhill := mat.NewSymDense(len(p.free), nil), mat.NewVecDense(len(p.free), nil)
	effects := make([][]float64, len(p.free))
	for j, i := range p.free {
		effects[j] = p.errors(p.moved(i, nudge))
		curvature.SetSym(j, j, pull)
		downhill.SetVec(j, pull*(p.start[i]-p.logs[i]))
	}
	for k := 0; k < len(errors) && p.err == nil; k++ {
		slopes, weight := mat.NewVecDense(len(p.free), nil), 1/math.Hypot(errors[k], usualError)
		for j := range p.free {
			// A jump is no slope.
			if slope := (effects[j][k] - errors[k]) / nudge; math.Abs(slope) < 2 {
				slopes.SetVec(j, slope)
			}
		}
		curvature.SymRankOne(curvature, weight, slopes)
		downhill.AddScaledVec(downhill, -weight*errors[k], slopes)
	}
	return curvature, downhill
}

// descend takes Gauss-Newton steps, each halved until it helps.
func (p *problem) descend() {
	const mostSteps, longestStep, leastGain = 30, 1.0, 1e-4
	cost := p.cost(p.logs)
	for range mostSteps {
		var step mat.VecDense
		if step.SolveVec(p.linearise()) != nil {
			return
		}
		before := cost
		for scale := min(longestStep/mat.Norm(&step, math.Inf(1)), 1); scale > 1e-3 && cost == before; scale /= 2 {
			logs := slices.Clone(p.logs)
			for j, i := range p.free {
				logs[i] = min(logs[i]+scale*step.AtVec(j), p.most[i])
			}
			if tried := p.cost(logs); tried < cost {
				p.logs, cost = logs, tried
			}
		}
		if cost > before-leastGain {
			return
		}
	}
}

// doubts returns the standard deviation of each free parameter's logarithm.
func (p *problem) doubts() []float64 {
	curvature, _ := p.linearise()
	doubts := slices.Repeat([]float64{math.Inf(1)}, len(p.free))
	var inverse mat.Dense
	if inverse.Inverse(curvature) == nil {
		for j := range doubts {
			doubts[j] = math.Sqrt(inverse.At(j, j) * usualError)
		}
	}
	return doubts
}
