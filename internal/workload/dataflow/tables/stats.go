package tables

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// stats counts what a run has sent, completed and lost.
type stats struct {
	ends []sim.Time
	sent map[*edge]int64
	// blocks is the most that any source emits.
	blocks int
	// retiring holds the blocks that some sinks have finished with, and others not.
	retiring map[int]*retiringBlock

	completions []completion
	// lastSettled is when the last block was completed or given up.
	maxLatency, lastSettled sim.Time
	totalLatency            float64
	late, lost              int
}

type completion struct {
	number      int
	at, latency sim.Time
}

// A retiringBlock has the longest latency that any sink has seen for it so far.
type retiringBlock struct {
	sinksLeft int
	latency   sim.Time
	isLost    bool
}

// retire notes that a sink has finished with a block. The block is complete when all sinks have.
func (r *run) retire(b *block) {
	state := r.retiring[b.number]
	if state == nil {
		state = &retiringBlock{}
		r.retiring[b.number] = state
		for _, sink := range r.sinks {
			state.sinksLeft += min(sink.pieces(b.number), 1)
		}
	}
	state.latency, state.isLost = max(state.latency, r.env.Now()-b.emitted), state.isLost || b.isLost
	state.sinksLeft--
	if state.sinksLeft > 0 {
		return
	}
	delete(r.retiring, b.number)
	r.lastSettled = r.env.Now()
	if state.isLost {
		r.lost++
		return
	}
	r.completions = append(r.completions, completion{b.number, r.env.Now(), state.latency})
	r.maxLatency = max(r.maxLatency, state.latency)
	r.totalLatency += state.latency.Seconds()
	if r.Deadline != 0 && state.latency > r.Deadline {
		r.late++
	}
}

func (r *run) Progress() float64 { return float64(len(r.completions)+r.lost) / float64(r.blocks) }

func (r *run) Finish() (workload.Outcome, error) {
	outcome := workload.Outcome{Ends: r.ends, Metrics: map[string]float64{"max_latency_s": r.maxLatency.Seconds()}}
	for e, count := range r.sent {
		outcome.Messages += count
		outcome.Bytes += count * int64(e.Size)
	}
	isPipeline := r.blocks > 1 || r.Deadline != 0 || slices.ContainsFunc(r.actors, func(a *actor) bool { return a.Name != "" })
	if !isPipeline {
		return outcome, nil
	}
	m := outcome.Metrics
	m["blocks_per_s"], m["dropped_blocks"], m["missed_deadlines"] = r.measuredRate(), float64(r.lost), 0
	m["blocks"] = float64(r.blocks)
	m["mean_latency_s"] = workload.Ratio(r.totalLatency, float64(len(r.completions)))
	if r.Deadline != 0 {
		m["missed_deadlines"] = float64(r.late + r.lost)
	}
	r.describeStages(m)
	var limit float64
	outcome.LimitedBy, limit = r.bottleneck()
	if limit > 0 {
		m["max_blocks_per_s"] = limit
	}
	if finding, isOverloaded := r.overload(outcome.LimitedBy, limit, m["blocks_per_s"]); isOverloaded {
		outcome.Findings = append(outcome.Findings, finding)
		r.env.Warnings.Addf("%s", finding.Text)
	}
	if len(r.completions) == 0 {
		r.env.Warnings.Addf("no block got through, so the latencies of 0 mean nothing")
	}
	return outcome, nil
}

// describeStages gives each named stage the figures of its busiest host.
func (r *run) describeStages(metrics map[string]float64) {
	duration := slices.Max(r.ends).Seconds()
	for _, w := range r.workers {
		if w.Name == "" {
			continue
		}
		metrics[w.Name+".drops"] += float64(w.drops)
		metrics[w.Name+".max_queue"] = max(metrics[w.Name+".max_queue"], float64(w.maxQueue))
		if w.core != nil {
			metrics[w.Name+".utilisation"] = max(metrics[w.Name+".utilisation"], workload.Ratio(w.busy.Seconds(), duration))
		}
	}
}
