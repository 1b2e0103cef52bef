package routing

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// A table gives the ways from every switch to one last switch.
type table struct {
	rows []row
	// trunks counts those that are left, up to mostClasses. It is nil where there is only one class.
	trunks []uint8
}

type row struct {
	// ports is one of the maker's lists.
	ports int32
	// place is the value of the digit that this switch reads: the product of the choices of switch before it. A choice
	// among parallel cables does not count, since all their destinations meet again.
	place int32
}

// A tableMaker makes the tables of one router, and keeps the lists of ports that they share.
type tableMaker struct {
	graph        *topology.Graph
	metric       metric
	countsTrunks bool
	lists        portLists

	// The rest is room that each table borrows.
	distances
	least, ports, switches []int32
}

func newTableMaker(g *topology.Graph, m metric, countsTrunks bool) *tableMaker {
	return &tableMaker{graph: g, metric: m, countsTrunks: countsTrunks, lists: newPortLists(g.Switches()), least: make([]int32, g.Switches())}
}

// fill makes a table that of a last switch.
func (m *tableMaker) fill(t *table, last int32) {
	m.metric.measure(last, &m.distances)
	t.rows = append(t.rows[:0], make([]row, len(m.least))...)
	if m.countsTrunks {
		t.trunks = slices.Grow(t.trunks[:0], len(m.Steps))
		for _, trunks := range m.Steps {
			t.trunks = append(t.trunks, uint8(min(trunks, mostClasses)))
		}
	}
	// A switch's place is that of the way to it with the most choices, and least holds that of the way with the fewest.
	clear(m.least)
	reach := func(s, place int32) {
		t.rows[s].place, m.least[s] = max(t.rows[s].place, place), min(cmp.Or(m.least[s], place), place)
	}
	trunks := m.graph.Trunks()
	for _, s := range slices.Backward(m.Order) {
		here := &t.rows[s]
		if trunks.HasEnds[s] {
			reach(s, 1)
		}
		if here.place == 0 {
			continue // No route passes here.
		}
		m.findWaysOn(trunks, s)
		here.ports = m.lists.find(s, m.ports)
		// A digit beyond the largest host's would always be 0, so such a switch reads the lowest one again.
		place := int64(here.place) * int64(len(m.switches))
		if place >= int64(m.graph.Ends) {
			place = 1
		}
		for _, next := range m.switches {
			reach(next, int32(place))
		}
		if len(m.switches) == 1 {
			here.place = m.least[s] // Going down a tree, only this digit differs among the hosts beneath.
		}
	}
}

// findWaysOn lists the ports and the neighbours that bring a packet nearer. The ports lead to each neighbour in turn, so the
// lower part of a digit picks the switch.
func (m *tableMaker) findWaysOn(t *topology.Trunks, s int32) {
	all, next := t.Of(s)
	ports, switches, distinct, nearer := m.ports[:0], m.switches[:0], len(t.Neighbours(s)), m.Steps[s]-1
	for i, to := range next {
		if m.Steps[to] == nearer && (m.allows == nil || m.allows(to, s)) {
			ports = append(ports, all[i])
			if i < distinct {
				switches = append(switches, to)
			}
		}
	}
	m.ports, m.switches = ports, switches
}

// portLists stores each list of ports once, since a switch has the same few lists for most destinations. List 0 is empty.
type portLists struct {
	// words holds each list after its length.
	words  []int32
	byHash map[uint64]int32
	// latest holds the list that each switch asked for last.
	latest []int32
}

func newPortLists(switches int32) portLists {
	return portLists{words: []int32{0}, byHash: map[uint64]int32{}, latest: make([]int32, switches)}
}

func (l *portLists) at(list int32) []int32 { return l.words[list+1:][:l.words[list]] }

// find returns the number of a list of a switch's ports.
func (l *portLists) find(s int32, ports []int32) int32 {
	if slices.Equal(l.at(l.latest[s]), ports) {
		return l.latest[s]
	}
	var hash uint64
	for _, port := range ports {
		hash = (hash + uint64(port) + 1) * 0x9e3779b97f4a7c15
	}
	list := l.byHash[hash]
	if !slices.Equal(l.at(list), ports) {
		list = int32(len(l.words))
		l.words, l.byHash[hash] = append(append(l.words, int32(len(ports))), ports...), list
	}
	l.latest[s] = list
	return list
}
