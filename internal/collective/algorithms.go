package collective

import (
	"math/bits"

	"github.com/cutthrough-sim/cutthrough/internal/model"
)

const (
	linear = "linear"
	ring   = "ring"
)

type member struct{ rank, ranks int }

// A sizer gives the bytes of a message, from a rank or a number of ranks.
type sizer func(int) int64

// ahead returns the rank so many places round the ring, in either direction.
func (m member) ahead(places int) int { return ((m.rank+places)%m.ranks + m.ranks) % m.ranks }

// doublings returns how often 1 must double to reach the number of ranks.
func (m member) doublings() int { return bits.Len(uint(m.ranks - 1)) }

func (m member) barrier(algorithm string) Schedule {
	nothing := func(int) int64 { return 0 }
	switch algorithm {
	case linear:
		return m.toRoot(linear, 0, nothing).then(m.fromRoot(linear, 0, nothing))
	case "recursive-doubling":
		return m.recursiveDoubling(0)
	}
	return Schedule{m.doublings(), func(round int, r *Round) {
		r.send(m.ahead(1<<round), 0)
		r.receive(m.ahead(-1 << round))
	}}
}

// fromRoot sends down a tree. A message's size depends on how many ranks it serves.
func (m member) fromRoot(algorithm string, root int, forSubtree sizer) Schedule {
	if algorithm == linear {
		return m.linearFromRoot(root, func(int) int64 { return forSubtree(1) })
	}
	place := m.ahead(-root)
	return Schedule{m.doublings(), func(round int, r *Round) {
		switch stride := 1 << (m.doublings() - 1 - round); {
		case place%(2*stride) == stride:
			r.receive(m.ahead(-stride))
		case place%(2*stride) == 0 && place+stride < m.ranks:
			r.send(m.ahead(stride), forSubtree(min(stride, m.ranks-place-stride)))
		}
	}}
}

func (m member) linearFromRoot(root int, forRank sizer) Schedule {
	return Schedule{1, func(_ int, r *Round) {
		if m.rank != root {
			r.receive(root)
			return
		}
		for places := 1; places < m.ranks; places++ {
			r.send(m.ahead(places), forRank(m.ahead(places)))
		}
	}}
}

// toRoot is fromRoot in reverse.
func (m member) toRoot(algorithm string, root int, forSubtree sizer) Schedule {
	if algorithm == linear {
		return Schedule{1, func(_ int, r *Round) {
			if m.rank != root {
				r.send(root, forSubtree(1))
				return
			}
			for places := 1; places < m.ranks; places++ {
				r.receive(m.ahead(places))
			}
		}}
	}
	place := m.ahead(-root)
	return Schedule{m.doublings(), func(round int, r *Round) {
		switch stride := 1 << round; {
		case place%(2*stride) == stride:
			r.send(m.ahead(-stride), forSubtree(min(stride, m.ranks-place)))
		case place%(2*stride) == 0 && place+stride < m.ranks:
			r.receive(m.ahead(stride))
		}
	}}
}

func (m member) allreduce(algorithms *model.Collectives, bytes int64) Schedule {
	switch algorithms.Allreduce {
	case ring:
		share := func(of int) int64 { return (bytes + int64(m.ranks-1-of)) / int64(m.ranks) }
		return m.circulate(1, share).then(m.circulate(0, share))
	case "reduce-bcast":
		whole := func(int) int64 { return bytes }
		return m.toRoot(algorithms.Reduce, 0, whole).then(m.fromRoot(algorithms.Bcast, 0, whole))
	}
	return m.recursiveDoubling(bytes)
}

// recursiveDoubling pairs ranks by each bit in turn. With so many ranks beyond a power of two, as many even ranks
// first hand over to their odd neighbours, and get the result back at the end.
func (m member) recursiveDoubling(bytes int64) Schedule {
	levels := bits.Len(uint(m.ranks)) - 1
	extra := m.ranks - 1<<levels
	paired, sitsOut := m.rank < 2*extra, m.rank < 2*extra && m.rank%2 == 0
	place := max(m.rank/2, m.rank-extra)
	return Schedule{levels + 2, func(round int, r *Round) {
		switch handsOver := round == 0; {
		case round > 0 && round <= levels:
			if other := place ^ 1<<(round-1); !sitsOut {
				partner := min(2*other+1, other+extra)
				r.send(partner, bytes)
				r.receive(partner)
			}
		case paired && sitsOut == handsOver:
			r.send(m.rank^1, bytes)
		case paired:
			r.receive(m.rank ^ 1)
		}
	}}
}

func (m member) reduceScatter(algorithms *model.Collectives, share sizer) Schedule {
	switch algorithms.ReduceScatter {
	case ring:
		return m.circulate(1, share)
	case "reduce-scatterv":
		var total int64
		for rank := range m.ranks {
			total += share(rank)
		}
		return m.toRoot(algorithms.Reduce, 0, func(int) int64 { return total }).then(m.linearFromRoot(0, share))
	}
	return m.exchange(algorithms.ReduceScatter, share)
}

func (m member) scan(algorithm string, bytes int64) Schedule {
	if algorithm == linear {
		return Schedule{2, func(round int, r *Round) {
			if round == 0 && m.rank > 0 {
				r.receive(m.rank - 1)
			} else if round == 1 && m.rank+1 < m.ranks {
				r.send(m.rank+1, bytes)
			}
		}}
	}
	return Schedule{m.doublings(), func(round int, r *Round) {
		if m.rank+1<<round < m.ranks {
			r.send(m.rank+1<<round, bytes)
		}
		if m.rank >= 1<<round {
			r.receive(m.rank - 1<<round)
		}
	}}
}

func (m member) allgather(algorithm string, share sizer) Schedule {
	if algorithm == ring {
		return m.circulate(0, share)
	}
	return m.exchange(algorithm, func(int) int64 { return share(m.rank) })
}

// circulate passes shares to the next rank, beginning with that of the rank so many places behind.
func (m member) circulate(behind int, share sizer) Schedule {
	return Schedule{m.ranks - 1, func(round int, r *Round) {
		r.send(m.ahead(1), share(m.ahead(-behind-round)))
		r.receive(m.ahead(-1))
	}}
}

// exchange sends to every other rank: all at once if linear, else one place further in each round.
func (m member) exchange(algorithm string, forRank sizer) Schedule {
	shift := func(round int, r *Round) {
		r.send(m.ahead(round+1), forRank(m.ahead(round+1)))
		r.receive(m.ahead(-round - 1))
	}
	if algorithm != linear {
		return Schedule{m.ranks - 1, shift}
	}
	return Schedule{1, func(_ int, r *Round) {
		for round := range m.ranks - 1 {
			shift(round, r)
		}
	}}
}
