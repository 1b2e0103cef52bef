package sim

// A SmallMap maps keys to pointers. It is for an entity of which there are very many, most with one key or a few at a time:
// it keeps one in place and the next in a small array, where a map would miss the cache several times. Its zero value
// is empty.
type SmallMap[K comparable, V any] struct {
	first pair[K, V]
	// others counts those in rest, which is looked at only if there are any.
	others int
	rest   *overflow[K, V]
}

type pair[K comparable, V any] struct {
	key   K
	value *V
}

type overflow[K comparable, V any] struct {
	more  map[K]*V
	pairs [7]pair[K, V]
}

// Swap sets a key's value, or with nil removes the key. It returns the value before, or nil.
func (m *SmallMap[K, V]) Swap(key K, value *V) (old *V) {
	if m.first.value != nil && m.first.key == key {
		old, m.first.value = m.first.value, value
		return old
	}
	if m.others > 0 {
		old = m.rest.remove(key)
		if old != nil {
			m.others--
		}
	}
	switch {
	case value == nil:
	case m.first.value == nil:
		m.first = pair[K, V]{key, value}
	default:
		m.others++
		if m.rest == nil {
			m.rest = new(overflow[K, V])
		}
		m.rest.add(key, value)
	}
	return old
}

func (o *overflow[K, V]) remove(key K) (old *V) {
	for i := range o.pairs {
		if p := &o.pairs[i]; p.value != nil && p.key == key {
			old, p.value = p.value, nil
			return old
		}
	}
	old = o.more[key]
	delete(o.more, key)
	return old
}

func (o *overflow[K, V]) add(key K, value *V) {
	for i := range o.pairs {
		if o.pairs[i].value == nil {
			o.pairs[i] = pair[K, V]{key, value}
			return
		}
	}
	if o.more == nil {
		o.more = map[K]*V{}
	}
	o.more[key] = value
}
