package report

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
)

// addCloseView adds a slice for each state, an instant for each STOP and GO, and counters for each buffer.
func (p *perfetto) addCloseView(view *timeline.CloseView, firstThread int32) {
	f := p.Fabric
	for _, lane := range closeLanes(p.Run, view) {
		t := p.track(f.Owner[lane.port], firstThread+lane.number(), lane.name(f))
		if lane.role == buffer {
			p.addSignals(t, view, lane)
			p.addCounters(t, view, lane)
			continue
		}
		for _, period := range lane.states(p.Run) {
			var args map[string]string
			if period.cause != lane {
				args = map[string]string{"cause": period.cause.name(f)}
			}
			p.slice(t, period.state.String(), "state", max(period.start, view.From), period.end, args)
		}
	}
}

func (p *perfetto) addSignals(t track, view *timeline.CloseView, lane closeLane) {
	args := map[string]string{"buffer": lane.name(p.Fabric), "to": p.Fabric.PortName(p.Fabric.Peer[lane.port])}
	for _, c := range lane.Signals {
		if view.From <= c.At && c.At <= view.To {
			p.events = append(p.events, event{
				Name: signalNames[c.Value], Category: "flow control", Phase: "i", Scope: "t", Time: exactMicroseconds(c.At), Process: t.process, Thread: t.thread, Args: args,
			})
		}
	}
}

func (p *perfetto) addCounters(t track, view *timeline.CloseView, lane closeLane) {
	name := lane.name(p.Fabric)
	count := func(what string, at sim.Time, bytes int64) {
		p.events = append(p.events, event{
			Name: name + " " + what, Category: "buffer", Phase: "C", Time: exactMicroseconds(at), Process: t.process, Thread: t.thread, Args: map[string]int64{"bytes": bytes},
		})
	}
	for _, at := range []sim.Time{view.From, view.To} {
		count("size", at, lane.wire.Buffer)
		if lane.wire.StopAt != 0 {
			count("STOP mark", at, lane.wire.StopAt)
			count("GO mark", at, lane.wire.GoAt)
		}
	}
	if lane.Fill[0].At > view.From {
		count("fill", view.From, 0)
	}
	for _, c := range lane.Fill {
		if c.At <= view.To {
			count("fill", max(c.At, view.From), c.Value)
		}
	}
}

// exactMicroseconds is for events without a length, which cannot overlap when a viewer rounds them.
func exactMicroseconds(t sim.Time) float64 { return float64(t) / float64(sim.Microsecond) }
