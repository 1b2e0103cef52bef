package training

const gpipe = "gpipe"

// A turn is one micro-batch's pass through one of a stage's chunks.
type turn struct {
	direction         direction
	chunk, microBatch int
}

// A schedule orders a pipeline's turns.
type schedule struct {
	stages, chunks, microBatches int
	isGPipe                      bool
}

func (s *Spec) scheduleOf(l Layout) schedule {
	return schedule{l.PP, l.VirtualStages, s.microBatches(l), s.Schedule == gpipe && l.PP > 1}
}

// lastRound returns the first micro-batch of the last round. Interleaving takes the micro-batches in rounds of as many as there are
// stages, chunk by chunk. The last round also takes those that are left over.
func (s schedule) lastRound() int { return max(s.microBatches/s.stages-1, 0) * s.stages }

// warmUp counts the forward turns that a stage takes before it begins to alternate.
func (s schedule) warmUp(stage int) int {
	all, later := s.microBatches*s.chunks, s.stages-1-stage
	switch {
	case s.isGPipe || s.chunks > 1 && s.microBatches <= s.stages:
		return all
	case s.chunks == 1:
		return min(later, all)
	}
	return min(2*later+(s.chunks-1)*(s.microBatches-s.lastRound()), all)
}

// nth returns a stage's nth turn in one direction.
func (s schedule) nth(d direction, n int) turn {
	first, round := min(n/(s.stages*s.chunks)*s.stages, s.lastRound()), s.stages
	if first == s.lastRound() {
		round = s.microBatches - first
	}
	n -= first * s.chunks
	t := turn{d, n / round, first + n%round}
	if d == backward {
		t.chunk = s.chunks - 1 - t.chunk
	}
	return t
}

// turns returns those of a stage, in order.
func (s schedule) turns(stage int) (turns []turn) {
	all, warmUp := s.microBatches*s.chunks, s.warmUp(stage)
	for n := range all + warmUp {
		if n < all {
			turns = append(turns, s.nth(forward, n))
		}
		if n >= warmUp {
			turns = append(turns, s.nth(backward, n-warmUp))
		}
	}
	return turns
}
