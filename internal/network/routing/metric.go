package routing

import (
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// A metric says which paths are shortest. It numbers switches as [topology.Trunks] does.
type metric interface {
	// measure finds the way from every switch to one.
	measure(last int32, into *distances)
	// diameter returns the number of switches on the longest route.
	diameter() int
	// isUpThenDown reports whether the switches have an order in which no route climbs once it has descended. Such routes
	// cannot close a cycle.
	isUpThenDown() bool
}

// distances holds what a metric says of the routes to one switch.
type distances struct {
	// Search is from that switch, so its steps are the trunks that are left.
	topology.Search
	// allows, unless it is nil, says whether a packet may come to a switch from a neighbour that is further.
	allows func(to, from int32) bool
}

// The plain metric counts cables.
type plain struct{ *topology.Graph }

func (m plain) measure(last int32, into *distances) { into.From(m.Trunks(), last, nil) }
func (m plain) isUpThenDown() bool                  { return !m.HasValley(m.Heights()) }

// diameter is 0 for two hosts with a cable between them.
func (m plain) diameter() int { return min(m.Diameter(), int(m.Switches())) }

// upDown orders switches by their distance from the first host, so that every cable leads up or down. A route climbs until it can
// reach its end by descending alone, and never climbs again.
type upDown struct {
	*topology.Trunks
	depth []int32
	// below is room for the switches from which a route only descends.
	below topology.Search
}

func newUpDown(g *topology.Graph) *upDown {
	m := &upDown{Trunks: g.Trunks(), depth: make([]int32, g.Switches())}
	_, fromTop := g.Distances(g.CabledEnd(0))
	for depth, node := range fromTop {
		if !g.IsHost(node) {
			m.depth[node-g.Ends] = int32(depth)
		}
	}
	return m
}

func (m *upDown) isUpThenDown() bool           { return true }
func (m *upDown) descends(from, to int32) bool { return m.depth[to] > m.depth[from] }

func (m *upDown) measure(last int32, into *distances) {
	m.below.From(m.Trunks, last, func(to, from int32) bool { return m.descends(from, to) })
	into.allows = func(to, from int32) bool {
		if m.below.Steps[from] >= 0 {
			return m.below.Steps[to] >= 0 && m.descends(from, to)
		}
		return !m.descends(from, to)
	}
	into.From(m.Trunks, last, into.allows)
}

// diameter makes measure's two searches for many last switches at once.
func (m *upDown) diameter() (longest int) {
	below, wave := m.NewWave(), m.NewWave()
	below.Passes = func(to, from int32) uint64 {
		if m.descends(from, to) {
			return ^uint64(0)
		}
		return 0
	}
	wave.Passes = func(to, from int32) uint64 {
		if m.descends(from, to) {
			return below.Seen[to]
		}
		return ^below.Seen[from]
	}
	for leaves := range m.Batches(m.Leaves) {
		for below.Start(leaves); below.Step(); {
		}
		longest = max(longest, 1)
		for wave.Start(leaves); wave.Step(); {
			if wave.IsAtLeaf() {
				longest = max(longest, wave.Steps+1)
			}
		}
	}
	return longest
}
