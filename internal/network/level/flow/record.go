package flow

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

func (e *level) isPort(link int32) bool { return int(link) < len(e.fabric.Peer) }

func subjectOf(f *flow) timeline.Subject {
	return timeline.Subject{Flow: timeline.Flow{Src: f.message.Src, Dst: f.message.Dst}, Bytes: f.message.Bytes}
}

func (e *level) bottleneck(f *flow) int32 {
	return slices.MinFunc(e.seatsOf(f), func(a, b linkEntry) int { return cmp.Compare(e.links[a.link].level, e.links[b.link].level) }).link
}

// portOf returns a link's port; or for a switch's own limit, the port by which a flow leaves that switch.
func (e *level) portOf(f *flow, link int32) int32 {
	if e.isPort(link) {
		return link
	}
	entries := e.seatsOf(f)
	if i := slices.IndexFunc(entries, func(s linkEntry) bool { return s.link == link }); i > 0 && e.isPort(entries[i-1].link) {
		return entries[i-1].link
	}
	return e.fabric.Peer[f.message.Dst]
}

// rival returns another flow on the link that holds a flow back, or else the last to leave it.
func (e *level) rival(f *flow) timeline.Flow {
	for i := e.links[f.heldBy].first; i != 0; i = e.entries[i].after {
		if other := &e.flows[e.entries[i].flow]; other != f && other.flowing > 0 {
			return subjectOf(other).Flow
		}
	}
	return e.marks[f.heldBy].lastLeft
}

// account gives the courier a flow's part in the critical path and in the ports' loads.
func (e *level) account(f *flow) {
	m := f.message
	e.Account(m, f.startups, sim.FromSeconds(f.lost))
	e.Bytes[m.Src] += f.bytes
	if last := e.fabric.Peer[m.Dst]; last != m.Src {
		e.Bytes[last] += f.bytes
	}
	for i, entry := range e.seatsOf(f) {
		if e.sortOf(entry.link).isTrunk && int32(i) < f.forward {
			e.Bytes[entry.link] += f.bytes
		}
		e.marks[entry.link].lastLeft = subjectOf(f).Flow
	}
}

// redraw ends the present span of each link that a flow is about to join or leave. A link that several fill is orange.
func (e *level) redraw(f *flow) {
	spans := e.Spans()
	if spans == nil {
		return
	}
	for _, entry := range e.seatsOf(f) {
		l, mark := &e.links[entry.link], &e.marks[entry.link]
		if l.first != 0 && e.isPort(entry.link) && mark.drawn < e.engine.Now() {
			lane := e.fabric.Lane(entry.link, 0)
			span := timeline.Span{Lane: lane, Kind: timeline.Moving, Start: mark.drawn, End: e.engine.Now(), Cause: lane, Subject: subjectOf(&e.flows[e.entries[l.first].flow])}
			if users := e.usersOf(l); users > 1 {
				span.Label = units.Count(users, "flow")
				if l.load > e.sortOf(entry.link).capacity*(1-1e-6) {
					span.Kind = timeline.Wanted
				}
			}
			spans.Add(span)
		}
		mark.drawn = e.engine.Now()
	}
}

func (e *level) usersOf(l *link) (count int) {
	for i := l.first; i != 0; i = e.entries[i].after {
		count++
	}
	return count
}
