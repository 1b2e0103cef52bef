// Package timeline records what happens in a run: spans with a place, a kind and a cause, and the chain of steps that
// leads to each event.
//
// The chain needs no graph of dependencies. Whatever waits carries the PathStep under which it began, and makes its own
// the Current one when it ends; so what a program does next is always caused by the last thing that it waited for.
package timeline

import (
	"slices"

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

// A PathStep is a step of a critical path, with the chain before it and that chain's totals. It never changes.
type PathStep struct {
	Subject
	Lane       int32
	depth      int32
	Start, End sim.Time
	Parts      Split
	Totals     Split
	Before     *PathStep
	// HeldBy names some of the ports at which its contention starts.
	HeldBy Ports
}

// Ports holds the first few distinct ports that are added to it.
type Ports struct {
	ports [3]int32
	count int32
}

func (p *Ports) Add(port int32) {
	if int(p.count) < len(p.ports) && !slices.Contains(p.All(), port) {
		p.ports[p.count] = port
		p.count++
	}
}

func (p *Ports) All() []int32 { return p.ports[:p.count] }

// fullDepth is how many steps a chain keeps whatever their length. After that it keeps only those that last at least
// that fraction of the time so far, which bounds its memory. Totals miss nothing.
const fullDepth = 20000

// Then returns the chain with one more step. Any time between them is idle. A nil chain is the start of the run.
func (last *PathStep) Then(lane int32, start sim.Time, parts Split, subject Subject) *PathStep {
	next := new(PathStep)
	follow(next, last, lane, start, parts, subject)
	return next
}

func follow(next, last *PathStep, lane int32, start sim.Time, parts Split, subject Subject) {
	*next = PathStep{Subject: subject, Lane: lane, Start: start, End: start, Parts: parts, Totals: last.TotalsAt(start), Before: last}
	for part, time := range parts {
		next.Totals[part], next.End = next.Totals[part]+time, next.End+time
	}
	if last != nil {
		next.depth = last.depth + 1
		if last.depth > fullDepth && last.End-last.Start < last.End/fullDepth {
			next.Before, next.depth = last.Before, last.depth
		}
	}
}

// TotalsAt returns the chain's totals, with idle time from its end until a time.
func (last *PathStep) TotalsAt(t sim.Time) (totals Split) {
	if last != nil {
		totals, t = last.Totals, t-last.End
	}
	totals[Idle] += t
	return totals
}

// A Tracer belongs to one run. A run that is not traced has a nil one, on which the methods do nothing.
type Tracer struct {
	Lanes []Lane
	// Spans, if not nil, takes the spans.
	Spans *SpanStore
	// Last caused the latest end of a rank.
	Last    *PathStep
	current *PathStep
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

// ResumeAfter is Resume(c.Then(...)), for a tracer that is not nil.
func (t *Tracer) ResumeAfter(last *PathStep, lane int32, start sim.Time, parts Split, subject Subject, heldBy Ports) {
	follow(&t.draft, last, lane, start, parts, subject)
	t.current, t.draft.HeldBy = &t.draft, heldBy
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
