package packet

import "github.com/cutthrough-sim/cutthrough/internal/core/sim"

// A run is room for so many bytes in a buffer. It can be used from its start on, at the link's full speed unless it
// trickles in more slowly.
type run struct {
	bytes int64
	start sim.Time
	// trickle is 0, or the pace at which the room appears.
	trickle sim.Pace
}

// credit is a queue of runs. The first is held in place, and is seldom followed by others.
type credit struct {
	run
	later *sim.FIFO[run]
}

func (c *credit) hasLater() bool { return c.later != nil && c.later.Len() > 0 }

// add queues room at a port of some pace, which sends nothing before earliest. Room that will be there by the time
// that the port gets to it joins the run before.
func (c *credit) add(r run, pace sim.Pace, earliest sim.Time) {
	if r.trickle <= pace {
		r.trickle = 0
	}
	if r.bytes == 0 {
		return
	}
	if c.bytes == 0 {
		c.run = r
		return
	}
	last := &c.run
	if c.hasLater() {
		last = c.later.At(c.later.Len() - 1)
	}
	earliest = max(earliest, last.start)
	if last.keepsUp(earliest, pace) && r.keepsUp(earliest+pace.For(last.bytes), pace) {
		last.bytes, last.trickle = last.bytes+r.bytes, 0
		return
	}
	if c.later == nil {
		c.later = new(sim.FIFO[run])
	}
	c.later.Push(r)
}

// keepsUp reports whether the run holds back no port that begins on it at a time.
func (r *run) keepsUp(begin sim.Time, pace sim.Pace) bool {
	return r.start <= begin && (r.trickle == 0 || r.start+r.trickle.For(r.bytes) <= begin+pace.For(r.bytes))
}

// take removes the first run, or so many bytes of it.
func (c *credit) take(most int64) run {
	r := c.run
	switch {
	case r.bytes > most:
		r.bytes, c.bytes = most, c.bytes-most
		if r.trickle != 0 {
			c.start += r.trickle.For(most)
		}
	case c.hasLater():
		c.run = c.later.Pop()
	default:
		c.bytes = 0
	}
	return r
}

// streamsFrom returns from when so many bytes can be sent without a pause, or Never if there is not room for them yet.
func (c *credit) streamsFrom(bytes int64, pace sim.Pace) sim.Time {
	var from sim.Time
	r, covered := c.run, int64(0)
	for i := 0; covered < bytes; i++ {
		used := min(r.bytes, bytes-covered)
		from = max(from, r.start-pace.For(covered), r.start+r.trickle.For(used)-pace.For(covered+used))
		covered += used
		if covered == bytes {
			break
		}
		if c.later == nil || i == c.later.Len() {
			return sim.Never
		}
		r = *c.later.At(i)
	}
	return from
}
