package topology

import (
	"cmp"
	"slices"
)

// Trunks is the graph of the switches alone, in compact arrays, for searches that pass over it many times. It numbers the
// switches from 0.
type Trunks struct {
	// HasEnds marks the switches to which hosts are cabled, and Leaves lists them.
	HasEnds []bool
	Leaves  []int32

	first, distinct []int32
	ports, next     []int32
}

func (g *Graph) Trunks() *Trunks {
	g.trunksOnce.Do(func() { g.trunks = newTrunks(g) })
	return g.trunks
}

// Of returns a switch's trunks, and the switch that each leads to. They lead to each neighbour in turn, however the cables
// were plugged in.
func (t *Trunks) Of(s int32) (ports, next []int32) {
	return t.ports[t.first[s]:t.first[s+1]], t.next[t.first[s]:t.first[s+1]]
}

// Neighbours returns each of a switch's neighbours once.
func (t *Trunks) Neighbours(s int32) []int32 { return t.next[t.first[s]:][:t.distinct[s]] }

func newTrunks(g *Graph) *Trunks {
	t := &Trunks{HasEnds: make([]bool, g.Switches()), first: []int32{0}, distinct: make([]int32, g.Switches())}
	type cable struct{ round, next, port int32 }
	var cables []cable
	rounds := make([]int32, g.Switches())
	for s := range g.Switches() {
		cables = cables[:0]
		for port, end := g.Ports(g.Ends + s); port < end; port++ {
			if next := g.Neighbour(port) - g.Ends; g.IsTrunk(port) {
				cables = append(cables, cable{rounds[next], next, port})
				rounds[next]++
			} else if g.Peer[port] != Unused {
				t.HasEnds[s] = true
			}
		}
		slices.SortFunc(cables, func(a, b cable) int { return int(cmp.Or(a.round-b.round, a.next-b.next)) })
		for _, c := range cables {
			t.ports, t.next, rounds[c.next] = append(t.ports, c.port), append(t.next, c.next), 0
			if c.round == 0 {
				t.distinct[s]++
			}
		}
		t.first = append(t.first, int32(len(t.ports)))
		if t.HasEnds[s] {
			t.Leaves = append(t.Leaves, s)
		}
	}
	return t
}

// A Search goes breadth first through the trunks. It keeps its memory from one use to the next.
type Search struct {
	// Steps counts the trunks to each switch, or is -1. Order lists the others, from near to far.
	Steps, Order []int32
}

// From searches from a switch, by the trunks that a test allows, or by all if it is nil.
func (s *Search) From(t *Trunks, first int32, allows func(near, far int32) bool) {
	steps, order := slices.Grow(s.Steps[:0], len(t.HasEnds))[:len(t.HasEnds)], append(s.Order[:0], first)
	for i := range steps {
		steps[i] = -1
	}
	steps[first] = 0
	for i := 0; i < len(order); i++ {
		near := order[i]
		for _, far := range t.Neighbours(near) {
			if steps[far] < 0 && (allows == nil || allows(near, far)) {
				steps[far], order = steps[near]+1, append(order, far)
			}
		}
	}
	s.Steps, s.Order = steps, order
}
