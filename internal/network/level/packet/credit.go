package packet

import "github.com/cutthrough-sim/cutthrough/internal/core/sim"

// A batch is credit for so many bytes. It can be used from its start on, at the link's full speed unless it returns
// more slowly than that.
type batch struct {
	bytes int64
	start sim.Time
	// pace is 0, or that at which the credit returns.
	pace sim.Pace
}

// A creditQueue holds a channel's batches. The first is held in place, and is seldom followed by others.
type creditQueue struct {
	batch
	later *sim.FIFO[batch]
}

func (c *creditQueue) hasLater() bool { return c.later != nil && c.later.Len() > 0 }

// add queues credit at a port of some pace, which sends nothing before earliest. Credit that will have returned by the
// time that the port needs it joins the batch before.
func (c *creditQueue) add(b batch, pace sim.Pace, earliest sim.Time) {
	if b.pace <= pace {
		b.pace = 0
	}
	if b.bytes == 0 {
		return
	}
	if c.bytes == 0 {
		c.batch = b
		return
	}
	last := &c.batch
	if c.hasLater() {
		last = c.later.At(c.later.Len() - 1)
	}
	earliest = max(earliest, last.start)
	if last.keepsUp(earliest, pace) && b.keepsUp(earliest+pace.For(last.bytes), pace) {
		last.bytes, last.pace = last.bytes+b.bytes, 0
		return
	}
	if c.later == nil {
		c.later = new(sim.FIFO[batch])
	}
	c.later.Push(b)
}

// keepsUp reports whether the batch holds back no port that begins on it at a time.
func (b *batch) keepsUp(begin sim.Time, pace sim.Pace) bool {
	return b.start <= begin && (b.pace == 0 || b.start+b.pace.For(b.bytes) <= begin+pace.For(b.bytes))
}

// take removes the first batch, or so many bytes of it.
func (c *creditQueue) take(most int64) batch {
	b := c.batch
	switch {
	case b.bytes > most:
		b.bytes, c.bytes = most, c.bytes-most
		if b.pace != 0 {
			c.start += b.pace.For(most)
		}
	case c.hasLater():
		c.batch = c.later.Pop()
	default:
		c.bytes = 0
	}
	return b
}

// coversFrom returns from when so many bytes can be sent without a pause, or Never if there is too little credit yet.
func (c *creditQueue) coversFrom(bytes int64, pace sim.Pace) sim.Time {
	var from sim.Time
	b, covered := c.batch, int64(0)
	for i := 0; covered < bytes; i++ {
		used := min(b.bytes, bytes-covered)
		from = max(from, b.start-pace.For(covered), b.start+b.pace.For(used)-pace.For(covered+used))
		covered += used
		if covered == bytes {
			break
		}
		if c.later == nil || i == c.later.Len() {
			return sim.Never
		}
		b = *c.later.At(i)
	}
	return from
}
