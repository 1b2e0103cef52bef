package worker

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Tries is how often a job is started before it counts as lost.
const Tries = 3

// Limits bound a point. Zero means no time limit, and the default memory budget.
type Limits struct {
	Time time.Duration `json:"time_ns"`
	// Memory is for all workers together.
	Memory int64 `json:"memory_bytes"`
}

// A Pool runs jobs in at most Workers processes, which use one core each.
type Pool struct {
	Program Program
	Workers int
	Limits
}

// Budget returns the memory that the workers share.
func (p Pool) Budget() int64 {
	if p.Memory == 0 {
		return defaultBudget()
	}
	return p.Memory
}

// Each runs jobs, and gives each outcome to done, from several goroutines. The first error stops the rest.
//
// The workers get equal shares of the memory. Jobs that need more are run again afterwards by half as many workers,
// until one has it all.
func (p Pool) Each(ctx context.Context, jobs []Job, done func(i int, outcome Outcome) error) error {
	left, budget := make([]int, len(jobs)), p.Budget()
	for i := range left {
		left[i] = i
	}
	for workers := min(p.Workers, int(budget/LeastMemory)); len(left) > 0; workers /= 2 {
		workers = max(min(workers, len(left)), 1)
		var lock sync.Mutex
		var larger []int
		err := p.round(ctx, workers, budget/int64(workers), jobs, left, func(i int, outcome Outcome) error {
			if outcome.Status != Memory || workers == 1 {
				return done(i, outcome)
			}
			lock.Lock()
			defer lock.Unlock()
			larger = append(larger, i)
			return nil
		})
		if err != nil {
			return err
		}
		left = slices.Sorted(slices.Values(larger))
	}
	return nil
}

func (p Pool) round(ctx context.Context, workers int, share int64, jobs []Job, chosen []int, done func(int, Outcome) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range workers {
		group.Go(func() error {
			s := slot{Pool: p, share: share}
			defer s.stopWorker()
			for n := int(taken.Add(1)); n <= len(chosen); n = int(taken.Add(1)) {
				outcome, err := s.do(ctx, jobs[chosen[n-1]])
				if err == nil {
					err = done(chosen[n-1], outcome)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// A slot holds one worker, and a new one when that has ended.
type slot struct {
	Pool
	share  int64
	worker *process
}

func (s *slot) do(ctx context.Context, job Job) (outcome Outcome, err error) {
	for range Tries {
		if s.worker == nil {
			started, err := s.Program.start(ctx, s.share)
			if err != nil {
				return outcome, cmp.Or(ctx.Err(), err)
			}
			s.worker = started
		}
		var isAlive bool
		outcome, isAlive = s.worker.do(job, s.Time)
		if !isAlive {
			s.worker = nil
		}
		if outcome.Status != Lost {
			return outcome, nil
		}
	}
	return outcome, ctx.Err()
}

func (s *slot) stopWorker() {
	if s.worker != nil {
		s.worker.stop()
	}
}
