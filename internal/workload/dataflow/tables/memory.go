package tables

import (
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// release frees a block's room in the interface's memory.
func (w *worker) release(b *block) {
	w.releaseBytes(b.kept)
	b.kept = 0
	if w.run.fabric.Memory == 0 || w.Source != nil || b.number < w.oldest {
		return
	}
	w.released[b.number] = true
	for ; len(w.released) > 0 && (w.released[w.oldest] || !w.run.has(w.actor, w.oldest)); w.oldest++ {
		delete(w.released, w.oldest)
	}
}

func (w *worker) releaseBytes(kept int64) {
	if kept > 0 {
		w.run.env.Release(w.host, kept)
	}
}

func (w *worker) outputOf(b *block) (bytes int64) {
	for _, e := range w.out {
		if e.sends(b.number) {
			bytes += int64(e.Size)
		}
	}
	return bytes
}

// canBegin reports whether the node is free, and the interface has room for a block's output.
func (w *worker) canBegin(b *block) bool {
	memory := w.run.fabric.Memory
	return !w.processing && (memory == 0 || w.unsent == 0 || w.unsent+w.outputOf(b) <= memory)
}

// keepsPieces reports whether pieces stay in an interface's memory until their block is whole, with nothing to turn them away.
func (r *run) keepsPieces() bool {
	return r.fabric.Memory != 0 && !r.fabric.HasBus && r.env.Machine.NIC.Reliable == nil
}

// maySend holds a block back while it is so far ahead of the other senders' that it could fill a receiver's memory with
// blocks that are not whole. The pieces that those lack could then never get in.
func (w *worker) maySend(b *block) bool {
	if !w.run.keepsPieces() {
		return true
	}
	for _, e := range w.out {
		receiver := w.run.workers[e.to.id]
		if e.sends(b.number) && !e.isLocal() && !receiver.canAssemble(e.firingOf(b.number)) {
			return false
		}
	}
	return true
}

// canAssemble reports whether the interface has room for a block, and for all earlier ones that are not whole.
func (w *worker) canAssemble(number int) bool {
	for w.unassembled < number && (w.whole[w.unassembled] || !w.run.has(w.actor, w.unassembled)) {
		delete(w.whole, w.unassembled)
		w.unassembled++
	}
	return number == w.unassembled || w.fit(w.unassembled, number, w.whole)
}

// assembled restarts the senders that a block held back.
func (w *worker) assembled(number int) {
	if !w.run.keepsPieces() {
		return
	}
	w.whole[number] = true
	for _, e := range w.in {
		w.run.workers[e.from.id].transmit()
	}
}

// fit reports whether the blocks from one number to another fit in the interface's memory, but for some exceptions.
func (w *worker) fit(first, last int, except map[int]bool) bool {
	room := w.run.fabric.Memory
	for number := first; number <= last && room >= 0; number++ {
		for e := range w.run.pieces(w.actor, number) {
			if !except[number] && !e.isLocal() {
				room -= int64(e.Size)
			}
		}
	}
	return room >= 0
}

// HasRoom gives out the receiver's memory to blocks in order, so that later ones cannot crowd out the oldest.
func (t *transfer) HasRoom() bool {
	w := t.sender.run.workers[t.edge.to.id]
	firing := t.edge.firingOf(t.block.number)
	for w.oldest < firing && !w.run.has(w.actor, w.oldest) {
		w.oldest++
	}
	return firing == w.oldest || w.fit(w.oldest, firing, w.released)
}

// Footprint counts the buffers of each of a host's roles.
func (s *Spec) Footprint() workload.Footprint {
	need, stages := workload.Footprint{}, map[int32][]string{}
	for _, a := range s.actors {
		what := "one block's input and output"
		if a.Name != "" {
			stages[a.host] = append(stages[a.host], a.Name)
			what = "the buffers of stage " + strings.Join(slices.Compact(stages[a.host]), " and ")
		}
		need.Add(s.fabric.HostOf(a.host), a.receiveBytes()+a.transmitBytes(), what)
	}
	return need
}

func (a *actor) receiveBytes() (bytes float64) {
	if len(a.Receive) == 0 {
		return meanBlock(a.in)
	}
	for _, slot := range a.Receive {
		bytes += float64(slot.Size) * float64(max(slot.Buffers, slot.Takes))
	}
	return bytes
}

// transmitBytes counts once the bytes that several entries send.
func (a *actor) transmitBytes() float64 {
	if slices.ContainsFunc(a.out, func(e *edge) bool { return e.Address == nil }) {
		return meanBlock(a.out)
	}
	bytes, isCounted := 0.0, map[extent]bool{}
	for _, e := range a.out {
		if at := (extent{start: *e.Address, size: int64(e.Size)}); !isCounted[at] {
			isCounted[at], bytes = true, bytes+float64(float64(e.Size)*float64(e.Buffers))
		}
	}
	return bytes
}

// meanBlock returns the bytes of a mean block on some edges, which may carry only some blocks.
func meanBlock(edges []*edge) (bytes float64) {
	var largest float64
	for _, e := range edges {
		bytes, largest = bytes+float64(e.Size)/float64(e.Turns), max(largest, float64(e.Size))
	}
	return max(bytes, largest)
}

// overfillsInterface reports whether the delayed pieces that wait for an actor's later blocks exceed its interface's memory.
func (s *Spec) overfillsInterface(a *actor) bool {
	var waiting float64
	for _, e := range a.in {
		if !e.isLocal() {
			waiting += float64(e.Size) * float64(e.delay) / float64(e.Turns)
		}
	}
	return s.fabric.Memory != 0 && waiting > float64(s.fabric.Memory)
}
