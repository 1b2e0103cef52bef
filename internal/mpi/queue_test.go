package mpi

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// takes is MPI's rule, and SimGrid's that a message may have any tag.
func takes(wanted, sent envelope) bool {
	return wanted.comm == sent.comm && wanted.call == sent.call && (wanted.source == Any || wanted.source == sent.source) &&
		(wanted.tag == Any || sent.tag == Any || wanted.tag == sent.tag)
}

func TestAQueueFindsWhatASearchFromTheOldestDoes(t *testing.T) {
	indexed := 0
	testkit.Property(t, 300, func(t *rapid.T) {
		random := sim.NewRandom(rapid.Uint64().Draw(t, "seed"), "queue")
		holdsReceives := rapid.Bool().Draw(t, "holds receives")
		sources, tags := rapid.IntRange(1, 200).Draw(t, "sources"), rapid.IntRange(1, 200).Draw(t, "tags")
		wildcards := rapid.IntRange(0, 40).Draw(t, "percent of wildcards")
		draw := func(isReceive bool) envelope {
			e := envelope{source: int32(random.Below(sources)), comm: int32(random.Below(2))}
			if random.Below(5) == 0 {
				e.call = int32(1 + random.Below(2))
				return e
			}
			e.tag = int32(random.Below(tags))
			if random.Below(100) < wildcards {
				e.tag = Any
			}
			if isReceive && random.Below(100) < wildcards {
				e.source = Any
			}
			return e
		}
		var q queue[int]
		var envelopes []envelope
		var twin []int
		for step := range 3000 {
			// The queue grows and shrinks in turn.
			if random.Below(100) < []int{85, 15}[step/500%2] {
				twin, envelopes = append(twin, len(envelopes)), append(envelopes, draw(holdsReceives))
				q.push(envelopes[len(envelopes)-1], len(envelopes)-1)
				continue
			}
			e := draw(!holdsReceives)
			if len(twin) > 0 && random.Below(2) == 0 {
				e = envelopes[twin[random.Below(len(twin))]]
				e.source = max(e.source, 0)
			}
			place := slices.IndexFunc(twin, func(id int) bool {
				if holdsReceives {
					return takes(envelopes[id], e)
				}
				return takes(e, envelopes[id])
			})
			isProbe, look := random.Below(4) == 0, q.take
			if isProbe {
				look = q.find
			}
			if id, found := look(e); found != (place >= 0) || found && id != twin[place] {
				t.Fatalf("step %d: %v finds item %d (%v), and the twin finds place %d of %v", step, e, id, found, place, twin)
			}
			if place >= 0 && !isProbe {
				twin = slices.Delete(twin, place, place+1)
			}
			if q.index != nil {
				indexed++
			}
			if q.isEmpty() != (len(twin) == 0) || step%100 == 0 && !slices.EqualFunc(q.all(), twin, func(a queued[int], id int) bool { return a.item == id }) {
				t.Fatalf("step %d: the queue holds %v, want %v", step, q.all(), twin)
			}
		}
	})
	if indexed == 0 {
		t.Error("no case used the index")
	}
}

// A search passes over an item only if that then moves to the index, or if few are left outside it.
func TestNoSearchPassesOverManyItemsTwice(t *testing.T) {
	const count = 50_000
	var inOrder, reversed queue[int32]
	for tag := range int32(count) {
		inOrder.push(envelope{tag: tag}, tag)
		reversed.push(envelope{tag: tag}, tag)
	}
	for tag := range int32(count) {
		if got, _ := inOrder.take(envelope{tag: tag}); got != tag || inOrder.index != nil {
			t.Fatalf("in order, tag %d gives %d, with the index %v", tag, got, inOrder.index != nil)
		}
		last := count - 1 - tag
		if got, _ := reversed.take(envelope{source: Any, tag: last}); got != last || reversed.recent.Len() > longestSearch {
			t.Fatalf("in reverse, tag %d gives %d, and leaves %d items to search", last, got, reversed.recent.Len())
		}
	}
}
