package flow

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

func (e *level) isPort(link int32) bool { return int(link) < len(e.fabric.Peer) }

// portOf returns a link's port or, for a backplane, the port by which a flow leaves that switch.
func (e *level) portOf(f *flow, link int32) int32 {
	if e.isPort(link) {
		return link
	}
	entries := e.entriesOf(f)
	if i := slices.IndexFunc(entries, func(s linkEntry) bool { return s.link == link }); i > 0 && e.isPort(entries[i-1].link) {
		return entries[i-1].link
	}
	return e.fabric.Peer[f.message.Dst]
}

// charge blames a flow's bottleneck for the seconds that it has lost.
func (e *level) charge(f *flow, lost float64) {
	if f.bottleneck >= 0 {
		f.lost += lost
		e.Charge(f.message, e.portOf(f, f.bottleneck), lost, e.competitor(f))
	}
}

// competitor returns another flow on a flow's bottleneck link, or else the last flow to leave that link.
func (e *level) competitor(f *flow) timeline.Flow {
	for i := e.links[f.bottleneck].first; i != 0; i = e.entries[i].after {
		if other := &e.flows[e.entries[i].flow]; other != f && other.appliedRate > 0 {
			return other.message.Flow()
		}
	}
	return e.traces[f.bottleneck].lastLeft
}

// account records a flow's part in the critical path and in the ports' loads.
func (e *level) account(f *flow) {
	m := f.message
	e.Account(m, f.startups, sim.FromSeconds(f.lost))
	e.Bytes[m.Src] += f.bytes
	if last := e.fabric.Peer[m.Dst]; last != m.Src {
		e.Bytes[last] += f.bytes
	}
	for i, entry := range e.entriesOf(f) {
		if e.classOf(entry.link).isTrunk && int32(i) < f.forward {
			e.Bytes[entry.link] += f.bytes
		}
		e.traces[entry.link].lastLeft = m.Flow()
	}
}

// redraw ends the present span of each link that a flow is about to join or leave. A link that several saturate is Contended.
func (e *level) redraw(f *flow) {
	spans := e.Spans()
	if spans == nil {
		return
	}
	for _, entry := range e.entriesOf(f) {
		l, trace := &e.links[entry.link], &e.traces[entry.link]
		if l.first != 0 && e.isPort(entry.link) && trace.drawn < e.engine.Now() {
			lane := e.fabric.Lane(entry.link, 0)
			span := timeline.Span{Lane: lane, Kind: timeline.Moving, Start: trace.drawn, End: e.engine.Now(), Cause: lane, Subject: e.flows[e.entries[l.first].flow].message.Subject()}
			if flows := e.countFlows(l); flows > 1 {
				span.Label, span.Block = units.Count(flows, "flow"), 0
				if l.load > e.classOf(entry.link).capacity*(1-1e-6) {
					span.Kind = timeline.Contended
				}
			}
			spans.Add(span)
		}
		trace.drawn = e.engine.Now()
	}
}

func (e *level) countFlows(l *link) (count int) {
	for i := l.first; i != 0; i = e.entries[i].after {
		count++
	}
	return count
}
