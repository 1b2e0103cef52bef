// Package parallel spreads independent simulations over the cores.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Each runs count jobs, and returns the error of the lowest-numbered job that fails, so that timing does not choose the error.
// An error ends the context of the jobs after it. Progress, unless it is nil, is called with the share that is done, never concurrently.
func Each(ctx context.Context, count int, progress func(done float64), job func(ctx context.Context, i int) error) error {
	var lock sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	errs, running := make([]error, count), map[int]context.CancelFunc{}
	done, hasFailed := 0, false
	for i := range count {
		own, cancel := context.WithCancel(ctx)
		lock.Lock()
		running[i] = cancel
		if hasFailed {
			lock.Unlock()
			cancel()
			break
		}
		lock.Unlock()
		group.Go(func() error {
			defer cancel()
			errs[i] = job(own, i)
			lock.Lock()
			defer lock.Unlock()
			delete(running, i)
			if errs[i] != nil {
				hasFailed = true
				for later, cancel := range running {
					if later > i {
						cancel()
					}
				}
			} else if progress != nil {
				done++
				progress(float64(done) / float64(count))
			}
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.
	return cmp.Or(errs...)
}
