package routing

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// Dependencies is a channel dependency graph: an edge says that a packet in one channel may wait for another.
// Routes whose graph has no cycle cannot deadlock (Dally and Seitz, 1987).
type Dependencies struct {
	graph   *topology.Graph
	classes int32
	next    [][]int32
}

func NewDependencies(g *topology.Graph, classes int) *Dependencies {
	return &Dependencies{g, int32(classes), make([][]int32, len(g.Peer)*classes)}
}

func (d *Dependencies) Add(from, to Hop) {
	for a, endA := d.channels(from); a < endA; a++ {
		for b, endB := d.channels(to); b < endB; b++ {
			d.next[a] = append(d.next[a], b)
		}
	}
}

func (d *Dependencies) AddRoute(route []Hop) {
	for i := 1; i < len(route); i++ {
		d.Add(route[i-1], route[i])
	}
}

func (d *Dependencies) channels(h Hop) (first, end int32) {
	first, end = h.classes(d.classes)
	return h.Port*d.classes + first, h.Port*d.classes + end
}

func (d *Dependencies) HasCycle() bool {
	_, found := d.channelOnACycle()
	return found
}

// Cycle returns the names of the ports on a cycle, or nil if there is none.
func (d *Dependencies) Cycle() []string {
	start, found := d.channelOnACycle()
	if !found {
		return nil
	}
	cycle := d.shortestCycleThrough(start)
	lowest := slices.Index(cycle, slices.Min(cycle))
	var names []string
	for _, channel := range slices.Concat(cycle[lowest:], cycle[:lowest]) {
		names = append(names, d.graph.PortName(channel/d.classes))
	}
	return names
}

// Next returns a channel that a channel depends on, or -1. Each is numbered as its port times the classes, plus its class.
func (d *Dependencies) Next(channel int32) int32 {
	if len(d.next[channel]) == 0 {
		return -1
	}
	return d.next[channel][0]
}

func (d *Dependencies) channelOnACycle() (int32, bool) {
	const unseen, onPath, finished = 0, 1, 2
	state := make([]uint8, len(d.next))
	followed := make([]int32, len(d.next))
	var path []int32
	for root := range d.next {
		if state[root] == unseen {
			path, state[root] = append(path, int32(root)), onPath
		}
		for len(path) > 0 {
			channel := path[len(path)-1]
			if int(followed[channel]) == len(d.next[channel]) {
				path, state[channel] = path[:len(path)-1], finished
				continue
			}
			next := d.next[channel][followed[channel]]
			followed[channel]++
			switch state[next] {
			case onPath:
				return next, true
			case unseen:
				path, state[next] = append(path, next), onPath
			}
		}
	}
	return 0, false
}

func (d *Dependencies) shortestCycleThrough(start int32) []int32 {
	cameFrom := map[int32]int32{}
	for queue := []int32{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range d.next[queue[0]] {
			if _, seen := cameFrom[next]; !seen {
				cameFrom[next], queue = queue[0], append(queue, next)
			}
		}
	}
	cycle := []int32{start}
	for channel := cameFrom[start]; channel != start; channel = cameFrom[channel] {
		cycle = append(cycle, channel)
	}
	slices.Reverse(cycle)
	return cycle
}
