package training

import "github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"

// A kernelKind is one of the parts into which computing is split.
type kernelKind uint8

const (
	products kernelKind = iota
	attention
	elementwise
	optimizer
	recomputation
	kernelKinds
)

var kernelNames = [kernelKinds]struct{ key, words string }{
	{"products", "matrix products"}, {"attention", "attention"}, {"elementwise", "elementwise kernels"}, {"optimizer", "the optimizer"}, {"recomputation", "recomputation"},
}

// kernelTimes holds seconds by kind of kernel.
type kernelTimes [kernelKinds]float64

func (k *kernelTimes) add(other kernelTimes, times float64) {
	for kind := range k {
		k[kind] += other[kind] * times
	}
}

// A call is a collective in one of a rank's groups. Its zero value is none.
type call struct {
	group groupKind
	op    nccl.Op
	bytes float64
}

// A step is some kernels, a call, or both side by side.
type step struct {
	seconds float64
	call    call
}

// A pass is what one GPU does for one micro-batch in one part of the model, in one direction. Each step waits for the one before.
type pass struct {
	steps []step
	work  kernelTimes
	// operations counts those that the host issues, other than calls.
	operations float64
	calls      int
}

// run adds kernels that the host issues in so many operations.
func (p *pass) run(kind kernelKind, seconds, operations float64) {
	p.work[kind] += seconds
	p.operations += operations
	if last := len(p.steps) - 1; last >= 0 && p.steps[last].call == (call{}) {
		p.steps[last].seconds += seconds
	} else {
		p.steps = append(p.steps, step{seconds: seconds})
	}
}

// wait adds a call that the kernels wait for, unless it is none.
func (p *pass) wait(c call) {
	if c != (call{}) {
		p.steps, p.calls = append(p.steps, step{call: c}), p.calls+1
	}
}

// runBeside adds kernels that run while a call does.
func (p *pass) runBeside(c call, kind kernelKind, seconds, operations float64) {
	if c == (call{}) {
		p.run(kind, seconds, operations)
		return
	}
	p.work[kind] += seconds
	p.operations += operations
	p.steps, p.calls = append(p.steps, step{seconds, c}), p.calls+1
}

// repeat adds all of another pass, as recomputation.
func (p *pass) repeat(other *pass) {
	p.steps, p.operations, p.calls = append(p.steps, other.steps...), p.operations+other.operations, p.calls+other.calls
	for _, seconds := range other.work {
		p.work[recomputation] += seconds
	}
}
