// Package sim is the discrete-event kernel: integer time, the event queue and seeded random streams.
//
// # Simultaneous events
//
// An event either acts (a message arrives, a program takes a step) or decides (a port chooses among its requests).
// At one instant, all acts run before any decision, so that every request made at that instant competes. Acts run in
// order of their kind's registration, then of their entity's number. Decisions run in the order in which they were
// scheduled. What is scheduled for the present instant joins its next round, again with acts first. A follow-up runs as
// soon as the present event is over, while what that touched is still in the processor's cache.
//
// # Limits
//
// Time runs from 0 to [Horizon]. A kernel has at most 256 kinds of event and [MaxEntities] entities of each.
package sim

import (
	"errors"
	"slices"
)

// MaxEntities bounds the number of an event's entity: a host, a rank or a port.
const MaxEntities = 1 << 24

// pollEvery is how many events pass between two calls of a run's poll function.
const pollEvery = 1 << 15

// longRound is the fewest events at one instant that suggest a machine too large for the cache.
const longRound = 2048

// ErrHorizon ends a run that schedules an event past the [Horizon].
var ErrHorizon = errors.New("the run passes the limit of 26 days of simulated time")

// A Handler carries out the events of one kind.
type Handler func(entity, arg int32)

// Kind identifies a registered handler.
type Kind uint8

// A key holds an event's kind, entity and argument, and sorts by them in that order.
type key uint64

func (k key) entity() int32 { return int32(k>>32) & (MaxEntities - 1) }

// A Kernel runs events in order of time. Its zero value is ready for use.
type Kernel struct {
	now        Time
	future     queue
	acts       []key
	decisions  []key
	handlers   []Handler
	decides    [256]bool
	fetchers   [256]Fetcher
	looksAhead bool
	// fetched is never read.
	fetched  int64
	events   int64
	failure  error
	followUp func()
	// waiting counts the events in the future, and leisurely holds the times of those that keep no run busy.
	waiting   int
	leisurely []Time
}

func (k *Kernel) Now() Time { return k.now }

// Events returns how many events have run.
func (k *Kernel) Events() int64 { return k.events }

// OnAct registers a kind of event that acts.
func (k *Kernel) OnAct(h Handler) Kind {
	k.handlers = append(k.handlers, h)
	return Kind(len(k.handlers) - 1)
}

// OnDecision registers a kind of event that decides.
func (k *Kernel) OnDecision(h Handler) Kind {
	kind := k.OnAct(h)
	k.decides[kind] = true
	return kind
}

// A Fetcher reads what an event will need, changes nothing, and returns anything that depends on what it read.
type Fetcher func(entity, arg int32) int64

// FetchBatch is how many things are worth fetching together.
const FetchBatch = 16

// OnFetch speeds up a kind of event on large machines. In a long round each batch of events is fetched before any of it
// runs, so that the processor waits for all their memory at once.
func (k *Kernel) OnFetch(kind Kind, f Fetcher) { k.fetchers[kind] = f }

// LookAhead is for a large machine whose events seldom share an instant. Those that are due soon are fetched together too.
func (k *Kernel) LookAhead() { k.looksAhead = true }

func (k *Kernel) fetchSoon(events []event) {
	var sum int64
	for _, e := range events {
		if f := k.fetchers[e.what>>56]; f != nil {
			sum += f(e.what.entity(), int32(e.what))
		}
	}
	k.fetched = sum
}

func (k *Kernel) fetch(batch []key) {
	var sum int64
	for _, what := range batch {
		if f := k.fetchers[what>>56]; f != nil {
			sum += f(what.entity(), int32(what))
		}
	}
	k.fetched = sum
}

// At schedules an event for now or later.
func (k *Kernel) At(t Time, kind Kind, entity, arg int32) {
	what := key(kind)<<56 | key(entity)<<32 | key(uint32(arg))
	switch {
	case t == k.now:
		k.addToInstant(what)
	case t > k.now && t <= Horizon:
		k.future.push(event{t, what}, k.now)
		k.waiting++
	case t < 0 || t > Horizon:
		k.Fail(ErrHorizon)
	default:
		k.Fail(errors.New("internal error: an event was scheduled in the past"))
	}
}

// FollowUp has a function called after the present event, in place of any other.
func (k *Kernel) FollowUp(do func()) { k.followUp = do }

// AtLeisure schedules the event of a monitor, which IsBusy overlooks.
func (k *Kernel) AtLeisure(t Time, kind Kind) {
	k.At(t, kind, 0, 0)
	k.forgetPastLeisure()
	k.leisurely = append(k.leisurely, t)
}

// IsBusy reports whether anything but monitors is scheduled after the present round. A monitor stops when not.
func (k *Kernel) IsBusy() bool {
	k.forgetPastLeisure()
	return len(k.acts)+len(k.decisions)+k.waiting > len(k.leisurely)
}

func (k *Kernel) forgetPastLeisure() {
	k.leisurely = slices.DeleteFunc(k.leisurely, func(t Time) bool { return t <= k.now })
}

// Fail ends the run after the present round. The first failure is kept.
func (k *Kernel) Fail(err error) {
	if k.failure == nil {
		k.failure = err
	}
}

// Run carries out events until none is left or the run fails. It calls poll now and then, and fails with its error.
func (k *Kernel) Run(poll func() error) error {
	var round []key
	nextPoll := k.events + pollEvery
	for k.failure == nil {
		switch {
		case len(k.acts) > 0:
			round, k.acts = k.acts, round[:0]
			slices.Sort(round)
		case len(k.decisions) > 0:
			round, k.decisions = k.decisions, round[:0]
		case k.future.empty():
			return nil
		default:
			k.advance()
			continue
		}
		for i, what := range round {
			if i%FetchBatch == 0 && len(round) >= longRound {
				k.fetch(round[i:min(i+FetchBatch, len(round))])
			}
			k.handlers[what>>56](what.entity(), int32(what))
			if do := k.followUp; do != nil {
				k.followUp = nil
				do()
			}
		}
		k.events += int64(len(round))
		if k.events >= nextPoll {
			nextPoll = k.events + pollEvery
			k.Fail(poll())
		}
	}
	return k.failure
}

func (k *Kernel) advance() {
	first, earliest := k.future.popSlot()
	// A long slot spans too long for its events to stay in the cache.
	isSoon := k.looksAhead && first.count > 2 && (first.next == nil || first.next.next == nil)
	k.now = earliest
	for c := first; c != nil; c = k.future.recycle(c) {
		if isSoon {
			k.fetchSoon(c.events[:c.count])
		}
		for _, e := range c.events[:c.count] {
			if e.time == earliest {
				k.addToInstant(e.what)
				k.waiting--
			} else {
				k.future.push(e, earliest)
			}
		}
	}
}

func (k *Kernel) addToInstant(what key) {
	if k.decides[what>>56] {
		k.decisions = append(k.decisions, what)
	} else {
		k.acts = append(k.acts, what)
	}
}
