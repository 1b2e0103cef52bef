package routing

import (
	"cmp"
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
	tables []*table
}

// A table gives the ways from every switch to one last switch.
type table struct {
	rows    []row
	ports   []int32
	longest int
}

type row struct {
	first, count int32
	// place is the value of the digit that this switch reads: the product of the choices of switch before it. A choice
	// among parallel cables does not count, since all their destinations meet again.
	place int32
	// trunks counts those that are left.
	trunks int32
}

func newShortest(g *topology.Graph, m metric, c chooser, classes int) *shortest {
	return &shortest{g, m, c, classes, make([]*table, g.Switches())}
}

func (r *shortest) Classes() int { return r.classes }

func (r *shortest) Next(node int32, h *Header) Hop {
	last := r.Neighbour(h.Dst)
	if node == last {
		return Hop{r.Peer[h.Dst], AnyClass}
	}
	if r.tables[last-r.Ends] == nil {
		r.tables[last-r.Ends] = r.tableTo(last)
	}
	t := r.tables[last-r.Ends]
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
	return Hop{port, classOfHop(r.classes, t.rows[r.Neighbour(port)-r.Ends].trunks)}
}

// choices returns the ports that a packet may take from a switch: none at its last.
func (r *shortest) choices(t *table, node, dst int32) []int32 {
	row := t.rows[node-r.Ends]
	ports := t.ports[row.first : row.first+row.count]
	if r.varies || row.count <= 1 {
		return ports
	}
	return ports[dst/row.place%row.count:][:1]
}

func (r *shortest) tableTo(last int32) *table {
	distance, leadsOn := r.metric(last)
	var order []int32
	for node := range r.Nodes() {
		if distance[node] >= 0 {
			order = append(order, node)
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return int(distance[a] - distance[b]) })
	t := &table{rows: make([]row, r.Switches())}
	// A switch's place is that of the way to it with the most choices, and least holds that of the way with the fewest.
	least := make([]int32, r.Nodes())
	reach := func(node, place int32) {
		row := &t.rows[node-r.Ends]
		row.place, least[node] = max(row.place, place), min(cmp.Or(least[node], place), place)
	}
	cables := make([]int32, r.Nodes())
	for _, node := range slices.Backward(order) {
		if r.IsHost(node) {
			t.longest = max(t.longest, int(distance[node]))
			reach(r.Neighbour(node), 1)
			continue
		}
		here := &t.rows[node-r.Ends]
		here.first, here.trunks = int32(len(t.ports)), distance[node]
		if here.place == 0 {
			continue // No route passes here.
		}
		for port, end := r.Ports(node); port < end; port++ {
			if r.IsTrunk(port) && leadsOn(port) {
				t.ports = append(t.ports, port)
				here.count = here.count + 1
			}
		}
		switches := r.interleave(t.ports[here.first:], cables)
		// A digit beyond the largest host's would always be 0, so such a switch reads the lowest one again.
		place := int64(here.place) * int64(switches)
		if place >= int64(r.Ends) {
			place = 1
		}
		for _, port := range t.ports[here.first:] {
			reach(r.Neighbour(port), int32(place))
		}
		if switches == 1 {
			here.place = least[node] // Going down a tree, only this digit differs among the hosts beneath.
		}
	}
	return t
}

// interleave orders ports so that they lead to each switch in turn, and counts those switches. The lower part of a digit then
// picks the switch, however the cables were plugged in. It borrows a zeroed count for each node.
func (r *shortest) interleave(ports, cables []int32) (switches int) {
	type cable struct{ round, next, port int32 }
	sorted := make([]cable, 0, 64)
	for _, port := range ports {
		next := r.Neighbour(port)
		sorted = append(sorted, cable{cables[next], next, port})
		cables[next]++
		if cables[next] == 1 {
			switches++
		}
	}
	slices.SortFunc(sorted, func(a, b cable) int { return int(cmp.Or(a.round-b.round, a.next-b.next)) })
	for i, c := range sorted {
		ports[i] = c.port
		cables[c.next] = 0
	}
	return switches
}

// hostsBySwitch lists the hosts of each switch.
func (r *shortest) hostsBySwitch() [][]int32 {
	hosts := make([][]int32, r.Switches())
	for host := range r.Ends {
		if node := r.Neighbour(host); !r.IsHost(node) {
			hosts[node-r.Ends] = append(hosts[node-r.Ends], host)
		}
	}
	return hosts
}

func (r *shortest) Diameter() int {
	longest := 0
	for i, hosts := range r.hostsBySwitch() {
		if len(hosts) > 0 {
			longest = max(longest, r.tableTo(r.Ends+int32(i)).longest)
		}
	}
	return longest
}

func (r *shortest) Dependencies(depend func(from, to Hop)) {
	hostsBySwitch := r.hostsBySwitch()
	reported := map[[2]Hop]bool{}
	for i, destinations := range hostsBySwitch {
		if len(destinations) == 0 {
			continue
		}
		t := r.tableTo(r.Ends + int32(i))
		if r.varies {
			destinations = destinations[:1]
		}
		for _, dst := range destinations {
			r.visitTurns(t, dst, hostsBySwitch, func(from, to int32) {
				if turn := [2]Hop{r.hop(t, from), r.hop(t, to)}; !reported[turn] {
					reported[turn] = true
					depend(turn[0], turn[1])
				}
			})
		}
	}
}

// visitTurns visits each pair of ports that follow each other on a route from any host to dst.
func (r *shortest) visitTurns(t *table, dst int32, hostsBySwitch [][]int32, visit func(from, to int32)) {
	seen := make([]bool, r.Switches())
	var follow func(node int32)
	follow = func(node int32) {
		if seen[node-r.Ends] {
			return
		}
		seen[node-r.Ends] = true
		for _, from := range r.choices(t, node, dst) {
			for _, to := range r.choices(t, r.Neighbour(from), dst) {
				visit(from, to)
			}
			follow(r.Neighbour(from))
		}
	}
	for i, hosts := range hostsBySwitch {
		if len(hosts) > 0 {
			follow(r.Ends + int32(i))
		}
	}
}
