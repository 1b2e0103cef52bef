package otf2

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
)

// pauses is what a draft knows of a program that switched its recording off for a time, as to trace only its main loop.
// A replay has what was recorded. A message of which only one end was recorded is left out.
type pauses struct {
	// lacksCalls is the archive's own word, ahead of its events. hasPaused is set by the first pause.
	lacksCalls, hasPaused bool
	// traffic is kept only if lacksCalls.
	traffic map[channel]traffic
	halved  int
}

type traffic struct{ sent, received, settled int }

// never is the tick since which a rank has computed while its recording is off.
const never = math.MaxUint64

func (d *draft) switchRecording(r *rank, isOn bool, now uint64) {
	if isOn && r.since == never {
		r.since = now
	} else if !isOn {
		r.computed += d.between(r.since, now)
		r.since, d.hasPaused = never, true
	}
}

// endPaused ends a rank that never switched its recording on again, with its last computing.
func (d *draft) endPaused(r *rank) error {
	last := mpitrace.Event{Kind: mpitrace.Local, Continues: true, Compute: r.computed, Site: d.site(new(location), &region{name: "the end of the recording"})}
	return d.spool.Append(&r.log, last.AppendTo)
}

func (d *draft) countSend(c channel) {
	d.count(c, 1)
	if d.lacksCalls {
		t := d.traffic[c]
		t.sent++
		d.traffic[c] = t
	}
}

// countReceive returns false for a message that was sent while recording was off, and so arrived before any that was recorded.
func (d *draft) countReceive(c channel) bool {
	if d.lacksCalls {
		t := d.traffic[c]
		if t.sent == 0 {
			d.halved++
			return false
		}
		t.received++
		d.traffic[c] = t
	}
	d.count(c, -1)
	return true
}

// isReceived reports whether the receive of a channel's next message was recorded.
func (d *draft) isReceived(c channel) bool {
	if !d.lacksCalls {
		return true
	}
	t := d.traffic[c]
	t.settled++
	d.traffic[c] = t
	if t.settled > t.received {
		d.halved++
	}
	return t.settled <= t.received
}
