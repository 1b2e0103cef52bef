// Package seeds runs a model with several seeds, to show how much of its result is chance.
package seeds

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/parallel"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

type Study struct {
	Count int `json:"count"`
	// Varies is set if any figure depends on the seed.
	Varies bool `json:"varies"`
	// Figures has time_s and each metric.
	Figures map[string]Figure `json:"figures"`
}

type Figure struct {
	Mean float64 `json:"mean"`
	// Deviation is the standard deviation of the sample.
	Deviation float64 `json:"deviation"`
	Least     float64 `json:"least"`
	Most      float64 `json:"most"`
	// Values are in the order of the seeds.
	Values []float64 `json:"values"`
}

// Run repeats a first run with the following seeds, until there are count runs. It calls progress with the share that is done.
func Run(ctx context.Context, s *simulation.Simulation, first *simulation.Result, count int, progress func(done float64)) (*Study, error) {
	values := map[string][]float64{"time_s": make([]float64, count)}
	for name := range first.Metrics {
		values[name] = make([]float64, count)
	}
	keep := func(i int, result *simulation.Result) {
		for name := range values {
			values[name][i] = result.Metrics[name]
		}
		values["time_s"][i] = result.Time.Seconds()
	}
	keep(0, first)
	err := parallel.Each(ctx, count-1, progress, func(ctx context.Context, i int) error {
		seed := (s.Model.Seed + int64(i+1)) & math.MaxInt64
		result, err := s.RunWith(ctx, fmt.Sprint("seed=", seed))
		if err != nil {
			return fmt.Errorf("with seed %d: %w", seed, err)
		}
		keep(i+1, result)
		return nil
	})
	if err != nil {
		return nil, err
	}
	study := &Study{Count: count, Figures: map[string]Figure{}}
	for name, sample := range values {
		f := summarise(sample)
		study.Figures[name] = f
		study.Varies = study.Varies || f.Least != f.Most
	}
	return study, nil
}

// summarise works from the least value, so that equal values have a deviation of exactly 0.
func summarise(values []float64) Figure {
	f, count := Figure{Least: slices.Min(values), Most: slices.Max(values), Values: values}, float64(len(values))
	var excess, squares float64
	for _, value := range values {
		excess += value - f.Least
	}
	f.Mean = f.Least + excess/count
	for _, value := range values {
		squares += float64((value - f.Mean) * (value - f.Mean))
	}
	f.Deviation = math.Sqrt(squares / (count - 1))
	return f
}
