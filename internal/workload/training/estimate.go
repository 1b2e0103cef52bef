package training

import (
	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
)

// An estimator gives a layout's step in closed form, so that a search need only simulate the most promising.
type estimator struct {
	*Spec
	// library is nil if communication is free.
	library *nccl.Library
	// pace is the factor by which the slowest GPU draws kernels out.
	pace float64
	// known holds communicators by their groups' size and stride.
	known map[[2]int]*nccl.Communicator
}

// sampleRanks is how many ranks' groups stand for all: enough to fill a leaf switch, and so to feel a taper.
const sampleRanks = 256

func (s *Spec) newEstimator() *estimator {
	return &estimator{s, s.NewLibrary(), 1 + s.lag(), map[[2]int]*nccl.Communicator{}}
}

func (e *estimator) planOn(size, stride int, groups func() [][]int32, op nccl.Op, bytes float64) *nccl.Plan {
	shape := [2]int{size, stride}
	if e.known[shape] == nil {
		e.known[shape] = e.library.Communicator(e.OnGPUs(groups()))
	}
	return e.known[shape].Plan(op, wholeBytes(bytes))
}

// A cost is the time of some work, and the part of that in which it keeps the GPU's NIC busy.
type cost struct{ seconds, onNIC float64 }

func (c *cost) add(other cost, times float64) {
	c.seconds, c.onNIC = c.seconds+other.seconds*times, c.onNIC+other.onNIC*times
}

func costOf(plan *nccl.Plan) cost {
	if plan.FlowsBetweenNICs == 0 {
		return cost{seconds: plan.Seconds()}
	}
	return cost{plan.Seconds(), plan.Seconds()}
}

// ofCall also returns the seconds that the call takes from kernels beside it.
func (e *estimator) ofCall(l Layout, c call) (_ cost, taken float64) {
	if c == (call{}) || e.library == nil {
		return cost{}, 0
	}
	size, stride := c.group.shape(l)
	plan := e.planOn(size, stride, func() [][]int32 { return c.group.groups(l, min(sampleRanks, l.gpus())) }, c.op, c.bytes)
	return costOf(plan), plan.Seconds() * float64(plan.Channels) / float64(e.gpu.Multiprocessors)
}

func (e *estimator) ofPass(l Layout, p *pass) (total cost) {
	for _, s := range p.steps {
		own, taken := e.ofCall(l, s.call)
		own.seconds = max(own.seconds, s.seconds*e.pace+taken)
		total.add(own, 1)
	}
	return total
}

// ofVisit returns the cost of a part's pass, with the exchanges that go with it.
func (e *estimator) ofVisit(p *plan, v visit) cost {
	l := p.layout
	var calls []call
	if e.fetches(l, v) {
		calls = p.weightGathers(v.part)
	}
	if e.reduces(l, v) {
		calls = append(calls, p.gradientSums(v.part)...)
	}
	total, exchanging, lost := e.ofPass(l, &v.passes[v.direction]), cost{}, 0.0
	for _, c := range calls {
		own, taken := e.ofCall(l, c)
		exchanging.add(own, 1)
		lost += taken
	}
	// The pass's own calls go at half their rate while an exchange shares their NIC.
	lost += min(total.onNIC, exchanging.onNIC)
	if !e.DPOverlap {
		lost = exchanging.seconds
	}
	return cost{max(total.seconds+lost, exchanging.seconds, e.hostSeconds(l, v)) + p.stall(v), total.onNIC + exchanging.onNIC}
}

// ofSend returns the cost of the slowest send between stages.
func (e *estimator) ofSend(p *plan) cost {
	l := p.layout
	if l.PP == 1 || e.library == nil {
		return cost{}
	}
	// Where a host holds several stages, only some of them send to another host.
	pairs := func() (pairs [][]int32) {
		for stage := 0; stage < l.PP-1 && len(pairs) < sampleRanks; stage++ {
			pairs = append(pairs, neighbours(l, stage, forward)[:min(sampleRanks, l.stageGPUs())]...)
		}
		return pairs
	}
	return costOf(e.planOn(0, l.stageGPUs(), pairs, nccl.Send, p.boundaryBytes()))
}

// stepSeconds lets the busiest stage set the pace, and adds the time for the pipeline to fill and to drain.
func (e *estimator) stepSeconds(p *plan) float64 {
	l, count, chunks := p.layout, float64(p.schedule.microBatches), float64(p.layout.VirtualStages)
	// A micro-batch in the middle of a step has no exchanges but those that all have.
	usual, extra := map[*part]*cost{}, map[*part]float64{}
	for _, own := range []*part{&p.embedding, &p.layer, &p.head} {
		usual[own] = new(cost)
		for d, end := range [2]int{forward: 0, backward: p.schedule.microBatches - 1} {
			middle := e.ofVisit(p, visit{part: own, turn: turn{direction: direction(d), microBatch: -1}})
			usual[own].add(middle, 1)
			extra[own] += e.ofVisit(p, visit{part: own, turn: turn{direction: direction(d), microBatch: end}}).seconds - middle.seconds
		}
	}
	var sends cost
	sends.add(e.ofSend(p), 2*chunks)
	// journey is the time of one micro-batch through all stages and back.
	var busiest, journey, ends float64
	for stage := range l.PP {
		each, once := cost{}, 0.0
		for _, own := range p.partsOn(stage) {
			each.add(*usual[own], 1)
			once += extra[own]
		}
		journey += each.seconds + sends.seconds
		if p.sendsBeside() {
			each.seconds = max(each.seconds+min(each.onNIC, sends.onNIC), sends.seconds)
		} else {
			each.seconds += sends.seconds
		}
		if stage < 2 || stage == l.PP-1 { // The rest hold no more than these.
			update := p.updating(stage)
			ends = max(ends, once+e.ofPass(l, &update).seconds)
		}
		busiest = max(busiest, each.seconds)
	}
	// Too few micro-batches never fill the pipeline.
	pipeline := max(count*busiest+(journey-busiest)/chunks, journey+(count-1)*busiest/chunks)
	return e.software.Step.Seconds() + pipeline + ends
}
