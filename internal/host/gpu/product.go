package gpu

import (
	"cmp"
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A Product is Batch products of an M x K matrix and a K x N one, in one kernel. The operands are already in its precision.
type Product struct {
	Batch, M, N, K int
	Precision      model.Precision
	// ResultBytes is the size of a number of the result. 0 stands for 2 bytes, or the precision's size if that is more.
	ResultBytes float64
	// Accumulates is set if the result is added to what is in memory.
	Accumulates bool
}

// tiles are the shapes of result that a multiprocessor takes on, with the assumed share of its peak that each reaches.
var tiles = []struct{ rows, columns, share float64 }{{128, 256, 0.92}, {256, 128, 0.92}, {128, 128, 0.85}, {64, 128, 0.65}, {128, 64, 0.65}, {64, 64, 0.5}}

// prologue is the assumed cost of starting and ending a tile, in steps along K.
const prologue = 128

// Product returns the seconds of a product, with the best tile and the best split along K.
func (d *Device) Product(p Product) float64 {
	batch, m, n, k, units := float64(max(p.Batch, 1)), float64(p.M), float64(p.N), float64(p.K), float64(d.spec.Multiprocessors)
	result := batch * m * n * cmp.Or(p.ResultBytes, max(p.Precision.Bytes(), 2))
	if p.Accumulates {
		result *= 2
	}
	best := math.Inf(1)
	for _, t := range tiles {
		for split := 1.0; split <= 16; split *= 2 {
			waves := math.Ceil(batch * math.Ceil(m/t.rows) * math.Ceil(n/t.columns) * split / units)
			tile := 2 * t.rows * t.columns * (k/split + prologue) * units / (t.share * d.Peak(p.Precision))
			best = min(best, waves*tile+d.moving(8*batch*m*n*(split-1)))
		}
	}
	return max(leastKernel+best, d.Roofline(2*batch*m*n*k, batch*(m+n)*k*p.Precision.Bytes()+result, p.Precision))
}
