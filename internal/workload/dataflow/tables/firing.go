package tables

import (
	"iter"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A firing is an actor's work on one of its own blocks. Over an edge that takes n with a delay of d, firing k needs the
// sender's blocks from k*n - d to k*n - d + n - 1; those before 0 are not waited for. This is synchronous dataflow (Lee and
// Messerschmitt, Proceedings of the IEEE, 1987).

// sends reports whether an edge carries one of the sender's blocks.
func (e *edge) sends(number int) bool { return (number%e.Turns+e.Turns)%e.Turns == e.Turn }

// firingOf returns the receiver's firing that takes one of the sender's blocks.
func (e *edge) firingOf(number int) int { return (number + e.delay) / e.takes }

// blocksFor yields the sender's blocks that an edge would carry for a firing.
func (e *edge) blocksFor(firing int) iter.Seq[int] {
	return func(yield func(int) bool) {
		first := firing*e.takes - e.delay
		for number := first + ((e.Turn-first)%e.Turns+e.Turns)%e.Turns; number < first+e.takes; number += e.Turns {
			if !yield(number) {
				return
			}
		}
	}
}

func isPrompt(e *edge) bool { return e.delay == 0 }

// isTimed reports whether latency is counted along an edge. Where sources of several rates are joined, it runs from the fastest.
func (e *edge) isTimed() bool { return isPrompt(e) && e.from.fastestSource == e.to.fastestSource }

// isLast reports whether no other actor continues an actor's blocks. A delayed edge feeds a later block.
func (a *actor) isLast() bool { return !slices.ContainsFunc(a.out, isPrompt) }

// A schedule says which firings each actor has, since hosts may take blocks in turn.
type schedule struct {
	// isEndless is set for the long run, in which sources never stop.
	isEndless bool
	known     []map[int]bool
}

func (s *Spec) newSchedule(isEndless bool) *schedule {
	return &schedule{isEndless, make([]map[int]bool, len(s.actors))}
}

func (s *schedule) has(a *actor, firing int) bool {
	const mostKnown = 1 << 13
	if firing >= a.firings && !s.isEndless {
		return false
	}
	if a.Source != nil {
		return true
	}
	has, isKnown := s.known[a.id][firing]
	if isKnown {
		return has
	}
	// Only prompt edges are followed back, since those close no cycle.
	for _, e := range a.in {
		for number := range e.blocksFor(firing) {
			has = has || isPrompt(e) && s.has(e.from, number) || a.isAllDelayed
		}
	}
	if s.known[a.id] == nil || len(s.known[a.id]) == mostKnown {
		s.known[a.id] = map[int]bool{}
	}
	s.known[a.id][firing] = has
	return has
}

// pieces yields the edge of each piece that a firing waits for.
func (s *schedule) pieces(a *actor, firing int) iter.Seq[*edge] {
	return func(yield func(*edge) bool) {
		for _, e := range a.in {
			for number := range e.blocksFor(firing) {
				if number >= 0 && s.has(a, firing) && s.has(e.from, number) && !yield(e) {
					return
				}
			}
		}
	}
}

func (s *schedule) countPieces(a *actor, firing int) (count int) {
	for range s.pieces(a, firing) {
		count++
	}
	return count
}

// setRates finds how often each actor fires in an iteration and in all, and for which time each firing stands.
func (b *binder) setRates() error {
	var flows []Flow
	for _, e := range b.edges {
		flows = append(flows, Flow{e.from.id, e.to.id, e.takes})
	}
	repeats, conflict := Balance(len(b.actors), flows)
	if conflict >= 0 {
		e := b.edges[conflict]
		return e.At().Errorf("the rates cannot balance: %s takes %s of %s for each of its own, which its other entries rule out",
			b.nameOf(e.to), units.Count(e.takes, "block"), b.nameOf(e.from)).Hint("make the products of takes equal along every path between two hosts, and 1 around a loop")
	}
	for _, a := range b.actors {
		a.repeats, a.isAllDelayed = repeats[a.id], len(a.in) > 0 && !slices.ContainsFunc(a.in, isPrompt)
	}
	for _, a := range b.actors {
		if a.Source != nil || a.isAllDelayed {
			a.noteSource(a.repeats)
		}
	}
	queue := slices.Clone(b.sources)
	for _, a := range b.sources {
		if a.Source.Blocks%a.repeats != 0 {
			return a.At("source").Errorf("the %s of %s leave a later block incomplete", units.Count(a.Source.Blocks, "block"), b.nameOf(a)).
				Hint("make the number of blocks a multiple of %d", a.repeats)
		}
		a.firings, a.period, a.firstEmitted = a.Source.Blocks, a.Source.Every, a.Source.Start
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, e := range queue[0].out {
			if from, to := e.from, e.to; from.firings/e.takes > to.firings {
				to.firings, to.period, to.firstEmitted = from.firings/e.takes, from.period*sim.Time(e.takes), from.firstEmitted+from.period*sim.Time(e.takes-1)
				queue = append(queue, to)
			}
		}
	}
	if i := slices.IndexFunc(b.actors, func(a *actor) bool { return a.firings == 0 && len(a.in) > 0 }); i >= 0 {
		return b.actors[i].At().Errorf("no source's blocks ever reach %s", b.nameOf(b.actors[i])).Hint("send to its loop from a source")
	}
	return nil
}

// noteSource tells an actor, and those that continue its blocks, of a source with so many blocks in an iteration.
func (a *actor) noteSource(repeats int) {
	if repeats <= a.fastestSource {
		return
	}
	a.fastestSource = repeats
	for _, e := range a.out {
		if isPrompt(e) && e.to.Source == nil {
			e.to.noteSource(repeats)
		}
	}
}

func (s *Spec) nameOf(a *actor) string {
	if a.Name == "" {
		return s.fabric.Name(a.host)
	}
	return a.Name + " on " + s.fabric.Name(a.host)
}
