package mpi

import "github.com/cutthrough-sim/cutthrough/internal/exec"

type envelope struct {
	source int32
	tag    int
	// context is 0, or the number of the collective that the message belongs to.
	context int
}

// matches reports whether a receive's envelope takes a message's.
func (e envelope) matches(sent envelope) bool {
	return e.context == sent.context && (e.source == Any || e.source == sent.source) &&
		(e.tag == Any || sent.tag == Any || e.tag == sent.tag)
}

type receive struct {
	entry[receive]
	op *exec.Op
}

// An inbox holds what a rank has not yet matched, oldest first.
type inbox struct {
	posted     list[receive]
	unexpected list[message]
}

type entry[T any] struct {
	envelope
	owner *T
	next  *entry[T]
}

type list[T any] struct{ first, last *entry[T] }

func (l *list[T]) push(e *entry[T]) {
	if e.next = nil; l.first == nil {
		l.first = e
	} else {
		l.last.next = e
	}
	l.last = e
}

// take removes the oldest entry that fits, or returns nil.
func (l *list[T]) take(fits func(envelope) bool) *T {
	var before *entry[T]
	for e := l.first; e != nil; before, e = e, e.next {
		if !fits(e.envelope) {
			continue
		}
		if before == nil {
			l.first = e.next
		} else {
			before.next = e.next
		}
		if e == l.last {
			l.last = before
		}
		return e.owner
	}
	return nil
}

func (w *World) receive(t *exec.Task, token int, wanted envelope) {
	op, box := t.Open(token), &w.inboxes[t.ID]
	op.Start()
	if m := box.unexpected.take(wanted.matches); m != nil {
		m.match(op)
		return
	}
	r := w.receives.Get()
	*r = receive{entry[receive]{envelope: wanted, owner: r}, op}
	box.posted.push(&r.entry)
}

// present shows a message's envelope to its receiver.
func (w *World) present(m *message) {
	box := &w.inboxes[m.to]
	r := box.posted.take(func(wanted envelope) bool { return wanted.matches(m.envelope) })
	if r == nil {
		box.unexpected.push(&m.entry)
		return
	}
	w.receives.Put(r)
	m.match(r.op)
}

// lineUp puts a message behind the earlier ones between its ranks, which it may overtake in the network.
func (w *World) lineUp(m *message) {
	between := pair{m.source, m.to}
	if ahead := w.latest[between]; ahead != nil {
		ahead.follower, m.heldBack = m, true
	}
	w.latest[between] = m
}

// announce presents a message that has reached its receiver, and those that were held back for it.
func (w *World) announce(m *message) {
	for m.announced = true; m != nil && m.announced && !m.heldBack; {
		follower := m.follower
		if follower == nil {
			delete(w.latest, pair{m.source, m.to})
		} else {
			follower.heldBack = false
		}
		w.present(m)
		m = follower
	}
}
