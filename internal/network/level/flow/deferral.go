package flow

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// Where flows lose step, the exact solver refills a link at every change, and so spends on each flow the work of all its
// neighbours. Deferral bounds that. A saturated link whose load has moved only a little from its capacity is not
// refilled. Its flows keep their rates, and the link's clock runs fast or slow by capacity / load, so that the link still
// carries exactly its capacity. That is the max-min solution if the link is the only bottleneck of its flows.
//
// The bounds are fitted to the random cases of approximation_test.go.
const (
	// mostDrift bounds the relative difference between the pace of a link's clock and that of real time.
	mostDrift = 0.07
	// mostGain bounds the time that a link's clock gains or loses between two refills, as a share of its flows' mean duration.
	mostGain = 0.0007
	// Nothing is deferred while the exact solver is cheap. It may visit so many flows, and so many more for each that has ended.
	freeVisits, visitsPerFlow = 1 << 21, 64
)

// A linkClock measures the progress of the flows whose bottleneck is one link.
type linkClock struct {
	// gain is the seconds by which the clock was ahead of real time when updated. Since then it has run at 1 + drift.
	gain, drift float64
	// When the link was last filled, the clock had filledGain, and the link's flows a mean duration, in seconds.
	filledGain, duration float64
	// due is the time of the link's next check, or 0.
	updated, due sim.Time
}

func (c *linkClock) gainAt(now sim.Time) float64 {
	return c.gain + float64(c.drift*(now-c.updated).Seconds())
}

// settle refills a stale link, unless that can be deferred.
func (e *level) settle(id int32) {
	if e.clocks != nil {
		if !e.deferFill(id) {
			e.fill(id)
			e.resetClock(id)
		}
		return
	}
	e.fill(id)
	if e.visitsLeft -= int64(len(e.demands)); e.visitsLeft < 0 {
		e.startClocks()
	}
}

func (e *level) startClocks() {
	e.clocks = make([]linkClock, len(e.links))
	for id := range int32(len(e.flows)) {
		if f := &e.flows[id]; f.due != sim.Never && f.appliedRate > 0 {
			e.markChanged(id) // That finds its bottleneck.
		}
	}
}

// deferFill reports whether a stale link can do without a refill for now, and if so sets its clock's pace.
func (e *level) deferFill(id int32) bool {
	l, c, now := &e.links[id], &e.clocks[id], e.engine.Now()
	c.gain, c.updated, c.drift = c.gainAt(now), now, e.classOf(id).capacity/l.load-1
	slack := mostGain*c.duration - math.Abs(c.gain-c.filledGain)
	if math.IsInf(l.fairShare, 1) || math.Abs(c.drift) > mostDrift || slack <= mostGain/4*c.duration {
		return false
	}
	// The check comes early, so that a drift that grows seldom needs another event.
	if left := slack / math.Abs(c.drift); left < c.duration && (c.due <= now || (c.due-now).Seconds() > left) {
		c.due = now + max(sim.FromSeconds(left*0.75), 1)
		e.engine.At(c.due, e.checking, 0, id)
	}
	l.class &^= stale
	return true
}

func (e *level) check(id int32) {
	if e.clocks[id].due == e.engine.Now() {
		e.markIfStale(id)
		e.requestSolve()
	}
}

// resetClock is for a link that has just been filled. The flows that its clock has moved get new ends.
func (e *level) resetClock(id int32) {
	c, bytes := &e.clocks[id], 0.0
	for _, d := range e.demands {
		f := &e.flows[d.flow]
		bytes += float64(f.bytes)
		if f.bottleneck == id && c.gain != f.gain {
			e.markChanged(d.flow)
		}
	}
	c.drift, c.filledGain, c.duration, c.due = 0, c.gain, bytes/e.classOf(id).capacity, 0
}

// gainOf returns the present gain of a flow's bottleneck.
func (e *level) gainOf(f *flow) float64 {
	if e.clocks == nil || f.bottleneck < 0 {
		return 0
	}
	return e.clocks[f.bottleneck].gainAt(e.engine.Now())
}
