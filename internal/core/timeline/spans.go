package timeline

import (
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const (
	mostBins = 1000
	// mostCells bounds the bins of all lanes together.
	mostCells = 2 << 20
	// mostMatrixRows is the side of the traffic matrix. Beyond so many hosts, neighbours share a row.
	mostMatrixRows = 128
	// LatencyBinsADecade sets the resolution of the histogram of latencies.
	LatencyBinsADecade = 20
)

// A Plan says what a SpanStore should keep. It comes from an earlier run of the same model.
type Plan struct {
	Duration     sim.Time
	Lanes, Hosts int
	// Budget is the most spans to keep. If a run has more, it keeps those of the Favourites and those in the window.
	Budget     int
	Favourites []int32
	From, To   sim.Time
}

// A SpanStore holds a run's spans in bounded memory. It sums them all into bins, and keeps as many as it can in full.
type SpanStore struct {
	Plan
	Spans    []Span
	Messages []Message
	// Total counts every span, kept or not.
	Total int64
	// Aggregated is set if the run had more spans than the budget. Spans in the window are then whole until To, which
	// may have moved earlier, and those of a favourite lane until its entry in Until.
	Aggregated bool
	Until      map[int32]sim.Time

	// Bins holds, for each lane that has spans, the share of each of Count equal times that each kind takes.
	Bins  [][][Kinds]float32
	Count int

	// Latencies counts messages by LatencyBin. Matrix holds bytes by source and destination, HostsARow to a row.
	Latencies map[int]int64
	Matrix    [][]int64
	HostsARow int

	inWindow int
	latest   sim.Time
	keptOf   map[int32]int
}

func NewSpanStore(plan Plan) *SpanStore {
	c := &SpanStore{
		Plan: plan, Count: max(min(mostBins, mostCells/max(plan.Lanes, 1)), 1), Latencies: map[int]int64{},
		HostsARow: units.CeilDiv(plan.Hosts, mostMatrixRows), Until: map[int32]sim.Time{}, keptOf: map[int32]int{},
	}
	rows := units.CeilDiv(plan.Hosts, c.HostsARow)
	for range rows {
		c.Matrix = append(c.Matrix, make([]int64, rows))
	}
	for _, lane := range plan.Favourites {
		c.Until[lane] = plan.Duration
	}
	return c
}

// Add takes a span. Those of one lane come in order and do not overlap.
func (c *SpanStore) Add(s Span) {
	// A monitor may still be at work after the last rank has finished.
	s.End = min(s.End, c.Duration)
	if s.End <= s.Start {
		return
	}
	c.Total++
	c.addToBins(s)
	if !c.Aggregated && len(c.Spans) == c.Budget {
		c.Aggregated = true
		c.Spans = slices.DeleteFunc(c.Spans, func(s Span) bool { return !c.keeps(s) })
	}
	if !c.Aggregated || c.keeps(s) {
		c.Spans = append(c.Spans, s)
	}
}

// keeps gives a third of the budget to the favourites, and the rest to the window.
func (c *SpanStore) keeps(s Span) bool {
	if s.End > c.From && s.Start < c.To {
		// A lane reports a span only when its next begins, so the window closes while there is room for stragglers.
		c.inWindow, c.latest = c.inWindow+1, max(c.latest, s.Start)
		if c.inWindow == c.Budget/2 {
			c.To = max(min(c.To, c.latest), c.From)
		}
		if c.inWindow <= c.Budget*2/3 {
			return true
		}
		c.To = max(s.Start, c.From)
	}
	if !slices.Contains(c.Favourites, s.Lane) {
		return false
	}
	c.keptOf[s.Lane]++
	if c.keptOf[s.Lane] > c.Budget/3/len(c.Favourites) {
		c.Until[s.Lane] = min(c.Until[s.Lane], s.Start)
	}
	return s.Start < c.Until[s.Lane]
}

func (c *SpanStore) addToBins(s Span) {
	for int(s.Lane) >= len(c.Bins) {
		c.Bins = append(c.Bins, nil)
	}
	if c.Bins[s.Lane] == nil {
		c.Bins[s.Lane] = make([][Kinds]float32, c.Count)
	}
	scale := float64(c.Count) / float64(c.Duration)
	from, to := float64(s.Start)*scale, float64(s.End)*scale
	for bin := int(from); float64(bin) < to && bin < c.Count; bin++ {
		c.Bins[s.Lane][bin][s.Kind] += float32(min(to, float64(bin+1)) - max(from, float64(bin)))
	}
}

// AddMessage takes a message that has arrived.
func (c *SpanStore) AddMessage(m Message) {
	if m.Arrived > c.Duration {
		return
	}
	c.Latencies[LatencyBin(m.Arrived-m.Sent)]++
	c.Matrix[int(m.Flow.Src)/c.HostsARow][int(m.Flow.Dst)/c.HostsARow] += m.Bytes
	inWindow := func(m Message) bool { return m.Arrived > c.From && m.Sent < c.To }
	if len(c.Messages) == c.Budget && c.Aggregated && !inWindow(c.Messages[0]) {
		c.Messages = slices.DeleteFunc(c.Messages, func(m Message) bool { return !inWindow(m) })
	}
	if len(c.Messages) < c.Budget && (!c.Aggregated || inWindow(m)) {
		c.Messages = append(c.Messages, m)
	}
}

// LatencyBin returns b for a time from 10^(b/LatencyBinsADecade) ps to that of b+1.
func LatencyBin(t sim.Time) int { return int(math.Log10(float64(max(t, 1)))*LatencyBinsADecade + 1e-9) }
