package tables

// vacate frees a block's room in the interface's memory.
func (w *worker) vacate(b *block) {
	if b.kept > 0 {
		w.run.env.Release(w.host, b.kept)
		b.kept = 0
	}
	if w.run.fabric.Memory == 0 || w.Source != nil || b.number < w.oldest {
		return
	}
	for w.vacated[b.number] = true; len(w.vacated) > 0 && (w.vacated[w.oldest] || w.pieces(w.oldest) == 0); w.oldest++ {
		delete(w.vacated, w.oldest)
	}
}

func (w *worker) outputOf(b *block) (bytes int64) {
	for _, p := range w.out {
		if p.sends(b.number) {
			bytes += int64(p.Size)
		}
	}
	return bytes
}

// canBegin reports whether the node is free, and the interface has room for a block's output.
func (w *worker) canBegin(b *block) bool {
	memory := w.run.fabric.Memory
	return !w.processing && (memory == 0 || w.unsent == 0 || w.unsent+w.outputOf(b) <= memory)
}

// HasRoom gives out the receiver's memory to blocks in order, so that later ones cannot crowd out the oldest.
func (t *transfer) HasRoom() bool {
	w := t.sender.run.workers[t.piece.to.id]
	for w.pieces(w.oldest) == 0 {
		w.oldest++
	}
	room := w.run.fabric.Memory
	for number := w.oldest; number <= t.block.number && room >= 0; number++ {
		for _, p := range w.in {
			if !w.vacated[number] && !p.isLocal() && p.sends(number) && w.run.workers[p.from.id].pieces(number) > 0 {
				room -= int64(p.Size)
			}
		}
	}
	return room >= 0 || t.block.number == w.oldest
}
