package sim

// A FIFO is a queue in a ring that grows as needed. Its zero value is empty.
type FIFO[T any] struct {
	ring        []T
	head, count int
}

func (q *FIFO[T]) Len() int { return q.count }

// At returns the element that has i others before it.
func (q *FIFO[T]) At(i int) *T { return &q.ring[(q.head+i)&(len(q.ring)-1)] }

func (q *FIFO[T]) Push(value T) {
	if q.count == len(q.ring) {
		larger := make([]T, max(2*len(q.ring), min(4*len(q.ring), 16), 1))
		for i := range q.count {
			larger[i] = *q.At(i)
		}
		q.ring, q.head = larger, 0
	}
	*q.At(q.count) = value
	q.count++
}

func (q *FIFO[T]) Pop() T {
	value := *q.At(0)
	q.head, q.count = q.head+1, q.count-1
	return value
}

// Remove takes out the element that has i others before it, at a cost of i moves.
func (q *FIFO[T]) Remove(i int) T {
	value := *q.At(i)
	for ; i > 0; i-- {
		*q.At(i) = *q.At(i - 1)
	}
	q.Pop()
	return value
}
