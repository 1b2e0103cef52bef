package mpi

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
	"github.com/cutthrough-sim/cutthrough/internal/network"
)

// A collective that takes a round for each rank sends about the square of the ranks in messages. A steady one merges its rounds
// into spans. A span of k rounds runs as one round in which each message is a steady flow of k messages, and every latency
// and all work on the cores is k times as long. So links and memories are shared as they would be, and are idle for the same
// part of the time. Errors arise where a span differs from those around it, and so shrink with the spans.
//
// The numbers of spans and the bounds are fitted to random cases beside full expansion.
const (
	// steadyRanks is the fewest ranks of a program whose collectives are steady unasked.
	steadyRanks = 768
	// A regular stretch of rounds has few spans. An irregular one has more, and in a smaller program as many as mostFlows allows.
	regularSpans, irregularSpans, mostFlows = 24, 128, 1 << 21
	// The uniform rounds of an exchange need even fewer, since they are all the same.
	uniformSpans = 12
	// longestSpan is as many messages as a network.Message can stand for.
	longestSpan = 1 << 16
	// probeSpans is how many spans show whether a ring is regular.
	probeSpans = 4
	// tolerance is the relative change in the time that a ring's message takes to leave, up to which the ring is regular.
	tolerance = 2e-4
	// In a regular ring, no hop's latency exceeds the mean by more than this share of a round. Few spans would overrate such a hop.
	mostExtraLatency = 0.3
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
	// sharesCore is set once the collective has needed a core that had other work. The two take turns, which only single rounds can do.
	sharesCore bool
}

// A span stands for count rounds, which follow so many others. It repeats the one that is sample rounds after its first.
type span struct {
	before, count, sample int
	// Of its members, so many have ended it, the first and the last at these times.
	members, enders   int
	firstEnded, ended sim.Time
	// isUniform is set if an exchange's members all take the same time for each of its rounds, and then latency is that of their routes.
	isUniform bool
	latency   sim.Time
	// starts is nil in an exchange, and in a single round of a ring after its first.
	starts *startTimes
	// hops sums, over so many flows, the seconds from a flow's start to the end of its receiver's work, less any waiting for other members.
	hops  float64
	flows int
	// latencies sums the part of those seconds from the data's leaving to its delivery, which holds up only the receiver.
	latencies, longestLatency float64
}

// spanAt returns the span with a number, given its first round.
func (p *spanPlan) spanAt(number int, c *Comm, first *collective.Round) *span {
	if number < len(p.spans) {
		return p.spans[number]
	}
	w, next := c.world, &span{members: first.Members}
	if number > 0 {
		next.before = p.spans[number-1].before + p.spans[number-1].count
	}
	// length returns that of one of so many spans.
	length := func(spans int) int { return min(max((first.Rounds+spans/2)/spans, 1), first.Left, longestSpan) }
	switch {
	case p.sharesCore:
		next.count = 1
	case first.IsExchange() && number >= 2 && p.complete >= number-1:
		// Members that are no further apart than a latency never meet on a link. Some are still in the span before, but if that is
		// uniform they leave it as they left the one before that.
		limit, ended, previous := 1, p.spans[number-2], p.spans[number-1]
		if previous.isUniform && ended.ended-ended.firstEnded <= previous.latency {
			limit = length(uniformSpans)
		}
		next.count, next.latency = c.uniformRounds(&first.Stretch, limit)
		next.isUniform = next.count > 0
	case !first.IsExchange() && p.complete >= probeSpans && !p.isUneven:
		next.count = length(regularSpans)
	}
	if next.count == 0 {
		// The members of an irregular exchange drift apart over many rounds, in ways that fewer rounds can miss by a third of the time.
		next.count = 1
		if !first.IsExchange() || w.rules.Expansion == model.Steady {
			next.count = length(max(irregularSpans, mostFlows/len(w.ranks)))
		}
		p.irregular += next.count - 1
	}
	if first.IsExchange() {
		_, fraction := math.Modf(float64(number) * math.Phi) // It has no period that could alias with one of the machine's.
		next.sample = int(fraction * float64(next.count))
	} else {
		if number == 0 || next.count > 1 {
			next.starts = newStartTimes(first.Members)
		}
		next.sample = min((number+next.before)%2, next.count-1) // Neighbours take turns.
	}
	w.runtime.Usage.MarkIf(next.count > 1, usage.SteadyCollectives)
	w.runtime.Usage.MarkIf(p.irregular > first.Rounds/4, usage.IrregularSpans)
	p.spans = append(p.spans, next)
	return next
}

// uniformRounds counts how many of an exchange's next rounds, up to a limit, take every member the same time. No sample of
// them would do: a round in which two messages meet, or one is quicker, may put the members out of step for all the rest.
func (c *Comm) uniformRounds(s *collective.Stretch, limit int) (count int, latency sim.Time) {
	surveyor, ok := c.world.network.(network.Surveyor)
	if !ok {
		return 0, 0
	}
	from, to := make([]int32, s.Members), make([]int32, s.Members)
	for member := range from {
		if s.RankOf == nil {
			from[member] = c.HostOf(member)
		} else {
			from[member] = c.HostOf(s.RankOf(member))
		}
	}
	var common network.RouteKind
	for round := range limit {
		for member := range to {
			to[member] = from[s.Peer(member, round)]
		}
		kind, ok := surveyor.Survey(from, to)
		if !ok || round > 0 && kind != common {
			return round, common.Latency
		}
		common = kind
	}
	return limit, common.Latency
}
