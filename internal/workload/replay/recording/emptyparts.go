package recording

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/spool"
	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

// emptyParts holds, for each gatherv, scatterv and alltoallv that has any, the parts of no bytes. A trace has only what
// each rank sends, but a real rank also knows from whom it will get nothing, and does not wait for them.
type emptyParts map[collectiveID]spool.Set

func findEmptyParts(rec *mpitrace.Recording) (emptyParts, error) {
	empty := emptyParts{}
	for rank := 0; rank < rec.Ranks && rec.Tally.HasPrivateParts; rank++ {
		called := map[int]int{}
		err := rec.Each(rank, func(e *mpitrace.Event) {
			if e.HasPrivateParts() {
				called[e.Comm]++
				empty.add(collectiveID{e.Comm, called[e.Comm]}, e, rec.Member(e.Comm, rank), rec.CommSize(e.Comm))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return empty, nil
}

func (empty emptyParts) add(id collectiveID, e *mpitrace.Event, from, members int) {
	receivers := members
	switch {
	case e.Op == collective.Gatherv:
		receivers = 1
	case e.Op == collective.Scatterv && from != e.Peer:
		return
	}
	parts := empty[id]
	for to := range receivers {
		if len(e.List) == 0 && e.Bytes == 0 || len(e.List) > 0 && e.List[to] == 0 {
			parts.Add(partNumber(e.Op, from, to, members))
		}
	}
	if parts != nil {
		empty[id] = parts
	}
}

// sendsNothing returns a collective.Call's field of that name, for one member.
func (empty emptyParts) sendsNothing(id collectiveID, op collective.Op, to, members int) func(from int) bool {
	parts := empty[id]
	if parts == nil {
		return nil
	}
	return func(from int) bool { return parts.Has(partNumber(op, from, to, members)) }
}

func partNumber(op collective.Op, from, to, members int) int {
	switch op {
	case collective.Gatherv:
		return from
	case collective.Scatterv:
		return to
	}
	return from*members + to
}
