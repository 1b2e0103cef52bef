package training

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload/gpujob"
)

const (
	// mostOps bounds a step's operations, each of which takes about 100 bytes.
	mostOps = 20_000_000
	// opsForClasses is how many operations a run may have for the sake of telling ranks apart.
	opsForClasses = 1_000_000
	mostClasses   = 32
)

// A jobBuilder makes the programs of all classes, and matches their calls.
type jobBuilder struct {
	*plan
	job *gpujob.Job
	// inGroups gives each class's communicator of each kind, and toNext those between a stage and the one to which it sends.
	inGroups [groupKinds]map[int32]int32
	toNext   [2][]map[int32]int32
	// callsOn lists each communicator's calls so far. Its members all make the same ones, in the same order.
	callsOn [][]int32
}

// build makes the job of the layout, which has been fitted. Unless it is only a trial, congestion has every rank simulated if that is cheap.
func (s *Spec) build(isTrial bool) error {
	p := s.planOf(s.Layout)
	ops := p.replicaOps()
	classes, isCongested := everyRank(s.Layout), false
	if s.UsesSymmetry() {
		classes, isCongested = s.classesOf(s.Layout, min(max(opsForClasses/ops, 2), mostClasses))
	}
	if all := float64(ops) * float64(len(classes)/s.PP); all > mostOps {
		problem := s.At("global_batch").Errorf("this step has about %s operations to simulate, over the limit of %d", units.InWords(all), mostOps)
		if !s.UsesSymmetry() && ops <= mostOps {
			return problem.Hint("each of its %s is simulated apart: use the flow level, and leave out collectives: expanded and machine.noise", units.Count(s.gpus(), "rank"))
		}
		return problem.Hint("lower global_batch or raise micro_batch; each replica has %s", units.Count(s.microBatches(s.Layout), "micro-batch"))
	}
	s.job, s.work = p.jobOf(classes)
	s.job.IsCongested = isCongested
	if !isTrial && len(classes) < s.gpus() && ops*s.stageGPUs() <= opsForClasses && s.IsCongested(s.job) {
		s.job, s.work = p.jobOf(everyRank(s.Layout))
	}
	s.memory = p.fullestMemory()
	return nil
}

// jobOf also returns the computing of the average GPU.
func (p *plan) jobOf(classes [][]int32) (_ *gpujob.Job, work kernelTimes) {
	b := &jobBuilder{plan: p, job: new(gpujob.Job)}
	b.job.Lag = p.lag()
	b.connect(classes)
	for class, ranks := range classes {
		program := b.newProgram(int32(class), int(ranks[0])/p.layout.stageGPUs())
		b.job.Classes = append(b.job.Classes, gpujob.Class{Ranks: ranks, Program: program.build()})
		work.add(program.work, float64(len(ranks))/float64(p.layout.gpus()))
	}
	return b.job, work
}

// connect makes the communicators.
func (b *jobBuilder) connect(classes [][]int32) {
	l := b.layout
	classOf := make([]int32, l.gpus())
	for class, ranks := range classes {
		for _, rank := range ranks {
			classOf[rank] = int32(class)
		}
	}
	for kind := tensorGroup; kind < groupKinds; kind++ {
		if kind.size(l) > 1 {
			b.inGroups[kind] = bundle(kind.groups(l, l.gpus()), classOf, &b.job.Communicators)
		}
	}
	for _, d := range []direction{forward, backward} {
		for stage := 0; stage < l.PP && l.PP > 1; stage++ {
			b.toNext[d] = append(b.toNext[d], bundle(neighbours(l, stage, d), classOf, &b.job.Communicators))
		}
	}
	b.callsOn = make([][]int32, len(b.job.Communicators))
}

// nthCall returns the job's number for a communicator's nth call, and adds it if no other member has come so far.
func (b *jobBuilder) nthCall(n int, c gpujob.Call) int32 {
	calls := &b.callsOn[c.Communicator]
	if n == len(*calls) {
		*calls, b.job.Calls = append(*calls, int32(len(b.job.Calls))), append(b.job.Calls, c)
	}
	return (*calls)[n]
}
