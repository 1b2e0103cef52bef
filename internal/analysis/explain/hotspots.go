package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network/blame"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

const (
	detailedHotspots = 20
	flowsListed      = 8
)

// A Hotspot is a port, and the waiting that ends there.
type Hotspot struct {
	Port string `json:"port"`
	// To is the host or switch that the port leads to. It is empty for a zone's link.
	To string `json:"to"`
	// Lost is what the port costs the run: see Run.Lost. Delay is summed over all that waited, so it may be far longer.
	Lost  float64 `json:"lost_s"`
	Delay float64 `json:"delay_s"`
	// SRAMDelay is the part of Delay for which the SRAM beyond the port was full.
	SRAMDelay float64 `json:"full_sram_delay_s,omitzero"`
	// VictimDelay is the part of Delay that fell on packets which never use the port.
	VictimDelay float64 `json:"victim_delay_s"`
	// Flows held the port while others waited, and Victims never use it. Only the worst hotspots list them.
	Flows   []FlowDelay `json:"flows,omitzero"`
	Victims []FlowDelay `json:"victims,omitzero"`
}

type FlowDelay struct {
	From  string  `json:"from"`
	To    string  `json:"to"`
	Delay float64 `json:"delay_s"`
}

// Label names a port, and where it leads if that is anywhere.
func Label(port, to string) string {
	if to == "" {
		return port
	}
	return port + " (to " + to + ")"
}

func (f FlowDelay) String() string { return f.From + " -> " + f.To }

func (r Run) Hotspots() []Hotspot {
	all := []Hotspot{}
	for i, port := range r.WorstPorts() {
		h := Hotspot{
			Port: r.Fabric.PortName(port), To: r.Fabric.FarName(port), Lost: r.Lost(port),
			Delay: r.Blame.Delay[port], SRAMDelay: r.Blame.SRAMDelay[port], VictimDelay: r.Blame.VictimDelay[port],
		}
		if i < detailedHotspots {
			detail := cmp.Or(r.Blame.Details[port], new(blame.Detail))
			// Where routes vary, a flow may use the port with some packets and be its victim with others.
			h.Flows, h.Victims = r.flows(detail.Culprits, nil), r.flows(detail.Victims, maps.Collect(detail.Culprits.All))
			// Only the ports with most waiting have their flows ranked, but the critical path knows one.
			if held, isKnown := r.path.holders[port]; len(h.Flows) == 0 && isKnown {
				h.Flows = []FlowDelay{{r.Fabric.Name(held.Holder.Src), r.Fabric.Name(held.Holder.Dst), 0}}
			}
		}
		all = append(all, h)
	}
	return all
}

func (r Run) flows(ranking blame.Ranking[timeline.Flow], except map[timeline.Flow]float64) []FlowDelay {
	flows := []FlowDelay{}
	for flow, delay := range ranking.All {
		if _, isExcepted := except[flow]; !isExcepted {
			flows = append(flows, FlowDelay{r.Fabric.Name(flow.Src), r.Fabric.Name(flow.Dst), delay})
		}
	}
	return flows[:min(len(flows), flowsListed)]
}

// Waiting returns the total time for which packets waited inside the network.
func (r Run) Waiting() float64 { return r.waiting }

// Lost returns the seconds of the critical path that are spent waiting for a port. For open-loop traffic it returns the port's
// part of the contention in the mean latency, which includes the backlog that it causes at the sources.
func (r Run) Lost(port int32) float64 {
	if r.IsOpenLoop {
		return r.latency.contention * workload.Ratio(r.Blame.Delay[port], r.waiting)
	}
	if r.IsPartial {
		return 0 // It has no critical path.
	}
	return sim.FromSeconds(r.path.lost[port]).Seconds() // Whole picoseconds print as the waits that they come from do.
}

// standsApart reports whether a port has a tenth of all the waiting, or several times its even share. Among ports that are
// equally loaded, chance decides which the critical path waits for.
func (r Run) standsApart(port int32) bool {
	share := r.Blame.Delay[port] / r.waiting
	return share >= 0.1 || share*float64(len(r.worstPorts)) >= 3
}

// negligibleShare is the share of the run under which losses are not told apart.
const negligibleShare = 0.002

// WorstPorts is the one ranking of the ports at which waiting starts, by the time Lost. The critical path is only one of
// many that are nearly as long, so ports whose losses differ little rank by all their waiting.
func (r Run) WorstPorts() []int32 { return r.worstPorts }

func (r Run) rankPorts() []int32 {
	const nearlyEqual = 0.1
	ports := r.Blame.Worst()
	slices.SortStableFunc(ports, func(a, b int32) int { return cmp.Compare(r.Lost(b), r.Lost(a)) })
	for rest := ports; len(rest) > 0; {
		least := r.Lost(rest[0]) - max(nearlyEqual*r.Lost(rest[0]), negligibleShare*r.Time.Seconds())
		count := slices.IndexFunc(rest, func(port int32) bool { return r.Lost(port) < least })
		if count < 0 {
			count = len(rest)
		}
		slices.SortStableFunc(rest[:count], func(a, b int32) int { return cmp.Compare(r.Blame.Delay[b], r.Blame.Delay[a]) })
		rest = rest[count:]
	}
	return ports
}

// IsLightlyLoaded reports whether a run is traced open-loop traffic, of whose latency contention is the lesser part.
func (r Run) IsLightlyLoaded() bool {
	return r.latency != nil && r.latency.contention < r.latency.whole/2
}
