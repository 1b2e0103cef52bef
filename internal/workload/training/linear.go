package training

import (
	"github.com/cutthrough-sim/cutthrough/internal/host/gpu"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
)

// A linear is one GPU's part of a batch of matrices, each of which takes rows of one width to rows of another. A tensor
// group divides a block's first matrix by columns and its last by rows, so that only the block's two ends communicate.
type linear struct {
	batch, rows, in, out int
	precision            model.Precision
}

func (l linear) allRows() int { return l.batch * l.rows }

// gathering returns the call that gives each GPU of a tensor group all rows, of which sequence parallelism leaves it a part.
func (p *pricer) gathering(rows int, valueBytes float64) call {
	if !p.splitsSequence() {
		return call{}
	}
	return call{tensorGroup, nccl.AllGather, valueBytes * float64(rows) * float64(p.Model.Hidden)}
}

// reduction returns the call that adds up a tensor group's partial results.
func (p *pricer) reduction(rows int) call {
	op := nccl.AllReduce
	if p.splitsSequence() {
		op = nccl.ReduceScatter
	}
	return p.inGroup(tensorGroup, op, p.value*float64(rows)*float64(p.Model.Hidden))
}

// pipelines reports whether a product and its own collective overlap, in as many pieces as the group has GPUs. That is
// done only for the layers' plain matrices.
func (p *pricer) pipelines(l linear) bool {
	return p.TPOverlap && p.splitsSequence() && l.allRows() == p.tokens && l.batch == 1
}

// gatheredBytes returns the size of a value as it is gathered. Only the pipelined collectives carry narrow numbers.
func (p *pricer) gatheredBytes(l linear) float64 {
	if p.pipelines(l) {
		return l.precision.Bytes()
	}
	return p.value
}

// quantise converts an operand to a narrow precision, in both the orders that the three products need.
func (p *pricer) quantise(to *pass, l linear, rows, columns int) {
	if bytes := l.precision.Bytes(); bytes < 2 {
		p.stream(to, 1+2*bytes/p.value, rows, columns)
	}
}

// inPieces prices a product as it is done: whole, or in one piece for each GPU's rows.
func (p *pricer) inPieces(l linear, price func(linear) float64) float64 {
	if !p.pipelines(l) {
		return price(l)
	}
	l.rows = p.ownTokens
	return float64(p.layout.TP) * price(l)
}

// gatherInto adds a product whose operand is first quantised and then gathered.
func (p *pricer) gatherInto(to *pass, l linear, price func(linear) float64) {
	seconds := p.inPieces(l, price)
	quantised := l.allRows()
	if p.pipelines(l) {
		quantised = p.ownTokens
	}
	p.quantise(to, l, quantised, p.Model.Hidden)
	gathering := p.gathering(l.allRows(), p.gatheredBytes(l))
	if p.pipelines(l) {
		to.runBeside(gathering, products, seconds, 1)
		return
	}
	to.wait(gathering)
	to.run(products, seconds, 1)
}

func (p *pricer) columnForward(to *pass, l linear) { p.gatherInto(to, l, p.output) }

func (p *pricer) rowForward(to *pass, l linear) {
	p.quantise(to, l, l.allRows(), l.in)
	seconds, reduction := p.inPieces(l, p.output), p.reduction(l.allRows())
	if p.pipelines(l) {
		piece := seconds / float64(p.layout.TP)
		to.run(products, piece, 1)
		to.runBeside(reduction, products, seconds-piece, 0)
		return
	}
	to.run(products, seconds, 1)
	to.wait(reduction)
}

func (p *pricer) rowBackward(to *pass, l linear) {
	p.gatherInto(to, l, p.inputGradient)
	to.run(products, p.weightGradient(l), 1)
	p.tendWeights(to, l)
}

// columnBackward gathers the input again for the weights' gradient, and reduces the input's.
func (p *pricer) columnBackward(to *pass, l linear) {
	p.quantise(to, l, l.allRows(), l.out)
	gathering, reduction := p.gathering(l.allRows(), p.gatheredBytes(l)), p.reduction(l.allRows())
	if p.software.keepsGathered {
		gathering = call{}
	}
	if l.allRows() == p.tokens && (p.software.overlapsBackward || p.pipelines(l)) {
		to.runBeside(gathering, products, p.inputGradient(l), 1)
		to.runBeside(reduction, products, p.weightGradient(l), 1)
	} else {
		if l.allRows() == p.tokens { // Experts store their gathered input.
			to.wait(gathering)
		}
		to.run(products, p.inputGradient(l)+p.weightGradient(l), 2)
		to.wait(reduction)
	}
	p.tendWeights(to, l)
}

func (p *pricer) output(l linear) float64 {
	return p.device.Product(gpu.Product{Batch: l.batch, M: l.rows, N: l.out, K: l.in, Precision: l.precision})
}

func (p *pricer) inputGradient(l linear) float64 {
	return p.device.Product(gpu.Product{Batch: l.batch, M: l.rows, N: l.in, K: l.out, Precision: l.precision})
}

func (p *pricer) weightGradient(l linear) float64 {
	product := gpu.Product{Batch: l.batch, M: l.out, N: l.in, K: l.rows, Precision: l.precision}
	if p.software.fusesAccumulation {
		product.ResultBytes, product.Accumulates = p.gradientBytes(), true
	}
	return p.device.Product(product)
}

// tendWeights adds a matrix's gradient to the step's total, unless its product has. A narrow matrix has also been transposed for the way back.
func (p *pricer) tendWeights(to *pass, l linear) {
	weights := float64(l.batch) * float64(l.in) * float64(l.out)
	if bytes := l.precision.Bytes(); bytes < 2 {
		to.run(elementwise, p.device.Elementwise(2*bytes*weights), 1)
	}
	if !p.software.fusesAccumulation {
		to.run(elementwise, p.device.Elementwise(weights*(p.value+2*p.gradientBytes())), 1)
	}
}
