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
	// sent, received and converted count each channel's messages, if lacksCalls. unpaired counts those that are left out.
	sent, received, converted map[channel]int
	unpaired                  int
}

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
		d.sent[c]++
	}
}

// countReceive returns false for a message that was sent while recording was off, and so arrived before any that was recorded.
func (d *draft) countReceive(c channel) bool {
	if d.lacksCalls {
		if d.sent[c] == 0 {
			d.unpaired++
			return false
		}
		d.received[c]++
	}
	d.count(c, -1)
	return true
}

// isReceived reports whether the receive of a channel's next message was recorded.
func (d *draft) isReceived(c channel) bool {
	if !d.lacksCalls {
		return true
	}
	d.converted[c]++
	if d.converted[c] > d.received[c] {
		d.unpaired++
	}
	return d.converted[c] <= d.received[c]
}
