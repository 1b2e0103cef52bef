// Package sim is the discrete-event engine: integer time, the event queue and seeded random number generators.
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
// Time runs from 0 to [Horizon]. An engine has at most 256 kinds of event and [MaxEntities] entities of each.
package sim

import (
	"errors"
	"slices"
)

// MaxEntities bounds the number of an event's entity: a host, a rank or a port.
const MaxEntities = 1 << 24

// pollEvery is how many events pass between two calls of a run's poll function.
const pollEvery = 1 << 15

// ErrHorizon ends a run that schedules an event past the [Horizon].
var ErrHorizon = errors.New("the run passes the limit of 26 days of simulated time")

// A Handler carries out the events of one kind.
type Handler func(entity, arg int32)

// Kind identifies a registered handler.
type Kind uint8

// A key holds an event's kind, entity and argument, and sorts by them in that order.
type key uint64

func (k key) entity() int32 { return int32(k>>32) & (MaxEntities - 1) }

// An Engine runs events in order of time. Its zero value is ready for use.
type Engine struct {
	now             Time
	future          queue
	acts            []key
	decisions       []key
	handlers        []Handler
	decides         [256]bool
	prefetchers     [256]Prefetcher
	prefetchesAhead bool
	events          int64
	failure         error
	followUp        func()
	// waiting counts the events in the future, and daemons holds the times of the daemon events among them.
	waiting int
	daemons []Time
}

func (engine *Engine) Now() Time { return engine.now }

// Events returns how many events have run.
func (engine *Engine) Events() int64 { return engine.events }

// OnAct registers a kind of event that acts.
func (engine *Engine) OnAct(h Handler) Kind {
	engine.handlers = append(engine.handlers, h)
	return Kind(len(engine.handlers) - 1)
}

// OnDecision registers a kind of event that decides.
func (engine *Engine) OnDecision(h Handler) Kind {
	kind := engine.OnAct(h)
	engine.decides[kind] = true
	return kind
}

// At schedules an event for now or later.
func (engine *Engine) At(t Time, kind Kind, entity, arg int32) {
	what := key(kind)<<56 | key(entity)<<32 | key(uint32(arg))
	switch {
	case t == engine.now:
		engine.addToInstant(what)
	case t > engine.now && t <= Horizon:
		engine.future.push(event{t, what}, engine.now)
		engine.waiting++
	case t < 0 || t > Horizon:
		engine.Fail(ErrHorizon)
	default:
		engine.Fail(errors.New("internal error: an event was scheduled in the past"))
	}
}

// FollowUp has a function called after the present event, in place of any other.
func (engine *Engine) FollowUp(do func()) { engine.followUp = do }

// AtDaemon schedules a daemon event, such as a monitor's, which IsBusy does not count.
func (engine *Engine) AtDaemon(t Time, kind Kind) {
	engine.At(t, kind, 0, 0)
	engine.forgetPastDaemons()
	engine.daemons = append(engine.daemons, t)
}

// IsBusy reports whether anything but daemon events is scheduled after the present round. A monitor stops otherwise.
func (engine *Engine) IsBusy() bool {
	engine.forgetPastDaemons()
	return len(engine.acts)+len(engine.decisions)+engine.waiting > len(engine.daemons)
}

func (engine *Engine) forgetPastDaemons() {
	engine.daemons = slices.DeleteFunc(engine.daemons, func(t Time) bool { return t <= engine.now })
}

// Fail ends the run after the present round. The first failure is kept.
func (engine *Engine) Fail(err error) {
	if engine.failure == nil {
		engine.failure = err
	}
}

// Run carries out events until none is left or the run fails. It calls poll now and then, and fails with its error.
func (engine *Engine) Run(poll func() error) error {
	var round []key
	nextPoll := engine.events + pollEvery
	for engine.failure == nil {
		switch {
		case len(engine.acts) > 0:
			round, engine.acts = engine.acts, round[:0]
			slices.Sort(round)
		case len(engine.decisions) > 0:
			round, engine.decisions = engine.decisions, round[:0]
		case engine.future.empty():
			return nil
		default:
			engine.advance()
			continue
		}
		for i, what := range round {
			if i%PrefetchBatch == 0 && len(round) >= longRound {
				engine.prefetchRound(round[i:min(i+PrefetchBatch, len(round))])
			}
			engine.handlers[what>>56](what.entity(), int32(what))
			if do := engine.followUp; do != nil {
				engine.followUp = nil
				do()
			}
		}
		engine.events += int64(len(round))
		if engine.events >= nextPoll {
			nextPoll = engine.events + pollEvery
			engine.Fail(poll())
		}
	}
	return engine.failure
}

func (engine *Engine) advance() {
	first, earliest := engine.future.popSlot()
	// A long slot spans too long for its events to stay in the cache.
	isSoon := engine.prefetchesAhead && first.count > 2 && (first.next == nil || first.next.next == nil)
	engine.now = earliest
	for c := first; c != nil; c = engine.future.recycle(c) {
		if isSoon {
			engine.prefetchFuture(c.events[:c.count])
		}
		for _, e := range c.events[:c.count] {
			if e.time == earliest {
				engine.addToInstant(e.what)
				engine.waiting--
			} else {
				engine.future.push(e, earliest)
			}
		}
	}
}

func (engine *Engine) addToInstant(what key) {
	if engine.decides[what>>56] {
		engine.decisions = append(engine.decisions, what)
	} else {
		engine.acts = append(engine.acts, what)
	}
}
