package collective

import "math/bits"

// A team is some ranks that work together, as one of them sees it. Its members are numbered from 0.
type team struct {
	me, size int
	// rankOf is nil if each member's number is its rank.
	rankOf func(member int) int
	// hasEqualParts is set if all members send as much as each other.
	hasEqualParts bool
}

// stretch returns a schedule whose rounds all have one pattern.
func (t team) stretch(pattern Pattern, rounds int, fill func(round int, r *Round)) Schedule {
	if !t.hasEqualParts {
		return Schedule{rounds, fill}
	}
	return Schedule{rounds, func(round int, r *Round) {
		fill(round, r)
		r.Stretch = Stretch{pattern, rounds - round, rounds, t.me, t.size, t.rankOf}
	}}
}

func (t team) send(r *Round, to int, c Payload) {
	r.Sends = append(r.Sends, Send{To: t.rank(to), Payload: c})
}

func (t team) sendAndWait(r *Round, to int, c Payload) {
	r.Sends = append(r.Sends, Send{To: t.rank(to), Payload: c, Blocks: true})
}

func (t team) receive(r *Round, from int) { r.Receives = append(r.Receives, t.rank(from)) }

func (t team) rank(member int) int {
	if t.rankOf == nil {
		return member
	}
	return t.rankOf(member)
}

// ahead returns the member so many places round the ring, in either direction.
func (t team) ahead(places int) int {
	member := (t.me + places) % t.size
	if member < 0 {
		member += t.size
	}
	return member
}

// log2Size returns lg p: how often 1 must double to reach the team's size.
func (t team) log2Size() int { return bits.Len(uint(t.size - 1)) }

// A payloadFunc gives the payload of a message that serves so many members, round the ring from the first.
type payloadFunc func(first, count int) Payload

func whole(bytes int64) payloadFunc { return func(int, int) Payload { return Payload{Bytes: bytes} } }

func (l payloadFunc) combined() payloadFunc {
	return func(first, count int) Payload { return l(first, count).combined() }
}

func (c Payload) combined() Payload {
	c.Combines = true
	return c
}

// A buffer is so many bytes in so many parts. They are as equal as can be, unless starts says where each begins.
type buffer struct {
	bytes  int64
	parts  int
	starts []int64
}

// partsOf returns the buffer that holds a part for each rank.
func partsOf(c Call, ranks int) buffer {
	if c.Parts == nil {
		return buffer{bytes: c.Bytes * int64(ranks), parts: ranks}
	}
	b := buffer{parts: ranks, starts: make([]int64, ranks+1)}
	for rank, part := range c.Parts {
		b.bytes += part
		b.starts[rank+1] = b.bytes
	}
	return b
}

func (b buffer) meanPart() int64 { return b.bytes / int64(b.parts) }

// isEven reports whether all parts have one size.
func (b buffer) isEven() bool {
	for part, start := range b.starts {
		if start != b.meanPart()*int64(part) {
			return false
		}
	}
	return true
}

func (b buffer) start(part int) int64 {
	switch {
	case part > b.parts:
		return b.bytes + b.start(part-b.parts)
	case b.starts != nil:
		return b.starts[part]
	}
	each := b.meanPart()
	return each*int64(part) + min(int64(part), b.bytes-each*int64(b.parts))
}

func (b buffer) payload(first, count int) Payload {
	from := b.start(first)
	return Payload{Bytes: b.start(first+count) - from, From: from}
}
