package mpi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

const (
	mostRanksShown = 12
	mostWaitsShown = 3
)

// Finish is for when no event is left. It returns each rank's end, or says why the program did not end well.
func (w *World) Finish() ([]sim.Time, error) {
	ends := make([]sim.Time, len(w.ranks))
	for i, rank := range w.ranks {
		if ends[i] = rank.Finish; !rank.Done {
			return nil, w.deadlock()
		}
	}
	if len(w.unfinished) > 0 {
		number := slices.Min(slices.Collect(maps.Keys(w.unfinished)))
		first, absent := w.unfinished[number], slices.IndexFunc(w.called, func(n int) bool { return n < number })
		return nil, first.at.Errorf("rank %d calls %s, which rank %d never does", first.rank, first.call, absent).Hint(subCommunicators)
	}
	for to, box := range w.inboxes {
		if m := box.unexpected.first; m != nil {
			at := diag.Pos{File: w.ranks[m.source].Where().File, Line: m.owner.line}
			return nil, at.Errorf("rank %d ends without receiving the message of %s from rank %d %s",
				to, units.Bytes(m.owner.payload), m.source, w.describe(m.envelope)).
				Hint("every send needs a receive: look for a wrong tag or rank, or a trace that was cut short")
		}
	}
	return ends, nil
}

func (w *World) deadlock() error {
	waits := make([][]string, len(w.ranks))
	for id, box := range w.inboxes {
		for r := box.posted.first; r != nil; r = r.next {
			source := "any rank"
			if r.source != Any {
				source = w.name(r.source)
			}
			waits[id] = append(waits[id], fmt.Sprintf("to receive from %s %s", source, w.describe(r.envelope)))
		}
		for m := box.unexpected.first; m != nil; m = m.next {
			if m.owner.send != nil {
				waits[m.source] = append(waits[m.source],
					fmt.Sprintf("for %s to receive %s %s", w.name(int32(id)), units.Bytes(m.owner.payload), w.describe(m.envelope)))
			}
		}
	}
	var stuck []string
	for id, rank := range w.ranks {
		if !rank.Done {
			stuck = append(stuck, fmt.Sprintf("rank %d, at %s, waits %s", id, cmp.Or(rank.Where().String(), "some step"), diag.List(waits[id], mostWaitsShown)))
		}
	}
	report := &diag.Deadlock{
		Summary: fmt.Sprintf("the program stops at %s, with %d of %s stuck", w.runtime.Now(), len(stuck), units.Count(len(w.ranks), "rank")),
		Details: stuck,
	}
	if len(stuck) > mostRanksShown {
		report.Details = append(stuck[:mostRanksShown], fmt.Sprintf("and %d more", len(stuck)-mostRanksShown))
	}
	return report
}

func (w *World) name(rank int32) string {
	if w.ranks[rank].Done {
		return fmt.Sprintf("rank %d (which has ended)", rank)
	}
	return fmt.Sprintf("rank %d", rank)
}

func (w *World) describe(e envelope) string {
	switch {
	case e.context != 0 && w.unfinished[e.context] != nil:
		return fmt.Sprintf("(in %s, which not every rank has called)", w.unfinished[e.context].call.Op)
	case e.context != 0:
		return "(in a collective)"
	case e.tag == Any:
		return "(any tag)"
	}
	return fmt.Sprintf("(tag %d)", e.tag)
}
