package simulation

import (
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// A Job is one of several that ran side by side.
type Job struct {
	Name string
	// Seconds is its time among the others, and Alone that on the same hosts of an otherwise idle machine.
	Seconds, Alone float64
	// Bytes holds what it sends through each port when alone.
	Bytes map[int32]int64
}

func (j Job) Slowdown() float64 {
	if j.Alone == 0 {
		return 1
	}
	return j.Seconds / j.Alone
}

// runJobsAlone runs each of several jobs alone, to find how much the others slow it.
func (s *Simulation) runJobsAlone(ctx context.Context, shared *Result) error {
	for _, part := range workload.Parts(s.Workload) {
		alone := *s
		alone.Workload = part.MPI
		result, err := alone.Run(ctx, nil, nil)
		if err != nil {
			return err
		}
		job := Job{part.Name, shared.Metrics[part.Name+".time_s"], result.Time.Seconds(), map[int32]int64{}}
		for port, carried := range result.Meter {
			if carried.Bytes > 0 {
				job.Bytes[int32(port)] = carried.Bytes
			}
		}
		shared.Jobs = append(shared.Jobs, job)
		shared.Metrics[job.Name+".alone_s"], shared.Metrics[job.Name+".slowdown"] = job.Alone, job.Slowdown()
		shared.Metrics["max_slowdown"] = max(shared.Metrics["max_slowdown"], job.Slowdown())
	}
	return nil
}
