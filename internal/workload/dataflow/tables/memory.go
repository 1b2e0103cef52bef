package tables

import "github.com/cutthrough-sim/cutthrough/internal/workload"

// release frees a block's room in the interface's memory.
func (w *worker) release(b *block) {
	if b.kept > 0 {
		w.run.env.Release(w.host, b.kept)
		b.kept = 0
	}
	if w.run.fabric.Memory == 0 || w.Source != nil || b.number < w.oldest {
		return
	}
	w.released[b.number] = true
	for ; len(w.released) > 0 && (w.released[w.oldest] || w.pieces(w.oldest) == 0); w.oldest++ {
		delete(w.released, w.oldest)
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
		if e.sends(b.number) && !e.isLocal() && !receiver.canAssemble(b.number) {
			return false
		}
	}
	return true
}

// canAssemble reports whether the interface has room for a block, and for all earlier ones that are not whole.
func (w *worker) canAssemble(number int) bool {
	for w.unassembled < number && (w.whole[w.unassembled] || w.pieces(w.unassembled) == 0) {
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
		for _, e := range w.in {
			if !except[number] && !e.isLocal() && e.sends(number) && w.run.workers[e.from.id].pieces(number) > 0 {
				room -= int64(e.Size)
			}
		}
	}
	return room >= 0
}

// HasRoom gives out the receiver's memory to blocks in order, so that later ones cannot crowd out the oldest.
func (t *transfer) HasRoom() bool {
	w := t.sender.run.workers[t.edge.to.id]
	for w.pieces(w.oldest) == 0 {
		w.oldest++
	}
	return t.block.number == w.oldest || w.fit(w.oldest, t.block.number, w.released)
}

// Footprint counts one block's input and output for each of a host's roles.
func (s *Spec) Footprint() workload.Footprint {
	need := workload.Footprint{}
	for _, a := range s.actors {
		need.Add(a.host, meanBlock(a.in)+meanBlock(a.out), "one block's input and output")
	}
	return need
}

// meanBlock returns the bytes of a mean block on some edges, which may carry only some blocks.
func meanBlock(edges []*edge) (bytes float64) {
	var largest float64
	for _, e := range edges {
		bytes, largest = bytes+float64(e.Size)/float64(e.Turns), max(largest, float64(e.Size))
	}
	return max(bytes, largest)
}
