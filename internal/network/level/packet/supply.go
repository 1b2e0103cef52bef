package packet

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// A step is a packet's progress on one link.
type step struct {
	link *link
	// The link began at start, and will have sent so many bytes at clock.
	start, clock sim.Time
	sent         int64
}

// stretch returns the end and the pace of a run in a network whose links differ in speed. A run ends no earlier than
// its credit does, or than each slower link behind it can supply its last byte.
func (l *link) stretch(r run, start, end sim.Time) (sim.Time, sim.Pace) {
	p := l.holder
	if l.unsent == p.Bytes {
		p.trail = append(p.trail, step{link: l, start: start})
	}
	here := len(p.trail) - 1
	for p.trail[here].link != l {
		here--
	}
	sent := p.Bytes - l.unsent + r.bytes
	stretched := max(end, r.start+r.trickle.For(r.bytes))
	var forward, back sim.Time
	for _, behind := range slices.Backward(p.trail[:here]) {
		w := behind.link.wire
		forward, back = forward+w.delay, back+w.creditDelay
		if w.pace > l.wire.pace {
			stretched = max(stretched, behind.supplies(sent, start+back)+forward)
		}
	}
	p.trail[here].clock, p.trail[here].sent = stretched, sent
	if stretched == end || r.bytes == 0 {
		return stretched, l.wire.pace
	}
	return stretched, sim.Pace(stretched-start) / sim.Pace(r.bytes)
}

// supplies returns when a link will have sent so many bytes, if credit for those that it has not yet committed begins
// to reach it at resume.
func (s step) supplies(bytes int64, resume sim.Time) sim.Time {
	pace := s.link.wire.pace
	switch {
	case bytes < s.sent:
		return s.start + pace.For(bytes)
	case bytes == s.sent:
		return s.clock
	}
	return max(s.clock, resume) + pace.For(bytes-s.sent)
}
