package goal

import "bytes"

// A pattern is the text of a block without its peers. In a regular schedule most blocks are the one before with other
// peers, and are read by comparing them with it.
type pattern struct {
	text []byte
	// holes has one for each operation that has a peer.
	holes []hole
	lines int
	// shape is nil until the pattern's own block is closed.
	shape *Shape
}

type hole struct{ start, end, op int32 }

// readLike returns the length of a block's statements if they fit the pattern, and otherwise 0.
func (r *reader) readLike(text []byte) int {
	p, at, from := &r.pattern, 0, int32(0)
	if p.shape == nil {
		return 0
	}
	r.peers = append(r.peers[:0], make([]int32, len(p.shape.Ops))...)
	for _, h := range p.holes {
		if !bytes.HasPrefix(text[at:], p.text[from:h.start]) {
			return 0
		}
		at, from = at+int(h.start-from), h.end
		start, peer := at, 0
		for ; at < len(text) && text[at]-'0' < 10 && peer < len(r.Ranks); at++ {
			peer = 10*peer + int(text[at]-'0')
		}
		r.peers[h.op] = int32(peer)
		if at == start || at-start > 9 || peer >= len(r.Ranks) {
			return 0
		}
	}
	rest := p.text[from:]
	if !bytes.HasPrefix(text[at:], rest) {
		return 0
	}
	return at + len(rest) - 1 // The pattern ends with the closing brace.
}
