package explain

import (
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// An attribution splits a critical path or a mean latency by limiter and by place, in seconds.
type attribution struct {
	whole, idle, contention float64
	// places holds each limiter's time by port or, if that is where the limiter is, by host.
	places [timeline.Limiters]map[int32]float64
	// lost holds the contention that starts at each port, and holders its longest holdup by another flow.
	lost    map[int32]float64
	holders map[int32]timeline.Holdup
}

func newAttribution() *attribution {
	return &attribution{lost: map[int32]float64{}, holders: map[int32]timeline.Holdup{}}
}

// nowhere is the place of contention that no port accounts for.
const nowhere = -1

// attributePath follows the critical path. Of a very long one only a sample is kept, which is scaled to the exact total of each part.
func (r Run) attributePath() *attribution {
	chain, totals := r.Chain(), r.pathTotals()
	a := newAttribution()
	a.whole, a.idle = r.Time.Seconds(), totals[timeline.Idle].Seconds()
	var sampled, scale [timeline.Idle]float64
	for _, step := range chain {
		for part := range sampled {
			sampled[part] += float64(r.weightOf(step) * step.Parts[part].Seconds())
		}
	}
	for _, step := range chain {
		for part := range scale {
			scale[part] = r.weightOf(step) * workload.Ratio(totals[part].Seconds(), sampled[part])
		}
		r.addStep(a, step, scale)
	}
	return a
}

// attributeLatency takes the mean of the journeys of open-loop traffic.
func (r Run) attributeLatency() *attribution {
	a, each := newAttribution(), 1/float64(len(r.Tracer.Journeys))
	for _, journey := range r.Tracer.Journeys {
		idle := journey.To - journey.From
		a.whole += float64(each * idle.Seconds())
		// A wait for a busy bus or core leads back to the steps of earlier messages.
		for step := journey.Last; step != nil && step.End > journey.From; step = step.Before {
			within := step.End - max(step.Start, journey.From)
			weight := each * workload.Ratio(float64(within), float64(step.End-step.Start))
			r.addStep(a, step, [...]float64{weight, weight, weight, weight})
			idle -= within
		}
		a.idle += float64(each * idle.Seconds())
	}
	return a
}

// addStep adds each part of a step, times its scale.
func (r Run) addStep(a *attribution, step *timeline.PathStep, scale [timeline.Idle]float64) {
	seconds := func(part timeline.Part) float64 { return float64(scale[part] * step.Parts[part].Seconds()) }
	host, latency := r.hostOf(step), float64(scale[timeline.Transfer]*step.Latency.Seconds())
	a.add(step.Limiter, host, seconds(timeline.Compute)+seconds(timeline.Transfer)-latency)
	a.add(timeline.Latency, host, latency)
	a.add(limiterOfOverhead(step), host, seconds(timeline.Overhead))
	backpressure := float64(scale[timeline.Contention] * step.Backpressure.Seconds())
	if backpressure > 0 {
		r.addContention(a, r.stallsOf(host), backpressure)
	}
	if rest := seconds(timeline.Contention) - backpressure; step.Limiter == timeline.LocalCopies && len(step.HeldBy.All()) == 0 {
		a.add(timeline.LocalCopies, host, rest)
	} else {
		r.addContention(a, step.HeldBy.All(), rest)
	}
}

// stallsOf returns the ports that stalled a sender over the whole run. No record is kept of when each did.
func (r Run) stallsOf(end int32) (stalls []timeline.Holdup) {
	for port, seconds := range r.Blame.Backpressure[end].All {
		stalls = append(stalls, timeline.Holdup{Port: port, Time: sim.FromSeconds(seconds), Holder: timeline.NoFlow})
	}
	return stalls
}

// hostOf returns where a step's work is done, or its message is sent.
func (r Run) hostOf(step *timeline.PathStep) int32 {
	if step.Label == "" {
		return step.Flow.Src
	}
	return r.Tracer.Lanes[step.Lane].Node
}

func (a *attribution) add(limiter timeline.Limiter, place int32, seconds float64) {
	if seconds <= 0 {
		return
	}
	if a.places[limiter] == nil {
		a.places[limiter] = map[int32]float64{}
	}
	a.places[limiter][place] += seconds
}

func limiterOfOverhead(step *timeline.PathStep) timeline.Limiter {
	switch {
	case step.Label == "" && step.Limiter == timeline.Links:
		return timeline.NICStartup
	case step.Label != "" && step.Parts[timeline.Compute]+step.Parts[timeline.Transfer] > 0:
		return timeline.Noise
	}
	return step.Limiter
}

// addContention shares some seconds among the ports that held a step up.
func (r Run) addContention(a *attribution, holdups []timeline.Holdup, seconds float64) {
	a.contention += seconds
	var held float64
	for _, h := range holdups {
		held += float64(h.Time)
	}
	if held == 0 || seconds <= 0 {
		a.add(timeline.SharedLinks, nowhere, seconds)
		return
	}
	for _, h := range holdups {
		lost := float64(seconds * (float64(h.Time) / held))
		a.lost[h.Port] += lost
		if h.Holder != timeline.NoFlow && h.Time > a.holders[h.Port].Time {
			a.holders[h.Port] = h
		}
		forSRAM := float64(lost * workload.Ratio(r.Blame.SRAMDelay[h.Port], r.Blame.Delay[h.Port]))
		a.add(timeline.FullSRAM, r.Fabric.Neighbour(h.Port), forSRAM)
		a.add(timeline.SharedLinks, h.Port, lost-forSRAM)
	}
}

// worstPlace returns a limiter's seconds in all, and the place that has most of them.
func (a *attribution) worstPlace(limiter timeline.Limiter) (seconds float64, worst int32) {
	places := a.places[limiter]
	for i, place := range slices.Sorted(maps.Keys(places)) {
		seconds += places[place]
		if i == 0 || worst == nowhere || places[place] > places[worst] {
			worst = place
		}
	}
	return seconds, worst
}
