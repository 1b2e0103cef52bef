package mpi

import "github.com/cutthrough-sim/cutthrough/internal/host/sched"

type envelope struct {
	source, tag, comm int32
	// call is 0, or the number of the collective that the message belongs to.
	call int32
}

// matches reports whether a receive's envelope and a message's, in either order, belong together.
func (e envelope) matches(other envelope) bool {
	return (e.source == other.source || e.source == Any || other.source == Any) && e.call == other.call && e.comm == other.comm &&
		(e.tag == other.tag || e.tag == Any || other.tag == Any)
}

type receive struct {
	envelope
	op     sched.Op
	status *Status
	// line is that of the receive in its rank's input.
	line int32
}

// A recipient is a receive without its envelope, which a queue keeps.
type recipient struct {
	op     sched.Op
	status *Status
	line   int32
}

func (r recipient) withEnvelope(e envelope) receive { return receive{e, r.op, r.status, r.line} }

// An inbox holds what a rank has not yet matched, oldest first.
type inbox struct {
	// oldest, if it is open, is the oldest posted receive. Most often it is the only one.
	oldest     receive
	posted     queue[recipient]
	unexpected queue[*message]
	// probe is nil unless the rank waits for an unexpected message.
	probe *receive
}

// receives returns those that are posted, oldest first.
func (b *inbox) receives() (all []receive) {
	if b.oldest.op.IsOpen() {
		all = append(all, b.oldest)
	}
	for _, posted := range b.posted.all() {
		all = append(all, posted.item.withEnvelope(posted.envelope))
	}
	return all
}

func (w *World) post(t *sched.Task, r receive) {
	box := &w.ranks[t.ID].inbox
	r.op.Start()
	if !box.unexpected.isEmpty() {
		if m, found := box.unexpected.take(r.envelope); found {
			m.match(r)
			return
		}
	}
	if !box.oldest.op.IsOpen() && box.posted.isEmpty() {
		box.oldest = r
	} else {
		box.posted.push(r.envelope, recipient{r.op, r.status, r.line})
	}
}

// present matches a message's envelope with the posted receives, or else queues the message as unexpected.
func (w *World) present(m *message) {
	box := &w.ranks[m.to].inbox
	if r := box.oldest; r.op.IsOpen() && r.matches(m.envelope) {
		box.oldest.op = sched.Op{}
		m.match(r)
		return
	}
	if r, found := box.posted.take(m.envelope); found {
		m.match(r.withEnvelope(m.envelope))
		return
	}
	box.unexpected.push(m.envelope, m)
	if box.probe != nil && box.probe.matches(m.envelope) {
		box.probe.op.End()
		box.probe = nil
	}
}

// keepOrder keeps MPI's non-overtaking rule: it puts a message behind the earlier ones between its ranks. A
// collective's messages need no order: each of its receives names its source, and takes a message of any size.
func (w *World) keepOrder(m *message) {
	if m.call != 0 {
		return
	}
	if ahead := w.ranks[m.source].latest.Swap(m.to, m); ahead != nil {
		ahead.follower, m.heldBack = m, true
	}
}

// presentInOrder presents a message that has reached its receiver, and those that were held back for it.
func (w *World) presentInOrder(m *message) {
	m.hasArrived = true
	for m != nil && m.hasArrived && !m.heldBack {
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
