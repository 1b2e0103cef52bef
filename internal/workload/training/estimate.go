package training

import (
	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
)

// An estimator gives a layout's step in closed form, so that a search need only simulate the most promising.
type estimator struct {
	*Spec
	// library is nil if communication is free.
	library *nccl.Library
	// known holds communicators by their groups' size and stride.
	known map[[2]int]*nccl.Communicator
}

// sampleRanks is how many ranks' groups stand for all: enough to fill a leaf switch, and so to feel a taper.
const sampleRanks = 256

func (s *Spec) newEstimator() *estimator {
	return &estimator{s, s.NewLibrary(), map[[2]int]*nccl.Communicator{}}
}

func (e *estimator) planOn(size, stride int, groups func() [][]int32, op nccl.Op, bytes float64) *nccl.Plan {
	shape := [2]int{size, stride}
	if e.known[shape] == nil {
		e.known[shape] = e.library.Communicator(e.OnGPUs(groups()))
	}
	return e.known[shape].Plan(op, wholeBytes(bytes))
}

// ofCall returns a call's seconds, and those that it takes from kernels beside it.
func (e *estimator) ofCall(l Layout, c call) (seconds, taken float64) {
	if c == (call{}) || e.library == nil {
		return 0, 0
	}
	size, stride := c.group.shape(l)
	plan := e.planOn(size, stride, func() [][]int32 { return c.group.groups(l, min(sampleRanks, l.gpus())) }, c.op, c.bytes)
	return plan.Seconds(), plan.Seconds() * float64(plan.Channels) / float64(e.gpu.Multiprocessors)
}

func (e *estimator) ofPass(l Layout, p *pass) (total float64) {
	for _, s := range p.steps {
		seconds, taken := e.ofCall(l, s.call)
		total += max(seconds, s.seconds+taken)
	}
	return total
}

// ofVisit returns the time of a part's pass, with the exchanges that go with it.
func (e *estimator) ofVisit(p *plan, v visit) float64 {
	l := p.layout
	var calls []call
	if e.fetches(l, v) {
		calls = p.weightGathers(v.part)
	}
	if e.reduces(l, v) {
		calls = append(calls, p.gradientSums(v.part)...)
	}
	computing, exchanging, lost := e.ofPass(l, &v.passes[v.direction]), 0.0, 0.0
	for _, c := range calls {
		seconds, taken := e.ofCall(l, c)
		exchanging, lost = exchanging+seconds, lost+taken
	}
	if !e.DPOverlap {
		lost = exchanging
	}
	return max(computing+lost, exchanging, e.hostSeconds(l, v)) + p.stall(v)
}

// stepSeconds lets the busiest stage set the pace, and adds the time for the pipeline to fill and to drain.
func (e *estimator) stepSeconds(p *plan) float64 {
	l, count := p.layout, p.schedule.microBatches
	// A micro-batch in the middle of a step has no exchanges but those that all have.
	usual, extra := map[*part]float64{}, map[*part]float64{}
	for _, own := range []*part{&p.embedding, &p.layer, &p.head} {
		for d, end := range [2]int{forward: 0, backward: count - 1} {
			seconds := e.ofVisit(p, visit{part: own, turn: turn{direction: direction(d), microBatch: -1}})
			usual[own] += seconds
			extra[own] += e.ofVisit(p, visit{part: own, turn: turn{direction: direction(d), microBatch: end}}) - seconds
		}
	}
	sending := 0.0
	if l.PP > 1 && e.library != nil {
		pairs := func() [][]int32 { return neighbours(l, 0, forward)[:min(sampleRanks, l.stageGPUs())] }
		sending = 2 * e.planOn(0, l.stageGPUs(), pairs, nccl.Send, p.boundaryBytes()).Seconds()
	}
	var busiest, all, ends float64
	for stage := range l.PP {
		var each, once float64
		for _, own := range p.partsOn(stage) {
			each, once = each+usual[own], once+extra[own]
		}
		if !p.sendsBeside() {
			each += sending * float64(l.VirtualStages)
		}
		if stage < 2 || stage == l.PP-1 { // The rest hold no more than these.
			update := p.updating(stage)
			ends = max(ends, once+e.ofPass(l, &update))
		}
		busiest, all = max(busiest, each), all+each
	}
	return e.software.Step.Seconds() + float64(count)*busiest + (all-busiest)/float64(l.VirtualStages) + ends
}
