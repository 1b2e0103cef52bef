package collective

import "math/bits"

// A hypercube is the largest power of two of a team's members, each at a vertex. With extra members beyond it, as many even
// members first fold their data into their odd neighbours, and get the result at the end. The costs below assume no extra.
type hypercube struct {
	team
	dimensions, extra, vertex int
}

func (t team) hypercube() hypercube {
	dimensions := bits.Len(uint(t.size)) - 1
	c := hypercube{team: t, dimensions: dimensions, extra: t.size - 1<<dimensions}
	c.vertex = c.vertexOf(t.me)
	return c
}

func (c hypercube) vertexOf(member int) int { return max(member/2, member-c.extra) }
func (c hypercube) at(vertex int) int       { return min(2*vertex+1, vertex+c.extra) }

// firstOf returns the first of the members that a vertex stands for.
func (c hypercube) firstOf(vertex int) int { return min(2*vertex, vertex+c.extra) }

func (c hypercube) isPaired() bool { return c.me < 2*c.extra }
func (c hypercube) isFolded() bool { return c.isPaired() && c.me%2 == 0 }

// swap exchanges a payload along a dimension.
func (c hypercube) swap(r *Round, dimension int, payload Payload) {
	partner := c.at(c.vertex ^ 1<<dimension)
	c.send(r, partner, payload)
	c.receive(r, partner)
}

// fold passes a payload within a pair: towards the member at the vertex, or back.
func (c hypercube) fold(r *Round, inwards bool, payload Payload) {
	switch {
	case !c.isPaired():
	case c.isFolded() == inwards:
		c.sendAndWait(r, c.me^1, payload)
	default:
		c.receive(r, c.me^1)
	}
}

// fill has the vertices take so many steps between folding in and folding out.
func (c hypercube) fill(round int, r *Round, steps int, over, back Payload, step func(int)) {
	switch {
	case round == 0:
		c.fold(r, true, over)
	case round > steps:
		c.fold(r, false, back)
	case !c.isFolded():
		step(round - 1)
	}
}

// allreduceByDoubling is recursive doubling. Cost: lg p (α + nβ + nγ).
func (t team) allreduceByDoubling(bytes int64) Schedule {
	c := t.hypercube()
	return Schedule{c.dimensions + 2, func(round int, r *Round) {
		sum := Payload{Bytes: bytes, Combines: true}
		c.fill(round, r, c.dimensions, sum, Payload{Bytes: bytes}, func(step int) { c.swap(r, step, sum) })
	}}
}

// block returns the parts of the 2^dimension vertices among which one lies.
func (c hypercube) block(b buffer, vertex, dimension int) Payload {
	first := vertex >> dimension << dimension
	return b.payload(c.firstOf(first), c.firstOf(first+1<<dimension)-c.firstOf(first))
}

// allgatherByDoubling is recursive doubling. Cost: lg p α + (p-1)/p nβ.
func (t team) allgatherByDoubling(b buffer) Schedule {
	c := t.hypercube()
	return Schedule{c.dimensions + 2, func(round int, r *Round) {
		c.fill(round, r, c.dimensions, b.payload(t.me, 1), b.payload(t.me, t.size-1), func(step int) { c.swap(r, step, c.block(b, c.vertex, step)) })
	}}
}

// reduceScatterByHalving is recursive halving. Cost: lg p α + (p-1)/p n(β + γ).
func (t team) reduceScatterByHalving(b buffer) Schedule {
	c := t.hypercube()
	return Schedule{c.dimensions + 2, func(round int, r *Round) {
		c.fill(round, r, c.dimensions, Payload{Bytes: b.bytes}.combined(), b.payload(t.ahead(-1), 1), func(step int) {
			dimension := c.dimensions - 1 - step
			c.swap(r, dimension, c.block(b, c.vertex^1<<dimension, dimension).combined())
		})
	}}
}

// slice returns what a vertex keeps of a vector once it has halved it along dimensions 0 to last. Near members thus
// swap the large halves, and far ones the small.
func (c hypercube) slice(bytes int64, vertex, last int) Payload {
	index := int(bits.Reverse64(uint64(vertex)) >> (63 - last))
	count := 1 << (c.dimensions - 1 - last)
	return buffer{bytes: bytes, parts: 1 << c.dimensions}.payload(index*count, count)
}

// halveThen takes a step of Rabenseifner's algorithm ("Optimization of collective reduction operations", ICCS 2004): a
// reduce-scatter by recursive halving, and then a gather or an allgather. Cost: 2 lg p α + (p-1)/p n(2β + γ).
func (c hypercube) halveThen(r *Round, step int, bytes int64, gather func(dimension int, kept Payload)) {
	if step < c.dimensions {
		c.swap(r, step, c.slice(bytes, c.vertex^1<<step, step).combined())
	} else {
		dimension := 2*c.dimensions - 1 - step
		gather(dimension, c.slice(bytes, c.vertex, dimension))
	}
}

func (t team) allreduceByHalving(bytes int64) Schedule {
	c, vector := t.hypercube(), Payload{Bytes: bytes}
	return Schedule{2*c.dimensions + 2, func(round int, r *Round) {
		c.fill(round, r, 2*c.dimensions, vector.combined(), vector, func(step int) {
			c.halveThen(r, step, bytes, func(dimension int, kept Payload) { c.swap(r, dimension, kept) })
		})
	}}
}

func (t team) reduceByHalving(root int, bytes int64) Schedule {
	c, vector := t.hypercube(), Payload{Bytes: bytes}
	goal, rounds := c.vertexOf(root), 2*c.dimensions+1
	if c.vertex == goal && c.at(goal) != root {
		rounds++ // The root sits out, and needs the result handed back.
	}
	return Schedule{rounds, func(round int, r *Round) {
		c.fill(round, r, 2*c.dimensions, vector.combined(), vector, func(step int) {
			c.halveThen(r, step, bytes, func(dimension int, kept Payload) {
				switch partner := c.at(c.vertex ^ 1<<dimension); (c.vertex ^ goal) >> dimension {
				case 0:
					c.receive(r, partner)
				case 1:
					c.send(r, partner, kept)
				}
			})
		})
	}}
}
