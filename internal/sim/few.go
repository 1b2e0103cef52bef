package sim

// A Few maps keys to pointers. It is for an entity of which there are very many, each with a few keys at a time:
// it searches those in one small array, where a map would miss the cache several times. Its zero value is empty.
type Few[K comparable, V any] struct {
	pairs []pair[K, V]
	more  map[K]*V
}

type pair[K comparable, V any] struct {
	key   K
	value *V
}

const mostPairs = 16

// Swap sets a key's value, or with nil removes the key. It returns the value before, or nil.
func (f *Few[K, V]) Swap(key K, value *V) (old *V) {
	for i := range f.pairs {
		if p, last := &f.pairs[i], len(f.pairs)-1; p.key == key {
			if old, p.value = p.value, value; value == nil {
				*p, f.pairs = f.pairs[last], f.pairs[:last]
			}
			return old
		}
	}
	if len(f.more) > 0 {
		old = f.more[key]
		delete(f.more, key)
	}
	switch {
	case value == nil:
	case len(f.pairs) < mostPairs:
		f.pairs = append(f.pairs, pair[K, V]{key, value})
	case f.more == nil:
		f.more = map[K]*V{key: value}
	default:
		f.more[key] = value
	}
	return old
}
