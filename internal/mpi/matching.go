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
	// oldest is that of the posted receives if it is open. Most often it is the only one.
	oldest     receive
	posted     sim.FIFO[receive]
	unexpected sim.FIFO[*message]
	// probe is nil unless the rank waits for an unexpected message.
	probe *receive
}

func (b *inbox) receives(yield func(*receive) bool) {
	more := !b.oldest.op.IsOpen() || yield(&b.oldest)
	for i := 0; more && i < b.posted.Len(); i++ {
		more = yield(b.posted.At(i))
	}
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
	} else if !box.oldest.op.IsOpen() && box.posted.Len() == 0 {
		box.oldest = r
	} else {
		box.posted.Push(r)
	}
}

// present shows a message's envelope to its receiver.
func (w *World) present(m *message) {
	box := &w.ranks[m.to].inbox
	if r := box.oldest; r.op.IsOpen() && r.matches(m.envelope) {
		box.oldest.op = exec.Op{}
		m.match(r)
		return
	}
	for i := range box.posted.Len() {
		if box.posted.At(i).matches(m.envelope) {
			m.match(box.posted.Remove(i))
			return
		}
	}
	if box.unexpected.Push(m); box.probe != nil && box.probe.matches(m.envelope) {
		box.probe.op.End()
		box.probe = nil
	}
}

// lineUp puts a message behind the earlier ones between its ranks, which it may overtake in the network. A
// collective's need no order: each of its receives names its source, and takes a message of any size.
func (w *World) lineUp(m *message) {
	if m.call != 0 {
		return
	}
	if ahead := w.ranks[m.source].latest.Swap(m.to, m); ahead != nil {
		ahead.follower, m.heldBack = m, true
	}
}

// announce presents a message that has reached its receiver, and those that were held back for it.
func (w *World) announce(m *message) {
	for m.announced = true; m != nil && m.announced && !m.heldBack; {
		follower := m.follower
		if follower != nil {
			follower.heldBack = false
		} else if m.call == 0 {
			w.ranks[m.source].latest.Swap(m.to, nil)
		}
		w.present(m)
		m = follower
	}
}
