package training

import "github.com/cutthrough-sim/cutthrough/internal/model"

// Memory is what the fullest GPU holds at its peak, in bytes.
type Memory struct {
	// Stage is that GPU's stage.
	Stage     int     `json:"stage"`
	Weights   float64 `json:"weights_bytes"`
	Gradients float64 `json:"gradients_bytes"`
	Optimizer float64 `json:"optimizer_bytes"`
	// Activations is what the layers store for the backward pass.
	Activations float64 `json:"activations_bytes"`
	// Working is the logits, or the buffers of the layer in hand.
	Working float64 `json:"working_bytes"`
	// Reserved is what CUDA, NCCL and fragmentation take, outside the framework's count.
	Reserved float64 `json:"reserved_bytes"`
	// Capacity is 0 if the GPU states none.
	Capacity float64 `json:"capacity_bytes,omitzero"`
}

func (m Memory) Total() float64 {
	return m.Weights + m.Gradients + m.Optimizer + m.Activations + m.Working
}

// CUDA and NCCL take some bytes for themselves, and the allocator cannot use a share of the rest. Both are assumed.
const (
	runtimeBytes  = 2 << 30
	fragmentation = 0.03
)

func (m Memory) Fits() bool { return m.Capacity == 0 || m.Total()+m.Reserved <= m.Capacity }

func (p *plan) fullestMemory() (fullest Memory) {
	for stage := range p.layout.PP {
		if m := p.memoryOn(stage); m.Total() > fullest.Total() {
			fullest = m
		}
	}
	fullest.Reserved, fullest.Capacity = runtimeBytes+fragmentation*p.gpuMemory, p.gpuMemory
	return fullest
}

func (p *plan) memoryOn(stage int) Memory {
	l, held := p.layout, p.heldOn(stage)
	all, owned := held.weights+held.expertWeights, held.owned(l)
	// Adam has two moments and a master copy of each weight in fp32. Gradients in 16 bits are copied to fp32 too.
	m := Memory{Stage: stage, Weights: all * p.value, Gradients: all * p.gradientBytes(), Optimizer: owned * 12}
	if p.Precision == model.FP32 {
		m.Optimizer = owned * 8
	} else if p.Precision == model.FP16 {
		m.Optimizer = owned * 16
	}
	// Gradients in 16 bits appear beside the totals in the first backward pass, which is after the peak if it is the only one.
	if p.software.keepsIntermediates && p.gradientBytes() > p.value && p.schedule.microBatches > 1 {
		m.Gradients += all * p.value
	}
	// A sharded layer is whole while it is in use, and so is the next.
	inUse := min(2*max(p.layer.weights+p.layer.expertWeights, p.embedding.weights), all)
	if l.copies() > 1 && (l.Sharding == zero2 || l.Sharding == fsdp) {
		m.Gradients = min(owned+inUse, all) * p.gradientBytes()
	}
	if l.copies() > 1 && l.Sharding == fsdp {
		m.Weights = inUse * p.value
		if p.Precision == model.FP32 {
			m.Weights = min(owned+inUse, all) * p.value
		}
	}
	layers, heads := p.mostInFlight(stage)
	m.Activations = float64(layers) * p.storedBytes(l.Recompute)
	m.Working = p.storedBytes(none) - p.storedBytes(l.Recompute)
	if heads > 0 {
		// The loss keeps its probabilities in fp32, and makes a gradient of them.
		bytes := 4*float64(heads) + 2*p.value
		if p.software.keepsIntermediates {
			bytes += 4 + p.value
		} else if p.software.fusesLoss {
			bytes = float64(heads+1) * p.value
		}
		m.Working = max(m.Working, bytes*float64(p.tokens)*float64(p.shard.vocab))
	}
	return m
}

// mostInFlight returns the most passes of layers, and of the head, that await their backward pass on a stage.
func (p *plan) mostInFlight(stage int) (mostLayers, mostHeads int) {
	short := p.schedule
	// After a few rounds the schedule only repeats itself.
	if rounds := short.microBatches / short.stages; rounds > 4 && !short.isGPipe {
		short.microBatches -= (rounds - 4) * short.stages
	}
	layers, heads := 0, 0
	for _, t := range short.turns(stage) {
		position, sign := t.chunk*p.layout.PP+stage, 1-2*int(t.direction)
		layers += sign * p.layers[position]
		if position == len(p.layers)-1 {
			heads += sign
		}
		mostLayers, mostHeads = max(mostLayers, layers), max(mostHeads, heads)
	}
	return mostLayers, mostHeads
}

// storedBytes returns what a layer keeps of a micro-batch for its backward pass. For GPT this is the count of Korthikanti
// and others, "Reducing activation recomputation in large transformer models" (arXiv 2205.05198).
func (p *pricer) storedBytes(recompute string) float64 {
	t, s := &p.Model, p.shard
	own, all := float64(p.ownTokens)*float64(t.Hidden), float64(p.tokens)
	if recompute == full {
		return p.value * own
	}
	// A product keeps its input in its own precision.
	operand, routed := p.Precision.Bytes(), all*float64(t.TopK)
	inputs := 2 * own
	if p.software.keepsGathered {
		inputs = 2 * all * float64(t.Hidden)
	}
	if t.isMixture() {
		inputs += routed * float64(t.Hidden)
	}
	bytes := p.value*(2*own+all*float64(s.queries+2*s.keys)+routed*float64(t.upMatrices()*s.ffn)) +
		operand*(inputs+routed*float64(s.ffn)) + p.value*all*float64(s.queries)
	if t.isGated() && p.software.keepsIntermediates {
		bytes += p.value * routed * float64(s.ffn)
	}
	masks := 0.0
	if t.hasDropout() {
		masks = 1
	}
	if p.storesScores() && recompute == none {
		bytes += (p.value + masks*(1+p.value)) * all * float64(s.heads) * float64(p.Sequence)
	}
	return bytes + 2*masks*own
}
