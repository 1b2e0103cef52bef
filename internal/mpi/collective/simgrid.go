package collective

import "github.com/cutthrough-sim/cutthrough/internal/model"

// likeSimGrid stands for SimGrid's own allreduce and reduce-scatter. Their steps are fixed, whatever algorithms are
// named for reduce and bcast.
const likeSimGrid = "simgrid"

// simGrid follows the default selector of SimGrid 3.32.
func simGrid(op Op, size int64, ranks int) string {
	switch op {
	case Bcast:
		return binomial
	case Allreduce, ReduceScatter:
		return likeSimGrid
	case Scan, Exscan:
		return direct
	case Alltoall:
		return simGridAlltoall(size, ranks)
	}
	return linear
}

// simGridAlltoall follows SimGrid's copy of Open MPI's table.
func simGridAlltoall(size int64, ranks int) string {
	switch {
	case ranks >= 16 && ranks < 32 && size < 4:
		return linear
	case size < threshold(ranks, 2*kib, band{16, 0}, band{64, 512}, band{512, kib}, band{2048, 512}, band{4096, kib}):
		return bruck
	case ranks < 8 && size >= 512*kib && size < mib,
		size >= threshold(ranks, never, band{64, never}, band{256, 256 * kib}, band{512, 32 * kib}, band{1024, 256 * kib}):
		return pairwiseXOR
	}
	return allAtOnce(ranks)
}

// mostDoubled is the largest vector that SimGrid scatters by doubling. SimGrid counts elements, which are taken to be doubles.
const mostDoubled = 512 * kib * model.WordBytes

func (t team) reduceScatterLikeSimGrid(b buffer) Schedule {
	switch {
	case b.isEven():
		return t.toRoot(linear, 0, whole(b.bytes).combined()).then(t.fromRoot(linear, 0, b.payload))
	case b.bytes > mostDoubled:
		return t.exchange(pairwise, payloadFunc(b.payload).combined())
	}
	var all Schedule
	for dimension := range t.log2Size() {
		all = all.then(t.swapOthersParts(b, dimension))
	}
	return all
}

// swapOthersParts is a step of a reduce-scatter by recursive doubling. Blocks of 2^dimension members pair off, and each member
// sends its partner all parts but those of its own block. Where a block is short, the members of the other block that
// have partners pass on what they got to those that have none. Cost of all steps: lg p α + (lg p - (p-1)/p) n(β + γ).
func (t team) swapOthersParts(b buffer, dimension int) Schedule {
	width := 1 << dimension
	partner := t.me ^ width
	allBut := func(member int) Payload {
		first := member / width * width
		return Payload{Bytes: b.bytes - b.payload(first, min(width, t.size-first)).Bytes, Combines: true}
	}
	withPartners := t.size - t.me/(2*width)*(2*width) - width
	return Schedule{1 + dimension, func(round int, r *Round) {
		if round == 0 {
			if partner < t.size {
				t.send(r, partner, allBut(t.me))
				t.receive(r, partner)
			}
			return
		}
		stride := width >> round
		place := t.me % (2 * stride)
		switch {
		case partner < t.me || place%stride >= withPartners || place%stride+stride < withPartners:
		case place < stride:
			t.sendAndWait(r, t.me+stride, allBut(partner))
		default:
			t.receive(r, t.me-stride)
		}
	}}
}
