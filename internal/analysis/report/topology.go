package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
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
	// Measures names the fields of a cable that are worth colouring by. The map opens with the first.
	Measures []string `json:"measures"`
}

type nodeData struct {
	Name   string  `json:"name"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	IsHost bool    `json:"isHost,omitempty"`
	IsGPU  bool    `json:"isGPU,omitempty"`
	Busy   float64 `json:"busy,omitempty"`
}

// cableData has a value for each end of a cable, which describes the traffic that leaves that end.
type cableData struct {
	Nodes [2]int     `json:"nodes"`
	Ports [2]string  `json:"ports"`
	Busy  [2]float64 `json:"busy"`
	Lost  [2]float64 `json:"lost"`
	Wait  [2]float64 `json:"wait"`
}

// newTopologyData returns nil if nothing crosses the network.
func newTopologyData(run explain.Run, r *result.Result) *topologyData {
	if !slices.ContainsFunc(run.Blame.Bytes, func(bytes int64) bool { return bytes > 0 }) {
		return nil
	}
	g, marks := run.Fabric.Graph, marksOf(run, r)
	shown := networksShown{run.Meter.IsUsed(0, g.NICs()) || !g.HasScaleUp(), run.Meter.IsUsed(g.NICs(), g.Ends)}
	places, aspect := layOutNetworks(g, shown)
	d := &topologyData{Kind: g.Kind, Aspect: aspect, Nodes: []nodeData{}, Cables: []cableData{}, Marks: marks, Measures: measuresOf(run)}
	// A stuck packet's bytes and waits are not all counted.
	if r.Deadlock != nil {
		d.Measures = []string{}
	}
	var ports []int32
	for port, peer := range g.Peer {
		if peer > int32(port) && shown.has(g, g.Owner[port]) && !g.IsInnerGPULink(peer) {
			ports = append(ports, int32(port))
		}
	}
	if len(ports) > mostCables {
		waiting := func(port int32) float64 { return run.Blame.Delay[port] + run.Blame.Delay[g.Peer[port]] }
		lost := func(port int32) float64 { return run.Lost(port) + run.Lost(g.Peer[port]) }
		use := func(port int32) float64 { return run.LinkShare(port) + run.LinkShare(g.Peer[port]) }
		slices.SortStableFunc(ports, func(a, b int32) int {
			return cmp.Or(cmp.Compare(lost(b), lost(a)), cmp.Compare(waiting(b), waiting(a)), cmp.Compare(use(b), use(a)))
		})
		for i, port := range ports {
			if isMarked(g, marks, port) {
				copy(ports[1:], ports[:i])
				ports[0] = port
			}
		}
		d.Notice = fmt.Sprintf("Of %s, only the %d most contended are drawn.", units.Count(len(ports), "cable"), mostCables)
		ports = ports[:mostCables]
	}
	busy, index := busyShares(run), map[int32]int{}
	for _, port := range ports {
		var cable cableData
		for end, port := range [2]int32{port, g.Peer[port]} {
			node := drawnAs(g, g.Owner[port])
			if _, placed := index[node]; !placed {
				index[node] = len(d.Nodes)
				d.Nodes = append(d.Nodes, nodeData{g.Name(node), rounded(places[node].x), rounded(places[node].y), g.IsHost(node), g.IsGPU(node), rounded(busy[node])})
			}
			cable.Nodes[end], cable.Ports[end] = index[node], g.PortName(port)
			cable.Busy[end], cable.Lost[end], cable.Wait[end] = rounded(run.LinkShare(port)), run.Lost(port), run.Blame.Delay[port]
		}
		d.Cables = append(d.Cables, cable)
	}
	return d
}

// measuresOf follows the ranking of the hotspots, which is by all their waiting where the times lost are negligible.
func measuresOf(run explain.Run) []string {
	ports := run.WorstPorts()
	if len(ports) == 0 {
		return []string{"busy"}
	}
	switch most := run.Lost(slices.MaxFunc(ports, func(a, b int32) int { return cmp.Compare(run.Lost(a), run.Lost(b)) })); {
	case most == 0:
		return []string{"wait", "busy"}
	case run.Lost(ports[0]) < most/2:
		return []string{"wait", "lost", "busy"}
	}
	return []string{"lost", "wait", "busy"}
}

// busyShares returns, for each node, the share of the run for which it computes: on its cores, or as a GPU.
func busyShares(run explain.Run) []float64 {
	g, shares := run.Fabric, make([]float64, run.Fabric.Nodes())
	for host, use := range run.NodeUses() {
		shares[host] = use.Share
	}
	for id, seconds := range run.GPUSeconds() {
		if g.HasScaleUp() {
			shares[g.GPUs[id].End] = min(workload.Ratio(seconds, run.Time.Seconds()), 1)
		}
	}
	return shares
}
