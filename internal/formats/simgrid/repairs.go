package simgrid

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/simgrid/actions"
)

// What SimGrid's writer loses or garbles, and what is done about it.
const (
	garbledWildcards = "the source -333 is read as any source, which SimGrid's writer garbles so"
	derivedTypes     = "the trace lacks the size of derived datatypes, so an element counts as workload.derived_size; messages may be too small"
	lostCounts       = "a collective lacks its receive count, which SimGrid's writer leaves out when it is 0"
	partialWaitAll   = "waitall does not say what it covers, so requests that a later wait names are left to that wait"
	strayWaits       = "a wait names no pending request, and has no effect"
	vagueWaitAny     = "waitAny does not say what it covers, so it waits for any request that no wait names"
	unrecordedTests  = "testall, testany and testsome do not say what they found, and have no effect"
	untaggedHalves   = "sendRecv has no tags, so where it meets a plain send or receive it matches any"
	orphanHalves     = "half of a sendRecv has no partner and is left out: SimGrid's writer drops a sendRecv with MPI_PROC_NULL"
	blockScatter     = "a reducescatter of zeros is read as MPI_Reduce_scatter_block, whose count SimGrid's writer spells so"
	notModelled      = " is not modelled and takes no time, so the result may be too low"
)

// A repair counts the lines that needed it, and keeps the place of the first.
type repair struct {
	text  string
	first diag.Pos
	lines int
}

func (r *reader) noteRepair(text string) {
	i := slices.IndexFunc(r.repairs, func(d repair) bool { return d.text == text })
	if i < 0 {
		i = len(r.repairs)
		r.repairs = append(r.repairs, repair{text: text, first: diag.Pos{File: r.line.file, Line: r.line.number}})
	}
	r.repairs[i].lines++
}

// A requestKey is how a wait names a request.
type requestKey struct{ source, destination, tag int }

// collectiveRequest stands for every non-blocking collective, which a wait names only by a negative tag.
var collectiveRequest = requestKey{undefined, undefined, undefined}

type request struct {
	key    requestKey
	number int
}

type rankState struct {
	requests int
	// pending holds the requests that nothing has waited for, and covered those that were pending at the last waitall.
	pending, covered requestList
}

// A requestList keeps its latest requests in order, and the older ones by key, so that no wait searches far.
type requestList struct {
	latest []request
	older  map[requestKey][]int
}

// mostLatest bounds a search, and mostPending the requests of one key in a program that only ever tests them.
const mostLatest, mostPending = 64, 1 << 16

func (r *reader) openRequest(key requestKey) {
	s := &r.ranks[r.rank]
	s.requests++
	r.action.Request = s.requests
	s.pending.add(request{key, s.requests})
}

func (l *requestList) add(r request) {
	if len(l.latest) == mostLatest {
		if l.older == nil {
			l.older = map[requestKey][]int{}
		}
		oldest := l.latest[0]
		numbers := l.older[oldest.key]
		l.older[oldest.key] = append(numbers[max(0, len(numbers)-mostPending):], oldest.number)
		l.latest = l.latest[1:]
	}
	l.latest = append(l.latest, r)
}

// takeOldest returns the number of the oldest request with a key, or 0.
func (l *requestList) takeOldest(key requestKey) int {
	if numbers := l.older[key]; len(numbers) > 0 {
		l.older[key] = numbers[1:]
		if len(numbers) == 1 {
			delete(l.older, key)
		}
		return numbers[0]
	}
	i := slices.IndexFunc(l.latest, func(r request) bool { return r.key == key })
	if i < 0 {
		return 0
	}
	number := l.latest[i].number
	copy(l.latest[1:], l.latest[:i])
	l.latest = l.latest[1:]
	return number
}

func (r *reader) wait() bool {
	if !r.takes(3, 3, "source destination tag") {
		return false
	}
	key := requestKey{r.line.integer(firstArg), r.line.integer(firstArg + 1), r.line.integer(firstArg + 2)}
	switch {
	case key.source == procNull || key.destination == procNull:
		return false
	case key.tag == anyTag:
		key.tag = actions.Any
	case key.tag < 0:
		key = collectiveRequest
	}
	if key != collectiveRequest && (key.source == undefined || key.source == anySource) {
		key.source = actions.Any
	}
	s, a := &r.ranks[r.rank], &r.action
	a.Request = s.pending.takeOldest(key)
	if a.Request == 0 {
		a.Request = s.covered.takeOldest(key)
		if a.Request == 0 {
			r.noteRepair(strayWaits)
			return false
		}
		r.noteRepair(partialWaitAll)
	}
	a.Kind = actions.Wait
	r.trace.Ranks[r.rank].Named.Add(a.Request)
	return true
}

func (r *reader) waitAll() bool {
	if s := &r.ranks[r.rank]; len(s.pending.latest)+len(s.pending.older) > 0 {
		s.covered, s.pending = s.pending, requestList{latest: s.covered.latest[:0]}
	}
	r.action.Kind = actions.WaitAll
	return true
}

func (r *reader) waitAny() bool {
	r.noteRepair(vagueWaitAny)
	r.action.Kind = actions.WaitAny
	return true
}

// A pairUse counts the operations that name messages from one rank to another.
type pairUse struct {
	sends, receives, exchangeSends, exchangeReceives int
}

func (r *reader) use(from, to int) *pairUse {
	use := r.pairs[actions.Pair{From: from, To: to}]
	if use == nil {
		use = &pairUse{}
		r.pairs[actions.Pair{From: from, To: to}] = use
	}
	return use
}

// pairHalves decides what each half of a sendRecv meets. The writer gives it no tags, and leaves out the whole line
// of a rank that has MPI_PROC_NULL on either side.
func (r *reader) pairHalves() {
	// unclaimed counts each rank's wildcard receives, less the plain sends to it that no other receive names.
	unclaimed := make([]int, len(r.ranks))
	for pair, use := range r.pairs {
		switch {
		case pair.From == procNull || pair.To == procNull:
		case pair.From == actions.Any:
			unclaimed[pair.To] += use.receives + use.exchangeReceives
		default:
			unclaimed[pair.To] -= max(use.sends-use.receives, 0)
		}
	}
	r.trace.Uneven = map[actions.Pair]actions.Halves{}
	untagged, orphans, first := 0, 0, len(r.ranks)
	for pair, use := range r.pairs {
		surplus := use.exchangeSends - use.exchangeReceives
		if pair.From == procNull || pair.To == procNull || surplus == 0 {
			continue
		}
		var h actions.Halves
		switch {
		case pair.From == actions.Any:
		case surplus > 0:
			h.OrphanSends = max(surplus-max(use.receives-use.sends, 0)-max(unclaimed[pair.To], 0), 0)
		default:
			h.OrphanReceives = max(-surplus-min(max(use.sends-use.receives, 0), max(-unclaimed[pair.To], 0)), 0)
		}
		plain := max(surplus, -surplus) - h.OrphanSends - h.OrphanReceives
		h.AnyTag = plain > 0
		r.trace.Uneven[pair] = h
		untagged, orphans, first = untagged+plain, orphans+h.OrphanSends+h.OrphanReceives, min(first, pair.To)
	}
	for _, d := range []repair{{text: untaggedHalves, lines: untagged}, {text: orphanHalves, lines: orphans}} {
		if d.lines > 0 {
			d.first.File = r.trace.Ranks[first].File
			r.repairs = append(r.repairs, d)
		}
	}
}
