package lean

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/formats/goal"
)

// A job is a calc, or a message from its send until it is received.
type job struct {
	ticket uint64
	ready  sim.Time
	// amount is a message's bytes, or a calc's time.
	amount int64
	// next follows it in its list.
	next            int32
	source, to, tag int32
	// op is its own, until that has ended. A message's receive is that which it has matched.
	op, receive          int32
	hasLeft, isDelivered bool
}

const none = -1

// A list of jobs, or of posted receives, is empty if its first is 0.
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
	r.jobs[i].next = 0
	if l.first == 0 {
		l.first = i
	} else {
		r.jobs[l.last].next = i
	}
	l.last = i
}

func matches(block *goal.Rank, receive int32, m *job) bool {
	source, tag := block.Peers[receive], block.Ops[receive].Tag
	return (source == m.source || source == goal.Any) && (tag == m.tag || tag == goal.Any || m.tag == goal.Any)
}

// longestSearch bounds a search for a match. After a longer one the run matches nothing more, and so is left to the general
// engine, which has an index.
const longestSearch = 1024

// maySearch counts one more step of a search, and reports whether the run goes on matching.
func (r *Run) maySearch(steps *int) bool {
	*steps++
	r.hasGivenUp = r.hasGivenUp || *steps > longestSearch
	return !r.hasGivenUp
}

func (r *Run) post(id int32, block *goal.Rank, receive int32) {
	c := &r.ranks[id]
	r.started(id, receive)
	steps := 0
	for before, i := int32(0), c.unexpected.first; i != 0 && r.maySearch(&steps); before, i = i, r.jobs[i].next {
		if m := &r.jobs[i]; matches(block, receive, m) {
			c.unexpected.remove(before, &r.jobs[before].next, m.next)
			r.unmatched--
			r.match(i, receive)
			return
		}
	}
	i := c.opsBefore + receive + 1
	r.marks[i] = 0
	if c.posted.first == 0 {
		c.posted.first = i
	} else {
		r.marks[c.posted.last] = i
	}
	c.posted.last = i
}

// present shows a message to its receiver.
func (r *Run) present(id int32, c *rank, message int32) {
	steps := 0
	for before, i := int32(0), c.posted.first; i != 0 && r.maySearch(&steps); before, i = i, r.marks[i] {
		if receive := i - 1 - c.opsBefore; matches(&r.schedule.Ranks[id], receive, &r.jobs[message]) {
			c.posted.remove(before, &r.marks[before], r.marks[i])
			r.match(message, receive)
			return
		}
	}
	r.unmatched++
	r.append(&c.unexpected, message)
}

// remove takes out the member between two others, of which the first has a link.
func (l *list) remove(before int32, link *int32, after int32) {
	*link = after
	if before == 0 {
		l.first = after
	}
	if after == 0 {
		l.last = before
	}
}

func (r *Run) match(message, receive int32) {
	m := &r.jobs[message]
	m.receive = receive
	if m.hasLeft {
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
