// Package gputrace holds a trace of a program on GPUs, whichever format it came from: for each rank, a graph of host work,
// kernels and communication. It matches the ranks' communication, and refuses a trace that could not run to its end.
package gputrace

import (
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/hostlist"
)

// The limits of a trace.
const (
	MostRanks = hostlist.MaxNames
	// MostNodes is for all ranks together, and MostLanes for the streams or the threads of one.
	MostNodes = 1 << 25
	MostLanes = 1 << 12
	// LargestSize is for a node's bytes or elements, and LongestSeconds for its time.
	LargestSize    = 1 << 44
	LongestSeconds = 24 * 60 * 60
	LargestRecord  = 64 << 20
)

// A Trace is filled by a reader, which then calls Match.
type Trace struct {
	// Path is the file or the folder, and Format is "Chakra" or "PyTorch".
	Path, Format string
	// Ranks holds the ranks that have a file. A lone one stands for all.
	Ranks []*Rank
	// WorldSize is the number of ranks of the program, or 0 if a lone rank does not tell.
	WorldSize int
	// Device is the GPU on which it was recorded, if it says so.
	Device Device
	// CountsElements is set if sizes are in elements, and work in multiply-adds.
	CountsElements bool
	// InfersWaits is set if the trace does not say what its streams waited for, so that the reader had to infer it.
	InfersWaits bool
	Groups      []*Group
	Calls       []Call

	groups map[string]*Group
	names  map[string]string
	nodes  int
}

type Device struct {
	Name            string
	Multiprocessors int
	MemoryBytes     int64
}

type Rank struct {
	File   string
	Number int
	Nodes  []Node
	// Streams names the GPU's streams, and Threads the host's.
	Streams, Threads []string
	Steps            []Step
	// KernelGap is the seconds that the GPU takes from one queued kernel to the next.
	KernelGap float64
}

// A Step is one iteration of the program.
type Step struct {
	Number int
	// Seconds is its length when it was recorded.
	Seconds float64
	// Start and End are nodes.
	Start, End int32
}

// A Kind is a type of node.
type Kind uint8

const (
	// Mark takes no time, and only passes dependencies on.
	Mark Kind = iota
	Host
	Kernel
	Collective
	Send
	Receive
)

func (k Kind) Communicates() bool { return k >= Collective }

type Node struct {
	Name string
	// ID finds the node in its file: it is Chakra's id, or the profiler's correlation id.
	ID uint64
	// After lists the nodes of the same rank whose ends it waits for.
	After []int32
	// Seconds is the recorded time. Where it is 0, Work and Size may say what a kernel does.
	Seconds, Work float64
	// Size is what a kernel reads and writes, or this rank's input to communication.
	Size int64
	// Group is a collective's. Peer and Tag are those of a send or a receive.
	Group *Group
	Tag   int64
	Peer  int32
	// Call is set by Match, for a node that communicates.
	Call int32
	// Lane is an index in Streams, or for work on the host in Threads.
	Lane uint16
	Kind Kind
	Op   Op
}

// NeedsPrice reports whether a node is a kernel that has only its work, and no recorded time.
func (n *Node) NeedsPrice() bool {
	return n.Kind == Kernel && n.Seconds == 0 && (n.Work > 0 || n.Size > 0)
}

// An Op is what a call does.
type Op uint8

const (
	AllReduce Op = iota
	Reduce
	AllGather
	Gather
	Scatter
	Broadcast
	AllToAll
	ReduceScatter
	Barrier
	// Transfer is a send with its receive.
	Transfer
)

func (o Op) String() string {
	return [...]string{"all-reduce", "reduce", "all-gather", "gather", "scatter", "broadcast", "all-to-all", "reduce-scatter", "barrier", "send"}[o]
}

// A Group is a communicator, or the two ends of a transfer.
type Group struct {
	Name string
	// Ranks is nil for all ranks, until Match knows how many there are.
	Ranks []int32
}

// A Call is one collective of all its members, or one transfer.
type Call struct {
	Op    Op
	Group *Group
	// Size is the largest input of a member.
	Size int64
}

// Group returns the one group that has this name and these ranks.
func (t *Trace) Group(name string, ranks []int32) *Group {
	key := fmt.Sprint(name, ranks)
	if t.groups[key] == nil {
		if t.groups == nil {
			t.groups = map[string]*Group{}
		}
		t.groups[key] = &Group{name, ranks}
		t.Groups = append(t.Groups, t.groups[key])
	}
	return t.groups[key]
}

// Add appends a node to a rank, on the thread or the stream of a name, and returns the node's index.
func (t *Trace) Add(r *Rank, n Node, lane string) (int32, error) {
	lanes := &r.Streams
	if n.Kind == Host || n.Kind == Mark {
		lanes = &r.Threads
	}
	index := slices.Index(*lanes, lane)
	if index < 0 {
		index, *lanes = len(*lanes), append(*lanes, lane)
	}
	switch t.nodes++; {
	case t.nodes > MostNodes:
		return 0, r.At().Errorf("the trace passes the limit of %d nodes, over all ranks", MostNodes).Hint("trace fewer steps, or give rank 0's file alone")
	case index >= MostLanes:
		return 0, r.At().Errorf("the rank passes the limit of %d streams or threads", MostLanes).Hint("check the program that wrote the trace")
	case n.Size < 0 || n.Size > LargestSize || !(n.Work >= 0 && n.Work <= 1e20) || !(n.Seconds >= 0 && n.Seconds <= LongestSeconds):
		return 0, r.At().Errorf("%s has a size, a count of operations or a time that is negative or too large", &n).
			Hint("check the program that wrote the trace: a node may have up to 2^44 bytes, 1e20 operations and 1 day")
	}
	n.Name, n.Lane = t.Intern(n.Name), uint16(index)
	r.Nodes = append(r.Nodes, n)
	return int32(len(r.Nodes) - 1), nil
}

// Intern returns one copy of a name for all who ask, since a few long names of kernels fill most of a trace.
func (t *Trace) Intern(name string) string {
	if known, ok := t.names[name]; ok {
		return known
	}
	if t.names == nil {
		t.names = map[string]string{}
	}
	t.names[name] = name
	return name
}

func (t *Trace) At() diag.Pos { return diag.Pos{File: t.Path} }
func (r *Rank) At() diag.Pos  { return diag.Pos{File: r.File} }

// IsLone reports whether one rank's file stands for all ranks.
func (t *Trace) IsLone() bool { return len(t.Ranks) == 1 }

func (n *Node) String() string {
	if n.Name == "" {
		return fmt.Sprintf("node %d", n.ID)
	}
	return fmt.Sprintf("node %d (%.48s)", n.ID, n.Name)
}
