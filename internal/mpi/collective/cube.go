package collective

import "math/bits"

// A cube is the largest power of two of a team's members, each at a corner. With so many beyond it, as many even
// members first hand over to their odd neighbours, and hear from them at the end.
type cube struct {
	team
	dimensions, extra, corner int
}

func (t team) cube() cube {
	dimensions := bits.Len(uint(t.size)) - 1
	c := cube{team: t, dimensions: dimensions, extra: t.size - 1<<dimensions}
	c.corner = c.cornerOf(t.me)
	return c
}

func (c cube) cornerOf(member int) int { return max(member/2, member-c.extra) }
func (c cube) at(corner int) int       { return min(2*corner+1, corner+c.extra) }

// firstOf returns the first of the members that a corner stands for.
func (c cube) firstOf(corner int) int { return min(2*corner, corner+c.extra) }

func (c cube) isPaired() bool { return c.me < 2*c.extra }
func (c cube) sitsOut() bool  { return c.isPaired() && c.me%2 == 0 }

// swap exchanges a cargo along a dimension.
func (c cube) swap(r *Round, dimension int, cargo Cargo) {
	partner := c.at(c.corner ^ 1<<dimension)
	c.send(r, partner, cargo)
	c.receive(r, partner)
}

// hand passes a cargo within a pair: towards the member at the corner, or back.
func (c cube) hand(r *Round, inwards bool, cargo Cargo) {
	switch {
	case !c.isPaired():
	case c.sitsOut() == inwards:
		c.sendAndWait(r, c.me^1, cargo)
	default:
		c.receive(r, c.me^1)
	}
}

// fill has the corners take so many steps between the handing over and the handing back.
func (c cube) fill(round int, r *Round, steps int, over, back Cargo, step func(int)) {
	switch {
	case round == 0:
		c.hand(r, true, over)
	case round > steps:
		c.hand(r, false, back)
	case !c.sitsOut():
		step(round - 1)
	}
}

func (t team) allreduceByDoubling(bytes int64) Schedule {
	c := t.cube()
	return Schedule{c.dimensions + 2, func(round int, r *Round) {
		sum := Cargo{Bytes: bytes, Combines: true}
		c.fill(round, r, c.dimensions, sum, Cargo{Bytes: bytes}, func(step int) { c.swap(r, step, sum) })
	}}
}

// block returns the parts of the 2^dimension corners among which one lies.
func (c cube) block(b buffer, corner, dimension int) Cargo {
	first := corner >> dimension << dimension
	return b.load(c.firstOf(first), c.firstOf(first+1<<dimension)-c.firstOf(first))
}

func (t team) gatherByDoubling(b buffer) Schedule {
	c := t.cube()
	return Schedule{c.dimensions + 2, func(round int, r *Round) {
		c.fill(round, r, c.dimensions, b.load(t.me, 1), b.load(t.me, t.size-1), func(step int) { c.swap(r, step, c.block(b, c.corner, step)) })
	}}
}

func (t team) scatterByHalving(b buffer) Schedule {
	c := t.cube()
	return Schedule{c.dimensions + 2, func(round int, r *Round) {
		c.fill(round, r, c.dimensions, Cargo{Bytes: b.bytes}.combined(), b.load(t.ahead(-1), 1), func(step int) {
			dimension := c.dimensions - 1 - step
			c.swap(r, dimension, c.block(b, c.corner^1<<dimension, dimension).combined())
		})
	}}
}

// slice returns what a corner keeps of a vector once it has halved it along dimensions 0 to last. Near members thus
// swap the large halves, and far ones the small.
func (c cube) slice(bytes int64, corner, last int) Cargo {
	index := int(bits.Reverse64(uint64(corner)) >> (63 - last))
	count := 1 << (c.dimensions - 1 - last)
	return buffer{bytes: bytes, parts: 1 << c.dimensions}.load(index*count, count)
}

// halveThen takes a step of Rabenseifner's algorithm, which halves the vector and then gathers it again.
func (c cube) halveThen(r *Round, step int, bytes int64, gather func(dimension int, kept Cargo)) {
	if step < c.dimensions {
		c.swap(r, step, c.slice(bytes, c.corner^1<<step, step).combined())
	} else {
		dimension := 2*c.dimensions - 1 - step
		gather(dimension, c.slice(bytes, c.corner, dimension))
	}
}

func (t team) allreduceByHalving(bytes int64) Schedule {
	c, vector := t.cube(), Cargo{Bytes: bytes}
	return Schedule{2*c.dimensions + 2, func(round int, r *Round) {
		c.fill(round, r, 2*c.dimensions, vector.combined(), vector, func(step int) {
			c.halveThen(r, step, bytes, func(dimension int, kept Cargo) { c.swap(r, dimension, kept) })
		})
	}}
}

func (t team) reduceByHalving(root int, bytes int64) Schedule {
	c, vector := t.cube(), Cargo{Bytes: bytes}
	goal, rounds := c.cornerOf(root), 2*c.dimensions+1
	if c.corner == goal && c.at(goal) != root {
		rounds++ // The root sits out, and needs the result handed back.
	}
	return Schedule{rounds, func(round int, r *Round) {
		c.fill(round, r, 2*c.dimensions, vector.combined(), vector, func(step int) {
			c.halveThen(r, step, bytes, func(dimension int, kept Cargo) {
				switch partner := c.at(c.corner ^ 1<<dimension); (c.corner ^ goal) >> dimension {
				case 0:
					c.receive(r, partner)
				case 1:
					c.send(r, partner, kept)
				}
			})
		})
	}}
}
