// Package explain turns a traced run into hotspots, a critical path, utilisation and a few plain sentences.
package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/network/blame"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

const (
	detailedHotspots = 20
	flowsListed      = 8
	stepsListed      = 10
)

// A Hotspot is a port, and the waiting that ends there.
type Hotspot struct {
	Port string `json:"port"`
	// To is the host or switch that the port leads to. It is empty for a zone's link.
	To    string  `json:"to"`
	Delay float64 `json:"delay_s"`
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

// Parts splits a time by what it was spent on.
type Parts struct {
	Compute    float64 `json:"compute_s"`
	Overhead   float64 `json:"overhead_s"`
	Transfer   float64 `json:"transfer_s"`
	Contention float64 `json:"contention_s"`
	Idle       float64 `json:"idle_s"`
}

func partsOf(s timeline.Split) Parts {
	return Parts{s[timeline.Compute].Seconds(), s[timeline.Overhead].Seconds(), s[timeline.Transfer].Seconds(), s[timeline.Contention].Seconds(), s[timeline.Idle].Seconds()}
}

// A CriticalPath is the chain of steps that ends with the last rank. Its parts sum to the run's time.
type CriticalPath struct {
	Parts
	// Steps holds the longest, longest first.
	Steps []Step `json:"steps"`
}

type Step struct {
	What     string  `json:"what"`
	Start    float64 `json:"start_s"`
	Duration float64 `json:"duration_s"`
	Parts
}

// Run is a traced run, with what is needed to name its parts.
type Run struct {
	*simulation.Result
	Fabric *fabric.Fabric
	// Cores and Cards are how many a host has.
	Cores, Cards int
	// Unit is what the level moves: "packet" or "message".
	Unit string
}

// NewRun takes the result of a traced run.
func NewRun(s *simulation.Simulation, result *simulation.Result) Run {
	r := Run{Result: result, Fabric: s.Fabric, Cores: s.Model.Machine.Node.Cores, Unit: "message"}
	if a := s.Model.Machine.Node.Accelerator; a != nil {
		r.Cards = a.Cards
	}
	if s.MovesPackets() {
		r.Unit = "packet"
	}
	return r
}

func (r Run) Hotspots() []Hotspot {
	all := []Hotspot{}
	for i, port := range r.Blame.Worst() {
		h := Hotspot{Port: r.Fabric.PortName(port), To: r.Fabric.FarName(port), Delay: r.Blame.Delay[port], VictimDelay: r.Blame.VictimDelay[port]}
		if i < detailedHotspots {
			detail := cmp.Or(r.Blame.Details[port], new(blame.Detail))
			// Where routes vary, a flow may use the port with some packets and be its victim with others.
			h.Flows, h.Victims = r.flows(detail.Culprits, nil), r.flows(detail.Victims, maps.Collect(detail.Culprits.All))
		}
		all = append(all, h)
	}
	return all
}

func (r Run) flows(ranking blame.Ranking, except map[timeline.Flow]float64) []FlowDelay {
	flows := []FlowDelay{}
	for flow, delay := range ranking.All {
		if _, isExcepted := except[flow]; !isExcepted {
			flows = append(flows, FlowDelay{r.Fabric.Name(flow.Src), r.Fabric.Name(flow.Dst), delay})
		}
	}
	return flows[:min(len(flows), flowsListed)]
}

// LeadingHotspot returns the rank of the worst hotspot that holds up the critical path, and true; or else 0 and false.
func (r Run) LeadingHotspot() (rank int, isOnPath bool) {
	// Open-loop traffic lasts as long as it was told to, so its critical path picks out nothing.
	if r.isOpenLoop() {
		return 0, true
	}
	onPath := map[int32]bool{}
	for _, c := range r.Chain() {
		for _, port := range c.HeldBy.All() {
			onPath[port] = onPath[port] || c.Parts[timeline.Contention] > 0
		}
	}
	rank = slices.IndexFunc(r.Blame.Worst(), func(port int32) bool { return onPath[port] })
	return max(rank, 0), rank >= 0
}

func (r Run) isOpenLoop() bool {
	_, ok := r.Metrics["offered_load"]
	return ok
}

// Waiting returns the total time for which packets waited inside the network.
func (r Run) Waiting() (seconds float64) {
	for _, delay := range r.Blame.Delay {
		seconds += delay
	}
	return seconds
}

// Chain returns the critical path's steps in order of time, without its idle times.
func (r Run) Chain() []*timeline.PathStep {
	var chain []*timeline.PathStep
	for c := r.Tracer.Last; c != nil; c = c.Before {
		if c.End > c.Start {
			chain = append(chain, c)
		}
	}
	slices.Reverse(chain)
	return chain
}

// Longest sorts a chain by duration, and returns at most so many of its steps.
func Longest(chain []*timeline.PathStep, most int) []*timeline.PathStep {
	slices.SortStableFunc(chain, func(a, b *timeline.PathStep) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) })
	return chain[:min(len(chain), most)]
}

func (r Run) CriticalPath() *CriticalPath {
	path := &CriticalPath{partsOf(r.Tracer.Last.TotalsAt(r.Time)), []Step{}}
	for _, c := range Longest(r.Chain(), stepsListed) {
		path.Steps = append(path.Steps, Step{r.Describe(c), c.Start.Seconds(), (c.End - c.Start).Seconds(), partsOf(c.Parts)})
	}
	return path
}

// Describe says what a step is.
func (r Run) Describe(c *timeline.PathStep) string {
	if c.Label != "" {
		return c.Label + " on " + r.Fabric.Name(r.Tracer.Lanes[c.Lane].Node)
	}
	return r.Subject(c.Subject)
}

// Subject says what a span is about.
func (r Run) Subject(s timeline.Subject) string {
	if s.Label != "" {
		return s.Label
	}
	return fmt.Sprintf("%s, %s -> %s", units.Format(float64(s.Bytes), "B"), r.Fabric.Name(s.Flow.Src), r.Fabric.Name(s.Flow.Dst))
}

// LaneName names a lane in full, as "s1:1", "a link" or "a core 0".
func (r Run) LaneName(id int32) string {
	lane := r.Tracer.Lanes[id]
	if lane.Name != "" {
		return r.Fabric.Name(lane.Node) + " " + lane.Name
	}
	port, channel := r.Fabric.SplitLane(id)
	name := r.Fabric.PortName(port)
	if r.Fabric.IsHost(lane.Node) {
		name += " link"
	}
	if r.Fabric.Channels > 1 {
		name += fmt.Sprintf(" vc%d", channel)
	}
	return name
}

// All yields each part's name and seconds.
func (p Parts) All(yield func(string, float64) bool) {
	for part, seconds := range []float64{p.Compute, p.Overhead, p.Transfer, p.Contention, p.Idle} {
		if !yield(timeline.Part(part).String(), seconds) {
			return
		}
	}
}
