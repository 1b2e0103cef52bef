package sched

// A Barrier holds programs until so many have come to it, at no cost. It may then be used again.
type Barrier struct{ waiting []Op }

// AwaitBarrier is an operation that ends when so many tasks have come to a barrier.
func (t *Task) AwaitBarrier(token int, b *Barrier, count int) {
	b.waiting = append(b.waiting, t.Open(token))
	if len(b.waiting) < count {
		return
	}
	for _, op := range b.waiting {
		op.End()
	}
	b.waiting = b.waiting[:0]
}
