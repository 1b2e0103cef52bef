package routing

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// slowShortest is the slow twin of shortest: one search of the whole graph for each table, and every route walked.
type slowShortest struct {
	*topology.Graph
	metric slowMetric
	chooser
	classes int
	// tables holds a table for each switch that has hosts, once a packet has needed it.
	tables []*slowTable
}

// A slowTable gives the ways from every switch to one last switch.
type slowTable struct {
	rows    []slowRow
	ports   []int32
	longest int
}

type slowRow struct {
	first, count int32
	// place is the value of the digit that this switch reads: the product of the choices of switch before it. A choice
	// among parallel cables does not count, since all their destinations meet again.
	place int32
	// trunks counts those that are left.
	trunks int32
}

func newSlowShortest(g *topology.Graph, m slowMetric, c chooser, classes int) *slowShortest {
	return &slowShortest{g, m, c, classes, make([]*slowTable, g.Switches())}
}

func (r *slowShortest) Classes() int { return r.classes }

func (r *slowShortest) Next(node int32, h *Header) Hop {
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

func (r *slowShortest) hop(t *slowTable, port int32) Hop {
	if r.classes == 1 {
		return Hop{port, AnyClass}
	}
	return Hop{port, classOfHop(r.classes, t.rows[r.Neighbour(port)-r.Ends].trunks)}
}

// choices returns the ports that a packet may take from a switch: none at its last.
func (r *slowShortest) choices(t *slowTable, node, dst int32) []int32 {
	row := t.rows[node-r.Ends]
	ports := t.ports[row.first : row.first+row.count]
	if r.varies || row.count <= 1 {
		return ports
	}
	return ports[dst/row.place%row.count:][:1]
}

func (r *slowShortest) tableTo(last int32) *slowTable {
	distance, leadsOn := r.metric(last)
	var order []int32
	for node := range r.Nodes() {
		if distance[node] >= 0 {
			order = append(order, node)
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return int(distance[a] - distance[b]) })
	t := &slowTable{rows: make([]slowRow, r.Switches())}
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
func (r *slowShortest) interleave(ports, cables []int32) (switches int) {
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
func (r *slowShortest) hostsBySwitch() [][]int32 {
	hosts := make([][]int32, r.Switches())
	for host := range r.Ends {
		if node := r.Neighbour(host); !r.IsHost(node) {
			hosts[node-r.Ends] = append(hosts[node-r.Ends], host)
		}
	}
	return hosts
}

func (r *slowShortest) Diameter() int {
	longest := 0
	for i, hosts := range r.hostsBySwitch() {
		if len(hosts) > 0 {
			longest = max(longest, r.tableTo(r.Ends+int32(i)).longest)
		}
	}
	return longest
}

func (r *slowShortest) Dependencies(depend func(from, to Hop)) {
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
func (r *slowShortest) visitTurns(t *slowTable, dst int32, hostsBySwitch [][]int32, visit func(from, to int32)) {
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

// A slowMetric gives, for routes to one switch, the cables left from each node, and which trunks bring a packet nearer.
// Nodes that cannot reach the switch are at -1.
type slowMetric func(last int32) (distance []int32, leadsOn func(port int32) bool)

func plainMetric(g *topology.Graph) slowMetric {
	return func(last int32) ([]int32, func(int32) bool) {
		distance, _ := g.Distances(last)
		return distance, func(port int32) bool { return distance[g.Neighbour(port)] == distance[g.Owner[port]]-1 }
	}
}

// upDownMetric orders nodes by their distance from the first host, so that every cable leads up or down. A route
// climbs until it can reach its end by descending alone. It never climbs again, so no routes can close a cycle.
func upDownMetric(g *topology.Graph) slowMetric {
	top := g.CabledEnd(0)
	_, fromTop := g.Distances(top)
	height := make([]int, g.Nodes())
	for depth, node := range fromTop {
		height[node] = -depth
	}
	climbs := func(port int32) bool { return height[g.Neighbour(port)] > height[g.Owner[port]] }
	return func(last int32) ([]int32, func(int32) bool) {
		distance, descends := slices.Repeat([]int32{-1}, int(g.Nodes())), make([]bool, g.Nodes())
		distance[last], descends[last] = 0, true
		for queue := []int32{last}; len(queue) > 0; queue = queue[1:] {
			for port, end := g.Ports(queue[0]); port < end; port++ {
				if above := g.Neighbour(port); g.IsTrunk(port) && climbs(port) && !descends[above] {
					distance[above], descends[above] = distance[queue[0]]+1, true
					queue = append(queue, above)
				}
			}
		}
		for _, node := range fromTop[1:] {
			for port, end := g.Ports(node); port < end && !descends[node]; port++ {
				if above := g.Neighbour(port); above != topology.Unused && climbs(port) && (distance[node] < 0 || distance[above]+1 < distance[node]) {
					distance[node] = distance[above] + 1
				}
			}
		}
		distance[top] = distance[g.Neighbour(top)] + 1
		return distance, func(port int32) bool {
			node, next := g.Owner[port], g.Neighbour(port)
			if descends[node] {
				return distance[next] == distance[node]-1 && descends[next] && !climbs(port)
			}
			return distance[next] == distance[node]-1 && climbs(port)
		}
	}
}
