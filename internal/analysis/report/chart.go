package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const (
	mostLanes = 30_000
	mostSteps = 30_000
)

// chartData is the Gantt chart, as web/src/data.ts reads it. Times are picoseconds.
type chartData struct {
	Duration sim.Time `json:"duration"`
	Notice   string   `json:"notice"`
	// Subjects is the texts that spans and steps refer to by index.
	Subjects []string    `json:"subjects"`
	Lanes    []*laneData `json:"lanes"`
	Steps    []stepData  `json:"steps"`
	Bins     int         `json:"bins"`
	// Window is the time during which every span is kept. Without aggregation it is the whole run.
	Window [2]sim.Time `json:"window"`
	// IsDeadlocked says that the stalls which reach the chart's end never end.
	IsDeadlocked bool `json:"isDeadlocked,omitempty"`
	// Close is set at the byte level.
	Close *closeData `json:"close,omitempty"`

	subjects map[string]int64
}

type laneData struct {
	ID   int32  `json:"id"`
	Name string `json:"name"`
	// Port is the name of the port that the lane is a channel of, if it is one.
	Port string `json:"port,omitempty"`
	To   string `json:"to,omitempty"`
	// Groups names the foldable rows that hold the lane, outermost first. The last is its node.
	Groups []string `json:"groups"`
	// IsStream is set for a stream of a GPU. Its one group is then that of all such streams of its name.
	IsStream bool `json:"isStream,omitempty"`
	// Spans has six numbers each: the gap since the last one's end, its length, kind, subject, cause and block.
	Spans []int64 `json:"spans,omitempty"`
	// Bins has a byte for each bin and kind. The lane keeps every span until Until.
	Bins  []byte   `json:"bins,omitempty"`
	Until sim.Time `json:"until,omitempty"`
	// Buffer is set for a buffer of the close view.
	Buffer *bufferData `json:"buffer,omitempty"`

	end  sim.Time
	node int32
}

func (d *laneData) add(s timeline.Span, subject int64) {
	d.Spans = append(d.Spans, int64(s.Start-d.end), int64(s.End-s.Start), int64(s.Kind), subject, int64(s.Cause), int64(s.Block))
	d.end = s.End
}

type stepData struct {
	Lane    int32          `json:"lane"`
	Start   sim.Time       `json:"start"`
	Parts   timeline.Split `json:"parts"`
	Subject int64          `json:"subject"`
	Block   int32          `json:"block,omitempty"`
}

func newChartData(run explain.Run, isDeadlocked bool) *chartData {
	spans := run.Tracer.Spans
	d := &chartData{
		Duration: spans.Duration, Bins: spans.Count, Window: [2]sim.Time{0, spans.Duration}, IsDeadlocked: isDeadlocked,
		Subjects: []string{}, Lanes: []*laneData{}, Steps: []stepData{}, subjects: map[string]int64{},
	}
	if spans.Aggregated {
		d.Window = [2]sim.Time{spans.From, spans.To}
		d.Notice = fmt.Sprintf("Aggregated into %s of %s: %s.", units.Count(spans.Count, "bin"), spans.Duration/sim.Time(spans.Count), Notice(spans))
	}
	if run.Sample != nil {
		d.Notice = strings.TrimSpace("This run was sampled: " + SampleNotice(run) + ". " + d.Notice)
	}
	byID := map[int32]*laneData{}
	for _, id := range d.chooseLanes(spans) {
		byID[id] = newLaneData(run, id)
		d.Lanes = append(d.Lanes, byID[id])
	}
	// GPUs' streams come first, in the order of their ranks. A host's cores and bus come before its link.
	slices.SortStableFunc(d.Lanes, func(a, b *laneData) int {
		switch {
		case a.IsStream && b.IsStream:
			return cmp.Compare(a.node, b.node)
		case a.IsStream:
			return -1
		case b.IsStream:
			return 1
		}
		return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(min(len(a.Port), 1), min(len(b.Port), 1)))
	})
	for _, s := range spans.Spans {
		if lane := byID[s.Lane]; lane != nil {
			lane.add(s, d.subject(run.Subject(s.Subject)))
		}
	}
	if spans.CloseView != nil {
		d.addCloseView(run, spans.CloseView)
	}
	if !isDeadlocked {
		d.addSteps(run)
	}
	return d
}

