package report

import (
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// networksShown says which of a machine's two networks are drawn: that between hosts, and that between GPUs.
type networksShown struct{ scaleOut, scaleUp bool }

func (s networksShown) has(g *topology.Graph, node int32) bool {
	if g.IsScaleUp(node) {
		return s.scaleUp
	}
	return s.scaleOut
}

// drawnAs returns a GPU for the switch inside it, and any other node as it is.
func drawnAs(g *topology.Graph, node int32) int32 {
	if g.IsInGPU(node) {
		return g.GPUs[node-g.Ends].End
	}
	return node
}

// layOutNetworks is layOut for a graph that may have GPUs. Their domains go beneath the network between hosts.
func layOutNetworks(g *topology.Graph, shown networksShown) (places []point, aspect float64) {
	const gap = 0.04
	places = make([]point, g.Nodes())
	if shown.scaleOut {
		var outer []point
		outer, aspect = layOut(g.ScaleOut())
		copy(places, outer[:g.NICs()])
		copy(places[len(places)-len(outer[g.NICs():]):], outer[g.NICs():])
	}
	if !shown.scaleUp {
		return places, aspect
	}
	above, below := aspect, layOutDomains(g, places)
	if shown.scaleOut {
		aspect += gap
	}
	aspect += below
	for node := range g.Nodes() {
		if y := &places[node].y; g.IsScaleUp(node) {
			*y = 1 - (1-*y)*below/aspect
		} else {
			*y *= above / aspect
		}
	}
	return places, aspect
}

// layOutDomains gives each domain a cell of a grid, with its GPUs on a circle round its switch.
func layOutDomains(g *topology.Graph, places []point) (aspect float64) {
	const columnsPerRow, radius, highest = 6, 0.32, 0.25
	domains := int(g.Domains())
	rows := max(int(math.Round(math.Sqrt(float64(domains)/columnsPerRow))), 1)
	columns := units.CeilDiv(domains, rows)
	aspect = min(float64(rows)/float64(columns), highest)
	side := aspect / float64(rows) // A cell's height, as a share of the whole width.
	for rest := g.GPUs; len(rest) > 0; {
		domain := int(rest[0].Domain)
		count := slices.IndexFunc(rest, func(gpu topology.GPU) bool { return int(gpu.Domain) != domain })
		if count < 0 {
			count = len(rest)
		}
		centre := point{(float64(domain%columns) + 0.5) / float64(columns), (float64(domain/columns) + 0.5) / float64(rows)}
		for i, gpu := range rest[:count] {
			sin, cos := math.Sincos(2 * math.Pi * (float64(i) + 0.5) / float64(count))
			places[gpu.End] = point{centre.x + radius*side*sin, centre.y - radius*cos/float64(rows)}
			places[g.Neighbour(gpu.End)] = centre
		}
		rest = rest[count:]
	}
	return aspect
}
