package mpi

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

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
	// travelled sums the hops of the spans that it has ended.
	travelled sim.Time
	ringDelays
}

// begin starts the member's next span, given its first round.
func (s *steadyMember) begin(c *Comm, first *collective.Round) *span {
	s.current = s.spanAt(s.begun, c, first)
	s.number, s.begun, s.endsStretch = first.Member, s.begun+1, s.current.count == first.Left
	s.ringDelays = ringDelays{isInRing: !first.IsExchange(), goesBothWays: first.Pattern == collective.Neighbours}
	if s.current.starts != nil {
		s.current.starts.set(s.number, c.world.runtime.Now())
	}
	return s.current
}

func (s *steadyMember) end(now sim.Time) {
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
	s.travelled += s.current.hop()
	s.current, s.reducing = nil, 0
}
