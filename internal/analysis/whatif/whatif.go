// Package whatif reruns a model with one change at a time, and ranks the changes by the time that they save.
package whatif

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/parallel"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

// otherSeeds is how many further seeds show the spread of a random run.
const otherSeeds = 3

// A Study is every change's outcome, best first.
type Study struct {
	// Measure is time_s; or mean_latency_s for traffic, whose length is fixed.
	Measure string  `json:"measure"`
	Base    float64 `json:"base_s"`
	// Spread is the range of the measure over four seeds.
	Spread   float64  `json:"spread_s"`
	Remedies []Remedy `json:"remedies"`
}

type Remedy struct {
	Change string `json:"change"`
	// Set holds the settings that reproduce it, after those of the run.
	Set   []string `json:"set"`
	Value float64  `json:"value_s"`
	Saved float64  `json:"saved_s"`
	// WithinSpread is set if another seed could have made as much difference.
	WithinSpread bool `json:"within_spread"`
	// Failure says why it has no value.
	Failure string `json:"failure,omitempty"`

	isRandom bool
}

// Run tries the remedies that suit a model. The base result is its traced run, and hotPort its worst port or -1.
// Progress is called with the share of the reruns that are done.
func Run(ctx context.Context, s *simulation.Simulation, base *simulation.Result, hotPort int32, progress func(done float64)) (*Study, error) {
	study := &Study{Measure: s.Measure(), Base: s.Value(base), Remedies: propose(s, hotPort, base.Used)}
	spreads := make([]float64, len(study.Remedies))
	err := parallel.Each(ctx, 1+len(study.Remedies), progress, func(ctx context.Context, i int) error {
		if i == 0 {
			study.Spread = seedSpread(ctx, s, nil, study.Base)
		} else {
			spreads[i-1] = study.try(ctx, s, &study.Remedies[i-1])
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, fmt.Errorf("interrupted while trying changes: %w", err)
	}
	for i := range study.Remedies {
		r := &study.Remedies[i]
		r.WithinSpread = r.Saved != 0 && math.Abs(r.Saved) <= max(study.Spread, spreads[i])
	}
	slices.SortStableFunc(study.Remedies, func(a, b Remedy) int {
		return cmp.Or(cmp.Compare(min(len(a.Failure), 1), min(len(b.Failure), 1)), cmp.Compare(b.Saved, a.Saved))
	})
	return study, nil
}

// try fills in a remedy, and returns any spread between seeds that it brings itself.
func (st *Study) try(ctx context.Context, s *simulation.Simulation, r *Remedy) (spread float64) {
	value, err := measure(ctx, s, r.Set)
	if err != nil {
		r.Failure, _, _ = strings.Cut(err.Error(), "\n")
		return 0
	}
	r.Value, r.Saved = value, st.Base-value
	if r.isRandom {
		return seedSpread(ctx, s, r.Set, value)
	}
	return 0
}

func measure(ctx context.Context, s *simulation.Simulation, settings []string) (float64, error) {
	changed, err := s.With(ctx, settings)
	if err != nil {
		return 0, err
	}
	if changed.Fabric.Routing != s.Fabric.Routing && changed.Prove().Cycle != nil {
		return 0, errors.New("the new routes can deadlock")
	}
	result, err := changed.Run(ctx, nil, nil)
	if err != nil {
		return 0, err
	}
	return s.Value(result), nil
}

// seedSpread returns the range of the measure over seeds. It stops after one if that changes nothing.
func seedSpread(ctx context.Context, s *simulation.Simulation, settings []string, first float64) float64 {
	least, most := first, first
	for i := int64(1); i <= otherSeeds && (i == 1 || least != most); i++ {
		if value, err := measure(ctx, s, append(slices.Clip(settings), fmt.Sprintf("seed=%d", s.Model.Seed^i))); err == nil {
			least, most = min(least, value), max(most, value)
		}
	}
	return most - least
}
