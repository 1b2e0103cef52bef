package routing

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// A shortest router takes a metric's shortest paths through any cabling. Where several ports serve, it asks its chooser,
// or else picks one by a digit of the destination's number, which on a tree is destination-mod-k.
type shortest struct {
	*topology.Graph
	metric metric
	chooser
	classes int
	// tables holds a table for each switch that has hosts, once a packet has needed it.
	tables []table
	maker  *tableMaker
}

func newShortest(g *topology.Graph, m metric, c chooser, classes int) *shortest {
	return &shortest{g, m, c, classes, make([]table, g.Switches()), newTableMaker(g, m, classes > 1)}
}

func (r *shortest) Classes() int  { return r.classes }
func (r *shortest) Diameter() int { return r.metric.diameter() }

func (r *shortest) Next(node int32, h *Header) Hop {
	last := r.Neighbour(h.Dst)
	if node == last {
		return Hop{r.Peer[h.Dst], AnyClass}
	}
	t := &r.tables[last-r.Ends]
	if t.rows == nil {
		r.maker.fill(t, last-r.Ends)
	}
	ports := r.choices(t, node, h.Dst)
	if len(ports) > 1 {
		return r.hop(t, ports[r.among(len(ports), h, func(i int) int32 { return ports[i] })])
	}
	return r.hop(t, ports[0])
}

func (r *shortest) hop(t *table, port int32) Hop {
	if r.classes == 1 {
		return Hop{port, AnyClass}
	}
	return Hop{port, classOfHop(r.classes, int32(t.trunks[r.Neighbour(port)-r.Ends]))}
}

// choices returns the ports that a packet may take from a switch: none at its last.
func (r *shortest) choices(t *table, node, dst int32) []int32 {
	row := t.rows[node-r.Ends]
	ports := r.maker.lists.at(row.ports)
	if r.varies || len(ports) <= 1 {
		return ports
	}
	return ports[dst/row.place%int32(len(ports)):][:1]
}

func (r *shortest) Dependencies(depend func(from, to Hop)) {
	r.dependenciesUntil(depend, func() bool { return false })
}

// suspects reports only turns within the lowest class, since classes rise at every other.
func (r *shortest) suspects(depend func(from, to Hop), isSettled func() bool) {
	if r.classes >= r.Diameter()-1 || r.metric.isUpThenDown() {
		return
	}
	r.dependenciesUntil(func(from, to Hop) {
		if from.Class == to.Class {
			depend(from, to)
		}
	}, isSettled)
}

// dependenciesUntil takes the last switches in rounds, each a sample from all over the network. It asks whether that is enough
// whenever the rounds so far have doubled.
func (r *shortest) dependenciesUntil(depend func(from, to Hop), isSettled func() bool) {
	const leavesInRound = 32
	leaves := r.Trunks().Leaves
	w := &turnWalker{shortest: r, depend: depend, seenFor: make([]int32, r.Switches()), reported: make([][]uint64, len(r.Peer))}
	rounds := (len(leaves) + leavesInRound - 1) / leavesInRound
	if rounds > 1 {
		// A few hosts on the spines of a tree cause most of its cycles, so the highest come in the first rounds.
		heights := r.Heights()
		leaves = slices.SortedFunc(slices.Values(leaves), func(a, b int32) int { return int(heights[b] - heights[a]) })
	}
	for round := range rounds {
		if isDoubled := round&(round-1) == 0; round > 0 && isDoubled && isSettled() {
			return
		}
		for i := round; i < len(leaves); i += rounds {
			w.walkTo(leaves[i])
		}
	}
}
