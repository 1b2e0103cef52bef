package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
)

// mostCables is about as many as a drawing can show.
const mostCables = 20_000

type topologyData struct {
	Kind   string `json:"kind"`
	Notice string `json:"notice"`
	// Aspect is the drawing's height over its width.
	Aspect float64     `json:"aspect"`
	Nodes  []nodeData  `json:"nodes"`
	Cables []cableData `json:"cables"`
	Marks  []markData  `json:"marks"`
}

// markData is the place of a finding, or a port of a deadlock's cycle. The map skips a place that is neither a node nor a port.
type markData struct {
	Place   string `json:"place"`
	Text    string `json:"text"`
	IsStuck bool   `json:"isStuck,omitempty"`
}

func marksOf(r *result.Result) []markData {
	marks := []markData{}
	for _, f := range r.Findings {
		marks = append(marks, markData{Place: f.Where, Text: strings.ReplaceAll(f.Kind, "-", " ")})
	}
	return marks
}

type nodeData struct {
	Name   string  `json:"name"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	IsHost bool    `json:"isHost,omitempty"`
	Busy   float64 `json:"busy,omitempty"`
}

// cableData has a value for each end of a cable, which describes the traffic that leaves that end.
type cableData struct {
	Nodes [2]int     `json:"nodes"`
	Ports [2]string  `json:"ports"`
	Busy  [2]float64 `json:"busy"`
	Lost  [2]float64 `json:"lost"`
}

// newTopologyData returns nil if nothing crosses the network.
func newTopologyData(run explain.Run, marks []markData) *topologyData {
	if !slices.ContainsFunc(run.Blame.Bytes, func(bytes int64) bool { return bytes > 0 }) {
		return nil
	}
	g := run.Fabric.Graph
	places, aspect := layOut(g)
	d := &topologyData{Kind: g.Kind, Aspect: aspect, Nodes: []nodeData{}, Cables: []cableData{}, Marks: marks}
	var ports []int32
	for port, peer := range g.Peer {
		if peer > int32(port) {
			ports = append(ports, int32(port))
		}
	}
	if len(ports) > mostCables {
		waiting := func(port int32) float64 { return run.Blame.Delay[port] + run.Blame.Delay[g.Peer[port]] }
		use := func(port int32) float64 { return run.LinkShare(port) + run.LinkShare(g.Peer[port]) }
		slices.SortStableFunc(ports, func(a, b int32) int { return cmp.Or(cmp.Compare(waiting(b), waiting(a)), cmp.Compare(use(b), use(a))) })
		for i, port := range ports {
			if slices.ContainsFunc(marks, func(m markData) bool { return m.Place == g.PortName(port) || m.Place == g.PortName(g.Peer[port]) }) {
				copy(ports[1:], ports[:i])
				ports[0] = port
			}
		}
		d.Notice = fmt.Sprintf("Of %s, only the %d most contended are drawn.", units.Count(len(ports), "cable"), mostCables)
		ports = ports[:mostCables]
	}
	uses, index := run.NodeUses(), map[int32]int{}
	for _, port := range ports {
		var cable cableData
		for end, port := range [2]int32{port, g.Peer[port]} {
			node := g.Owner[port]
			if _, placed := index[node]; !placed {
				index[node] = len(d.Nodes)
				d.Nodes = append(d.Nodes, newNodeData(g, node, places[node], uses))
			}
			cable.Nodes[end], cable.Ports[end] = index[node], g.PortName(port)
			cable.Busy[end], cable.Lost[end] = rounded(run.LinkShare(port)), run.Blame.Delay[port]
		}
		d.Cables = append(d.Cables, cable)
	}
	return d
}

func newNodeData(g *topology.Graph, node int32, at point, uses []explain.NodeUse) nodeData {
	d := nodeData{Name: g.Name(node), X: rounded(at.x), Y: rounded(at.y), IsHost: g.IsHost(node)}
	if d.IsHost {
		d.Busy = rounded(uses[node].Share)
	}
	return d
}
