package sched

// A Barrier holds programs until so many have come to it, at no cost. It may then be used again.
type Barrier struct{ waiting []Op }

// Meet is an operation that ends when so many tasks have come to a meeting.
func (t *Task) Meet(token int, m *Barrier, count int) {
	m.waiting = append(m.waiting, t.Open(token))
	if len(m.waiting) < count {
		return
	}
	for _, op := range m.waiting {
		op.End()
	}
	m.waiting = m.waiting[:0]
}
