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
	"sync"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/parallel"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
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
	// Network is set if the run's own level cannot judge the change. It is the level that did, at which the unchanged model
	// gives Base. Saved is from that.
	Network string  `json:"network,omitempty"`
	Base    float64 `json:"base_s,omitzero"`

	isRandom, needsPackets bool
}

// Run tries the remedies of a traced run's findings, and the others that suit its model. Progress is called with the share
// of the reruns that are done.
func Run(ctx context.Context, s *simulation.Simulation, run explain.Run, findings []workload.Finding, progress func(done float64)) (*Study, error) {
	study := &Study{Measure: s.Measure(), Base: s.Value(run.Result), Remedies: propose(s, run, findings)}
	withPackets := sync.OnceValues(func() (float64, error) { return measureWithPackets(ctx, s, run.Result) })
	spreads := make([]float64, len(study.Remedies))
	err := parallel.Each(ctx, 1+len(study.Remedies), progress, func(ctx context.Context, i int) error {
		if i == 0 {
			study.Spread = seedSpread(ctx, s, nil, study.Base)
			return ctx.Err()
		}
		r, base, err := &study.Remedies[i-1], study.Base, error(nil)
		if r.needsPackets && !s.MovesPackets() {
			if base, err = withPackets(); err == nil {
				r.Network, r.Base, r.Set = model.PacketLevel, base, append(r.Set, atPacketLevel)
			}
		}
		if err == nil {
			spreads[i-1], err = r.try(ctx, s, base)
		}
		if err != nil {
			r.Failure, _, _ = strings.Cut(err.Error(), "\n")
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
		return cmp.Or(cmp.Compare(min(len(a.Failure), 1), min(len(b.Failure), 1)), cmp.Compare(study.Share(b), study.Share(a)))
	})
	return study, nil
}

// Share returns what a remedy saves, as a share of the unchanged model's measure at the same level.
func (st *Study) Share(r Remedy) float64 { return workload.Ratio(r.Saved, cmp.Or(r.Base, st.Base)) }

const atPacketLevel = "network=" + model.PacketLevel

// measureWithPackets runs the unchanged model at the packet level, unless that would take over a few seconds.
func measureWithPackets(ctx context.Context, s *simulation.Simulation, base *simulation.Result) (float64, error) {
	const mostEvents = 20e6
	untried := "untried, since the " + s.Level.Name + " level cannot judge it, and the packet level "
	finer, err := s.With(ctx, []string{atPacketLevel})
	if err != nil {
		return 0, errors.New(untried + "refuses this model")
	}
	if events := finer.EstimateEvents(base); events > mostEvents {
		return 0, errors.New(untried + "would take about " + units.FormatNumber(events) + " events")
	}
	result, err := finer.Run(ctx, nil, nil)
	if err != nil {
		return 0, fmt.Errorf("%sgives no result: %w", untried, err)
	}
	const alike = 0.25
	ignored := slices.DeleteFunc(slices.Clone(result.Warnings.Ignored), func(key string) bool { return slices.Contains(base.Warnings.Ignored, key) })
	if len(ignored) > 0 && math.Abs(finer.Value(result)-s.Value(base)) > alike*s.Value(base) {
		return 0, errors.New(untried + "ignores " + diag.List(ignored, 3))
	}
	return finer.Value(result), nil
}

// try fills in a remedy, and returns any spread between seeds that it brings itself.
func (r *Remedy) try(ctx context.Context, s *simulation.Simulation, base float64) (spread float64, err error) {
	if r.Value, err = measure(ctx, s, r.Set); err != nil {
		return 0, err
	}
	r.Saved = base - r.Value
	if r.isRandom {
		spread = seedSpread(ctx, s, r.Set, r.Value)
	}
	return spread, nil
}

func measure(ctx context.Context, s *simulation.Simulation, settings []string) (float64, error) {
	result, err := s.TryWith(ctx, settings)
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
