package loggp

import (
	"cmp"
	"slices"
)

// Turns issues tickets, and lists the cores that can begin a job now.
type Turns struct {
	Due    []Turn
	issued uint64
	// These are for sorting.
	order, counts []int32
}

// A Turn has the ticket of a core's job until it is dealt two new ones, and then the first of those.
type Turn struct {
	Ticket uint64
	Core   int32
}

func (t *Turns) Draw() uint64 {
	t.issued++
	return t.issued
}

// Claim makes a core due, which keeps its place from 1 on. It reports whether a decision is now needed.
func (t *Turns) Claim(place *int32, core int32, ticket uint64) bool {
	if *place != 0 {
		if int(*place) > len(t.order) {
			t.Due[*place-1].Ticket = ticket
		}
		return false
	}
	t.Due = append(t.Due, Turn{ticket, core})
	*place = int32(len(t.Due))
	return *place == 1
}

// Deal gives those that are due their new tickets, in the order of their old ones, and returns how many they are.
func (t *Turns) Deal() int {
	t.sort()
	for _, i := range t.order {
		t.Due[i].Ticket, t.issued = t.issued+1, t.issued+2
	}
	return len(t.order)
}

// Clear forgets the turns that were dealt. With no latency and no overhead, it returns more that came meanwhile.
func (t *Turns) Clear() []Turn {
	late := slices.Clone(t.Due[len(t.order):])
	t.Due, t.order = t.Due[:0], t.order[:0]
	return late
}

// sort orders the turns by their tickets. Those are most often a dense range, which can be counted rather than compared.
func (t *Turns) sort() {
	least, most := t.Due[0].Ticket, t.Due[0].Ticket
	for _, turn := range t.Due {
		least, most = min(least, turn.Ticket), max(most, turn.Ticket)
	}
	t.order = slices.Grow(t.order[:0], len(t.Due))[:len(t.Due)]
	if most-least > 8*uint64(len(t.Due)) {
		for i := range t.order {
			t.order[i] = int32(i)
		}
		slices.SortFunc(t.order, func(a, b int32) int { return cmp.Or(cmp.Compare(t.Due[a].Ticket, t.Due[b].Ticket), int(a-b)) })
		return
	}
	t.counts = append(t.counts[:0], make([]int32, most-least+2)...)
	for _, turn := range t.Due {
		t.counts[turn.Ticket-least+1]++
	}
	for i := 1; i < len(t.counts); i++ {
		t.counts[i] += t.counts[i-1]
	}
	for i, turn := range t.Due {
		t.order[t.counts[turn.Ticket-least]] = int32(i)
		t.counts[turn.Ticket-least]++
	}
}
