package script

import (
	"container/heap"
	"slices"

	"go.starlark.net/starlark"

	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

const (
	// A set is kept for the next call if its list has at least this many items.
	shortestKept = 16
	// mostKept bounds the sets of a rank, which never hears that a list is no longer in use.
	mostKept = 16
)

// A waitSet follows the list that waitany is given, so that a loop of calls need not go through it each time.
// Each place in the list has a slot, which stays the same when places before it are popped.
type waitSet struct {
	list starlark.Indexable
	// slots has those of the list's first places, in rising order. Any further places have been appended since.
	slots    []int
	lastSlot int
	// replaced holds the slots whose items are not yet known.
	replaced []int
	// done and unreported hold the slots of all such requests. They may also hold others, which are dropped when met.
	done       slotHeap
	unreported []int
	// isStale is set if it has lost track, and must go through the list again.
	isStale bool
}

// A tupleKey tells a tuple from others, as a pointer does a list.
type tupleKey struct {
	first  *starlark.Value
	length int
}

func (p *rankProgram) setOf(list starlark.Indexable) *waitSet {
	var key any
	switch l := list.(type) {
	case *starlark.List:
		key = l
	case starlark.Tuple:
		if len(l) > 0 {
			key = tupleKey{&l[0], len(l)}
		}
	}
	if set := p.sets[key]; set != nil && !set.isStale {
		return set
	}
	set := &waitSet{list: list}
	if key != nil && list.Len() >= shortestKept {
		if p.sets == nil || len(p.sets) == mostKept {
			p.sets = map[any]*waitSet{}
			p.thread.WatcherOf = p.watcherOf
		}
		p.sets[key] = set
	}
	return set
}

func (p *rankProgram) watcherOf(list *starlark.List) config.ListWatcher {
	if set := p.sets[list]; set != nil && !set.isStale {
		return set
	}
	return nil
}

func (s *waitSet) Replaced(index int) {
	if index < len(s.slots) {
		s.replaced = append(s.replaced, s.slots[index])
	}
}

func (s *waitSet) Popped(index int) {
	if index < len(s.slots) {
		s.slots = slices.Delete(s.slots, index, index+1)
	}
}

func (s *waitSet) Rearranged() { s.isStale = true }

// update takes in the items that are new. It returns the first that is not a request, if there is one.
func (s *waitSet) update() (other starlark.Value) {
	for _, slot := range s.replaced {
		if index, found := slices.BinarySearch(s.slots, slot); found && !s.add(index) {
			return s.list.Index(index)
		}
	}
	s.replaced = s.replaced[:0]
	for index := len(s.slots); index < s.list.Len(); index++ {
		s.lastSlot++
		s.slots = append(s.slots, s.lastSlot)
		if !s.add(index) {
			return s.list.Index(index)
		}
	}
	return nil
}

func (s *waitSet) add(index int) (isRequest bool) {
	r, isRequest := s.list.Index(index).(*request)
	if !isRequest || r.isReported {
		return isRequest
	}
	slot := s.slots[index]
	s.unreported = append(s.unreported, slot)
	if r.isDone {
		heap.Push(&s.done, slot)
		return true
	}
	// A request tells only one slot of its end: the first in this list. A set that has it in another cannot be used again.
	switch earlier := r.set; {
	case earlier == s && r.slot != slot && s.holds(r):
		s.isStale, slot = true, min(slot, r.slot)
	case earlier != s && earlier != nil && !earlier.isStale:
		earlier.isStale = earlier.holds(r)
	}
	r.set, r.slot = s, slot
	return true
}

// holds reports whether a request is still at its slot.
func (s *waitSet) holds(r *request) bool {
	held, _ := s.at(r.slot)
	return held == r
}

// at returns nil for a slot that has been popped.
func (s *waitSet) at(slot int) (r *request, index int) {
	index, found := slices.BinarySearch(s.slots, slot)
	if found && index < s.list.Len() {
		r, _ = s.list.Index(index).(*request)
	}
	return r, index
}

func (s *waitSet) hasUnreported() bool {
	for ; len(s.unreported) > 0; s.unreported = s.unreported[:len(s.unreported)-1] {
		if r, _ := s.at(s.unreported[len(s.unreported)-1]); r != nil && !r.isReported {
			return true
		}
	}
	return false
}

// takeFirstDone reports the first request of the list that is done and has not been reported.
func (s *waitSet) takeFirstDone() (index int, found bool) {
	for len(s.done) > 0 {
		if r, index := s.at(heap.Pop(&s.done).(int)); r != nil && r.isDone && !r.isReported {
			r.isReported = true
			return index, true
		}
	}
	return 0, false
}

// A slotHeap has its lowest slot first.
type slotHeap []int

func (h slotHeap) Len() int           { return len(h) }
func (h slotHeap) Less(i, j int) bool { return h[i] < h[j] }
func (h slotHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *slotHeap) Push(slot any)     { *h = append(*h, slot.(int)) }

func (h *slotHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
