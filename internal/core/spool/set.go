package spool

// A Set holds small numbers, at one bit each.
type Set []uint64

func (s *Set) Add(n int) {
	for n/64 >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[n/64] |= 1 << (n % 64)
}

func (s Set) Has(n int) bool { return n/64 < len(s) && s[n/64]>>(n%64)&1 == 1 }
