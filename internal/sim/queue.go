package sim

import "math/bits"

const (
	digitBits     = 8
	slotsPerLevel = 1 << digitBits
	slotCount     = 64 / digitBits * slotsPerLevel
)

type event struct {
	time Time
	what key
}

// A queue is a radix heap of future events. An event lies in the slot named by the highest digit in which its time
// differs from the present, so the lowest occupied slot holds the earliest events. An event moves down at most once a
// digit, however many are pending, and events of equal time keep their order.
type queue struct {
	slots         [slotCount][]event
	occupied      [slotCount / 64]uint64
	occupiedWords uint32
	// spare holds emptied slots' arrays. Reusing the latest keeps the queue in the processor's cache.
	spare [][]event
}

func (q *queue) empty() bool { return q.occupiedWords == 0 }

// push adds an event that is later than now.
func (q *queue) push(e event, now Time) {
	level := uint(bits.Len64(uint64(e.time^now))-1) / digitBits
	slot := (level*slotsPerLevel + uint(e.time>>(level*digitBits&63))%slotsPerLevel) % slotCount
	events := &q.slots[slot]
	if len(*events) == 0 {
		q.occupied[slot/64] |= 1 << (slot % 64)
		q.occupiedWords |= 1 << (slot / 64)
		if last := len(q.spare) - 1; last >= 0 {
			*events, q.spare = q.spare[last], q.spare[:last]
		}
	}
	*events = append(*events, e)
}

// popSlot removes the slot with the earliest event. The caller pushes its later events again.
func (q *queue) popSlot() (events []event, earliest Time) {
	word := bits.TrailingZeros32(q.occupiedWords)
	slot := word*64 + bits.TrailingZeros64(q.occupied[word])
	q.occupied[word] &= q.occupied[word] - 1
	if q.occupied[word] == 0 {
		q.occupiedWords &= q.occupiedWords - 1
	}
	events, q.slots[slot] = q.slots[slot], nil
	earliest = Never
	for _, e := range events {
		earliest = min(earliest, e.time)
	}
	return events, earliest
}

func (q *queue) recycle(events []event) { q.spare = append(q.spare, events[:0]) }
