package simulation

import (
	"github.com/cutthrough-sim/cutthrough/internal/workload/bench/collective"
	"github.com/cutthrough-sim/cutthrough/internal/workload/bench/pingpong"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dataflow/pipeline"
	"github.com/cutthrough-sim/cutthrough/internal/workload/nbody"
	"github.com/cutthrough-sim/cutthrough/internal/workload/skeleton/cg"
)

// Work is the size of the problem that a run solved, by which runs of different problems can be compared.
// It leaves out what an algorithm adds, so that a wasteful one gets no credit. It is zero where it is not known.
type Work struct {
	Amount float64 `json:"amount"`
	// Unit is flop, byte, block or pair.
	Unit string `json:"unit"`
}

// Work returns the work of a finished run.
func (s *Simulation) Work(result *Result) Work {
	work := Work{result.Bill.FlopRate * result.Time.Seconds(), "flop"}
	switch w := s.Workload.(type) {
	case *pingpong.Spec:
		work = Work{float64(result.Bytes), "byte"}
	case *collective.Spec:
		work = Work{w.Payload(), "byte"}
	case *pipeline.Spec:
		work = Work{float64(w.Blocks), "block"}
	case *cg.Spec:
		work.Amount *= w.UsefulShare()
	case *nbody.Spec:
		work = Work{w.Pairs(), "pair"}
	}
	if work.Amount == 0 {
		return Work{}
	}
	return work
}
