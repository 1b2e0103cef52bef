package collective

import "github.com/cutthrough-sim/cutthrough/internal/mpi/collective"

// Payload returns the bytes that all the calls deliver or combine, whatever their algorithm sends to do so.
func (s *Spec) Payload() float64 {
	ranks := float64(s.Size())
	bytes := float64(s.call.Bytes) * ranks * float64(s.Iterations)
	if op := s.call.Op; op == collective.Alltoall || op == collective.Allgather || op == collective.ReduceScatter {
		return bytes * ranks
	}
	return bytes
}
