package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

type envelope struct {
	source, tag, comm int32
	// call is 0, or the number of the collective that the message belongs to.
	call int32
}

// matches reports whether a receive's envelope takes a message's.
func (e envelope) matches(sent envelope) bool {
	return (e.source == sent.source || e.source == Any) && e.call == sent.call && e.comm == sent.comm &&
		(e.tag == sent.tag || e.tag == Any || sent.tag == Any)
}

type receive struct {
	envelope
	op     exec.Op
	status *Status
	// line is that of the receive in its rank's input.
	line int32
}

// An inbox holds what a rank has not yet matched, oldest first.
type inbox struct {
	posted     sim.FIFO[receive]
	unexpected sim.FIFO[*message]
}

func (b *inbox) findMessage(wanted envelope) int {
	for i := range b.unexpected.Len() {
		if wanted.matches((*b.unexpected.At(i)).envelope) {
			return i
		}
	}
	return -1
}

func (w *World) post(t *exec.Task, r receive) {
	box := &w.ranks[t.ID].inbox
	r.op.Start()
	if i := box.findMessage(r.envelope); i >= 0 {
		box.unexpected.Remove(i).match(r)
	} else {
		box.posted.Push(r)
	}
}

// present shows a message's envelope to its receiver.
func (w *World) present(m *message) {
	box := &w.ranks[m.to].inbox
	for i := range box.posted.Len() {
		if box.posted.At(i).matches(m.envelope) {
			m.match(box.posted.Remove(i))
			return
		}
	}
	box.unexpected.Push(m)
}

// lineUp puts a message behind the earlier ones between its ranks, which it may overtake in the network.
func (w *World) lineUp(m *message) {
	if ahead := w.ranks[m.source].latest.Swap(m.to, m); ahead != nil {
		ahead.follower, m.heldBack = m, true
	}
}

// announce presents a message that has reached its receiver, and those that were held back for it.
func (w *World) announce(m *message) {
	for m.announced = true; m != nil && m.announced && !m.heldBack; {
		follower := m.follower
		if follower == nil {
			w.ranks[m.source].latest.Swap(m.to, nil)
		} else {
			follower.heldBack = false
		}
		w.present(m)
		m = follower
	}
}
