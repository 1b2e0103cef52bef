package goal

import "math/bits"

// labels finds a block's operations by their labels. Those of up to eight bytes are kept as numbers in an open hash
// table, since a map would take a third of the time to read a file.
type labels struct {
	short []slot
	used  []uint32
	long  map[string]int32
}

type slot struct {
	key uint64
	op  int32
}

func (l *labels) clear() {
	for _, i := range l.used {
		l.short[i].key = 0
	}
	l.used, l.long = l.used[:0], nil
}

func pack(label []byte) (key uint64) {
	for _, c := range label {
		key = key<<8 | uint64(c)
	}
	return key
}

// place returns a key's slot, or the empty one in which it belongs.
func (l *labels) place(key uint64) uint32 {
	i, _ := bits.Mul64(key*0x9e3779b97f4a7c15, uint64(len(l.short)))
	for l.short[i].key != key && l.short[i].key != 0 {
		i = (i + 1) & uint64(len(l.short)-1)
	}
	return uint32(i)
}

func (l *labels) find(label []byte) (op int32, known bool) {
	if len(label) > 8 || len(l.used) == 0 {
		op, known = l.long[string(label)]
		return op, known
	}
	found := l.short[l.place(pack(label))]
	return found.op, found.key != 0
}

// define reports whether a label is new. If not, it keeps its first meaning.
func (l *labels) define(label []byte, op int32) bool {
	if len(label) <= 8 {
		return l.insert(slot{pack(label), op})
	}
	if _, known := l.long[string(label)]; known {
		return false
	}
	if l.long == nil {
		l.long = map[string]int32{}
	}
	l.long[string(label)] = op
	return true
}

func (l *labels) insert(s slot) bool {
	if 4*len(l.used) >= len(l.short) {
		larger := labels{short: make([]slot, max(2*len(l.short), 256)), long: l.long}
		for _, i := range l.used {
			larger.insert(l.short[i])
		}
		*l = larger
	}
	i := l.place(s.key)
	if l.short[i].key != 0 {
		return false
	}
	l.short[i], l.used = s, append(l.used, i)
	return true
}
