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

// These are fitted.
const (
	// issuing is the share of its peak that a multiprocessor reaches in the middle of a large tile, if the power allows.
	// A GPU whose large products are stated to reach more keeps that.
	issuing = 0.89
	// fullReuse is how often a tile must use each operand that it loads, for its loads to keep up with its arithmetic.
	fullReuse = 58
	// prologueBytes is the cost of starting a tile, as a further length along K.
	prologueBytes = 172
	// exposedResult is the share of the result's traffic that no arithmetic hides.
	exposedResult = 0.5
	// tiling is the share of the memory's nominal bandwidth that a product reaches.
	tiling = 0.75
)

// tiles are the shapes of result that a multiprocessor may take on.
var tiles = [...]struct{ rows, columns float64 }{{128, 256}, {256, 128}, {128, 128}, {64, 128}, {128, 64}, {64, 64}}

const (
	// largeTiles counts the first of those. Libraries keep to them if they fill a wave, even where smaller ones would be faster.
	largeTiles = 2
	// mostSplits bounds the parts into which a long K is cut, to give more multiprocessors a tile. Once large tiles fill a wave, a part
	// is at least leastPart long, which is fitted.
	mostSplits, leastPart = 16, 2048
)

// Product returns the seconds of a product, which the slowest of its tiles, its energy and its memory traffic sets.
func (d *Device) Product(p Product) float64 {
	return leastKernel + max(d.inTiles(p), p.flops()/d.sustained(p.Precision), d.inMemory(p))
}

// IsMemoryBound reports whether a product's bytes take longer than its flops.
func (d *Device) IsMemoryBound(p Product) bool {
	return d.inMemory(p) > p.flops()/d.sustained(p.Precision)
}

func (p Product) batch() float64   { return float64(max(p.Batch, 1)) }
func (p Product) results() float64 { return p.batch() * float64(p.M) * float64(p.N) }
func (p Product) flops() float64   { return 2 * p.results() * float64(p.K) }

func (p Product) resultTraffic() float64 {
	bytes := float64(p.results() * cmp.Or(p.ResultBytes, p.Precision.ResultBytes()))
	if p.Accumulates {
		return bytes + bytes
	}
	return bytes
}

func (d *Device) inMemory(p Product) float64 {
	return d.moving(float64(p.batch()*float64(p.M+p.N)*float64(p.K)*p.Precision.Bytes())+p.resultTraffic(), tiling)
}

// inTiles returns the seconds with the tile and the split along K that a library would choose. The multiprocessors take tiles in waves, and a tile
// or a wave that is partly empty takes as long as a full one.
func (d *Device) inTiles(p Product) float64 {
	rate, best := max(issuing*d.throttled(p.Precision), d.sustained(p.Precision))/d.multiprocessors, math.Inf(1)
	prologue := prologueBytes / p.Precision.Bytes()
	countOf := func(rows, columns float64) float64 {
		return p.batch() * math.Ceil(float64(p.M)/rows) * math.Ceil(float64(p.N)/columns)
	}
	choice, most := tiles[:], float64(mostSplits)
	if p.M >= 256 && p.N >= 128 && countOf(256, 128) >= d.multiprocessors {
		choice, most = tiles[:largeTiles], min(most, max(float64(p.K)/leastPart, 1))
	}
	for _, t := range choice {
		count := countOf(t.rows, t.columns)
		step := 2 * max(t.rows*t.columns, fullReuse*(t.rows+t.columns)) / rate
		for splits := 1.0; splits <= most; splits *= 2 {
			seconds := float64(math.Ceil(count*splits/d.multiprocessors) * step * (float64(p.K)/splits + prologue))
			if splits > 1 { // Each part writes its sums in at least 32 bits, and a second kernel reads them.
				seconds += leastKernel + d.moving(2*splits*p.results()*max(p.Precision.Bytes(), 4), tiling)
			}
			best = min(best, seconds)
		}
	}
	return best + d.moving(exposedResult*p.resultTraffic(), tiling)
}
