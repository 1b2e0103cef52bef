package gpu

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// An Attention is one fused kernel of attention, in 16 bits.
type Attention struct {
	Batch, Queries, Keys, Heads, KVHeads, HeadSize int
	IsCausal, IsBackward                           bool
	// Kernel is flash1, flash-triton, flash2 or flash-te.
	Kernel string
}

// kernels gives the assumed share of the 16-bit peak that each generation reaches.
var kernels = map[string]float64{"flash1": 0.3, "flash-triton": 0.4, "flash2": 0.5, "flash-te": 0.6}

// Attention returns the seconds of a fused kernel of attention.
func (d *Device) Attention(a Attention) float64 {
	const tile = 128
	rows, columns := math.Ceil(float64(a.Queries)/tile), math.Ceil(float64(a.Keys)/tile)
	pairs := rows * columns
	if a.IsCausal {
		diagonal := min(rows, columns)
		pairs -= diagonal * (diagonal - 1) / 2
	}
	flops := 4 * tile * tile * pairs * float64(a.Batch*a.Heads*a.HeadSize)
	if a.IsBackward {
		flops *= 2.5
	}
	return leastKernel + flops/(kernels[a.Kernel]*d.Peak(model.FP16))
}
