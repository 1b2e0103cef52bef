package network

import (
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/timeline"
)

// Blame follows every wait in a network to the port at the end of its chain, where bytes are moving.
//
// Each channel keeps a short history of whom a wait for it is charged to: itself while it moves, and while it lacks
// credit, whoever holds up the channel that drains its buffer. A stall ends only when that channel moves, so its history
// is known by then and is copied: no chain is ever walked. A channel is numbered as its port times the channels of a
// link, plus its own number, and that is its lane too.
//
// A level calls Granted, HeadLeft and TailLeft for each packet and channel, and Stalled for each lack of credit.
type Blame struct {
	// Ports holds each port's tally. SenderQueue sums the waits of messages for their first byte to leave.
	Ports       []Tally
	SenderQueue float64

	fabric   *Fabric
	recorder *timeline.Recorder
	channels []channel
	senders  []sender
}

type channel struct {
	// After its history, a wait is charged to the channel itself and its holder's flow.
	history history
	flow    timeline.Flow
	// drainedBy is the channel that last took a packet from this one's buffer, or -1. queued counts the heads in that
	// buffer that are behind its front, and behind is whom they have waited for.
	drainedBy, queued int32
	carried           int64
	behind            history
	room              [2]segment
	tenure            *tenure
}

// A history is segments in order. The first has no beginning.
type history []segment

type segment struct {
	end  sim.Time
	root int32
	flow timeline.Flow
}

// A sender sums its interface's time in start-up, and held back by other flows.
type sender struct{ startup, blocked sim.Time }

func newBlame(f *Fabric, r *timeline.Recorder) *Blame {
	b := &Blame{
		fabric: f, recorder: r, Ports: make([]Tally, len(f.Wires)),
		channels: make([]channel, len(f.Wires)*f.Channels), senders: make([]sender, f.Hosts),
	}
	for i := range b.channels {
		c := &b.channels[i]
		c.history, c.drainedBy, c.flow = c.room[:0], -1, timeline.NoFlow
		r.AddLane(timeline.Lane{Node: f.Owner[i/f.Channels]})
	}
	return b
}

func (b *Blame) port(channel int32) int32 {
	if b.fabric.Channels == 1 {
		return channel
	}
	return channel / int32(b.fabric.Channels)
}

func (h *history) add(s segment) {
	if last := len(*h) - 1; last < 0 || s.end > (*h)[last].end && (s.root != (*h)[last].root || s.flow != (*h)[last].flow) {
		*h = append(*h, s)
	} else {
		(*h)[last].end = max((*h)[last].end, s.end)
	}
}

// forget drops what has ended by a time.
func (h *history) forget(until sim.Time) {
	if old := h.after(until); old > 0 {
		*h = (*h)[:copy(*h, (*h)[old:])]
	}
}

// after returns the index of the first segment that ends after a time.
func (h history) after(t sim.Time) int {
	low, high := 0, len(h)
	for low < high {
		if middle := (low + high) / 2; h[middle].end <= t {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// visit goes through the segments between two times, cut to fit, and returns how far they reach.
func (h history) visit(from, to sim.Time, visit func(start sim.Time, s segment)) sim.Time {
	for i := h.after(from); i < len(h) && from < to; i++ {
		s := h[i]
		s.end = min(s.end, to)
		visit(from, s)
		from = s.end
	}
	return from
}

// waitFor goes through whom a wait for a channel is charged to.
func (b *Blame) waitFor(id int32, from, to sim.Time, visit func(start sim.Time, s segment)) {
	c := &b.channels[id]
	if c.tenure != nil {
		c.tenure.want(from, to)
	}
	if from = c.history.visit(from, to, visit); from < to {
		visit(from, segment{to, id, c.flow})
	}
}

// Granted gives a channel to a packet now. Of the others that want its port, the first was ready at a time.
func (b *Blame) Granted(id int32, p *Packet, now, othersReady sim.Time) {
	c, oldest := &b.channels[id], now
	if port := b.port(id); b.fabric.IsHost(port) {
		b.senders[port].startup += b.fabric.Startup
	} else {
		b.channels[p.Came].drainedBy, oldest = id, min(othersReady, p.tale.front)
	}
	if b.recorder.Chart != nil {
		b.beginTenure(id, p, now, oldest)
	}
	if c.history.forget(oldest); oldest < now {
		c.history.add(segment{now, id, c.flow})
	}
	c.flow = p.flow()
}

// Stalled says that a channel's holder lacked credit between two times. Credit takes so long to come back.
func (b *Blame) Stalled(id int32, from, to, creditDelay sim.Time) {
	c, port := &b.channels[id], b.port(id)
	c.history.add(segment{from, id, c.flow})
	if c.drainedBy < 0 {
		c.history.add(segment{to, id, timeline.NoFlow}) // The receiver's memory is full.
		return
	}
	b.waitFor(c.drainedBy, from-creditDelay, to-creditDelay, func(start sim.Time, s segment) {
		if s.flow != c.flow && b.fabric.IsHost(port) {
			b.senders[port].blocked += s.end - start
		}
		s.end += creditDelay
		c.history.add(s)
	})
}

// atFront charges a head's wait behind others in its buffer, which ends at a time.
func (b *Blame) atFront(p *Packet, at sim.Time) {
	came := &b.channels[p.Came]
	came.queued--
	if p.tale.front = at; at > p.Since {
		charge := p.tale.charger()
		came.behind.forget(p.Since)
		if from := came.behind.visit(p.Since, at, charge); came.drainedBy >= 0 {
			b.waitFor(came.drainedBy, from, at, charge)
		} else if from < at {
			charge(from, segment{at, p.Came, timeline.NoFlow}) // Those ahead were dropped.
		}
	}
}

// HeadLeft says when a packet begins to move on its channel.
func (b *Blame) HeadLeft(id int32, p *Packet, at sim.Time) {
	c, port, t := &b.channels[id], b.port(id), p.tale
	if b.fabric.IsHost(port) {
		if t.sender = b.senders[port]; p.first {
			b.SenderQueue += (at - p.message.story.sent - b.fabric.Startup).Seconds()
		}
	} else if at > t.front {
		b.waitFor(id, t.front, at, t.charger())
	}
	c.queued++
	c.carried += p.Bytes
	t.ports, t.front = append(t.ports, port), sim.Never
	if b.fabric.Channels > 1 {
		t.began = append(t.began, at)
	}
}

// TailLeft says when a packet has left a channel, and the buffer of the channel that it came by, or -1 at a host.
func (b *Blame) TailLeft(id, came int32, p *Packet, at sim.Time) {
	if tenure := b.channels[id].tenure; tenure != nil {
		tenure.end = at
	}
	if b.fabric.Channels > 1 {
		p.tale.ended = append(p.tale.ended, at)
	}
	if came < 0 {
		return
	}
	// The next head in line reads this channel's history itself. Those behind it need a copy.
	if buffer := &b.channels[came]; buffer.queued > 1 {
		var from sim.Time
		if last := len(buffer.behind) - 1; last >= 0 {
			from = buffer.behind[last].end
		}
		b.channels[id].history.visit(from, at, func(_ sim.Time, s segment) { buffer.behind.add(s) })
		buffer.behind.add(segment{at + b.fabric.Switch.Gap, id, p.flow()})
	}
}

// Finish completes the tallies and the chart, once the run has ended.
func (b *Blame) Finish() {
	for id := range b.channels {
		b.Ports[b.port(int32(id))].Bytes += b.channels[id].carried
		b.endTenure(int32(id))
	}
}
