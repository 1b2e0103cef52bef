package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
)

// count adds the message to the totals so many times.
func (m *message) count(times int64) {
	w, bytes, flow := m.world, m.payload, m.flow()
	w.runtime.Usage.Mark(usage.MPI)
	w.runtime.NoteMessage(flow.Src, flow.Dst, bytes)
	w.Messages, w.Bytes = w.Messages+times, w.Bytes+bytes*times
	if w.Bytes < 0 {
		w.runtime.Fail(diag.Errorf("the program sends over 8 EiB, which is the limit").Hint("check its counts and datatypes"))
	}
}

// CountFreeCopy counts a rank's message to itself that takes no time.
func (w *World) CountFreeCopy(rank int32, bytes int64) {
	m := &message{envelope: envelope{source: rank}, world: w, to: rank, payload: bytes, times: 1}
	m.countSending()
	m.countArrival()
}

func (m *message) countSending() {
	w := m.world
	m.count(int64(m.times))
	if w.runtime.Tracer.KeepsSpans() {
		w.sentAt[m] = w.runtime.Now()
		w.runtime.Tracer.Sent(m.flow(), m.payload*int64(m.times))
	}
}

func (m *message) countArrival() {
	w := m.world
	if !w.runtime.Tracer.KeepsSpans() {
		return
	}
	if sent, isCounted := w.sentAt[m]; isCounted {
		delete(w.sentAt, m)
		subject := timeline.Subject{Flow: m.flow(), Bytes: m.payload}
		w.runtime.Tracer.Arrived(timeline.Message{Subject: subject, Sent: sent, Arrived: w.runtime.Now()}, int64(m.times))
	}
}

func (m *message) flow() timeline.Flow {
	return timeline.Flow{Src: m.world.locations[m.source].host, Dst: m.world.locations[m.to].host}
}
