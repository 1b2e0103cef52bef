package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// A point is in the unit square, with y downwards.
type point struct{ x, y float64 }

// layOut places every node to suit the topology's kind, and returns the height that the drawing wants for a width of 1.
func layOut(g *topology.Graph) (places []point, aspect float64) {
	places = make([]point, g.Nodes())
	if g.Grid != nil {
		return places, layOutGrid(g, places)
	}
	layers := layersOf(g)
	if g.Kind == "star" || g.Dragonfly != nil || len(layers) == 2 && g.Switches() > 2 {
		layOutCircle(g, places)
		return places, 0.6
	}
	layOutLayers(g, layers, places)
	return places, min(0.12*float64(len(layers)), 0.55)
}

// layersOf sorts nodes by their distance from the nearest host.
func layersOf(g *topology.Graph) (layers [][]int32) {
	seen := make([]bool, g.Nodes())
	var layer []int32
	for host := range g.Ends {
		layer = append(layer, host)
		seen[host] = true
	}
	for len(layer) > 0 {
		var next []int32
		for _, node := range layer {
			for _, other := range neighbours(g, node) {
				if !seen[other] {
					next = append(next, other)
					seen[other] = true
				}
			}
		}
		if len(layers) > 1 {
			var hubs []int32
			layer, hubs = liftHubs(g, layer)
			next = append(hubs, next...)
		}
		layers, layer = append(layers, layer), next
	}
	return layers
}

// liftHubs takes from a layer the switches that have more neighbours in that layer than any of those neighbours has.
func liftHubs(g *topology.Graph, layer []int32) (rest, hubs []int32) {
	peers := map[int32]map[int32]bool{}
	for _, node := range layer {
		peers[node] = map[int32]bool{}
	}
	for _, node := range layer {
		for _, other := range neighbours(g, node) {
			if peers[other] != nil {
				peers[node][other] = true
			}
		}
	}
	for _, node := range layer {
		isHub := len(peers[node]) > 0
		for other := range peers[node] {
			isHub = isHub && len(peers[other]) < len(peers[node])
		}
		if isHub {
			hubs = append(hubs, node)
		} else {
			rest = append(rest, node)
		}
	}
	return rest, hubs
}

// layOutLayers puts hosts at the bottom, grouped by their switch, and each switch in the order of the nodes beneath it.
func layOutLayers(g *topology.Graph, layers [][]int32, places []point) {
	if len(layers) > 1 {
		order := map[int32]int{}
		for i, node := range layers[1] {
			order[node] = i
		}
		slices.SortStableFunc(layers[0], func(a, b int32) int { return cmp.Compare(order[g.Neighbour(a)], order[g.Neighbour(b)]) })
	}
	placed := make([]bool, g.Nodes())
	for depth, layer := range layers {
		centre := map[int32]float64{}
		for _, node := range layer {
			below := 0.0
			for _, other := range neighbours(g, node) {
				if placed[other] {
					below++
					centre[node] += (places[other].x - centre[node]) / below
				}
			}
		}
		slices.SortStableFunc(layer, func(a, b int32) int { return cmp.Compare(rounded(centre[a]), rounded(centre[b])) })
		for i, node := range layer {
			places[node] = point{(float64(i) + 0.5) / float64(len(layer)), 1 - float64(depth)/float64(max(len(layers)-1, 1))}
			if depth == 1 {
				places[node].x = centre[node]
			}
		}
		for _, node := range layer {
			placed[node] = true
		}
	}
}

// layOutCircle puts switches on a circle, or one at its centre, and each one's hosts outside it.
func layOutCircle(g *topology.Graph, places []point) {
	at := func(turns, radius float64) point {
		return point{0.5 + radius*math.Sin(2*math.Pi*turns), 0.5 - radius*math.Cos(2*math.Pi*turns)}
	}
	switches := float64(g.Switches())
	for node := g.Ends; node < g.Nodes(); node++ {
		turns := float64(node-g.Ends) / switches
		places[node] = at(turns, 0.3*min(switches-1, 1))
		hosts := hostsOf(g, node)
		for i, host := range hosts {
			places[host] = at(turns+((float64(i)+0.5)/float64(len(hosts))-0.5)/switches, 0.5)
		}
	}
}

// layOutGrid draws the first two dimensions as a plane, and tiles such planes for the others.
func layOutGrid(g *topology.Graph, places []point) (aspect float64) {
	shape := append(slices.Clone(g.Grid.Shape), 1)
	wide, high := int(shape[0]), int(shape[1])
	planes := int(g.Switches()) / (wide * high)
	across := min(int(math.Ceil(math.Sqrt(2*float64(planes*high)/float64(wide)))), planes)
	for planes%across != 0 && across < planes && planes <= 16 {
		across++
	}
	columns, rows := float64(across*(wide+1)-1), float64(units.CeilDiv(planes, across)*(high+1)-1)
	for i := range int(g.Switches()) {
		plane, node := i/(wide*high), g.Ends+int32(i)
		x, y := float64(plane%across*(wide+1)+i%wide)+0.35, float64(plane/across*(high+1)+i/wide%high)+0.35
		places[node] = point{x / columns, y / rows}
		hosts := hostsOf(g, node)
		for k, host := range hosts {
			angle := math.Pi / 2 * (float64(k) + 0.5) / float64(len(hosts))
			places[host] = point{(x + 0.45*math.Cos(angle)) / columns, (y + 0.45*math.Sin(angle)) / rows}
		}
	}
	return min(max(rows/columns, 0.12), 0.6)
}

func hostsOf(g *topology.Graph, node int32) []int32 {
	return slices.DeleteFunc(neighbours(g, node), func(other int32) bool { return !g.IsHost(other) })
}

func neighbours(g *topology.Graph, node int32) (nodes []int32) {
	for port, end := g.Ports(node); port < end; port++ {
		if other := g.Neighbour(port); other != topology.Unused {
			nodes = append(nodes, other)
		}
	}
	return nodes
}
