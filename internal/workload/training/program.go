package training

import (
	"fmt"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/dag"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
	"github.com/cutthrough-sim/cutthrough/internal/workload/gpujob"
)

// A GPU's streams.
const (
	kernelStream uint16 = iota
	tensorStream
	pipelineStream
	dataStream
)

var (
	streamNames    = []string{"kernels", "layer comm", "sends", "data comm"}
	directionNames = [...]string{"forward", "backward"}
)

// noOp stands for an operation that there is no need to wait for.
const noOp = -1

// A programBuilder writes one rank's step as CUDA runs it: the host issues work in order, and runs ahead of the GPU's streams.
type programBuilder struct {
	*jobBuilder
	class        int32
	stage        int
	ops          []gpujob.Op
	dependencies []dag.Dependency
	work         kernelTimes
	// awaited is what the next kernel waits for, and hostAwaits what the host's next operation does.
	awaited, hostAwaits []int32
	// lastExchange is the latest call on the data stream, and lastSend the latest send in each direction.
	lastExchange int32
	lastSend     [2]int32
	// made counts the calls on each communicator.
	made   map[int32]int
	labels map[call]string
}

func (b *jobBuilder) newProgram(class int32, stage int) *programBuilder {
	return &programBuilder{
		jobBuilder: b, class: class, stage: stage, lastExchange: noOp, lastSend: [2]int32{noOp, noOp}, made: map[int32]int{}, labels: map[call]string{},
	}
}

// A visit is one pass of one part of the model.
type visit struct {
	*part
	turn
	// opens and closes are set for the first and the last visit of a turn.
	opens, closes bool
}

func (b *programBuilder) visits() (visits []visit) {
	for _, t := range b.schedule.turns(b.stage) {
		list := b.partsIn(b.stage, t.chunk)
		if t.direction == backward {
			slices.Reverse(list)
		}
		for i, p := range list {
			visits = append(visits, visit{p, t, i == 0, i == len(list)-1})
		}
	}
	return visits
}

func (b *programBuilder) build() *gpujob.Program {
	b.awaitHost("preparing the step", b.software.Step.Seconds())
	visits := b.visits()
	weights, fetched := make([]int32, len(visits)), 0
	for i, v := range visits {
		for ; fetched < min(i+1+b.fetchesAhead(), len(visits)); fetched++ {
			weights[fetched] = b.fetch(visits[fetched])
		}
		if v.opens {
			b.load(v.turn)
			b.receive(v.turn)
		}
		b.awaited = append(b.awaited, weights[i])
		b.play(v)
		b.reduce(v)
		if v.closes {
			b.send(v.turn)
		}
	}
	b.update()
	program := &gpujob.Program{Ops: b.ops, Graph: dag.New(len(b.ops), b.dependencies), Streams: streamNames, Threads: []string{"host"}}
	program.Flops = b.Model.flopsPerToken(b.Sequence) * b.tokensPerStep() / float64(b.layout.gpus())
	if b.layout.PP > 1 {
		program.Role = fmt.Sprint("stage ", b.stage)
	}
	return program
}

func (b *programBuilder) add(op gpujob.Op, after ...int32) int32 {
	id := int32(len(b.ops))
	b.ops = append(b.ops, op)
	b.require(id, after...)
	return id
}

func (b *programBuilder) require(op int32, after ...int32) {
	for _, earlier := range after {
		if earlier != noOp {
			b.dependencies = append(b.dependencies, dag.Dependency{From: earlier, To: op})
		}
	}
}

func (b *programBuilder) onHost(label string, seconds float64) int32 {
	op := b.add(gpujob.Op{Kind: gpujob.Host, Label: label, Seconds: seconds}, b.hostAwaits...)
	b.hostAwaits = append(b.hostAwaits[:0], op)
	return op
}

// awaitHost adds work on the host, which the next kernel waits for.
func (b *programBuilder) awaitHost(label string, seconds float64) {
	b.awaited = append(b.awaited, b.onHost(label, seconds))
}

// join adds an operation for the rank's part in a communicator's next call.
func (b *programBuilder) join(c gpujob.Call, label string, stream uint16, after ...int32) int32 {
	call := b.nthCall(b.made[c.Communicator], c)
	b.made[c.Communicator]++
	return b.add(gpujob.Op{Kind: gpujob.Collective, Label: label, Call: call, Stream: stream}, after...)
}

// collective adds a call that begins after what the next kernel waits for.
func (b *programBuilder) collective(c call) int32 {
	traits, kind := groupTraits[c.group], call{group: c.group, op: c.op}
	if b.labels[kind] == "" {
		b.labels[kind] = fmt.Sprintf("%s %s", traits.name, c.op)
	}
	return b.join(gpujob.Call{Communicator: b.inGroups[c.group][b.class], Op: c.op, Bytes: wholeBytes(c.bytes), Use: traits.use, Waiting: traits.waiting},
		b.labels[kind], traits.stream, b.awaited...)
}

