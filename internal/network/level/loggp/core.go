package loggp

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
)

type core struct {
	*sched.Resource
	current *job
	// It is busy until free, and next looks at its lines at wakes.
	free, wakes sim.Time
	// heir is the ticket of what its last job releases.
	heir uint64
	// turn is its place among those that are due, from 1, or else 0.
	turn int32
	// Its jobs wait in one line for each gate. Any gate may take an empty line, so there are seldom more than these two.
	lines [2]line
	more  *[]line
	// cause is that of free. The resource's own may lie later, since a pipeline books it directly.
	cause *timeline.PathStep
}

// A line is in order of readiness, and then of tickets.
type line struct {
	gate        *gate
	first, last *job
}

func (c *core) all(yield func(*line) bool) {
	goesOn := yield(&c.lines[0]) && yield(&c.lines[1])
	for i := 0; goesOn && c.more != nil && i < len(*c.more); i++ {
		goesOn = yield(&(*c.more)[i])
	}
}

func (c *core) lineFor(through *gate) (empty *line) {
	for l := range c.all {
		if l.first != nil && l.gate == through {
			return l
		} else if l.first == nil && empty == nil {
			empty = l
		}
	}
	if empty == nil {
		c.more = cmp.Or(c.more, new([]line))
		*c.more = append(*c.more, line{})
		empty = &(*c.more)[len(*c.more)-1]
	}
	empty.gate = through
	return empty
}

func (j *job) follows(other *job) bool {
	return j.ready > other.ready || j.ready == other.ready && j.ticket >= other.ticket
}

func (n *Network) enqueue(value job, through *gate) {
	j, l := n.jobs.Get(), n.cores[value.core].lineFor(through)
	*j = value
	at := &l.first
	if l.first != nil && j.follows(l.last) {
		at = &l.last.next
	}
	for *at != nil && j.follows(*at) {
		at = &(*at).next
	}
	j.next, *at = *at, j
	if j.next == nil {
		l.last = j
	}
	n.look(j.core)
}

// next returns the line whose first job goes now; or nil, and when one may. Sends go before computing.
func (c *core) next(now sim.Time) (best *line, opens sim.Time) {
	opens = sim.Never
	for l := range c.all {
		if l.first == nil {
			continue
		}
		at := l.first.ready
		if l.gate != nil {
			at = max(at, l.gate.free)
		}
		if at > now {
			opens = min(opens, at)
		} else if best == nil || l.first.ticket < best.first.ticket || l.first.ticket == best.first.ticket && best.first.message == nil {
			best = l
		}
	}
	return best, opens
}

// look makes an idle core due if it can begin a job, and otherwise has it woken when it may. An earlier event stays.
func (n *Network) look(id int32) {
	c, now := &n.cores[id], n.runtime.Now()
	if c.current != nil {
		return
	}
	switch l, opens := c.next(now); {
	case l != nil:
		if n.Claim(&c.turn, id, l.first.ticket) {
			n.runtime.At(now, n.deciding, 0, 0)
		}
	case opens < c.wakes:
		c.wakes = opens
		n.runtime.At(opens, n.waking, id, 0)
	}
}

func (n *Network) wake(id int32) {
	c := &n.cores[id]
	if c.wakes != n.runtime.Now() {
		return // It has found work since.
	}
	c.wakes = sim.Never
	if c.current != nil {
		n.end(c)
	}
	n.look(id)
}

// decide has the cores that are due draw their new tickets in the order of their old ones. Unless they compete for
// gates they may then begin in any order, and that in which they lie in memory is several times faster.
func (n *Network) decide() {
	for i := range n.Deal() {
		if n.sharesGates {
			i = int(n.order[i])
		}
		n.take(n.Due[i].Core, n.Due[i].Ticket)
	}
	for _, late := range n.Clear() {
		n.cores[late.Core].turn = 0
		n.look(late.Core)
	}
}

// take lets a core begin its next job, which may draw two tickets from this one on.
func (n *Network) take(id int32, ticket uint64) {
	c := &n.cores[id]
	c.turn = 0
	if l, _ := c.next(n.runtime.Now()); l != nil {
		n.begin(c, l, ticket)
	} else {
		n.look(id)
	}
}
