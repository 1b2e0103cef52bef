package packet

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// A progress is how far a packet has got on one link.
type progress struct {
	link *link
	// The link began at start, and will have sent so many bytes at clock.
	start, clock sim.Time
	sent         int64
}

// stretch returns the end and the pace of a batch in a network whose links differ in speed. A batch ends no earlier than
// its credit does, or than each slower link behind it can supply its last byte.
func (l *link) stretch(b batch, start, end sim.Time) (sim.Time, sim.Pace) {
	p := l.holder
	if l.unsent == p.Bytes {
		p.trail = append(p.trail, progress{link: l, start: start})
	}
	here := len(p.trail) - 1
	for p.trail[here].link != l {
		here--
	}
	sent := p.Bytes - l.unsent + b.bytes
	stretched := max(end, b.start+b.pace.For(b.bytes))
	var forward, back sim.Time
	for _, behind := range slices.Backward(p.trail[:here]) {
		w := behind.link.wire
		forward, back = forward+w.delay, back+w.creditDelay
		if w.pace > l.wire.pace {
			stretched = max(stretched, behind.supplies(sent, start+back)+forward)
		}
	}
	p.trail[here].clock, p.trail[here].sent = stretched, sent
	if stretched == end || b.bytes == 0 {
		return stretched, l.wire.pace
	}
	return stretched, sim.Pace(stretched-start) / sim.Pace(b.bytes)
}

// supplies returns when a link will have sent so many bytes, if credit for those that it has not yet committed begins
// to reach it at resume.
func (p progress) supplies(bytes int64, resume sim.Time) sim.Time {
	pace := p.link.wire.pace
	switch {
	case bytes < p.sent:
		return p.start + pace.For(bytes)
	case bytes == p.sent:
		return p.clock
	}
	return max(p.clock, resume) + pace.For(bytes-p.sent)
}
