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

// A dryRun replays a recording without a clock. The order that tests and wildcards found may rest on sends that ended
// at once. Under a lower eager limit it can deadlock, where the program would have found another.
type dryRun struct {
	*mpitrace.Recording
	eagerLimit int64
	ranks      []dryRank
	ready      []int
	// These hold only what is under way.
	channels map[channel]*channelState
	arrivals map[collectiveID]*counter
}

type dryRank struct {
	events mpitrace.Cursor
	event  mpitrace.Event
	// awaited holds the conditions of the present event, and open those of requests.
	awaited     []condition
	open        map[int]condition
	sends       int
	collectives map[int]int
}

// A channelState counts a channel's sends and posted receives. It is kept while they differ, or a probe awaits a message.
type channelState struct {
	sent, posted counter
	probed       int
}

type collectiveID struct{ comm, number int }

type counter struct {
	count   int
	waiting []int
}

// A condition is met when its counter reaches least. For a standard send, send is the send's number, from 1.
type condition struct {
	*counter
	least, send int
}

// findBuffered returns, for each rank, the standard sends that must not wait if the recorded order is to hold.
func findBuffered(rec *mpitrace.Recording, eagerLimit int64) ([]spool.Set, error) {
	r := &dryRun{Recording: rec, eagerLimit: eagerLimit, channels: map[channel]*channelState{}, arrivals: map[collectiveID]*counter{}}
	for rank := range rec.Ranks {
		r.ranks = append(r.ranks, dryRank{events: rec.Read(rank), open: map[int]condition{}, collectives: map[int]int{}})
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
				r.bufferSends(buffered, onlyTested)
			}
		}
	}
	return buffered, nil
}

// bufferSends frees the ranks that wait for a standard send.
func (r *dryRun) bufferSends(buffered []spool.Set, onlyTested bool) {
	for rank := range r.ranks {
		if own := &r.ranks[rank]; len(own.awaited) > 0 && own.awaited[0].send != 0 && (!onlyTested || isChoice(r.Sites[own.event.Site])) {
			buffered[rank].Add(own.awaited[0].send)
			own.awaited[0].waiting = nil
			own.awaited = own.awaited[1:]
			r.ready = append(r.ready, rank)
		}
	}
}

// advance takes a rank as far as it can go.
func (r *dryRun) advance(rank int) error {
	for own := &r.ranks[rank]; ; {
		for ; len(own.awaited) > 0; own.awaited = own.awaited[1:] {
			if c := own.awaited[0]; c.counter != nil && c.count < c.least {
				c.waiting = append(c.waiting, rank)
				return nil
			}
		}
		e := &own.event
		if more, err := own.events.Next(e); !more {
			return err
		}
		switch c := r.begin(rank, own, e); {
		case e.Kind.Waits():
			for _, number := range e.List {
				own.awaited = append(own.awaited, own.open[int(number)])
				delete(own.open, int(number))
			}
		case e.Kind == mpitrace.Release:
			delete(own.open, e.Request)
		case c.counter == nil:
		case e.Request == blocking:
			own.awaited = append(own.awaited, c)
		default:
			own.open[e.Request] = c
		}
	}
}

// begin returns what an event's operation needs in order to end, if anything.
func (r *dryRun) begin(rank int, own *dryRank, e *mpitrace.Event) (c condition) {
	switch {
	case e.Kind.IsSend():
		own.sends++
		state := r.post(channel{int32(rank), int32(e.Peer), int32(e.Comm), int32(e.Tag)}, e.Kind)
		if e.Kind == mpitrace.SyncSend {
			c = condition{&state.posted, state.sent.count, 0}
		} else if e.Kind == mpitrace.Send && e.Bytes > r.eagerLimit {
			c = condition{&state.posted, state.sent.count, own.sends}
		}
	case e.Kind == mpitrace.Receive || e.Kind == mpitrace.Probe:
		state := r.post(channel{int32(e.Peer), int32(rank), int32(e.Comm), int32(e.Tag)}, e.Kind)
		c = condition{&state.sent, state.posted.count, 0}
		if e.Kind == mpitrace.Probe {
			c.least++
		}
	case e.Kind == mpitrace.Collective || e.Kind == mpitrace.Setup:
		// A correct program allows for any collective to wait for all.
		id := collectiveID{e.Comm, own.collectives[e.Comm]}
		own.collectives[e.Comm]++
		if r.arrivals[id] == nil {
			r.arrivals[id] = new(counter)
		}
		c = condition{r.arrivals[id], r.CommSize(e.Comm), 0}
		c.count++
		if c.count == c.least {
			r.wake(c.counter)
			delete(r.arrivals, id)
		}
	}
	return c
}

func (r *dryRun) post(c channel, kind mpitrace.Kind) *channelState {
	state := r.channels[c]
	if state == nil {
		state = new(channelState)
		r.channels[c] = state
	}
	side := &state.sent
	switch kind {
	case mpitrace.Probe:
		state.probed = state.posted.count + 1
		return state
	case mpitrace.Receive:
		side = &state.posted
	}
	side.count++
	r.wake(side)
	if state.sent.count == state.posted.count && state.sent.count >= state.probed {
		delete(r.channels, c)
	}
	return state
}

func (r *dryRun) wake(c *counter) { r.ready, c.waiting = append(r.ready, c.waiting...), nil }
