package timeline

import (
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

func TestTheFirstStallIsKeptOutsideTheWindow(t *testing.T) {
	// A lane may report its spans late, so the first stall can come before or after the budget is spent.
	for _, reportedAt := range []sim.Time{3, 70} {
		store, first := NewSpanStore(Plan{Duration: 100, Lanes: 2, Hosts: 1, Budget: 30, From: 90, To: 100}), Span{Lane: 1, Kind: Stalled, Start: 1, End: 2}
		for now := sim.Time(2); now < 100; now++ {
			store.Add(Span{Kind: Stalled, Start: now, End: now + 1})
			if now == reportedAt {
				store.Add(first)
			}
		}
		if !store.Aggregated || !slices.Contains(store.Spans, first) {
			t.Errorf("of a stall reported at %d, the store keeps %v", reportedAt, store.Spans)
		}
	}
}

func TestADeadlocksStallsAreKeptOutsideTheWindow(t *testing.T) {
	store := NewSpanStore(Plan{Duration: 100, Lanes: 1, Hosts: 1, Budget: 30, To: 100})
	for now := range sim.Time(50) {
		store.Add(Span{Kind: Stalled, Start: now, End: now + 1})
	}
	store.Add(Span{Kind: Stalled, Start: 50, End: sim.Never})
	if last := store.Spans[len(store.Spans)-1]; !store.Aggregated || last.Start != 50 {
		t.Errorf("the last span that is kept is %v", last)
	}
}
