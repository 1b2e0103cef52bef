// Package gpu prices a GPU's kernels by their shape. A price is the GPU's time in a long run, without the host's launch.
package gpu

import "github.com/cutthrough-sim/cutthrough/internal/model"

const (
	// leastKernel is the seconds of a kernel that does nothing. It is assumed, as is the next.
	leastKernel = 2.5e-6
	// streaming is the share of the memory's nominal bandwidth that a kernel reaches.
	streaming = 0.85
)

// A Device prices the kernels of one kind of GPU. It never changes.
type Device struct{ spec *model.GPU }

// New takes an accelerator whose chips are GPUs.
func New(a *model.Accelerator) *Device { return &Device{a.GPU} }

// Peak returns the nominal flop/s of dense products, or 0 if the GPU lacks the precision.
func (d *Device) Peak(p model.Precision) float64 { return float64(d.spec.Peak.Of(p)) }

// Elementwise returns the seconds of one kernel that reads and writes so many bytes in all.
func (d *Device) Elementwise(bytes float64) float64 { return leastKernel + d.moving(bytes) }

// Roofline returns the seconds of a kernel of unknown shape.
func (d *Device) Roofline(flops, bytes float64, p model.Precision) float64 {
	if flops == 0 {
		return d.Elementwise(bytes)
	}
	return leastKernel + max(flops/(d.Peak(p)*d.spec.Sustained), d.moving(bytes))
}

func (d *Device) moving(bytes float64) float64 {
	return bytes / (streaming * float64(d.spec.MemoryBandwidth))
}
