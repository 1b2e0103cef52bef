package tables

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// stats counts what a run has sent, completed and lost.
type stats struct {
	ends []sim.Time
	sent map[*edge]int64
	// quickest is the least time that each edge has taken to deliver a piece.
	quickest map[*edge]sim.Time
	// The figures here are of iterations, in each of which the fastest source emits perIteration blocks. Without takes, that is 1.
	blocks, perIteration int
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

func (r *run) addSource(a *actor) {
	r.blocks, r.perIteration = max(r.blocks, a.firings/a.repeats), max(r.perIteration, a.repeats)
}

// retire notes that a sink, which has so many in an iteration, has finished with a block. The iteration is complete when all sinks have.
func (r *run) retire(b *block, repeats int) {
	number := b.number / repeats
	state := r.retiring[number]
	if state == nil {
		state = &retiringBlock{}
		r.retiring[number] = state
		for _, sink := range r.sinks {
			for firing := number * sink.repeats; firing < (number+1)*sink.repeats; firing++ {
				if r.has(sink.actor, firing) {
					state.sinksLeft++
				}
			}
		}
	}
	state.latency, state.isLost = max(state.latency, r.env.Now()-b.emitted), state.isLost || b.isLost
	state.sinksLeft--
	if state.sinksLeft > 0 {
		return
	}
	delete(r.retiring, number)
	r.lastSettled = r.env.Now()
	if state.isLost {
		r.lost++
		return
	}
	r.completions = append(r.completions, completion{number, r.env.Now(), state.latency})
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
	if err := r.checkAllEnded(); err != nil {
		return outcome, err
	}
	isPipeline := r.blocks > 1 || r.Deadline != 0 || slices.ContainsFunc(r.actors, func(a *actor) bool { return a.Name != "" })
	if !isPipeline {
		return outcome, nil
	}
	m, each, measured := outcome.Metrics, float64(r.perIteration), r.measuredRate()
	m["blocks"], m["blocks_per_s"], m["dropped_blocks"], m["missed_deadlines"] = each*float64(r.blocks), each*measured, each*float64(r.lost), 0
	m["mean_latency_s"] = workload.Ratio(r.totalLatency, float64(len(r.completions)))
	if r.Deadline != 0 {
		m["missed_deadlines"] = each * float64(r.late+r.lost)
	}
	r.describeStages(m)
	r.describeHosts(m)
	var limit float64
	outcome.LimitedBy, limit = r.bottleneck()
	if limit > 0 {
		m["max_blocks_per_s"] = each * limit
	}
	if finding, isOverloaded := r.overload(outcome.LimitedBy, limit, measured); isOverloaded {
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

// describeHosts counts the hosts that have a role, and sums their prices.
func (r *run) describeHosts(metrics map[string]float64) {
	isUsed, price := map[int32]bool{}, 0.0
	for _, a := range r.actors {
		if host := r.fabric.HostOf(a.host); !isUsed[host] {
			isUsed[host], price = true, price+float64(r.env.Nodes.Of(host).Price)
		}
	}
	metrics["hosts_used"] = float64(len(isUsed))
	if price > 0 {
		metrics["hosts_used_usd"] = price
	}
}

// checkAllEnded finds senders that hold blocks back for ever, for want of room in a receiver's interface.
func (r *run) checkAllEnded() error {
	var stuck []string
	for _, w := range r.workers {
		if w.outbox.Len()+w.inbox.Len() > 0 {
			stuck = append(stuck, r.nameOf(w.actor))
		}
	}
	if stuck == nil {
		return nil
	}
	return &diag.Deadlock{
		Summary: "the interfaces have no room for all the blocks that must wait in them together",
		Details: []string{"blocks are held back at " + diag.List(stuck, 8), "raise nic.memory, use smaller blocks or shorter delays, or give the interface a bus"},
	}
}
