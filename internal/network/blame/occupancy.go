package blame

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

// An occupancy is one packet's hold on a channel. It is drawn when the next begins, since only then is it known whether
// anyone waited for it.
type occupancy struct {
	timeline.Subject
	start, end              sim.Time
	wantedFrom, wantedUntil sim.Time
}

func (o *occupancy) want(from, until sim.Time) {
	from, until = max(from, o.start), min(until, o.end)
	if from < until {
		o.wantedFrom, o.wantedUntil = min(o.wantedFrom, from), max(o.wantedUntil, until)
	}
}

func (b *Blame) beginOccupancy(id int32, p *network.Packet, now, oldestRequest sim.Time) {
	o := &b.occupancies[id]
	if o.Bytes > 0 || o.end != sim.Never {
		o.end = min(o.end, now) // A packet that was reset has no tail.
		o.want(oldestRequest, now)
		b.endOccupancy(id)
	}
	*o = occupancy{timeline.Subject{Flow: p.Flow(), Bytes: p.Bytes, Block: p.Message.Block()}, now, sim.Never, sim.Never, 0}
}

func (b *Blame) endOccupancy(id int32) {
	c, o := &b.channels[id], &b.occupancies[id]
	if o.end == sim.Never && o.Bytes == 0 {
		return
	}
	draw := func(kind timeline.Kind, start, end sim.Time, cause int32) {
		b.tracer.Spans.Add(timeline.Span{Lane: id, Kind: kind, Start: start, End: end, Cause: cause, Subject: o.Subject})
	}
	moving := o.start
	if b.fabric.IsHost(b.port(id)) {
		moving += b.fabric.StartupAt(b.port(id))
		draw(timeline.Starting, o.start, moving, id)
	}
	if o.end == sim.Never {
		if cause, isStuck := b.waitsForEver[id]; isStuck {
			// No stall has ended to say when it began. It was no earlier than the buffer beyond was full.
			wire := b.fabric.Wires[b.port(id)]
			full := moving + wire.Pace.For(min(o.Bytes, wire.Buffer))
			draw(timeline.Moving, moving, full, id)
			draw(timeline.Stalled, full, sim.Never, cause)
		}
		return
	}
	// Segments of one root may differ in their flows, but are one span.
	pending := segment{end: moving, root: id}
	flush := func() {
		if pending.root != id {
			draw(timeline.Stalled, moving, pending.end, pending.root)
			return
		}
		from := min(max(o.wantedFrom, moving), pending.end)
		until := min(max(o.wantedUntil, from), pending.end)
		if from == until {
			from, until = pending.end, pending.end
		}
		draw(timeline.Moving, moving, from, id)
		draw(timeline.Contended, from, until, id)
		draw(timeline.Moving, until, pending.end, id)
	}
	extend := func(start sim.Time, s segment) {
		if s.flow == fullSRAM {
			s.root = b.firstSRAMLane + b.fabric.Neighbour(b.port(s.root))
		}
		if s.root != pending.root {
			flush()
			moving = start
		}
		pending = s
	}
	c.visit(id, moving, o.end, extend)
	flush()
}
