package training

import "slices"

// A plan is the model's parts as one GPU of a layout sees them, and their places in the pipeline.
type plan struct {
	*pricer
	embedding, layer, head part
	schedule               schedule
	// layers counts those of each chunk, in the model's order.
	layers []int
}

func (s *Spec) planOf(l Layout) *plan {
	p := s.newPricer(l)
	return &plan{p, p.priceEmbedding(), p.priceLayer(), p.priceHead(), s.scheduleOf(l), s.layersByChunk(l)}
}

// partsIn returns those of one of a stage's chunks, in order.
func (p *plan) partsIn(stage, chunk int) (list []*part) {
	position := chunk*p.layout.PP + stage
	if position == 0 {
		list = append(list, &p.embedding)
	}
	list = append(list, slices.Repeat([]*part{&p.layer}, p.layers[position])...)
	if position == len(p.layers)-1 {
		list = append(list, &p.head)
	}
	return list
}

// partsOn returns those of all a stage's chunks.
func (p *plan) partsOn(stage int) (list []*part) {
	for chunk := range p.layout.VirtualStages {
		list = append(list, p.partsIn(stage, chunk)...)
	}
	return list
}

// heldOn returns all the weights on one GPU of a stage, as one part.
func (p *plan) heldOn(stage int) (all part) {
	for _, own := range p.partsOn(stage) {
		all.weights, all.expertWeights = all.weights+own.weights, all.expertWeights+own.expertWeights
	}
	return all
}

// replicaOps estimates the operations of one rank from each stage.
func (p *plan) replicaOps() int {
	const perPass = 2 // The host's operation, and an exchange of weights or gradients.
	ops := 0
	for _, d := range []direction{forward, backward} {
		ofPart := func(own *part) int { return len(own.passes[d].steps) + own.passes[d].calls/2 + perPass }
		ops += p.Model.Layers*ofPart(&p.layer) + ofPart(&p.embedding) + ofPart(&p.head)
	}
	return ops * p.schedule.microBatches
}
