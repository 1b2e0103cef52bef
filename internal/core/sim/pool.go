package sim

// Slots lends numbers to values, so that an event's argument can stand for one.
type Slots[T any] struct {
	values []T
	free   []int32
}

func (s *Slots[T]) Put(value T) int32 {
	last := len(s.free) - 1
	if last < 0 {
		s.values = append(s.values, value)
		return int32(len(s.values) - 1)
	}
	slot := s.free[last]
	s.free = s.free[:last]
	s.values[slot] = value
	return slot
}

func (s *Slots[T]) At(slot int32) T { return s.values[slot] }

// Take returns a slot's value and frees the slot.
func (s *Slots[T]) Take(slot int32) T {
	s.free = append(s.free, slot)
	return s.values[slot]
}

// Pool recycles values, so that hot loops allocate nothing. A value comes back as it was left.
type Pool[T any] struct{ free []*T }

func (p *Pool[T]) Get() *T {
	last := len(p.free) - 1
	if last < 0 {
		return new(T)
	}
	value := p.free[last]
	p.free = p.free[:last]
	return value
}

func (p *Pool[T]) Put(value *T) { p.free = append(p.free, value) }
