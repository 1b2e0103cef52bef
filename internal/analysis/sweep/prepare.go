package sweep

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/space"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/sweep/worker"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/simulation/loader"
)

const (
	// mostLoaded bounds the points that are loaded in search of one that is valid.
	mostLoaded = 1000
	// loadLimit ends the loading of a large model, whose keys have been read by then.
	loadLimit = 5 * time.Second
)

// prepare builds the space, and refuses what is wrong with the sweep as a whole.
func (s *sweeper) prepare(ctx context.Context, pool worker.Pool) (err error) {
	outline := loader.Outline(new(fileio.DepTracker).Watch(ctx), s.Base.Inputs) // A ledger keeps it from waiting on a pipe.
	if s.space, err = space.New(s.Base, outline.Get("params").Keys(), s.Vary); err != nil {
		return err
	}
	for _, key := range s.space.Keys {
		if slices.Contains(ownColumns(), key.Name) {
			return diag.Errorf("the table has its own column %s", key.Name).Hint("write --vary params.%s=...", key.Name)
		}
		if topology := outline.Get("machine", "topology"); topology != nil && s.space.Precedes(key) {
			return topology.Pos.Errorf("this topology would replace that of every machine that is varied").
				Hint("leave this input out, or put the INPUT '{machine}' after it")
		}
	}
	s.progress.Total = s.space.Sizes().Count(mostPoints)
	if s.Search == nil && s.progress.Total > mostPoints {
		return diag.Errorf("the sweep passes the limit of %s", units.Count(mostPoints, "point")).Hint("vary less, or search with --minimise")
	}
	if s.Slurm != nil {
		if err := s.Slurm.Check(ctx); err != nil {
			return err
		}
	}
	valid, err := s.loadOne(ctx, pool)
	if err != nil || s.Search == nil {
		return err
	}
	for _, column := range s.Search.Columns() {
		if s.space.Find(column) >= 0 {
			return diag.Errorf("%s is a key that is varied, and a search's goal and limits are results", column).
				Hint("choose its values with --vary, and name a result such as time_s, price_usd or metrics.NAME")
		}
	}
	if err := s.checkColumnsAhead(ctx, pool, valid); err != nil {
		return err
	}
	return s.prepareSearch(valid.Level)
}

// loadingPool returns a pool for jobs that only load, which it does in order.
func loadingPool(pool worker.Pool) worker.Pool {
	pool.Workers, pool.Time = 1, min(cmp.Or(pool.Time, loadLimit), loadLimit)
	return pool
}

var errLoaded = errors.New("one point has loaded")

// A loadedPoint has no choice if none has loaded in time.
type loadedPoint struct {
	worker.Loaded
	choice []int
}

// loadOne loads points until one is valid. A key may suit only some machines or workloads,
// so it is misspelt only if none is. Points that are all invalid for their values become rows like any others.
func (s *sweeper) loadOne(ctx context.Context, pool worker.Pool) (valid loadedPoint, _ error) {
	sizes, random := s.space.Sizes(), sim.NewRandom(1, "sweep")
	count := sizes.Count(mostLoaded)
	choices := sizes.First(min(count, mostLoaded))
	jobs := make([]worker.Job, len(choices))
	for i := range choices {
		if count > mostLoaded && i > 0 {
			choices[i] = sizes.Draw(&random)
		}
		jobs[i] = worker.Job{Run: s.space.Run(choices[i]), LoadOnly: true}
	}
	var faults []worker.Outcome
	err := loadingPool(pool).Each(ctx, jobs, func(i int, outcome worker.Outcome) error {
		for path := range outcome.Read {
			_, _ = fileio.Stat(ctx, path) // So the context's guard hears of what the worker has read.
		}
		if outcome.Status == worker.OK {
			valid = loadedPoint{outcome.Loaded(), choices[i]}
		}
		if outcome.Status != worker.Invalid {
			return errLoaded
		}
		faults = append(faults, outcome)
		return nil
	})
	if err == errLoaded {
		return valid, ctx.Err()
	} else if err != nil {
		return valid, err
	}
	isVaried := func(fault worker.Outcome) bool {
		return fault.Setting != "" && !slices.Contains(s.Base.Set, fault.Setting)
	}
	if i := slices.IndexFunc(faults, func(fault worker.Outcome) bool { return fault.InKey }); i >= 0 {
		if isVaried(faults[i]) {
			return valid, refusal("--vary" + strings.TrimPrefix(faults[i].Error, "--set"))
		}
		return valid, refusal(faults[i].Error)
	}
	if !slices.ContainsFunc(faults, func(fault worker.Outcome) bool { return isVaried(fault) || fault.Error != faults[0].Error }) {
		return valid, refusal(faults[0].Error)
	}
	return valid, nil
}

// A refusal is a worker's error about the inputs.
type refusal string

func (r refusal) Error() string        { return string(r) }
func (r refusal) Is(target error) bool { return target == diag.ErrInput }