func wholeBytes(bytes float64) int64 { return int64(min(math.Ceil(bytes), 1<<56)) }

// run adds a step of a pass.
func (b *programBuilder) run(s step, label string) {
	both := [2]int32{noOp, noOp}
	if s.call != (call{}) {
		both[0] = b.collective(s.call)
	}
	if s.seconds > 0 {
		both[1] = b.add(gpujob.Op{Kind: gpujob.Kernel, Label: label, Seconds: s.seconds}, b.awaited...)
	}
	if both != [2]int32{noOp, noOp} {
		b.awaited = append(b.awaited[:0], both[:]...)
	}
}

// play adds a pass. The GPU begins it as soon as the host does, and cannot finish it before the host has.
func (b *programBuilder) play(v visit) {
	p := &v.passes[v.direction]
	if stall := b.stall(v); stall > 0 {
		b.hostAwaits = append(b.hostAwaits, b.awaited...)
		b.awaitHost("restoring a checkpoint", stall)
	}
	issued := b.onHost("launching", b.hostSeconds(b.layout, v))
	for _, s := range p.steps {
		b.run(s, directionNames[v.direction])
	}
	b.awaited = append(b.awaited, issued)
	b.work.add(p.work, 1)
}

// stall returns the seconds for which the GPU waits for the host before a visit.
func (p *plan) stall(v visit) float64 {
	if v.part == &p.layer && v.direction == backward && p.layout.Recompute == full {
		return p.software.Checkpoint.Seconds()
	}
	return 0
}

// hostSeconds returns the time that the host takes to issue a visit.
func (s *Spec) hostSeconds(l Layout, v visit) float64 {
	p, calls := &v.passes[v.direction], 0
	if s.fetches(l, v) {
		calls++
	}
	if s.reduces(l, v) {
		calls++
	}
	return p.operations*(s.gpu.Launch+s.software.Operation).Seconds() + float64(p.calls+calls)*s.software.Collective.Seconds()
}

// boundaryBytes is what a GPU sends to the next stage. The GPUs of a tensor group each send a part.
func (p *pricer) boundaryBytes() float64 {
	return p.value * float64(p.tokens) * float64(p.Model.Hidden) / float64(p.layout.TP)
}

// sendsBeside reports whether a stage computes while it sends.
func (p *pricer) sendsBeside() bool { return p.software.overlapsSends && p.layout.VirtualStages > 1 }

// boundary returns the call by which a stage sends in a direction.
func (b *programBuilder) boundary(d direction, sender int) gpujob.Call {
	return gpujob.Call{
		Communicator: b.toNext[d][sender][b.class], Op: nccl.Send, Bytes: wholeBytes(b.boundaryBytes()), Use: gpujob.PipelineParallel, Waiting: gpujob.Bubble,
	}
}

// isEnd reports whether a turn's chunk is the model's last in a direction.
func (b *programBuilder) isEnd(t turn, d direction) bool {
	return t.chunk*b.layout.PP+b.stage == [...]int{forward: len(b.layers) - 1, backward: 0}[d]
}

// load has the host wait for the GPU before a micro-batch begins, as it does to copy that micro-batch's tokens.
func (b *programBuilder) load(t turn) {
	if t.direction == forward && !b.software.runsAhead {
		b.hostAwaits = append(b.hostAwaits, b.awaited...)
	}
}

// receive waits for a turn's input. Its buffer is always ready, so only the sender decides when it comes.
func (b *programBuilder) receive(t turn) {
	if b.isEnd(t, 1-t.direction) {
		return
	}
	pp := b.layout.PP
	sender := (b.stage + [...]int{forward: pp - 1, backward: 1}[t.direction]) % pp
	b.await(b.join(b.boundary(t.direction, sender), "receiving "+directionNames[t.direction], pipelineStream))
	if !b.splitsSequence() {
		b.run(step{call: b.inGroup(tensorGroup, nccl.AllGather, b.boundaryBytes()*float64(b.layout.TP))}, "")
	}
}

func (b *programBuilder) send(t turn) {
	d := t.direction
	if b.isEnd(t, d) {
		return
	}
	b.awaitHost("launching", b.software.Collective.Seconds())
	op := b.join(b.boundary(d, b.stage), "sending "+directionNames[d], pipelineStream, b.awaited...)
	b.require(op, b.lastSend[d])
	b.lastSend[d] = op
	if !b.sendsBeside() {
		b.await(op)
	}
}

// await holds the next kernel back for a send or a receive. Unless sends overlap, the host waits too.
func (b *programBuilder) await(op int32) {
	b.awaited = append(b.awaited, op)
	if !b.sendsBeside() {
		b.hostAwaits = append(b.hostAwaits, op)
	}
}
