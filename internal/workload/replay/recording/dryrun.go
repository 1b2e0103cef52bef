package recording

import (
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/spool"
	"github.com/cutthrough-sim/cutthrough/internal/formats/mpitrace"
)

func isPoll(s mpitrace.Site) bool {
	return strings.HasPrefix(s.Call, "MPI_Test") || strings.HasPrefix(s.Call, "MPI_Request_get_status") || s.Call == "MPI_Iprobe" || s.Call == "MPI_Improbe"
}

// isChoice reports whether a call takes whatever has happened so far.
func isChoice(s mpitrace.Site) bool {
	return isPoll(s) || s.Call == "MPI_Waitany" || s.Call == "MPI_Waitsome"
}

func choseByTiming(h *mpitrace.Header) bool {
	return h.Wildcards || slices.ContainsFunc(h.Sites, isChoice)
}

// A dryRun plays a recording without a clock. The order that tests and wildcards found may rest on sends that ended
// at once. Under a lower eager limit it can deadlock, where the program would have found another.
type dryRun struct {
	*mpitrace.Recording
	eagerLimit int64
	actors     []actor
	ready      []int
	// These hold only what is under way.
	channels map[channel]*flow
	meetings map[meeting]*counter
}

type actor struct {
	events mpitrace.Cursor
	event  mpitrace.Event
	// needs are those of the present event, and open those of requests.
	needs       []need
	open        map[int]need
	sends       int
	collectives map[int]int
}

// A flow is kept while a probe awaits a message that is yet to be sent.
type flow struct {
	sent, posted counter
	probed       int
}

type meeting struct{ comm, number int }

type counter struct {
	count   int
	waiting []int
}

// A need is met when its counter reaches a count. That of a standard send has the send's number, from 1.
type need struct {
	*counter
	least, send int
}

// findBuffered returns, for each rank, the standard sends that must not wait if the recorded order is to hold.
func findBuffered(rec *mpitrace.Recording, eagerLimit int64) ([]spool.Set, error) {
	r := &dryRun{Recording: rec, eagerLimit: eagerLimit, channels: map[channel]*flow{}, meetings: map[meeting]*counter{}}
	for rank := range rec.Ranks {
		r.actors = append(r.actors, actor{events: rec.Read(rank), open: map[int]need{}, collectives: map[int]int{}})
		r.ready = append(r.ready, rank)
	}
	buffered := make([]spool.Set, rec.Ranks)
	for len(r.ready) > 0 {
		rank := r.ready[0]
		r.ready = r.ready[1:]
		if err := r.advance(rank); err != nil {
			return nil, err
		}
		// A send that was only tested is the first to give way.
		for _, onlyTested := range [...]bool{true, false} {
			if len(r.ready) == 0 {
				r.excuse(buffered, onlyTested)
			}
		}
	}
	return buffered, nil
}

// excuse frees the ranks that wait for a standard send.
func (r *dryRun) excuse(buffered []spool.Set, onlyTested bool) {
	for rank := range r.actors {
		if a := &r.actors[rank]; len(a.needs) > 0 && a.needs[0].send != 0 && (!onlyTested || isChoice(r.Sites[a.event.Site])) {
			buffered[rank].Add(a.needs[0].send)
			a.needs[0].waiting = nil
			a.needs = a.needs[1:]
			r.ready = append(r.ready, rank)
		}
	}
}

// advance takes a rank as far as it can go.
func (r *dryRun) advance(rank int) error {
	for a := &r.actors[rank]; ; {
		for ; len(a.needs) > 0; a.needs = a.needs[1:] {
			if n := a.needs[0]; n.counter != nil && n.count < n.least {
				n.waiting = append(n.waiting, rank)
				return nil
			}
		}
		e := &a.event
		if more, err := a.events.Next(e); !more {
			return err
		}
		switch n := r.begin(rank, a, e); {
		case e.Kind.Waits():
			for _, number := range e.List {
				a.needs = append(a.needs, a.open[int(number)])
				delete(a.open, int(number))
			}
		case e.Kind == mpitrace.Release:
			delete(a.open, e.Request)
		case n.counter == nil:
		case e.Request == blocking:
			a.needs = append(a.needs, n)
		default:
			a.open[e.Request] = n
		}
	}
}

// begin returns what an event's operation needs in order to end, if anything.
func (r *dryRun) begin(rank int, a *actor, e *mpitrace.Event) (n need) {
	switch {
	case e.Kind.IsSend():
		a.sends++
		f := r.post(channel{int32(rank), int32(e.Peer), int32(e.Comm), int32(e.Tag)}, e.Kind)
		if e.Kind == mpitrace.SyncSend {
			n = need{&f.posted, f.sent.count, 0}
		} else if e.Kind == mpitrace.Send && e.Bytes > r.eagerLimit {
			n = need{&f.posted, f.sent.count, a.sends}
		}
	case e.Kind == mpitrace.Receive || e.Kind == mpitrace.Probe:
		f := r.post(channel{int32(e.Peer), int32(rank), int32(e.Comm), int32(e.Tag)}, e.Kind)
		n = (need{&f.sent, f.posted.count, 0})
		if e.Kind == mpitrace.Probe {
			n.least++
		}
	case e.Kind == mpitrace.Collective || e.Kind == mpitrace.Setup:
		// A correct program allows for any collective to wait for all.
		m := meeting{e.Comm, a.collectives[e.Comm]}
		a.collectives[e.Comm]++
		if r.meetings[m] == nil {
			r.meetings[m] = new(counter)
		}
		n = need{r.meetings[m], r.CommSize(e.Comm), 0}
		n.count++
		if n.count == n.least {
			r.wake(n.counter)
			delete(r.meetings, m)
		}
	}
	return n
}

func (r *dryRun) post(c channel, kind mpitrace.Kind) *flow {
	f := r.channels[c]
	if f == nil {
		f = new(flow)
		r.channels[c] = f
	}
	side := &f.sent
	switch kind {
	case mpitrace.Probe:
		f.probed = f.posted.count + 1
		return f
	case mpitrace.Receive:
		side = &f.posted
	}
	side.count++
	r.wake(side)
	if f.sent.count == f.posted.count && f.sent.count >= f.probed {
		delete(r.channels, c)
	}
	return f
}

func (r *dryRun) wake(c *counter) { r.ready, c.waiting = append(r.ready, c.waiting...), nil }
