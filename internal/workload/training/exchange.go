package training

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
)

// This file has what data parallelism adds to a step. A step begins with the gathering of the weights that the step before has updated.

// fetches reports whether a visit needs its part's weights to be gathered from their owners.
func (s *Spec) fetches(l Layout, v visit) bool {
	isFirstUse := v.direction == forward && v.microBatch == 0
	return l.copies() > 1 && (l.Sharding == fsdp || l.Sharding != none && isFirstUse && s.DPOverlap)
}

// reduces reports whether a visit's gradients are summed over the replicas straight after it.
func (s *Spec) reduces(l Layout, v visit) bool {
	isLastUse := v.microBatch == s.microBatches(l)-1
	return l.copies() > 1 && v.direction == backward && (l.Sharding == fsdp || l.Sharding == zero2 || isLastUse && s.DPOverlap)
}

// exchanges returns the calls that exchange so many bytes for each of a part's weights.
func (p *pricer) exchanges(of *part, op nccl.Op, bytes float64) (calls []call) {
	for _, c := range []call{p.inGroup(dataGroup, op, of.weights*bytes), p.inGroup(expertDataGroup, op, of.expertWeights*bytes)} {
		if c.bytes > 0 {
			calls = append(calls, c)
		}
	}
	return calls
}

func (p *pricer) weightGathers(of *part) []call { return p.exchanges(of, nccl.AllGather, p.value) }

func (p *pricer) gradientSums(of *part) []call {
	if p.layout.Sharding == none || p.layout.Sharding == zero1 && p.software.sumsWholeGradients {
		return p.exchanges(of, nccl.AllReduce, p.gradientBytes())
	}
	return p.exchanges(of, nccl.ReduceScatter, p.gradientBytes())
}

// exchange puts calls on the data stream, to begin when the next kernel could. It returns the last, or noOp.
func (b *programBuilder) exchange(calls []call) int32 {
	if len(calls) == 0 {
		return noOp
	}
	for _, c := range calls {
		op := b.collective(c)
		b.require(op, b.lastExchange)
		b.lastExchange = op
	}
	return b.lastExchange
}

// fetchesAhead returns how many visits before its own a part's weights are gathered. Only fsdp lacks the room for them all.
func (b *programBuilder) fetchesAhead() int {
	switch {
	case !b.DPOverlap:
		return 0
	case b.layout.Sharding == fsdp:
		return 1
	}
	return math.MaxInt32
}

// fetch returns the operation that a visit must wait for to have its weights, or noOp.
func (b *programBuilder) fetch(v visit) int32 {
	if !b.fetches(b.layout, v) {
		return noOp
	}
	return b.exchange(b.weightGathers(v.part))
}

func (b *programBuilder) reduce(v visit) {
	if !b.reduces(b.layout, v) {
		return
	}
	if op := b.exchange(b.gradientSums(v.part)); !b.DPOverlap {
		b.awaited = append(b.awaited, op)
	}
}

// owned returns how many of a part's weights one GPU updates.
func (p *part) owned(l Layout) float64 {
	if l.Sharding == none {
		return p.weights + p.expertWeights
	}
	return (p.weights + p.expertWeights*float64(l.EP)) / float64(l.copies())
}

// updating returns what follows a stage's last backward pass, other than the exchanges that began beside it.
func (p *plan) updating(stage int) (update pass) {
	l, held := p.layout, p.heldOn(stage)
	isWhole := l.Sharding == none || l.Sharding == zero1
	if isWhole && !p.DPOverlap {
		for _, c := range p.gradientSums(&held) {
			update.wait(c)
		}
	}
	if p.Model.Tied && (stage == 0 || stage == l.PP-1) {
		update.wait(p.inGroup(embeddingGroup, nccl.AllReduce, p.embedding.weights*p.gradientBytes()))
	}
	// Clipping needs the norm of all gradients, so no stage can update before the last has finished.
	update.wait(p.inGroup(pipelineGroup, nccl.AllReduce, 4))
	bytes := held.owned(l) * p.software.OptimizerBytes
	if isWhole {
		bytes += (held.weights + held.expertWeights) * p.gradientBytes() // They are set to zero.
	}
	update.run(optimizer, p.device.Elementwise(bytes), 0)
	if l.Sharding != none && l.Sharding != fsdp && !p.DPOverlap {
		for _, c := range p.weightGathers(&held) {
			update.wait(c)
		}
	}
	return update
}

func (b *programBuilder) update() {
	b.awaited = append(b.awaited, b.lastExchange, b.lastSend[forward], b.lastSend[backward])
	p := b.updating(b.stage)
	for _, s := range p.steps {
		b.run(s, "optimizer")
	}
	b.work.add(p.work, 1)
}
