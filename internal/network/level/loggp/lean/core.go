package lean

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/formats/goal"
	"github.com/cutthrough-sim/cutthrough/internal/network/level/loggp"
)

// The lines in which jobs wait for a core. Of a send and a calc with one ticket, the send goes first.
const (
	sends = iota
	arrivals
	calcs
	lineCount
)

// A rank is also its core and its interface.
type rank struct {
	// It is busy until free, and next looks at its lines at wakes.
	free, wakes, finish sim.Time
	// heir is the ticket of what its last job releases.
	heir uint64
	// opens holds when the way out and the way in are free.
	opens              [calcs]sim.Time
	lines              [lineCount]list
	posted, unexpected list
	current            int32
	// turn is its place among those that are due, from 1, or else 0.
	turn int32
	// opsBefore counts those of the ranks before it.
	opsBefore int32
	// line is that of its current job, or of the one that it is due for.
	line uint8
}

// costs holds the times of a message of some size.
type costs struct {
	bytes                    int64
	sending, receiving, gate sim.Time
}

func (r *Run) costsOf(bytes int64) *costs {
	if p := r.machine; bytes != r.costs.bytes {
		r.costs = costs{bytes, p.Overhead + loggp.ForBytes(bytes, p.ByteOverhead), p.Overhead + loggp.ForBytes(bytes, max(p.ByteGap, p.ByteOverhead)), p.Gap + loggp.ForBytes(bytes, p.ByteGap)}
	}
	return &r.costs
}

func (r *Run) submit(id, index, peer int32, op *goal.Op) {
	c, line := &r.ranks[id], calcs
	i, j := r.newJob()
	j.ticket, j.ready, j.amount = c.heir, r.engine.Now(), op.Amount
	j.source, j.to, j.tag, j.op, j.receive, j.hasLeft, j.isDelivered = id, peer, op.Tag, index, none, false, false
	if c.free != j.ready || c.heir == 0 {
		j.ticket = r.Draw()
	}
	if op.Kind == goal.Send {
		line, r.Messages, r.LargestMessage = sends, r.Messages+1, max(r.LargestMessage, op.Amount)
		if r.Bytes >= 0 { // An overflow stays.
			r.Bytes += op.Amount
		}
	}
	r.enqueue(&c.lines[line], i)
	r.look(id, c)
}

func (j *job) follows(other *job) bool {
	return j.ready > other.ready || j.ready == other.ready && j.ticket >= other.ticket
}

// enqueue keeps a line in order of readiness, and then of tickets.
func (r *Run) enqueue(l *list, i int32) {
	j := &r.jobs[i]
	if l.first == 0 || j.follows(&r.jobs[l.last]) {
		r.append(l, i)
		return
	}
	at := &l.first
	for j.follows(&r.jobs[*at]) {
		at = &r.jobs[*at].next
	}
	j.next, *at = *at, i
}

// look makes an idle core due if it can begin a job, and otherwise has it woken when it may.
func (r *Run) look(id int32, c *rank) {
	if c.current != 0 {
		return
	}
	now, opens, ticket := r.engine.Now(), sim.Never, uint64(math.MaxUint64)
	consider := func(line uint8, free sim.Time) {
		if first := c.lines[line].first; first != 0 {
			j := &r.jobs[first]
			if at := max(j.ready, free); at > now {
				opens = min(opens, at)
			} else if j.ticket < ticket {
				c.line, ticket = line, j.ticket
			}
		}
	}
	consider(sends, c.opens[sends])
	consider(arrivals, c.opens[arrivals])
	consider(calcs, 0)
	switch {
	case ticket != math.MaxUint64:
		if r.Claim(&c.turn, id, ticket) {
			r.engine.At(now, r.deciding, 0, 0)
		}
	case opens < c.wakes:
		c.wakes = opens
		r.engine.At(opens, r.waking, id, 0)
	}
}

func (r *Run) wake(id, _ int32) {
	c := &r.ranks[id]
	if c.wakes != r.engine.Now() {
		return
	}
	c.wakes = sim.Never
	if c.current != 0 {
		r.end(c)
	}
	r.look(id, c)
	if len(r.notices) > 0 {
		r.tell()
	}
}

func (r *Run) decide() {
	for i := range r.Deal() {
		r.begin(r.Due[i].Core, r.Due[i].Ticket)
	}
	for _, late := range r.Clear() {
		r.ranks[late.Core].turn = 0
		r.look(late.Core, &r.ranks[late.Core])
	}
}

func (r *Run) begin(id int32, ticket uint64) {
	c := &r.ranks[id]
	i, now := c.lines[c.line].first, r.engine.Now()
	j := &r.jobs[i]
	c.lines[c.line].first, c.current, c.turn = j.next, i, 0
	switch c.line {
	case calcs:
		r.started(id, j.op)
		c.free = now + sim.FromSeconds(float64(j.amount)*r.unit.Seconds())
	case arrivals:
		cost := r.costsOf(j.amount)
		c.free, c.opens[arrivals] = now+cost.receiving, now+cost.gate
		r.present(id, c, i)
	default:
		r.started(id, j.op)
		cost, to := r.costsOf(j.amount), &r.ranks[j.to]
		c.free, c.opens[sends] = now+cost.sending, now+cost.gate
		j.ticket, j.ready = ticket, max(now+r.machine.Overhead+r.machine.Latency, c.free-cost.receiving+1)
		r.enqueue(&to.lines[arrivals], i)
		r.look(j.to, to)
	}
	c.heir, c.wakes = ticket+1, c.free
	r.engine.At(c.free, r.waking, id, 0)
}

func (r *Run) end(c *rank) {
	i := c.current
	j := &r.jobs[i]
	c.current = 0
	switch c.line {
	case calcs:
		r.ended(j.source, j.op)
		r.free(i)
	case arrivals:
		j.isDelivered = true
		if j.receive != none {
			r.endReceive(i)
		}
	default:
		limit := r.machine.EagerLimit
		j.hasLeft = true
		if limit == nil || j.amount <= int64(*limit) || j.receive != none {
			r.endSend(j)
		}
	}
}
