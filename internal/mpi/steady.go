package mpi

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

// A collective that takes a round for each rank sends about the square of the ranks in messages. A steady one merges its rounds
// into spans. A span of k rounds runs as one round in which each message is a steady flow of k messages, and every latency
// and all work on the cores is k times as long. So links and memories are shared as they would be, and are idle for the same
// part of the time. Errors arise where a span differs from those around it, and so shrink with the spans.
const (
	// steadyRanks is the fewest ranks of a program whose collectives are steady unasked.
	steadyRanks = 768
	// A regular stretch of rounds has few spans. An irregular one has more, and in a smaller program as many as mostFlows allows.
	regularSpans, irregularSpans, mostFlows = 24, 128, 1 << 21
	// tolerance is the relative change in the time of a round that still counts as regular.
	tolerance = 2e-4
	// In a regular ring, no hop's latency exceeds the mean by more than this share of a round. Few spans would overrate such a hop.
	mostExtraLatency = 0.3
	// In a regular exchange, all members end a round within this share of its time.
	mostSpread = 0.25
	// The last rounds of an exchange are between near neighbours again, whose contention is of another kind. They are not merged.
	lastExchanges = 32
)

// isSteady reports whether a stretch of rounds is merged.
func (w *World) isSteady(s collective.Stretch) bool {
	return s.Rounds > regularSpans && (w.rules.Expansion == model.Steady || w.rules.Expansion == model.Auto && len(w.ranks) >= steadyRanks)
}

// A spanPlan is what the members of a steady collective share. The first member to reach a span decides its length.
type spanPlan struct {
	spans []*span
	// complete counts the spans that every member has ended, and irregular the rounds that spans not known to be regular have saved.
	complete, irregular int
	// isUneven is set once a ring's messages have not always taken the same time to leave, or one hop's latency has stood out.
	isUneven bool
}

// A span stands for count rounds, which follow so many others. It repeats the one that is sample rounds after its first.
type span struct {
	before, count, sample int
	// Of its members, so many have ended it, the first and the last at these times.
	members, enders   int
	firstEnded, ended sim.Time
	// keepsStep makes the members leave it together. A regular exchange keeps them in step, whereas one round many times over
	// would part them by as many times its differences, and the rounds that follow would collide.
	keepsStep bool
	barrier   sched.Barrier
	// starts is nil in an exchange between all pairs.
	starts *startTimes
	// hops sums, over so many flows, the seconds from a flow's start to the end of its receiver's work, less any waiting for other members.
	hops  float64
	flows int
	// latencies sums the part of those seconds in which no byte moves and no core works.
	latencies, longestLatency float64
}

// spanAt returns the span with a number, given its first round.
func (p *spanPlan) spanAt(number int, w *World, first *collective.Round) *span {
	if number < len(p.spans) {
		return p.spans[number]
	}
	next := &span{members: first.Members}
	if number > 0 {
		next.before = p.spans[number-1].before + p.spans[number-1].count
	}
	isRegular, spans := p.isRegular(first), regularSpans
	switch {
	case isRegular:
	case first.Pattern == collective.AllPairs && w.rules.Expansion == model.Auto:
		// Its members drift apart over many rounds, in ways that fewer rounds can miss by a third of the time.
		spans = first.Rounds
	default:
		spans = max(irregularSpans, mostFlows/len(w.ranks))
	}
	wanted := max((first.Rounds+spans/2)/spans, 1)
	if first.Pattern == collective.AllPairs {
		next.count = max(min(wanted, first.Left-lastExchanges), 1)
		next.keepsStep = isRegular && next.count > 1
		_, fraction := math.Modf(float64(number) * math.Phi) // It has no period that could alias with one of the machine's.
		next.sample = int(fraction * float64(next.count))
	} else {
		next.count, next.starts = min(wanted, first.Left), newStartTimes(first.Members)
		next.sample = min((number+next.before)%2, next.count-1) // Neighbours take turns.
	}
	if !isRegular {
		p.irregular += next.count - 1
	}
	w.runtime.Usage.MarkIf(next.count > 1, usage.SteadyCollectives)
	w.runtime.Usage.MarkIf(p.irregular > first.Rounds/4, usage.IrregularSpans)
	p.spans = append(p.spans, next)
	return next
}

// isRegular reports whether the spans so far show that the next may be long.
func (p *spanPlan) isRegular(next *collective.Round) bool {
	last := p.complete - 1
	if last < 3 {
		return false
	}
	if next.Pattern != collective.AllPairs {
		return !p.isUneven
	}
	round := func(n int) float64 { return float64(p.spans[n].ended-p.spans[n-1].ended) / float64(p.spans[n].count) }
	s := p.spans[last]
	isInStep := float64(s.ended-s.firstEnded) <= mostSpread*round(last)*float64(s.count)
	return isInStep && isNear(round(last), round(last-1)) && isNear(round(last-1), round(last-2))
}

func isNear(a, b float64) bool { return math.Abs(a-b) <= tolerance*a }

// A steadyMember is one rank's state in a steady collective.
type steadyMember struct {
	*spanPlan
	// It is so numbered in its team, and has begun so many spans. current is nil between spans.
	number, begun int
	current       *span
	// endsStretch is set if its latest span was the last of a stretch.
	endsStretch bool
	// departure is when its latest flow left. transfers holds how long each message took to leave in its last two spans, in seconds.
	departure sim.Time
	transfers [2]float64
	// reducing is when it began the present span's arithmetic, or 0.
	reducing sim.Time
	ringDelays
}

// begin starts the member's next span, given its first round.
func (s *steadyMember) begin(w *World, first *collective.Round) *span {
	s.current = s.spanAt(s.begun, w, first)
	s.number, s.begun, s.endsStretch = first.Member, s.begun+1, s.current.count == first.Left
	s.ringDelays = ringDelays{isInRing: s.current.starts != nil, goesBothWays: first.Pattern == collective.Neighbours}
	if s.isInRing {
		s.current.starts.set(s.number, w.runtime.Now())
	}
	return s.current
}

func (s *steadyMember) end(t *sched.Task, now sim.Time) {
	if s.current.keepsStep {
		t.AwaitBarrier(0, &s.current.barrier, s.current.members)
	}
	if s.reducing > 0 {
		s.current.hops += (now - s.reducing).Seconds()
	}
	if s.current.enders == 0 {
		s.current.firstEnded = now
	}
	s.current.enders, s.current.ended = s.current.enders+1, now
	if ended := s.current; ended.enders == ended.members {
		s.complete++
		s.isUneven = s.isUneven || ended.longestLatency*float64(ended.flows)-ended.latencies > mostExtraLatency*ended.hops
	}
	s.current, s.reducing = nil, 0
}
