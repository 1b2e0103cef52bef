package loggp

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
)

type core struct {
	*sched.Resource
	current *job
	// The core is busy until free, and next checks its queues at wakes.
	free, wakes sim.Time
	// successorSeq is the sequence number of the jobs that the core's last job releases.
	successorSeq uint64
	// duePlace is the core's place among those that are due, from 1, or else 0.
	duePlace int32
	// Jobs wait in one queue for each device. Any device may take an empty queue, so there are seldom more than these two.
	queues [2]queue
	more   *[]queue
	// cause is the step that ends at free. The resource's own may lie later, since a pipeline books it directly.
	cause *timeline.PathStep
}

// A queue holds jobs in order of readiness, and then of sequence number.
type queue struct {
	device      *device
	first, last *job
}

func (c *core) all(yield func(*queue) bool) {
	goesOn := yield(&c.queues[0]) && yield(&c.queues[1])
	for i := 0; goesOn && c.more != nil && i < len(*c.more); i++ {
		goesOn = yield(&(*c.more)[i])
	}
}

func (c *core) queueFor(dev *device) (empty *queue) {
	for q := range c.all {
		if q.first != nil && q.device == dev {
			return q
		} else if q.first == nil && empty == nil {
			empty = q
		}
	}
	if empty == nil {
		c.more = cmp.Or(c.more, new([]queue))
		*c.more = append(*c.more, queue{})
		empty = &(*c.more)[len(*c.more)-1]
	}
	empty.device = dev
	return empty
}

func (j *job) follows(other *job) bool {
	return j.ready > other.ready || j.ready == other.ready && j.seq >= other.seq
}

func (n *LogGOPS) enqueue(value job, dev *device) {
	j, q := n.jobs.Get(), n.cores[value.core].queueFor(dev)
	*j = value
	at := &q.first
	if q.first != nil && j.follows(q.last) {
		at = &q.last.next
	}
	for *at != nil && j.follows(*at) {
		at = &(*at).next
	}
	j.next, *at = *at, j
	if j.next == nil {
		q.last = j
	}
	n.check(j.core)
}

// next returns the queue whose first job goes now; or nil, and when one may. Sends go before computing.
func (c *core) next(now sim.Time) (best *queue, earliest sim.Time) {
	earliest = sim.Never
	for q := range c.all {
		if q.first == nil {
			continue
		}
		at := q.first.ready
		if q.device != nil {
			at = max(at, q.device.free)
		}
		if at > now {
			earliest = min(earliest, at)
		} else if best == nil || q.first.seq < best.first.seq || q.first.seq == best.first.seq && best.first.message == nil {
			best = q
		}
	}
	return best, earliest
}

// check makes an idle core due if it can begin a job, and otherwise has it woken when it may. An earlier event stays.
func (n *LogGOPS) check(id int32) {
	c, now := &n.cores[id], n.runtime.Now()
	if c.current != nil {
		return
	}
	switch q, earliest := c.next(now); {
	case q == nil:
		if earliest < c.wakes {
			c.wakes = earliest
			n.runtime.At(earliest, n.waking, id, 0)
		}
	case c.duePlace == 0:
		n.due = append(n.due, dueCore{q.first.seq, id})
		c.duePlace = int32(len(n.due))
		if c.duePlace == 1 {
			n.runtime.At(now, n.dispatching, 0, 0)
		}
	case int(c.duePlace) > len(n.order): // The core has not been issued its new numbers yet.
		n.due[c.duePlace-1].seq = q.first.seq
	}
}

func (n *LogGOPS) wake(id int32) {
	c := &n.cores[id]
	if c.wakes != n.runtime.Now() {
		return // The core has found work since.
	}
	c.wakes = sim.Never
	if c.current != nil {
		n.end(c)
	}
	n.check(id)
}

// dispatch issues new sequence numbers to the due cores in the order of their old ones, and begins their jobs. Unless cores
// compete for devices they may begin in any order, and that in which they lie in memory is several times faster.
func (n *LogGOPS) dispatch() {
	n.sortDue()
	for _, i := range n.order {
		n.due[i].seq = n.issued + 1
		n.issued += 2
	}
	for i := range n.order {
		if n.sharesDevices {
			i = int(n.order[i])
		}
		n.beginNext(n.due[i].core, n.due[i].seq)
	}
	// With no latency and no overhead, further cores have become due meanwhile.
	late := slices.Clone(n.due[len(n.order):])
	n.due, n.order = n.due[:0], n.order[:0]
	for _, d := range late {
		n.cores[d.core].duePlace = 0
		n.check(d.core)
	}
}

// beginNext begins a core's next job, which may use two sequence numbers from this one on.
func (n *LogGOPS) beginNext(id int32, seq uint64) {
	c := &n.cores[id]
	c.duePlace = 0
	if q, _ := c.next(n.runtime.Now()); q != nil {
		n.begin(c, q, seq)
	} else {
		n.check(id)
	}
}

// A dueCore has the sequence number of the core's job until dispatch issues two new ones, and then the first of those.
type dueCore struct {
	seq  uint64
	core int32
}

// sortDue orders the due cores by their sequence numbers. Those are most often a dense range, which suits a counting sort.
func (n *LogGOPS) sortDue() {
	least, most := n.due[0].seq, n.due[0].seq
	for _, d := range n.due {
		least, most = min(least, d.seq), max(most, d.seq)
	}
	n.order = slices.Grow(n.order[:0], len(n.due))[:len(n.due)]
	if most-least > 8*uint64(len(n.due)) {
		for i := range n.order {
			n.order[i] = int32(i)
		}
		slices.SortFunc(n.order, func(a, b int32) int { return cmp.Or(cmp.Compare(n.due[a].seq, n.due[b].seq), int(a-b)) })
		return
	}
	n.counts = append(n.counts[:0], make([]int32, most-least+2)...)
	for _, d := range n.due {
		n.counts[d.seq-least+1]++
	}
	for i := 1; i < len(n.counts); i++ {
		n.counts[i] += n.counts[i-1]
	}
	for i, d := range n.due {
		n.order[n.counts[d.seq-least]] = int32(i)
		n.counts[d.seq-least]++
	}
}