// chooseLanes returns the lanes that have spans; or if they are too many, the worst hotspots' and the busiest.
func (d *chartData) chooseLanes(spans *timeline.SpanStore) []int32 {
	var ids []int32
	weight := make([]float64, len(spans.Bins))
	for id, bins := range spans.Bins {
		for _, bin := range bins {
			for _, share := range bin {
				weight[id] += float64(share)
			}
		}
		if bins != nil {
			ids = append(ids, int32(id))
		}
	}
	if len(ids) > mostLanes {
		for _, id := range spans.DetailedLanes {
			if int(id) < len(weight) {
				weight[id] = math.Inf(1)
			}
		}
		d.Notice = strings.TrimSpace(fmt.Sprintf("%s Of %s, only the busiest %d are shown.", d.Notice, units.Count(len(ids), "lane"), mostLanes))
		slices.SortStableFunc(ids, func(a, b int32) int { return cmp.Compare(weight[b], weight[a]) })
		ids = slices.Sorted(slices.Values(ids[:mostLanes]))
	}
	return ids
}

func newLaneData(run explain.Run, id int32) *laneData {
	f, spans, lane := run.Fabric, run.Tracer.Spans, run.Tracer.Lanes[id]
	d := &laneData{ID: id, Name: run.LaneName(id), Groups: groupsOf(run, lane.Node), node: lane.Node}
	if lane.Stream != "" {
		d.IsStream, d.Groups = true, []string{"GPUs: " + lane.Stream}
	}
	if port, _ := f.SplitLane(id); lane.Name == "" {
		d.Port, d.To = f.PortName(port), f.FarName(port)
	}
	if spans.Aggregated {
		d.Until = spans.Until[id]
		for _, bin := range spans.Bins[id] {
			for _, share := range bin {
				d.Bins = append(d.Bins, byte(min(math.Ceil(255*float64(share)-0.1), 255)))
			}
		}
	}
	return d
}

func groupsOf(run explain.Run, node int32) []string {
	f := run.Fabric.Graph
	if f.IsInGPU(node) {
		node = f.GPUs[node-f.Ends].End
	}
	if offset, _ := f.Offsets(); node >= f.Ends && !f.IsScaleUp(node) {
		f, node = f.ScaleOut(), node-offset
	}
	name := f.Name(node)
	if f.IsHost(node) {
		name = f.Name(f.HostOf(node))
	}
	var groups []string
	for i, c := range name {
		if c == '/' && f.HasPart(name[:i]) {
			groups = append(groups, name[:i])
		}
	}
	switch {
	case groups != nil:
	case f.IsHost(node):
		groups = []string{"hosts"}
	case f.IsScaleUp(node):
		groups = []string{"GPU switches"}
	case f.Kind == "fat-tree" && f.Tree != nil:
		groups = []string{fmt.Sprintf("level %d switches", f.Tree[node-f.Ends].Level)}
	case f.Kind == "dragonfly" && f.Dragonfly != nil:
		groups = []string{fmt.Sprint("group ", (node-f.Ends)/f.Dragonfly.PerGroup)}
	case f.HasZones():
		groups = []string{"links"}
	default:
		groups = []string{"switches"}
	}
	return append(groups, name)
}

func (d *chartData) subject(text string) int64 {
	index, known := d.subjects[text]
	if !known {
		index = int64(len(d.Subjects))
		d.subjects[text] = index
		d.Subjects = append(d.Subjects, text)
	}
	return index
}

func (d *chartData) addSteps(run explain.Run) {
	chain := run.Chain()
	if len(chain) > mostSteps {
		chain = slices.SortedFunc(slices.Values(explain.Longest(chain, mostSteps)), func(a, b *timeline.PathStep) int { return cmp.Compare(a.Start, b.Start) })
	}
	var shown sim.Time
	for _, step := range chain {
		d.Steps = append(d.Steps, stepData{step.Lane, step.Start, step.Parts, d.subject(run.Describe(step)), step.Block})
		shown += step.End - step.Start
	}
	if shown+run.Tracer.Last.TotalsAt(d.Duration)[timeline.Idle] < d.Duration {
		d.Notice = strings.TrimSpace(d.Notice + " The critical path is long, so its shortest steps are not drawn.")
	}
}
