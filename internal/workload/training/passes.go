package training

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/gpu"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
)

// A direction is that of a pass.
type direction uint8

const (
	forward direction = iota
	backward
)

// A part is a unit of the model whose weights are exchanged together.
type part struct {
	passes [2]pass
	// weights are those on one GPU that all data-parallel ranks hold, and expertWeights those of its own experts.
	weights, expertWeights float64
}

// A pricer turns the operations of one micro-batch on one GPU into passes.
type pricer struct {
	*Spec
	layout Layout
	shard  shard
	// tokens is those in the GPU's matrix products, and ownTokens those in its norms, which sequence parallelism divides.
	tokens, ownTokens int
	// value is the bytes of an activation.
	value float64
}

func (s *Spec) newPricer(l Layout) *pricer {
	p := &pricer{Spec: s, layout: l, shard: s.Model.shardOf(l.TP), tokens: l.MicroBatch * s.Sequence / l.CP, value: s.plainPrecision().Bytes()}
	p.ownTokens = p.tokens
	if p.splitsSequence() {
		p.ownTokens = units.CeilDiv(p.tokens, l.TP)
	}
	return p
}

func (p *pricer) splitsSequence() bool { return p.SequenceParallel && p.layout.TP > 1 }

// gradientBytes returns the size of a gradient as it is accumulated and exchanged.
func (s *Spec) gradientBytes() float64 {
	if plain := s.plainPrecision(); plain == model.FP32 || plain == model.BF16 && s.software.reducesInFP32 {
		return 4
	}
	return 2
}

// stream adds an elementwise operation that reads and writes, in all, so many times an array of values.
func (p *pricer) stream(to *pass, times float64, rows, columns int) {
	to.run(elementwise, p.device.Elementwise(p.software.Traffic*times*p.value*float64(rows)*float64(columns)), 1)
}

// inGroup returns a call, or none if its group is one GPU.
func (p *pricer) inGroup(group groupKind, op nccl.Op, bytes float64) call {
	if group.size(p.layout) == 1 {
		return call{}
	}
	return call{group, op, bytes}
}

// priceLayer follows a token through a transformer layer, and back.
func (p *pricer) priceLayer() (layer part) {
	t, s := &p.Model, p.shard
	qkv := linear{batch: 1, rows: p.tokens, in: t.Hidden, out: s.queries + 2*s.keys, precision: p.Precision}
	projection := linear{batch: 1, rows: p.tokens, in: s.queries, out: t.Hidden, precision: p.Precision}
	f, b := &layer.passes[forward], &layer.passes[backward]

	p.stream(f, 2, p.ownTokens, t.Hidden)
	p.columnForward(f, qkv)
	p.arrangeHeads(f)
	p.attend(f, forward, attention)
	p.rowForward(f, projection)
	p.addResidual(f, forward)
	p.stream(f, 2, p.ownTokens, t.Hidden)
	up, down := p.mlpMatrices()
	p.route(f)
	p.columnForward(f, up)
	p.stream(f, float64(t.upMatrices()+1), up.allRows(), s.ffn)
	// The backward pass needs nothing that comes after this.
	if p.layout.Recompute == full && p.software.stopsEarly {
		b.repeat(f)
	}
	p.rowForward(f, down)
	p.route(f)
	p.addResidual(f, forward)
	if p.layout.Recompute == full && !p.software.stopsEarly {
		b.repeat(f)
	}

	p.addResidual(b, backward)
	p.route(b)
	p.rowBackward(b, down)
	p.stream(b, float64(2*t.upMatrices()+1), up.allRows(), s.ffn)
	p.columnBackward(b, up)
	p.route(b)
	p.stream(b, 5, p.ownTokens, t.Hidden)
	p.addResidual(b, backward)
	p.rowBackward(b, projection)
	if p.layout.Recompute == attentionOnly {
		p.attend(b, forward, recomputation)
	}
	p.attend(b, backward, attention)
	p.arrangeHeads(b)
	p.columnBackward(b, qkv)
	p.stream(b, 5, p.ownTokens, t.Hidden)

	layer.weights, layer.expertWeights = t.layerWeights(p.layout.TP, p.layout.EP)
	return layer
}

// arrangeHeads copies queries, keys and values between the products' order and that of attention, and rotates their positions.
func (p *pricer) arrangeHeads(to *pass) {
	p.stream(to, 2, p.tokens, p.shard.queries+p.shard.keys)
	if p.Model.isGated() {
		p.stream(to, 2, p.tokens, p.shard.queries+p.shard.keys)
	}
}

// addResidual adds a block's output to its input, after any dropout. Going back, the two gradients are added likewise.
func (p *pricer) addResidual(to *pass, d direction) {
	p.stream(to, 3, p.ownTokens, p.Model.Hidden)
	if p.Model.hasDropout() && d == backward {
		p.stream(to, 3.5, p.ownTokens, p.Model.Hidden) // The mask, and the sum for the bias.
	}
}

// mlpMatrices takes a mixture's tokens to be routed evenly, so that each GPU gets as many as it sends.
func (p *pricer) mlpMatrices() (up, down linear) {
	t := &p.Model
	experts := t.Experts / p.layout.EP
	rows := units.CeilDiv(p.tokens*t.TopK, experts)
	return linear{experts, rows, t.Hidden, t.upMatrices() * p.shard.ffn, p.Precision}, linear{experts, rows, p.shard.ffn, t.Hidden, p.Precision}
}

