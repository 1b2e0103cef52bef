package flow

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// A message that is too small to matter to others never joins its links, and so changes no flow's rate. Many small
// messages do matter, so each link lets only a trickle pass in this way, and the rest are flows like any other.
const (
	// smallShare is the part of a link's capacity that small messages may take unseen, averaged over a message's latency.
	smallShare = 0.002
	// exactMessages is how many messages of a run are flows whatever their size.
	exactMessages = 1 << 16
)

// admitSmall reports whether a planned flow may pass as a small message, and if so books its links.
func (e *level) admitSmall(f *flow, latency sim.Time) bool {
	if f.remaining > smallShare*f.peak*latency.Seconds() {
		return false
	}
	now := e.engine.Now()
	for _, id := range e.path {
		if e.links[id].booked > now+latency {
			return false
		}
	}
	for _, id := range e.path {
		l := &e.links[id]
		l.booked = max(l.booked, now) + sim.FromSeconds(f.remaining/(smallShare*e.classOf(id).capacity))
	}
	return true
}

// deliverSmall gives a small message the rate that it would get beside the flows that are now on its links.
func (e *level) deliverSmall(f *flow, at sim.Time) {
	rate := f.peak
	for _, id := range e.path[:f.forward] {
		if l, capacity := &e.links[id], e.classOf(id).capacity; l.first != 0 {
			own := min(f.peak, f.weight*l.fairShare)
			if share := own * capacity / (l.load + own); share < rate {
				rate, f.bottleneck = share, id
			}
		}
	}
	departure := at + sim.FromSeconds(f.remaining/rate)
	if !e.IsTraced() {
		e.deliver(f, departure)
		return
	}
	id := e.addFlow(f)
	f = &e.flows[id]
	e.charge(f, f.remaining/rate-f.remaining/f.peak)
	e.deliver(f, departure)
	e.freeFlow(id)
}
