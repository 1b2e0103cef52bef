// Package gpu prices a GPU's kernels by their shape. A price is the GPU's time in a long run, without the host's launch.
//
// The constants here are the same for every GPU. Those marked fitted come from half of the products and half of the attention
// kernels that NVIDIA measured for its aiconfigurator; the tests say which half, and give the errors on the other.
//
// Conversions to float64 forbid fused multiply-adds, whose rounding would differ between processors.
package gpu

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/model"
)

const (
	// leastKernel is the seconds of a kernel that does next to nothing. It is fitted.
	leastKernel = 2.9e-6
	// streaming is the share of the memory's nominal bandwidth that an elementwise kernel reaches. It is assumed.
	streaming = 0.85
	// A flop takes energy in proportion to the bytes of an operand plus this, for the sum, which is always wide. It is fitted.
	summingBytes = 0.29
)

// A Device prices the kernels of one kind of GPU. It never changes.
type Device struct {
	spec            *model.GPU
	multiprocessors float64
}

// New takes an accelerator whose chips are GPUs.
func New(a *model.Accelerator) *Device { return &Device{a.GPU, float64(a.GPU.Multiprocessors)} }

// Peak returns the nominal flop/s of dense products, or 0 if the GPU lacks the precision.
func (d *Device) Peak(p model.Precision) float64 { return float64(d.spec.Peak.Of(p)) }

// sustained returns the flop/s of the largest products. The power limit sets it, so narrower numbers gain only what they save in energy.
func (d *Device) sustained(p model.Precision) float64 {
	if isWide(p) {
		return d.spec.DGEMM * d.Peak(p)
	}
	// A chip that gives a precision more than its usual multiple of the 16-bit peak is assumed to gain the root of that.
	extra := math.Sqrt(max(d.Peak(p)/d.Peak(model.FP16)/math.Exp2(math.Round(math.Log2(2/p.Bytes()))), 1))
	return min(d.spec.Products*d.throttled(model.FP16)*extra*(2+summingBytes)/(p.Bytes()+summingBytes), d.Peak(p))
}

// throttled returns the peak at the clock rate of a long run.
func (d *Device) throttled(p model.Precision) float64 {
	if isWide(p) {
		return d.Peak(p)
	}
	return d.spec.LongRun * d.Peak(p)
}

func isWide(p model.Precision) bool { return p == model.FP64 || p == model.FP32 }

// Elementwise returns the seconds of one kernel that reads and writes so many bytes in all.
func (d *Device) Elementwise(bytes float64) float64 { return leastKernel + d.moving(bytes, streaming) }

// Roofline returns the seconds of a kernel of unknown shape.
func (d *Device) Roofline(flops, bytes float64, p model.Precision) float64 {
	if flops == 0 {
		return d.Elementwise(bytes)
	}
	return max(leastKernel+flops/d.sustained(p), d.Elementwise(bytes))
}

// moving returns the seconds that bytes take at a share of the memory's bandwidth.
func (d *Device) moving(bytes, share float64) float64 {
	return bytes / (share * float64(d.spec.MemoryBandwidth))
}
