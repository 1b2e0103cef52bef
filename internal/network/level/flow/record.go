package flow

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

func (e *engine) isPort(link int32) bool { return int(link) < len(e.fabric.Peer) }

func subjectOf(f *flow) timeline.Subject {
	return timeline.Subject{Flow: timeline.Flow{Src: f.message.Src, Dst: f.message.Dst}, Bytes: f.message.Bytes}
}

func (e *engine) bottleneck(f *flow) int32 {
	return slices.MinFunc(e.seatsOf(f), func(a, b seat) int { return cmp.Compare(e.links[a.link].level, e.links[b.link].level) }).link
}

// portOf returns a link's port; or for a switch's own limit, the port by which a flow leaves that switch.
func (e *engine) portOf(f *flow, link int32) int32 {
	if e.isPort(link) {
		return link
	}
	seats := e.seatsOf(f)
	if i := slices.IndexFunc(seats, func(s seat) bool { return s.link == link }); i > 0 && e.isPort(seats[i-1].link) {
		return seats[i-1].link
	}
	return e.fabric.Peer[f.message.Dst]
}

// rival returns another flow on the link that holds a flow back, or else the last to leave it.
func (e *engine) rival(f *flow) timeline.Flow {
	for i := e.links[f.heldBy].first; i != 0; i = e.seats[i].after {
		if other := &e.flows[e.seats[i].flow]; other != f && other.flowing > 0 {
			return subjectOf(other).Flow
		}
	}
	return e.marks[f.heldBy].lastLeft
}

// account gives the courier a flow's part in the critical path and in the ports' loads.
func (e *engine) account(f *flow) {
	m := f.message
	e.Account(m, f.startups, sim.FromSeconds(f.lost))
	e.Bytes[m.Src] += f.bytes
	if last := e.fabric.Peer[m.Dst]; last != m.Src {
		e.Bytes[last] += f.bytes
	}
	for i, seat := range e.seatsOf(f) {
		if e.sortOf(seat.link).isTrunk && int32(i) < f.forward {
			e.Bytes[seat.link] += f.bytes
		}
		e.marks[seat.link].lastLeft = subjectOf(f).Flow
	}
}

// redraw ends the present span of each link that a flow is about to join or leave. A link that several fill is orange.
func (e *engine) redraw(f *flow) {
	chart := e.Chart()
	if chart == nil {
		return
	}
	for _, seat := range e.seatsOf(f) {
		l, mark := &e.links[seat.link], &e.marks[seat.link]
		if l.first != 0 && e.isPort(seat.link) && mark.drawn < e.kernel.Now() {
			lane := e.fabric.Lane(seat.link, 0)
			span := timeline.Span{Lane: lane, Kind: timeline.Moving, Start: mark.drawn, End: e.kernel.Now(), Cause: lane, Subject: subjectOf(&e.flows[e.seats[l.first].flow])}
			if users := e.usersOf(l); users > 1 {
				if span.Label = units.Count(users, "flow"); l.load > e.sortOf(seat.link).capacity*(1-1e-6) {
					span.Kind = timeline.Wanted
				}
			}
			chart.Add(span)
		}
		mark.drawn = e.kernel.Now()
	}
}

func (e *engine) usersOf(l *link) (count int) {
	for i := l.first; i != 0; i = e.seats[i].after {
		count++
	}
	return count
}
