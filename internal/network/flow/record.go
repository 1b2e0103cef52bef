package flow

import (
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

func (e *engine) isPort(l *link) bool { return int(l.port) < len(e.fabric.Wires) }

// portOf returns a link's port; or for a switch's own limit, the port by which a flow leaves that switch.
func (e *engine) portOf(f *flow, l *link) int32 {
	for i, seat := range f.seats {
		if seat.link == l && !e.isPort(l) {
			if i > 0 && e.isPort(f.seats[i-1].link) {
				return f.seats[i-1].link.port
			}
			return e.fabric.Peer[f.message.Dst]
		}
	}
	return l.port
}

// rival returns another flow on the link that holds a flow back, or else the last to leave it.
func (e *engine) rival(f *flow) timeline.Flow {
	for _, u := range f.heldBy.users {
		if other := u.share.owner; other != f && other.flowing > 0 {
			return subjectOf(other).Flow
		}
	}
	return f.heldBy.lastLeft
}

// account gives the courier a flow's part in the critical path and in the ports' loads.
func (e *engine) account(f *flow) {
	m := f.message
	e.Account(m, f.startups, sim.FromSeconds(f.lost))
	e.Bytes[m.Src] += f.bytes
	if last := e.fabric.Peer[m.Dst]; last != m.Src {
		e.Bytes[last] += f.bytes
	}
	for _, seat := range f.seats {
		if l := seat.link; e.isPort(l) && e.fabric.IsTrunk(l.port) {
			e.Bytes[l.port] += f.bytes
		}
		seat.link.lastLeft = subjectOf(f).Flow
	}
}

// redraw ends the present span of each link that a flow is about to join or leave. A link that several fill is orange.
func (e *engine) redraw(f *flow) {
	chart := e.Chart()
	if chart == nil {
		return
	}
	for _, seat := range f.seats {
		l := seat.link
		if len(l.users) > 0 && e.isPort(l) && l.drawn < e.kernel.Now() {
			lane := l.port * int32(e.fabric.Channels)
			span := timeline.Span{Lane: lane, Kind: timeline.Moving, Start: l.drawn, End: e.kernel.Now(), Cause: lane, Subject: subjectOf(l.users[0].share.owner)}
			if len(l.users) > 1 {
				if span.Label = units.Count(len(l.users), "flow"); l.load > l.capacity*(1-1e-6) {
					span.Kind = timeline.Wanted
				}
			}
			chart.Add(span)
		}
		l.drawn = e.kernel.Now()
	}
}
