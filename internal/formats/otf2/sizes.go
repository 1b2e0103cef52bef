package otf2

import (
	"context"
	"math/bits"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

const (
	largestTotal = 1 << 50
	// setupBytes is the same as in `cutthrough record`.
	setupBytes = 8
)

// An instance is one collective, with the totals that its members report. Where all parts are equal, two members' totals suffice.
type instance struct {
	kind           mpitrace.Kind
	op             collective.Op
	root, members  int
	sent, received []int64
}

// gatherInstances lists each communicator's collectives.
func (d *draft) gatherInstances(ctx context.Context) (map[int][]instance, error) {
	instances := map[int][]instance{}
	for i := range d.ranks {
		seen := map[int]int{}
		err := d.each(ctx, &d.ranks[i], func(e *mpitrace.Event) error {
			if e.Kind != mpitrace.Collective && e.Kind != mpitrace.Setup {
				return nil
			}
			seen[e.Comm]++
			if seen[e.Comm] > len(instances[e.Comm]) {
				kept := d.header.CommSize(e.Comm)
				if !slices.Contains([]collective.Op{collective.Scatterv, collective.Allgatherv, collective.Alltoallv, collective.ReduceScatter}, e.Op) {
					kept = min(kept, 2)
				}
				totals := make([]int64, 2*kept)
				instances[e.Comm] = append(instances[e.Comm], instance{kind: e.Kind, op: e.Op, root: e.Peer, sent: totals[:kept], received: totals[kept:]})
			}
			m, member := &instances[e.Comm][seen[e.Comm]-1], d.used[e.Comm].member[int32(i)]
			m.members++
			if m.kind != e.Kind || m.op != e.Op || m.root != e.Peer {
				return d.at.Errorf("rank %d calls %s where others call %s, or with another root, as collective %d of a communicator", i, e.Op, m.op, seen[e.Comm]).
					Hint("the trace lacks calls, or has them out of order: trace the program with `cutthrough record`")
			}
			if member < len(m.sent) && e.Kind == mpitrace.Collective {
				m.sent[member], m.received[member] = e.List[0], e.List[1]
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	var needsSizes, hasSizes bool
	for comm := range d.header.Comms {
		for i, m := range instances[comm] {
			switch size := d.header.CommSize(comm); {
			case m.members != size && d.hasPaused:
				return nil, d.at.Errorf("only %d of %d ranks recorded the %s that is collective %d of their communicator", m.members, size, m.op, i+1).
					Hint("switch recording on and off between the same collectives in every rank")
			case m.members != size:
				return nil, d.damaged("only %d of %d ranks call the %s that is collective %d of their communicator", m.members, size, m.op, i+1)
			}
			if m.kind == mpitrace.Collective && m.op != collective.Barrier && m.members > 1 {
				needsSizes = true
				hasSizes = hasSizes || total(m.sent) > 0 || total(m.received) > 0
			}
		}
	}
	// A collective of no bytes takes no time, so a size that was never written must not pass for one.
	if needsSizes && !hasSizes && !d.isScoreP() && !d.isEZTrace {
		return nil, d.at.Errorf("the trace gives no size for any of its collectives").Hint(useRecord)
	}
	return instances, nil
}

// A doubt is why a collective's sizes may not be the program's.
type doubt uint8

const (
	none doubt = iota
	mayBeInPlace
	partsUnknown
)

// size turns a member's totals into the sizes of its call.
//
// EZTrace reports a call's own arguments: a count, or the sum of the counts. Score-P reports what would pass if each
// member sent straight to each that needs its data, itself included unless the call is in place.
func (m *instance) size(e *mpitrace.Event, member int, isEZTrace bool) (d doubt) {
	if e.Kind == mpitrace.Setup {
		e.Bytes = setupBytes
		return none
	}
	sent, n := e.List[0], int64(m.members)
	e.List = e.List[:0]
	// other is not the root, whose totals differ between the writers and with MPI_IN_PLACE.
	other := 0
	if m.root == 0 && n > 1 {
		other = 1
	}
	switch m.op {
	case collective.Bcast, collective.Scatter:
		e.Bytes = m.received[other]
	case collective.Reduce, collective.Gather:
		e.Bytes = m.sent[other]
	case collective.Gatherv:
		e.Bytes = sent
	case collective.Scatterv:
		if member == m.root {
			e.List = append(e.List, m.received...)
		}
	case collective.Scan, collective.Exscan:
		e.Bytes = m.received[0]
		if !isEZTrace && n > 1 {
			e.Bytes = m.received[1] - m.received[0]
		}
	case collective.Allreduce, collective.Allgather, collective.Alltoall:
		e.Bytes = m.received[0]
		if !isEZTrace {
			e.Bytes, d = onePart(e.Bytes, n)
		}
	case collective.Allgatherv:
		e.List, d = shares(e.List, m.sent, m.received, isEZTrace)
	case collective.ReduceScatter:
		e.List, d = shares(e.List, m.received, m.sent, isEZTrace)
	case collective.Alltoallv:
		// In place, EZTrace adds up counts that MPI ignores. A member then sends as much as it receives.
		if isEZTrace && total(m.sent) != total(m.received) {
			sent = m.received[member]
		}
		e.List = apportion(e.List, sent, m.received)
		if n > 1 {
			d = partsUnknown
		}
	}
	return d
}

// onePart undoes Score-P's product of a part and n, or n-1 in place.
func onePart(total, n int64) (int64, doubt) {
	switch {
	case n == 1 || total == 0 || total%(n-1) != 0:
		return total / n, none
	case total%n != 0:
		return total / (n - 1), none
	}
	return total / n, mayBeInPlace
}

// shares finds each member's part of a whole. own has a multiple of that part, and whole the sum of all, or of the others.
func shares(parts, own, whole []int64, isEZTrace bool) ([]int64, doubt) {
	n := int64(len(own))
	fits := func(copies int64, isInPlace bool) bool {
		sum := total(own) / copies
		for i, multiple := range own {
			if multiple%copies != 0 || !isInPlace && whole[i] != sum || isInPlace && whole[i] != sum-multiple/copies {
				return false
			}
		}
		return true
	}
	copies, d := n, none
	if isEZTrace {
		copies = 1
	}
	switch isInPlace := !isEZTrace && n > 1 && fits(n-1, true); {
	case fits(copies, false):
		if isInPlace && total(own) > 0 {
			d = mayBeInPlace
		}
	case isInPlace:
		copies = n - 1
	default:
		return apportion(parts, whole[0], slices.Repeat([]int64{1}, len(own))), partsUnknown
	}
	for _, multiple := range own {
		parts = append(parts, multiple/copies)
	}
	return parts, d
}

// apportion divides an amount in proportion to some weights, so that the parts add up to it.
func apportion(parts []int64, amount int64, weights []int64) []int64 {
	var reached, given int64
	all := max(total(weights), 1)
	for _, weight := range weights {
		reached = min(reached+weight, all)
		high, low := bits.Mul64(uint64(amount), uint64(reached))
		upTo, _ := bits.Div64(high, low, uint64(all))
		parts, given = append(parts, int64(upTo)-given), int64(upTo)
	}
	return parts
}

func total(sizes []int64) (sum int64) {
	for _, size := range sizes {
		sum = min(sum+size, 1<<62)
	}
	return sum
}
