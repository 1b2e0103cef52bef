// Package collective expands MPI's collective operations into rounds of point-to-point messages, for any number of ranks.
package collective

import (
	"cmp"
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

type Op uint8

const (
	Barrier Op = iota
	Bcast
	Reduce
	Allreduce
	ReduceScatter
	Scan
	Exscan
	Gather
	Gatherv
	Scatter
	Scatterv
	Allgather
	Allgatherv
	Alltoall
	Alltoallv
)

func (op Op) String() string {
	return [...]string{
		"barrier", "bcast", "reduce", "allreduce", "reduce-scatter", "scan", "exscan", "gather", "gatherv",
		"scatter", "scatterv", "allgather", "allgatherv", "alltoall", "alltoallv",
	}[op]
}

// A Call is one rank's view of a collective.
type Call struct {
	Op   Op
	Root int
	// Bytes is the vector of a bcast, a reduction or a scan, and otherwise the part of each rank.
	Bytes int64
	// Parts takes the place of Bytes where parts differ: what this rank sends to each in alltoallv and scatterv, and
	// each rank's share in allgatherv and reduce-scatter. In gatherv, Bytes is this rank's part.
	Parts []int64
}

// Agrees reports whether two ranks' calls can be the same collective.
func (c Call) Agrees(other Call) bool {
	return c.Op == other.Op && c.Root == other.Root && (c.Bytes == other.Bytes || c.Op == Gatherv)
}

func (c Call) String() string {
	text := c.Op.String()
	if c.Op != Barrier && c.Parts == nil {
		text += " of " + units.Bytes(c.Bytes).String()
	}
	switch c.Op {
	case Bcast, Reduce, Gather, Gatherv, Scatter, Scatterv:
		text += fmt.Sprintf(" with root %d", c.Root)
	}
	return text
}

// A Round is messages that are posted together, and all end before the next round begins. It may be empty.
type Round struct {
	Sends    []Send
	Receives []int
}

type Send struct {
	To    int
	Bytes int64
}

func (r *Round) send(to int, bytes int64) { r.Sends = append(r.Sends, Send{to, bytes}) }
func (r *Round) receive(from int)         { r.Receives = append(r.Receives, from) }

// A Schedule is one rank's part in a collective. Fill adds a round's messages when that round is due.
type Schedule struct {
	Rounds int
	Fill   func(round int, r *Round)
}

func (s Schedule) then(next Schedule) Schedule {
	return Schedule{s.Rounds + next.Rounds, func(round int, r *Round) {
		if round < s.Rounds {
			s.Fill(round, r)
		} else {
			next.Fill(round-s.Rounds, r)
		}
	}}
}

// Plan returns a rank's schedule by the chosen algorithm. A rank's own part moves without a message.
func Plan(c Call, algorithms *model.Collectives, rank, ranks int) Schedule {
	m := member{rank, ranks}
	part := func(of int) int64 {
		if c.Parts != nil {
			return c.Parts[of]
		}
		return c.Bytes
	}
	whole := func(int) int64 { return c.Bytes }
	subtree := func(members int) int64 { return c.Bytes * int64(members) }
	switch c.Op {
	case Barrier:
		return m.barrier(algorithms.Barrier)
	case Bcast:
		return m.fromRoot(algorithms.Bcast, c.Root, whole)
	case Reduce:
		return m.toRoot(algorithms.Reduce, c.Root, whole)
	case Allreduce:
		return m.allreduce(algorithms, c.Bytes)
	case ReduceScatter:
		return m.reduceScatter(algorithms, part)
	case Scan, Exscan:
		return m.scan(algorithms.Scan, c.Bytes)
	case Gather:
		return m.toRoot(algorithms.Gather, c.Root, subtree)
	case Gatherv:
		return m.toRoot(linear, c.Root, whole)
	case Scatter:
		return m.fromRoot(algorithms.Scatter, c.Root, subtree)
	case Scatterv:
		return m.linearFromRoot(c.Root, part)
	case Allgather:
		return m.allgather(algorithms.Allgather, part)
	case Allgatherv:
		return m.allgather(cmp.Or(algorithms.Allgatherv, algorithms.Allgather), part)
	case Alltoall:
		return m.exchange(algorithms.Alltoall, part)
	}
	return m.exchange(cmp.Or(algorithms.Alltoallv, algorithms.Alltoall), part)
}
