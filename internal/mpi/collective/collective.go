// Package collective expands MPI's collective operations into rounds of point-to-point messages, for any number of ranks.
//
// Each algorithm states its cost on an idle network for p ranks and n bytes, which are the vector or all parts together.
// A message costs α + β a byte, a reduction γ a byte, and lg is log2 rounded up. Unless another source is named, see
// Thakur, Rabenseifner and Gropp, "Optimization of collective communication operations in MPICH", IJHPCA, 2005.
package collective

import (
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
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

func (op Op) HasRoot() bool { return op == Bcast || op == Reduce || op >= Gather && op <= Scatterv }

// Reduces reports whether the collective combines the ranks' data.
func (op Op) Reduces() bool { return op >= Reduce && op <= Exscan }

// HasPrivateParts reports whether only the ranks at the two ends of a message know its size.
func (op Op) HasPrivateParts() bool { return op == Gatherv || op == Scatterv || op == Alltoallv }

// A Call is one rank's view of a collective.
type Call struct {
	Op   Op
	Root int
	// Bytes is the vector of a bcast, a reduction or a scan, and otherwise the part of each rank.
	Bytes int64
	// Parts takes the place of Bytes where parts differ: what this rank sends to each in alltoallv and scatterv, and
	// each rank's share in allgatherv and reduce-scatter. In gatherv, Bytes is this rank's part.
	Parts []int64
	// SendsNothing tells which members' private parts for this rank are empty. Either all members have it, or none.
	SendsNothing func(from int) bool
}

// IsEmpty reports whether every rank can tell that the call moves no data.
func (c Call) IsEmpty() bool {
	return c.Op != Barrier && !c.Op.HasPrivateParts() && c.Bytes == 0 && !slices.ContainsFunc(c.Parts, func(part int64) bool { return part > 0 })
}

// hasEqualParts reports whether every rank can tell that all parts have one size.
func (c Call) hasEqualParts() bool {
	return !c.Op.HasPrivateParts() && (c.Parts == nil || slices.Min(c.Parts) == slices.Max(c.Parts))
}

// Agrees reports whether two ranks' calls can be the same collective.
func (c Call) Agrees(other Call) bool {
	sharesParts := c.Op == Allgatherv || c.Op == ReduceScatter
	return c.Op == other.Op && c.Root == other.Root && (c.Bytes == other.Bytes || c.Op == Gatherv) &&
		(!sharesParts || slices.Equal(c.Parts, other.Parts))
}

func (c Call) String() string {
	text := c.Op.String()
	switch {
	case c.Parts != nil:
		text += fmt.Sprintf(" of the parts %v B", c.Parts[:min(len(c.Parts), 16)])
	case c.Op != Barrier:
		text += " of " + units.Bytes(c.Bytes).String()
	}
	if c.Op.HasRoot() {
		text += fmt.Sprintf(" with root %d", c.Root)
	}
	return text
}

// A Round is messages that are posted together, and all end before the next round begins. It may be empty.
type Round struct {
	Sends    []Send
	Receives []int
	Stretch
}

// Clear empties a round for the next Fill.
func (r *Round) Clear() { *r = Round{Sends: r.Sends[:0], Receives: r.Receives[:0]} }

// A Stretch is a run of rounds that are alike: in each, every member of a team sends one message, and the team the same bytes. Its zero value is none.
type Stretch struct {
	Pattern Pattern
	// Left counts its rounds from the present one on, and Rounds all of them.
	Left, Rounds int
	// Member is the rank's number in the team, which has so many Members.
	Member, Members int
	// RankOf is nil if each member's number is its rank.
	RankOf func(member int) int
}

// Peer returns the member to which another sends in an exchange, so many rounds after the present one.
func (s *Stretch) Peer(member, later int) int {
	distance := s.Rounds - s.Left + later + 1
	if s.Pattern == XOR {
		return member ^ distance
	}
	if member+distance >= s.Members {
		return member + distance - s.Members
	}
	return member + distance
}

// IsExchange reports whether each member has a new peer in every round.
func (s *Stretch) IsExchange() bool { return s.Pattern == Shift || s.Pattern == XOR }

// A Pattern says who sends to whom in the rounds of a stretch.
type Pattern uint8

const (
	// Ring has each member send to the next.
	Ring Pattern = iota + 1
	// Neighbours has each member exchange with its two neighbours in turn.
	Neighbours
	// Shift has each member send one place further in every round, and XOR to its own number XOR that distance.
	Shift
	XOR
)

type Send struct {
	To int
	Payload
	// Blocks is set where a library calls MPI_Send, rather than MPI_Isend or MPI_Sendrecv.
	Blocks bool
}

// A Payload is what a message holds.
type Payload struct {
	Bytes int64
	// From is where the bytes lie in the collective's buffer, which is its vector or all ranks' parts in order, as a ring.
	// In an alltoall it is the first of so many Destinations; and if there is a Bit, only what has that bit in its
	// remaining distance goes.
	From              int64
	Destinations, Bit int
	// Combines is set if the receiver reduces it with what it has, rather than storing it.
	Combines bool
}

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

// blocking returns the schedule with blocking sends.
func (s Schedule) blocking() Schedule {
	return Schedule{s.Rounds, func(round int, r *Round) {
		s.Fill(round, r)
		for i := range r.Sends {
			r.Sends[i].Blocks = true
		}
	}}
}
