package lean

import (
	"github.com/cutthrough-sim/cutthrough/internal/formats/goal"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// A job is a calc, a posted receive, or a message from its send until it is received.
type job struct {
	ticket uint64
	ready  sim.Time
	// amount is a message's bytes, or a calc's time.
	amount int64
	// next follows it in its list.
	next int32
	// A receive's source and tag are those that it wants.
	source, to, tag int32
	// op is its own, until that has ended. A message's receive is that which it has matched.
	op, receive          int32
	hasLeft, isDelivered bool
}

const none = -1

// A list of jobs is empty if its first is 0.
type list struct{ first, last int32 }

func (r *Run) newJob() (int32, *job) {
	i := r.unused
	if i == 0 {
		i, r.jobs = int32(len(r.jobs)), append(r.jobs, job{})
	}
	j := &r.jobs[i]
	r.unused = j.next
	return i, j
}

func (r *Run) free(i int32) { r.jobs[i].next, r.unused = r.unused, i }

func (r *Run) append(l *list, i int32) {
	if r.jobs[i].next = 0; l.first == 0 {
		l.first = i
	} else {
		r.jobs[l.last].next = i
	}
	l.last = i
}

// takeMatch removes the oldest job of a list that goes with a source and a tag. It returns 0 if there is none.
func (r *Run) takeMatch(l *list, source, tag int32) int32 {
	for before, i := int32(0), l.first; i != 0; before, i = i, r.jobs[i].next {
		j := &r.jobs[i]
		if j.source != source && j.source != goal.Any && source != goal.Any || j.tag != tag && j.tag != goal.Any && tag != goal.Any {
			continue
		}
		if before == 0 {
			l.first = j.next
		} else {
			r.jobs[before].next = j.next
		}
		if j.next == 0 {
			l.last = before
		}
		return i
	}
	return 0
}

func (r *Run) post(id, op, source, tag int32) {
	c := &r.ranks[id]
	r.started(id, op)
	if message := r.takeMatch(&c.unexpected, source, tag); message != 0 {
		r.unmatched--
		r.match(message, op)
		return
	}
	i, j := r.newJob()
	j.source, j.tag, j.op = source, tag, op
	r.append(&c.posted, i)
}

// present shows a message to its receiver.
func (r *Run) present(c *rank, message int32) {
	if posted := r.takeMatch(&c.posted, r.jobs[message].source, r.jobs[message].tag); posted != 0 {
		r.free(posted)
		r.match(message, r.jobs[posted].op)
	} else {
		r.unmatched++
		r.append(&c.unexpected, message)
	}
}

func (r *Run) match(message, receive int32) {
	m := &r.jobs[message]
	if m.receive = receive; m.hasLeft {
		r.endSend(m)
	}
	if m.isDelivered {
		r.endReceive(message)
	}
}

func (r *Run) endSend(m *job) {
	if m.op != none {
		r.ended(m.source, m.op)
		m.op = none
	}
}

func (r *Run) endReceive(message int32) {
	r.ended(r.jobs[message].to, r.jobs[message].receive)
	r.free(message)
}
