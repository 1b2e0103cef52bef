// Package parallel spreads independent simulations over the cores.
package parallel

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Each does so many jobs. The first error ends the others' context, and is returned. Progress, unless it is nil, hears the
// share that is done, one call at a time.
func Each(ctx context.Context, count int, progress func(done float64), job func(ctx context.Context, i int) error) error {
	var lock sync.Mutex
	done := 0
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			if err := job(ctx, i); err != nil || progress == nil {
				return err
			}
			lock.Lock()
			defer lock.Unlock()
			done++
			progress(float64(done) / float64(count))
			return nil
		})
	}
	return group.Wait()
}
