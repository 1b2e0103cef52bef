package sim

import "math/bits"

const (
	digitBits     = 8
	slotsPerLevel = 1 << digitBits
	slotCount     = 64 / digitBits * slotsPerLevel
	// With these a chunk has 448 bytes. A power of two would put all their heads in a few sets of the cache.
	chunkEvents = 27
)

type event struct {
	time Time
	what key
}

// A queue is a radix heap of future events. An event lies in the slot named by the highest digit in which its time
// differs from the present, so the lowest occupied slot holds the earliest events. An event moves down at most once a
// digit, however many are pending, and events of equal time keep their order.
type queue struct {
	slots         [slotCount]slot
	occupied      [slotCount / 64]uint64
	occupiedWords uint32
	// spare is the first of the emptied chunks. Reusing the latest keeps the queue in the processor's cache.
	spare *chunk
}

// A slot is a list of chunks, so that it grows without copying and leaves nothing behind.
type slot struct{ first, last *chunk }

type chunk struct {
	next   *chunk
	count  int
	events [chunkEvents]event
}

func (q *queue) empty() bool { return q.occupiedWords == 0 }

// push adds an event that is later than now.
func (q *queue) push(e event, now Time) {
	level := uint(bits.Len64(uint64(e.time^now))-1) / digitBits
	place := (level*slotsPerLevel + uint(e.time>>(level*digitBits&63))%slotsPerLevel) % slotCount
	c := q.slots[place].last
	if c == nil || c.count == chunkEvents {
		c = q.spare
		if c == nil {
			c = new(chunk)
		}
		q.spare, c.next, c.count = c.next, nil, 0
		if q.slots[place].last == nil {
			q.slots[place].first = c
			q.occupied[place/64] |= 1 << (place % 64)
			q.occupiedWords |= 1 << (place / 64)
		} else {
			q.slots[place].last.next = c
		}
		q.slots[place].last = c
	}
	c.events[c.count] = e
	c.count++
}

// popSlot removes the slot with the earliest event. The caller pushes its later events again.
func (q *queue) popSlot() (first *chunk, earliest Time) {
	word := bits.TrailingZeros32(q.occupiedWords)
	place := word*64 + bits.TrailingZeros64(q.occupied[word])
	q.occupied[word] &= q.occupied[word] - 1
	if q.occupied[word] == 0 {
		q.occupiedWords &= q.occupiedWords - 1
	}
	first, earliest = q.slots[place].first, Never
	q.slots[place] = slot{}
	for c := first; c != nil; c = c.next {
		for _, e := range c.events[:c.count] {
			earliest = min(earliest, e.time)
		}
	}
	return first, earliest
}

// recycle frees a chunk, and returns the one that came after it.
func (q *queue) recycle(c *chunk) (next *chunk) {
	next, c.next, q.spare = c.next, q.spare, c
	return next
}
