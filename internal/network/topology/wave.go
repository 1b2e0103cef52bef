package topology

import (
	"iter"
	"slices"
)

// waveSearches is the bits of a word.
const waveSearches = 64

// A Wave is up to 64 breadth-first searches of the trunks that go on together, each as one bit of a word.
type Wave struct {
	*Trunks
	// Steps counts the trunks crossed so far, and Reached lists the switches at which some search has just arrived.
	Steps   int
	Reached []int32
	// For each switch, Front holds the searches that have just arrived, Behind those of the step before, and Seen all so far.
	Front, Behind, Seen []uint64
	// Passes, unless it is nil, returns the searches that may go from a switch to a neighbour.
	Passes func(from, to int32) uint64

	left []int32
}

func (t *Trunks) NewWave() *Wave {
	words := func() []uint64 { return make([]uint64, len(t.HasEnds)) }
	return &Wave{Trunks: t, Front: words(), Behind: words(), Seen: words()}
}

// Start begins a search from each of some switches.
func (w *Wave) Start(sources []int32) {
	clear(w.Front)
	clear(w.Behind)
	clear(w.Seen)
	w.Steps, w.Reached, w.left = 0, append(w.Reached[:0], sources...), w.left[:0]
	for i, s := range sources {
		w.Front[s], w.Seen[s] = 1<<i, 1<<i
	}
}

// Step crosses one more trunk, and reports whether any search got further.
func (w *Wave) Step() bool {
	for _, s := range w.left {
		w.Behind[s] = 0
	}
	behind, front, seen, reached := w.Front, w.Behind, w.Seen, w.left[:0]
	for _, from := range w.Reached {
		searches := behind[from]
		for _, to := range w.Neighbours(from) {
			arrived := searches &^ seen[to]
			if arrived != 0 && w.Passes != nil {
				arrived &= w.Passes(from, to)
			}
			if arrived == 0 {
				continue
			}
			if front[to] == 0 {
				reached = append(reached, to)
			}
			front[to] |= arrived
			seen[to] |= arrived
		}
	}
	w.Front, w.Behind, w.Reached, w.left = front, behind, reached, w.Reached
	w.Steps++
	return len(reached) > 0
}

// IsAtLeaf reports whether some search has just arrived at a switch that has hosts.
func (w *Wave) IsAtLeaf() bool {
	return slices.ContainsFunc(w.Reached, func(s int32) bool { return w.HasEnds[s] })
}

// Batches yields some leaves, a wave's worth at a time. Those of a batch lie near each other, so that their searches pass each
// switch in few steps.
func (t *Trunks) Batches(leaves []int32) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		isWanted, metFrom := make([]bool, len(t.HasEnds)), slices.Repeat([]int32{-1}, len(t.HasEnds))
		for _, leaf := range leaves {
			isWanted[leaf] = true
		}
		var batch, queue []int32
		for _, first := range leaves {
			if !isWanted[first] {
				continue
			}
			batch, queue, metFrom[first] = batch[:0], append(queue[:0], first), first
			for i := 0; i < len(queue) && len(batch) < waveSearches; i++ {
				if s := queue[i]; isWanted[s] {
					batch, isWanted[s] = append(batch, s), false
				}
				for _, next := range t.Neighbours(queue[i]) {
					if metFrom[next] != first {
						queue, metFrom[next] = append(queue, next), first
					}
				}
			}
			if !yield(batch) {
				return
			}
		}
	}
}
