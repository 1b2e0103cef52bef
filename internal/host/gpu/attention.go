package gpu

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// An Attention is one fused kernel of attention, in 16 bits. A causal one's queries are the last of its keys' tokens.
type Attention struct {
	Batch, Queries, Keys, Heads, KVHeads, HeadSize int
	IsCausal, IsBackward                           bool
	// Kernel is flash1, flash-triton, flash2 or flash-te.
	Kernel string
}

// A generation is a family of kernels.
type generation struct {
	// isNative is set if it is written anew for each GPU. The others use the instructions of the A100 on all.
	isNative bool
	// forward and backward are its rates with heads of 128, over the forward rate of the best kernel that is as native.
	forward, backward float64
	// softmax is the cost of a score's exponential and scaling, as further numbers in a head.
	softmax float64
	// A head is padded to a multiple of this.
	padding int
}

// The Triton kernel's rates are fitted to MosaicML's runs on A100s. The rest is assumed.
var generations = map[string]generation{
	"flash1":       {forward: 0.45, backward: 0.45, padding: 64},
	"flash-triton": {forward: 0.79, backward: 0.385, padding: 64},
	"flash2":       {forward: 1, backward: 0.88, softmax: 16, padding: 32},
	"flash-te":     {isNative: true, forward: 1, backward: 0.82, softmax: 96, padding: 32},
}

const (
	// A tile is so many queries against as many keys. The rates of GPUs and of generations are those with heads of this size too.
	attentionTile = 128
	// stripPrologue is the cost of starting and ending a strip, in tiles. It is fitted, as is the next.
	stripPrologue = 2.0
	// causalTail is how long causal strips, which differ in length, go on beyond an even share. Its unit is the longest strip.
	causalTail = 0.47
	// The backward pass has five products for the forward pass's two, since it computes the scores again.
	backwardWork = 2.5
)

// Attention returns the seconds of a fused kernel of attention. A multiprocessor takes one strip of tiles at a time: some
// queries against all their keys going forward, and some keys against all their queries going back.
func (d *Device) Attention(a Attention) float64 {
	strips, length := float64(units.CeilDiv(a.Queries, attentionTile)), float64(units.CeilDiv(a.Keys, attentionTile))
	tokens := float64(a.Batch) * float64(a.Queries*a.Heads+a.Keys*a.KVHeads)
	bytes := 2 * tokens * float64(a.HeadSize) * model.FP16.Bytes() // Queries and results, and keys and values.
	if a.IsBackward {
		strips, length, bytes = length, strips, 2*bytes
	}
	heads, longest := float64(a.Batch*a.Heads), length+stripPrologue
	busiest := math.Ceil(heads*strips/d.multiprocessors) * longest
	if a.IsCausal {
		diagonal := min(strips, length)
		all := heads * (float64(strips*longest) - float64(diagonal*(diagonal-1)/2))
		busiest = min(busiest, max(all/d.multiprocessors+float64(causalTail*longest), longest))
	}
	return max(leastKernel+float64(busiest*d.attentionTile(a)), d.Elementwise(bytes))
}

// attentionTile returns a multiprocessor's seconds for one tile.
func (d *Device) attentionTile(a Attention) float64 {
	g, share := generations[a.Kernel], d.spec.Attention.Portable
	if g.isNative {
		share = d.spec.Attention.Native
	}
	work := 1 / g.forward
	if a.IsBackward {
		work = backwardWork / g.backward
	}
	head := attentionTile * (float64(units.CeilDiv(a.HeadSize, g.padding)*g.padding) + g.softmax) / (attentionTile + g.softmax)
	return 4 * attentionTile * attentionTile * head * work * d.multiprocessors / (share * d.throttled(model.FP16))
}
