package training

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A Transformer is the shape of a decoder-only language model.
type Transformer struct {
	config.Origin
	Layers   int    `key:"layers,required,positive" max:"4096" help:"the number of transformer layers"`
	Hidden   int    `key:"hidden,required,positive" max:"1048576" help:"the width of the residual stream"`
	FFN      int    `key:"ffn,positive" max:"16777216" help:"the width of the MLP, or of one expert; by default 4 x hidden"`
	MLP      string `key:"mlp" default:"plain" oneof:"plain gated" help:"plain has two matrices, with biases and dropout, as in GPT-3; gated has three, with rotary positions, as in Llama"`
	Heads    int    `key:"heads,required,positive" max:"65536" help:"the number of attention heads"`
	KVHeads  int    `key:"kv_heads,positive" max:"65536" help:"the number of heads of keys and values; by default as many as heads"`
	HeadSize int    `key:"head_size,positive" max:"65536" help:"the width of a head; by default hidden / heads"`
	Vocab    int    `key:"vocab,required,positive" max:"16777216" help:"the size of the vocabulary"`
	Tied     bool   `key:"tied" default:"false" help:"whether the output layer shares the embedding's weights"`
	Experts  int    `key:"experts,positive" default:"1" max:"65536" help:"the number of MLPs in each layer of a mixture of experts"`
	TopK     int    `key:"top_k,positive" default:"1" max:"65536" help:"the number of experts that each token goes through"`
}

func (t *Transformer) Validate() error {
	t.FFN, t.KVHeads = cmp.Or(t.FFN, 4*t.Hidden), cmp.Or(t.KVHeads, t.Heads)
	switch {
	case t.HeadSize == 0 && t.Hidden%t.Heads != 0:
		return t.At("heads").Errorf("%d heads do not divide the hidden size of %d", t.Heads, t.Hidden).Hint("change one of them, or state head_size")
	case t.Heads%t.KVHeads != 0:
		return t.At("kv_heads").Errorf("%d kv_heads do not divide the %d heads", t.KVHeads, t.Heads).Hint("each head of keys serves equally many heads of queries")
	case t.TopK > t.Experts:
		return t.At("top_k").Errorf("top_k is %d, but there is only a choice of %s", t.TopK, units.Count(t.Experts, "expert")).Hint("raise experts, or lower top_k")
	}
	t.HeadSize = cmp.Or(t.HeadSize, t.Hidden/t.Heads)
	return nil
}

func (t *Transformer) isGated() bool   { return t.MLP == "gated" }
func (t *Transformer) isMixture() bool { return t.Experts > 1 }

// hasDropout follows the two families: GPT-3 and its like train with dropout, and Llama and its like without.
func (t *Transformer) hasDropout() bool { return !t.isGated() }

// upMatrices counts the matrices that lead into the MLP.
func (t *Transformer) upMatrices() int {
	if t.isGated() {
		return 2
	}
	return 1
}

// A shard is the part of the model's widths that one GPU of a tensor group holds.
type shard struct{ heads, kvHeads, queries, keys, ffn, vocab int }

// shardOf repeats the heads of keys where there are fewer than GPUs. The vocabulary is padded, as every framework pads it.
func (t *Transformer) shardOf(tp int) shard {
	const vocabMultiple = 128
	heads, kvHeads := t.Heads/tp, units.CeilDiv(t.KVHeads, tp)
	return shard{heads, kvHeads, heads * t.HeadSize, kvHeads * t.HeadSize, units.CeilDiv(t.FFN, tp), units.CeilDiv(t.Vocab, vocabMultiple*tp) * vocabMultiple}
}

// layerWeights returns the weights of one layer on a GPU: those that all data-parallel ranks hold, and those of its own experts.
func (t *Transformer) layerWeights(tp, ep int) (common, experts float64) {
	s, hidden := t.shardOf(tp), float64(t.Hidden)
	common, mlp := hidden*float64(2*s.queries+2*s.keys+2), hidden*float64((t.upMatrices()+1)*s.ffn)
	if t.isMixture() {
		return common + hidden*float64(t.Experts), mlp * float64(t.Experts/ep)
	}
	return common + mlp, 0
}

func (t *Transformer) embeddingWeights(tp int) float64 {
	return float64(t.shardOf(tp).vocab) * float64(t.Hidden)
}

// weights counts those of the whole model.
func (t *Transformer) weights() float64 {
	common, experts := t.layerWeights(1, 1)
	embeddings := float64(t.Vocab) * float64(t.Hidden)
	if !t.Tied {
		embeddings *= 2
	}
	return float64(t.Layers)*(common+experts) + embeddings
}

// flopsPerToken counts the useful work, forward and backward: no recomputation, and only the causal half of attention.
func (t *Transformer) flopsPerToken(sequence int) float64 {
	common, experts := t.layerWeights(1, 1)
	active := float64(t.Layers)*(common+experts*float64(t.TopK)/float64(t.Experts)) + float64(t.Vocab)*float64(t.Hidden)
	return 6*active + 6*float64(t.Layers)*float64(t.Heads*t.HeadSize)*float64(sequence)
}
