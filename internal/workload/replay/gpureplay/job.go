package gpureplay

import (
	"cmp"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
	"github.com/cutthrough-sim/cutthrough/internal/host/gpu"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
	"github.com/cutthrough-sim/cutthrough/internal/workload/gpujob"
)

// ncclOps gives each call its like in NCCL. A gather's root takes in as much as any rank of an all-gather, and a scatter is the reverse.
var ncclOps = [...]nccl.Op{
	gputrace.AllReduce: nccl.AllReduce, gputrace.Reduce: nccl.Reduce, gputrace.AllGather: nccl.AllGather, gputrace.Gather: nccl.AllGather,
	gputrace.Scatter: nccl.ReduceScatter, gputrace.Broadcast: nccl.Broadcast, gputrace.AllToAll: nccl.AllToAll,
	gputrace.ReduceScatter: nccl.ReduceScatter, gputrace.Barrier: nccl.AllReduce, gputrace.Transfer: nccl.Send,
}

// barrierBytes is the size of the all-reduce that PyTorch makes for a barrier.
const barrierBytes = 4

// A builder turns a trace into a job.
type builder struct {
	*Replay
	gpujob.Job
	device *gpu.Device
	// calls and communicators give the job's index for each of the trace's.
	calls         map[int32]int32
	communicators map[*gputrace.Group]int32
}

func (r *Replay) buildJob() (*gpujob.Job, error) {
	b := &builder{Replay: r, device: gpu.New(r.accelerator), calls: map[int32]int32{}, communicators: map[*gputrace.Group]int32{}}
	b.HasRecordedTimes, b.CallsTakeTurns = r.summary.Kernels.Seconds > 0, true
	if r.hasStandIn() {
		return &b.Job, b.addStandIn(r.trace.Ranks[0])
	}
	for _, rank := range r.trace.Ranks {
		program, err := b.program(rank)
		if err != nil {
			return nil, err
		}
		b.Classes = append(b.Classes, gpujob.Class{Ranks: []int32{int32(rank.Number)}, Program: program})
	}
	return &b.Job, nil
}

func (b *builder) addStandIn(rank *gputrace.Rank) error {
	program, err := b.program(rank)
	switch all := everyRank(b.Size()); {
	case err != nil:
		return err
	case b.UsesSymmetry():
		b.Classes = []gpujob.Class{{Ranks: all, Program: program}}
	case len(all)*len(rank.Nodes) > gputrace.MostNodes:
		return b.At("ranks").Errorf("%d copies of the trace pass the limit of %d nodes", len(all), gputrace.MostNodes).Hint("leave out collectives: expanded, or lower workload.ranks")
	default:
		for i := range all {
			b.Classes = append(b.Classes, gpujob.Class{Ranks: all[i : i+1], Program: program})
		}
	}
	return nil
}

// program keeps the numbers of the rank's nodes for its operations.
func (b *builder) program(rank *gputrace.Rank) (_ *gpujob.Program, err error) {
	streams, place := orderStreams(rank)
	p := &gpujob.Program{
		Ops: make([]gpujob.Op, len(rank.Nodes)), Graph: rank.Graph(), Streams: streams, Threads: slices.Clone(rank.Threads),
		Where: func(int32) diag.Pos { return rank.At() },
	}
	for i := range rank.Nodes {
		n, op := &rank.Nodes[i], &p.Ops[i]
		switch n.Kind {
		case gputrace.Mark, gputrace.Host:
			*op = gpujob.Op{Kind: gpujob.Host, Stream: n.Lane, Seconds: n.Seconds / b.HostSpeedup}
		case gputrace.Kernel:
			*op = gpujob.Op{Kind: gpujob.Kernel, Stream: place[n.Lane], Seconds: n.Seconds/b.Speedup + rank.KernelGap}
			if n.NeedsPrice() {
				op.Seconds = b.device.Roofline(b.flops(n.Work), b.bytes(n.Size), b.precision)
			}
			p.Flops += b.flops(n.Work)
		default:
			*op = gpujob.Op{Kind: gpujob.Collective, Stream: place[n.Lane], Label: n.Op.String()}
			if op.Call, err = b.call(n.Call); err != nil {
				return nil, err
			}
		}
		op.Label = cmp.Or(op.Label, label(n))
	}
	return p, nil
}

// orderStreams puts the stream with the most kernels first, and returns the place of each.
func orderStreams(rank *gputrace.Rank) (names []string, place []uint16) {
	if rank.Streams == nil {
		return []string{"kernels"}, nil
	}
	kernels := make([]int, len(rank.Streams))
	for _, n := range rank.Nodes {
		if n.Kind == gputrace.Kernel {
			kernels[n.Lane]++
		}
	}
	names, main := slices.Clone(rank.Streams), slices.Index(kernels, slices.Max(kernels))
	for i := range names {
		place = append(place, uint16(i))
	}
	names[0], names[main], place[0], place[main] = names[main], names[0], place[main], place[0]
	return names, place
}

func (b *builder) flops(work float64) float64 {
	if b.trace.CountsElements {
		return 2 * work
	}
	return work
}

func (b *builder) bytes(size int64) float64 {
	if b.trace.CountsElements {
		return math.Ceil(float64(size) * b.precision.Bytes())
	}
	return float64(size)
}

func (b *builder) call(number int32) (int32, error) {
	if index, isKnown := b.calls[number]; isKnown {
		return index, nil
	}
	traced := b.trace.Calls[number]
	communicator, err := b.communicator(traced.Group)
	if err != nil {
		return 0, err
	}
	call, bytes := gpujob.Call{Communicator: communicator, Op: ncclOps[traced.Op], Waiting: gpujob.Stragglers}, b.bytes(traced.Size)
	switch {
	case traced.Op == gputrace.Barrier:
		bytes = barrierBytes
	case traced.Op == gputrace.Transfer:
		call.Use, call.Waiting = gpujob.PipelineParallel, gpujob.Bubble
	case call.Op == nccl.AllGather:
		// The trace gives a shard of the whole. On more ranks the whole stays the same, as the weights of a model do.
		bytes *= float64(cmp.Or(len(traced.Group.Ranks), b.Size()))
	}
	if largest := float64(1 << 50); bytes > largest {
		return 0, b.trace.At().Errorf("one %s passes the limit of 1 PiB", traced.Op).Hint("check the sizes in the trace")
	}
	call.Bytes = int64(bytes)
	b.calls[number], b.Calls = int32(len(b.Calls)), append(b.Calls, call)
	return b.calls[number], nil
}

func (b *builder) communicator(g *gputrace.Group) (_ int32, err error) {
	if index, isKnown := b.communicators[g]; isKnown {
		return index, nil
	}
	groups := [][]int32{g.Ranks}
	if b.hasStandIn() {
		if groups, err = b.groupsLike(g); err != nil {
			return 0, err
		}
	}
	b.communicators[g], b.Communicators = int32(len(b.Communicators)), append(b.Communicators, groups)
	return b.communicators[g], nil
}
