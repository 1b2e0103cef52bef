package mpitrace

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

const (
	// MostRequests is the highest number of a request.
	MostRequests   = 1 << 24
	largestMessage = 1 << 50
	longestEvent   = 30 * 24 * time.Hour
)

// InvalidError is the error for events that no program could have made.
type InvalidError struct{ error }

// A Builder checks events, and makes a Recording of them.
type Builder struct {
	*Recording
	open   map[requestID]request
	counts []counts
}

type requestID struct{ rank, number int32 }

// A request knows its place among the rank's, and if it awaits a match its place among those. Both count from 1.
// Once a Test has freed its number, it knows only its place among those that the rank's Tests found.
type request struct{ opened, match, tested int }

type counts struct{ events, opened, tested int }

// NewBuilder keeps the header. All of that but its Ranks may grow until Finish, ahead of the events that need it.
func NewBuilder(h *Header) (*Builder, error) {
	if err := h.check(); err != nil {
		return nil, InvalidError{err}
	}
	r := &Recording{Header: h, ranks: make([]rank, h.Ranks), members: map[int]map[int32]int32{}}
	return &Builder{r, map[requestID]request{}, make([]counts, h.Ranks)}, nil
}

// Append adds an event to the end of a rank.
func (b *Builder) Append(rank int, e *Event) error {
	if rank < 0 || rank >= len(b.ranks) {
		return InvalidError{fmt.Errorf("there is no rank %d", rank)}
	}
	b.counts[rank].events++
	err := b.checkEvent(rank, e)
	if err == nil {
		err = b.follow(rank, e)
	}
	if err != nil {
		return InvalidError{fmt.Errorf("event %d of rank %d %w", b.counts[rank].events, rank, err)}
	}
	b.Tally.Add(e)
	return b.spool.Append(&b.ranks[rank].log, e.AppendTo)
}

func (b *Builder) Finish() (*Recording, error) {
	if err := b.check(); err != nil {
		return nil, InvalidError{err}
	}
	return b.Recording, nil
}

func (b *Builder) checkEvent(rank int, e *Event) error {
	isWrongSize := func(bytes int64) bool { return bytes < 0 || bytes > largestMessage }
	switch {
	case e.Kind == 0 || e.Kind >= kinds:
		return errors.New("is of no known kind")
	case e.Site < 0 || e.Site >= len(b.Sites):
		return errors.New("has no known site")
	case min(e.Compute, e.Blocked, e.Took) < 0 || max(e.Compute, e.Blocked, e.Took) > longestEvent:
		return errors.New("has an impossible time")
	case isWrongSize(e.Bytes) || slices.ContainsFunc(e.List, isWrongSize):
		return errors.New("has an impossible size")
	case e.Request < 0 || e.Request > MostRequests || e.Kind == Probe && e.Request != 0:
		return errors.New("has an impossible request")
	case e.Peer < Any || e.Peer >= b.Ranks || e.Peer == Any && e.Kind != Receive && e.Kind != Probe:
		return fmt.Errorf("is for rank %d, of %d", e.Peer, b.Ranks)
	case e.Tag < math.MinInt32 || e.Tag > math.MaxInt32 || e.Kind == Mark && e.Tag < 0:
		return errors.New("has an impossible tag")
	case !e.communicates():
		return nil
	case e.Comm < 0 || e.Comm >= len(b.Comms) || !b.belongs(rank, e.Comm):
		return fmt.Errorf("is in communicator %d, which the rank is not", e.Comm)
	case e.Kind == Collective || e.Kind == Setup:
		return checkCollective(e, b.CommSize(e.Comm))
	}
	return nil
}

func checkCollective(e *Event, size int) error {
	// Only the root of a scatterv knows its parts.
	needsParts := e.Op == collective.Allgatherv || e.Op == collective.Alltoallv
	takesParts := needsParts || e.Op == collective.Scatterv || e.Op == collective.ReduceScatter
	switch {
	case e.Op > collective.Alltoallv:
		return errors.New("is no known collective")
	case e.Peer >= size:
		return fmt.Errorf("has the root %d, of %d", e.Peer, size)
	case len(e.List) == 0 && needsParts || len(e.List) > 0 && (!takesParts || len(e.List) != size):
		return fmt.Errorf("is a %s with %d parts, for %d ranks", e.Op, len(e.List), size)
	}
	return nil
}

func (b *Builder) belongs(rank, comm int) bool {
	if comm == 0 {
		return true
	}
	if b.members[comm] == nil {
		b.members[comm] = map[int32]int32{}
		for member, rank := range b.Comms[comm] {
			b.members[comm][rank] = int32(member)
		}
	}
	_, found := b.members[comm][int32(rank)]
	return found
}

// follow keeps track of requests and marks.
func (b *Builder) follow(rank int, e *Event) error {
	r, id := &b.ranks[rank], requestID{int32(rank), int32(e.Request)}
	switch {
	case e.Kind == Mark && !r.isMarked:
		r.isMarked, r.firstMark = true, e.Tag
		b.Marked++
	case e.Kind.Waits():
		for _, number := range e.List {
			id.number = int32(number)
			known, isKnown := b.open[id]
			if number > MostRequests || !isKnown {
				return fmt.Errorf("waits for request %d, which is not open", number)
			}
			if known.tested > 0 {
				r.postponed.Add(known.tested)
			}
			delete(b.open, id)
			if e.Kind == Test {
				b.counts[rank].tested++
				b.open[id] = request{tested: b.counts[rank].tested}
			}
		}
	case e.opensRequest():
		if b.open[id].opened != 0 {
			return fmt.Errorf("opens request %d, which is open", e.Request)
		}
		b.counts[rank].opened++
		opened := request{opened: b.counts[rank].opened}
		if e.awaitsMatch() {
			r.matches = append(r.matches, match{int32(e.Peer), int32(e.Tag)})
			opened.match = len(r.matches)
		}
		b.open[id] = opened
	case e.Kind == Release || e.Kind == Matched || e.Kind == Cancelled:
		switch open := b.open[id]; {
		case open.opened == 0:
			return fmt.Errorf("is for request %d, which is not open", e.Request)
		case e.Kind == Release:
			delete(b.open, id)
		case e.Kind == Cancelled:
			r.cancelled.Add(open.opened)
		case open.match != 0:
			r.matches[open.match-1] = match{int32(e.Peer), int32(e.Tag)}
		}
	}
	return nil
}