// route sorts a mixture's tokens by expert and sends them there, or brings them back.
func (p *pricer) route(to *pass) {
	// routingKernels is about how many small kernels choose the experts and find the order.
	const routingKernels = 10
	t := &p.Model
	if !t.isMixture() {
		return
	}
	to.run(elementwise, routingKernels*p.device.Elementwise(4*float64(p.ownTokens)*float64(t.Experts)), routingKernels)
	p.stream(to, float64(1+4*t.TopK), p.ownTokens, t.Hidden) // Each copy of a token is also weighted.
	to.wait(p.inGroup(expertGroup, nccl.AllToAll, p.value*float64(p.ownTokens)*float64(t.TopK*t.Hidden)))
	p.stream(to, 4, p.tokens*t.TopK, t.Hidden) // What arrives is sorted by expert, and each expert's part is copied.
}

// attend adds attention itself. With context parallelism the keys and values go round a ring, and each GPU holds an early
// and a late part of the sequence, so that every block after its own is half a square.
func (p *pricer) attend(to *pass, d direction, kind kernelKind) {
	cp, queries := p.layout.CP, p.Sequence/p.layout.CP
	// Going back, the gradients of the keys and values travel with them.
	exchange := p.inGroup(contextGroup, nccl.SendRecv, float64(1+d)*2*p.value*float64(p.tokens)*float64(p.shard.keys))
	for block := range cp {
		keys := queries
		if block > 0 {
			keys = units.CeilDiv(queries, 2)
			p.stream(to, 3, p.tokens, p.shard.queries)
		}
		if block == cp-1 && d == forward {
			exchange = call{}
		}
		seconds, operations := p.attentionBlock(queries, keys, block == 0, d)
		to.runBeside(exchange, kind, seconds, operations)
	}
}

// A softmax keeps a row of scores in registers. Rows that are too long for that cost this multiple of their bytes, which is fitted.
const longestShortRow, longRows = 1024, 1.9

func (p *pricer) attentionBlock(queries, keys int, isCausal bool, d direction) (seconds, operations float64) {
	s, size := p.shard, p.Model.HeadSize
	if !p.storesScores() {
		return p.device.Attention(gpu.Attention{
			Batch: p.layout.MicroBatch, Queries: queries, Keys: keys, Heads: s.heads, KVHeads: s.kvHeads, HeadSize: size,
			IsCausal: isCausal, IsBackward: d == backward, Kernel: p.Attention,
		}), 2
	}
	batch := p.layout.MicroBatch * s.heads
	scoring := p.device.Product(gpu.Product{Batch: batch, M: queries, N: keys, K: size, Precision: p.plainPrecision()})
	weighting := p.device.Product(gpu.Product{Batch: batch, M: queries, N: size, K: keys, Precision: p.plainPrecision()})
	seconds, operations = scoring+weighting, 2
	// The softmax reads and writes the scores. A fused one skips reading the masked half.
	times := []float64{1.5}
	if d == backward {
		seconds, operations, times = scoring+3*weighting, 4, []float64{2}
	}
	if p.Attention == "unfused" {
		times = []float64{2, 2, float64(2 + d)} // Scaling, masking and the softmax.
	}
	if p.Model.hasDropout() {
		times = append(times, 2.5)
	}
	traffic := p.software.shortRows
	if keys > longestShortRow {
		traffic = longRows
	}
	for _, n := range times {
		seconds += p.device.Elementwise(traffic * n * p.value * float64(batch) * float64(queries) * float64(keys))
	}
	return seconds, operations + float64(len(times))
}

// priceEmbedding looks tokens up in the GPU's part of the vocabulary. Going back, it writes a gradient as large as its weights.
func (p *pricer) priceEmbedding() (embedding part) {
	hidden := p.Model.Hidden
	embedding.weights = p.Model.embeddingWeights(p.layout.TP)
	f, b := &embedding.passes[forward], &embedding.passes[backward]
	p.stream(f, 4, p.tokens, hidden)
	f.wait(p.reduction(p.tokens))
	b.wait(p.gathering(p.tokens, p.value))
	p.stream(b, 4, p.tokens, hidden)
	b.run(elementwise, p.device.Elementwise(embedding.weights*(2*p.value+2*p.gradientBytes())), 2)
	return embedding
}

// priceHead covers the last norm, the output layer and the loss.
func (p *pricer) priceHead() (head part) {
	// lossKernels is about how many make up the loss, and lossSums the all-reduces among them: of the maximum, the target's logit and the sum.
	const lossKernels, lossSums = 10, 3
	output := linear{batch: 1, rows: p.tokens, in: p.Model.Hidden, out: p.shard.vocab, precision: p.plainPrecision()}
	if !p.Model.Tied || p.layout.PP > 1 {
		head.weights = p.Model.embeddingWeights(p.layout.TP)
	}
	f, b := &head.passes[forward], &head.passes[backward]
	halfOfLoss := p.device.Elementwise(p.software.LossBytes / 2 * float64(p.tokens) * float64(p.shard.vocab))
	p.stream(f, 2, p.ownTokens, p.Model.Hidden)
	p.columnForward(f, output)
	f.run(elementwise, halfOfLoss, lossKernels)
	for range lossSums {
		f.wait(p.inGroup(tensorGroup, nccl.AllReduce, 4*float64(p.tokens)))
	}
	b.run(elementwise, halfOfLoss, lossKernels)
	p.columnBackward(b, output)
	p.stream(b, 5, p.ownTokens, p.Model.Hidden)
	return head
}
