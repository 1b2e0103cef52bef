package gpujob

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/dag"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
)

// A Job is all that a workload's ranks do. Runs share it and do not change it.
type Job struct {
	Classes []Class
	// Communicators holds, for each, equal groups of ranks that all make its calls at the same moment.
	Communicators [][][]int32
	Calls         []Call
	// HasRecordedTimes is set if the kernels' times already include what they lost to collectives that ran beside them.
	HasRecordedTimes bool
	// Lag is the share by which every kernel is drawn out, for the GPUs that are slower by chance.
	Lag float64
	// IsCongested is set if groups of different communicators are known to slow each other between switches.
	IsCongested bool
	// CallsTakeTurns is for programs that do not order a communicator's calls. NCCL runs them one at a time.
	CallsTakeTurns bool
}

// A Class is ranks that keep in step, so that one program stands for them all. It goes at the pace of their slowest GPU.
type Class struct {
	Ranks []int32
	*Program
}

// A Program is what one rank does.
type Program struct {
	Ops   []Op
	Graph *dag.Graph
	// Role, if it has one, is its part in the job, as in "stage 3".
	Role string
	// Streams names the GPU's streams, and Threads the host's. Stream 0 is the main one for kernels.
	Streams, Threads []string
	// Flops is the useful work of one rank.
	Flops float64
	// Where, unless it is nil, gives an operation's place in its input.
	Where func(op int32) diag.Pos
}

// A Kind is a type of operation.
type Kind uint8

const (
	// Kernel takes its turn on a stream. Kernels on different streams do not slow each other.
	Kernel Kind = iota
	// Host takes its turn on one of the rank's threads.
	Host
	// Collective joins a Call. Only the graph orders it among others: its stream just says where it is drawn.
	Collective
)

type Op struct {
	Label string
	// Seconds is the time of a Kernel on a GPU that is not slowed, or that of work on the Host.
	Seconds float64
	// Call is a Collective's index in the job's Calls.
	Call int32
	// Stream is an index in Streams, or for work on the Host in Threads.
	Stream uint16
	Kind   Kind
}

// A Call is one collective, or one send with its receive. It begins when every operation that names it is ready.
type Call struct {
	// Bytes is the size as nccl-tests counts it.
	Bytes        int64
	Communicator int32
	Op           nccl.Op
	// Use is what a GPU's time counts as while it waits for the data, and Waiting while it waits for the other members.
	Use, Waiting Use
	// UsesCopyEngines is set if the call takes no multiprocessors from the kernels beside it.
	UsesCopyEngines bool
}
