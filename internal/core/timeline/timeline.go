// Package timeline records what happens in a run: spans with a place, a kind and a cause, and the chain of steps that
// leads to each event.
//
// The chain needs no graph of dependencies. Whatever waits carries the PathStep under which it began, and makes its own
// the Current one when it ends; so what a program does next is always caused by the last thing that it waited for.
package timeline

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// A Part is one of the five into which the critical path is split.
type Part uint8

const (
	Compute Part = iota
	Overhead
	Transfer
	Contention
	Idle
)

func (p Part) String() string {
	return [...]string{"compute", "overhead", "transfer", "contention", "idle"}[p]
}

// A Split is a time for each Part.
type Split [Idle + 1]sim.Time

// A Kind is what a span shows, in one of the five colours.
type Kind uint8

const (
	Starting   Kind = iota // yellow
	Moving                 // blue
	Processing             // green
	Contended              // orange: moving, while others wait for it
	Stalled                // red: held back by the lane that is its cause
	Kinds
)

func (k Kind) String() string {
	return [...]string{"start-up", "transfer", "processing", "contention starts", "contention spreads"}[k]
}

// A Lane is a place that does one thing at a time, on a node of the topology.
type Lane struct {
	Node int32
	// Name is empty for a channel of a port, whose lane has the channel's number.
	Name string
	// Stream, unless it is empty, names the stream of a GPU that the lane is. The lanes of one name are drawn together.
	Stream string
}

// A Flow is the traffic from one host to another.
type Flow struct{ Src, Dst int32 }

// NoFlow stands where no traffic is involved.
var NoFlow = Flow{-1, -1}

// A Subject says what a span or a step is about: a label, or else so many bytes of a flow.
type Subject struct {
	Label string
	Flow  Flow
	Bytes int64
	// Block numbers a pipeline's blocks from 1. It is 0 elsewhere.
	Block int32
}

type Span struct {
	Lane       int32
	Kind       Kind
	Start, End sim.Time
	// Cause is the lane at which a Stalled span's contention starts.
	Cause int32
	Subject
}

// A Tracer belongs to one run. A run that is not traced has a nil one, on which the methods do nothing.
type Tracer struct {
	Lanes []Lane
	// Spans, if not nil, takes the spans.
	Spans *SpanStore
	// Last caused the latest end of a rank.
	Last *PathStep
	// Journeys is an even sample of those of open-loop traffic: one in every 2^skipped of the journeys that have ended.
	Journeys          []Journey
	journeys, skipped int
	current           *PathStep
	// Most steps cause nothing further. They are written here, and moved to the heap only if they do.
	draft, lastDraft PathStep
}

// AddLane is how any model of a node or a network gets a place for its spans.
func (t *Tracer) AddLane(lane Lane) int32 {
	if t == nil {
		return 0
	}
	t.Lanes = append(t.Lanes, lane)
	return int32(len(t.Lanes) - 1)
}

// Current returns the cause of what is happening now.
func (t *Tracer) Current() *PathStep {
	if t == nil {
		return nil
	}
	if t.current == &t.draft {
		t.current = new(t.draft)
	}
	return t.current
}

// Resume sets the cause of what happens from now on.
func (t *Tracer) Resume(last *PathStep) {
	if t != nil {
		t.current = last
	}
}

// ResumeAfter is Resume(last.Then(step)), for a tracer that is not nil.
func (t *Tracer) ResumeAfter(last *PathStep, step Step) {
	follow(&t.draft, last, &step)
	t.current = &t.draft
}

// MarkEnd notes that a rank's time of finishing has moved to now.
func (t *Tracer) MarkEnd() {
	if t == nil {
		return
	}
	t.Last = t.current
	if t.current == &t.draft {
		t.Last, t.lastDraft = &t.lastDraft, t.draft
	}
}

// A Journey is the chain that ends with the arrival of a message, which was created at From.
type Journey struct {
	Last     *PathStep
	From, To sim.Time
}

// EndJourney notes that a message has arrived now, which is at the time to.
func (t *Tracer) EndJourney(from, to sim.Time) {
	const mostJourneys = 4096
	if t == nil {
		return
	}
	if t.journeys%(1<<t.skipped) == 0 {
		t.Journeys = append(t.Journeys, Journey{t.Current(), from, to})
	}
	t.journeys++
	if len(t.Journeys) == mostJourneys {
		for i := range mostJourneys / 2 {
			t.Journeys[i] = t.Journeys[2*i]
		}
		t.Journeys, t.skipped = t.Journeys[:mostJourneys/2], t.skipped+1
	}
}
