package mpi

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// longestSearch is how many items a search looks at in turn. If none of them matches, they move to the index.
const longestSearch = 64

// A queue holds a rank's posted receives or its unexpected messages, and finds the oldest that matches an envelope.
// Its zero value is empty. Items that are matched nearly in order never reach the index, and the others move there
// once, so the time for each item does not grow with their number.
type queue[T any] struct {
	recent sim.FIFO[queued[T]]
	// index is nil, or holds items that are older than all the recent ones.
	index *index[T]
}

type queued[T any] struct {
	envelope
	item T
}

func (q *queue[T]) isEmpty() bool { return q.recent.Len() == 0 && q.index == nil }

func (q *queue[T]) push(e envelope, item T) { q.recent.Push(queued[T]{e, item}) }

// find returns the oldest item that matches, and leaves it in the queue.
func (q *queue[T]) find(e envelope) (item T, found bool) {
	switch indexed, place := q.search(e); {
	case indexed != nil:
		return indexed.item, true
	case place >= 0:
		return q.recent.At(place).item, true
	}
	return item, false
}

// take removes the oldest item that matches.
func (q *queue[T]) take(e envelope) (item T, found bool) {
	switch indexed, place := q.search(e); {
	case indexed != nil:
		q.index.remove(indexed)
		if len(q.index.lists) == 0 {
			q.index = nil
		}
		return indexed.item, true
	case place >= 0:
		return q.recent.Remove(place).item, true
	}
	return item, false
}

// search returns the oldest match as an entry of the index, or else as its place among the recent items, or else -1.
func (q *queue[T]) search(e envelope) (indexed *entry[T], place int) {
	if q.index != nil {
		indexed = q.index.find(e)
		if indexed != nil {
			return indexed, -1
		}
	}
	for {
		for place := range min(q.recent.Len(), longestSearch) {
			if q.recent.At(place).matches(e) {
				return nil, place
			}
		}
		if q.recent.Len() <= longestSearch {
			return nil, -1
		}
		if q.index == nil {
			q.index = &index[T]{lists: map[envelope]*entry[T]{}}
		}
		for range longestSearch {
			q.index.add(q.recent.Pop())
		}
	}
}

// all returns the items, oldest first.
func (q *queue[T]) all() (items []queued[T]) {
	if q.index != nil {
		for _, indexed := range q.index.entries() {
			items = append(items, indexed.queued)
		}
	}
	for i := range q.recent.Len() {
		items = append(items, *q.recent.At(i))
	}
	return items
}

// An index lists its entries by envelope, oldest first. For wildcards, an entry is also in the lists of every source, of
// every tag, and of both.
type index[T any] struct {
	// lists holds the first entry of each list, which is a ring.
	lists map[envelope]*entry[T]
	added int64
}

// every is the source or the tag of a list whose entries may have any.
const every = -2

type entry[T any] struct {
	queued[T]
	order int64
	// links has a link for each list that the entry is in.
	links []link[T]
}

type link[T any] struct{ before, after *entry[T] }

// listKeys names the lists that an envelope belongs in. A collective uses no wildcards, so it needs only its own.
func (e envelope) listKeys() (keys [4]envelope, count int) {
	keys = [4]envelope{e, {every, e.tag, e.comm, e.call}, {e.source, every, e.comm, e.call}, {every, every, e.comm, e.call}}
	if e.call != 0 {
		return keys, 1
	}
	return keys, len(keys)
}

func (x *index[T]) add(item queued[T]) {
	keys, count := item.listKeys()
	x.added++
	added := &entry[T]{item, x.added, make([]link[T], count)}
	for i, key := range keys[:count] {
		first := x.lists[key]
		if first == nil {
			x.lists[key], added.links[i] = added, link[T]{added, added}
			continue
		}
		last := first.links[i].before
		added.links[i] = link[T]{last, first}
		last.links[i].after, first.links[i].before = added, added
	}
}

func (x *index[T]) remove(removed *entry[T]) {
	keys, count := removed.listKeys()
	for i, key := range keys[:count] {
		before, after := removed.links[i].before, removed.links[i].after
		if after == removed {
			delete(x.lists, key)
			continue
		}
		before.links[i].after, after.links[i].before = after, before
		if x.lists[key] == removed {
			x.lists[key] = after
		}
	}
}

// find returns the oldest entry that matches, which is the first of one of at most four lists, or nil.
func (x *index[T]) find(e envelope) (oldest *entry[T]) {
	if e.call != 0 {
		return x.lists[e]
	}
	for _, source := range matchingKeys(e.source) {
		for _, tag := range matchingKeys(e.tag) {
			first := x.lists[envelope{source, tag, e.comm, e.call}]
			if first != nil && (oldest == nil || first.order < oldest.order) {
				oldest = first
			}
		}
	}
	return oldest
}

// matchingKeys returns the sources, or the tags, under which the entries that match one are listed.
func matchingKeys(value int32) []int32 {
	if value == Any {
		return []int32{every}
	}
	return []int32{value, Any}
}

func (x *index[T]) entries() (all []*entry[T]) {
	for key, first := range x.lists {
		if key != first.envelope {
			continue
		}
		all = append(all, first)
		for next := first.links[0].after; next != first; next = next.links[0].after {
			all = append(all, next)
		}
	}
	slices.SortFunc(all, func(a, b *entry[T]) int { return cmp.Compare(a.order, b.order) })
	return all
}
