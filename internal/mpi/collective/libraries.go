package collective

import (
	"math/bits"

	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A library chooses a collective's algorithm for so many ranks. The size is that of the vector in a bcast, a reduction or
// a scan, and otherwise that of one rank's part.
type library func(op Op, size int64, ranks int) string

var libraries = map[string]library{model.OpenMPI: openMPI, model.MPICH: mpich, model.SimGrid: simGrid}

const (
	kib = 1 << 10
	mib = 1 << 20
	// never is a size that no call reaches.
	never = 1 << 62
)

// A band gives a threshold for the communicators that have fewer than so many ranks.
type band struct {
	ranks int
	size  int64
}

// threshold returns the size of the first band that holds so many ranks, or else the one for all larger communicators.
func threshold(ranks int, beyond int64, bands ...band) int64 {
	for _, b := range bands {
		if ranks < b.ranks {
			return b.size
		}
	}
	return beyond
}

func isPowerOfTwo(ranks int) bool { return ranks&(ranks-1) == 0 }

// openMPI follows the fixed decisions of the tuned component of Open MPI 4.1 and 5.0, for commutative operations. It
// leaves out their narrow exceptions, and takes a binomial tree for any tree that a bcast uses.
func openMPI(op Op, size int64, ranks int) string {
	switch op {
	case Barrier:
		return openMPIBarrier(ranks)
	case Bcast:
		switch {
		case ranks >= 8 && ranks < 16 && size >= 32*kib:
			return linear
		case size >= threshold(ranks, 256*kib, band{16, never}, band{32, mib}, band{1024, never}, band{2048, 512 * kib}):
			return scatterAllgather
		}
	case Reduce:
		if size < threshold(ranks, 0, band{4, 0}, band{8, 4 * kib}, band{16, 8 * kib}, band{32, 4 * kib}) {
			return binary
		}
	case Allreduce:
		return openMPIAllreduce(size, ranks)
	case ReduceScatter:
		if size*int64(ranks) >= threshold(ranks, never, band{4, 0}, band{32, 256 * kib}, band{64, 512 * kib}) {
			return ring
		}
		return rabenseifner
	case Scan, Exscan:
		return linear
	case Scatter:
		if size >= threshold(ranks, 512, band{4, 0}, band{8, 8 * kib}, band{32, 16 * kib}) {
			return linear
		}
	case Allgather, Allgatherv:
		return openMPIAllgather(size, ranks)
	case Alltoall:
		switch {
		case size < threshold(ranks, 2*kib, band{16, 0}, band{64, 512}, band{512, kib}, band{2048, 512}, band{4096, kib}):
			return bruck
		case size >= threshold(ranks, 256*kib, band{256, 256 * kib}, band{512, 32 * kib}):
			// Below 64 ranks and from 1,024 the library posts all at once. At these sizes both ways fill real links, but
			// only pairwise does so through switches whose inputs block.
			return pairwise
		}
		return allAtOnce(ranks)
	case Alltoallv:
		if ranks < 4 || ranks >= 64 && ranks < 128 || ranks >= 256 && ranks < 1024 {
			return pairwise
		}
		return allAtOnce(ranks)
	}
	return binomial
}

// allAtOnce stands for posting every message of an alltoall together. On many ranks that would be more messages than
// the simulator's memory holds, so they go in batches, which keep the links as full.
func allAtOnce(ranks int) string {
	if ranks > 1024 {
		return batched
	}
	return linear
}

func openMPIBarrier(ranks int) string {
	switch {
	case ranks >= 4 && ranks < 8:
		return linear
	case ranks < 64:
		return recursiveDoubling
	case ranks >= 256 && ranks < 512, ranks >= 1024 && ranks < 4096:
		return binomial
	}
	return bruck
}

func openMPIAllreduce(size int64, ranks int) string {
	switch {
	case size >= threshold(ranks, 32*kib, band{4, 256 * kib}, band{16, 8 * kib}, band{32, 4 * kib}, band{64, 128}, band{256, 256 * kib}, band{512, 4 * kib}, band{4096, 16 * kib}):
		return rabenseifner
	case ranks < 4 && size >= 16*kib:
		return ring
	case size < threshold(ranks, 2*kib, band{128, 0}, band{256, 128 * kib}, band{512, 4 * kib}):
		return reduceBcast
	}
	return recursiveDoubling
}

func openMPIAllgather(size int64, ranks int) string {
	switch {
	case size >= threshold(ranks, never, band{32, never}, band{128, 64 * kib}, band{512, 128 * kib}):
		return ring
	case size >= threshold(ranks, 4*kib, band{32, never}, band{64, kib}, band{256, 512}, band{512, kib}, band{1024, 2 * kib}):
		return neighbourExchange
	case isPowerOfTwo(ranks):
		return recursiveDoubling
	}
	return bruck
}

// mpich follows the generic selection of MPICH 4, and takes a reduction's elements to be doubles.
func mpich(op Op, size int64, ranks int) string {
	total := size * int64(ranks)
	canHalve := size/model.WordBytes >= 1<<(bits.Len(uint(ranks))-1)
	switch op {
	case Barrier:
		return hierarchical
	case Bcast:
		switch {
		case size <= 12*kib || ranks < 8:
		case size <= 512*kib && isPowerOfTwo(ranks):
			return scatterAllgather
		default:
			return ring
		}
	case Reduce:
		if size > 2*kib && canHalve {
			return rabenseifner
		}
	case Allreduce:
		if size > 8 && canHalve {
			return rabenseifner
		}
		return recursiveDoubling
	case ReduceScatter:
		if total < 512*kib {
			return rabenseifner
		}
		return pairwise
	case Scan, Exscan:
		return recursiveDoubling
	case Allgather, Allgatherv:
		switch {
		case total < 512*kib && isPowerOfTwo(ranks):
			return recursiveDoubling
		case total < 80*kib:
			return bruck
		}
		return ring
	case Alltoall:
		switch {
		case size <= 256 && ranks >= 8:
			return bruck
		case size <= 32*kib:
			return batched
		}
		return pairwise
	case Alltoallv:
		return batched
	}
	return binomial
}
