package training

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

const (
	// Of the best estimates, at least fewestTrials are simulated, and up to mostTrials while the effort lasts.
	fewestTrials, mostTrials = 3, 12
	// trialEffort is in events, and effortPerGPU is what routing a GPU's flows counts as.
	trialEffort, effortPerGPU = 5_000_000, 100
)

// isOpen reports whether any key but dp, which follows from the others, is auto.
func (l Layout) isOpen() bool {
	l.DP = 1
	return l != l.orOnes() || l.Sharding == auto || l.Recompute == auto
}

// choices returns a key's own value or, if that is auto, those to search.
func choices[T comparable](own, open T, all ...T) []T {
	if own == open {
		return all
	}
	return []T{own}
}

// degrees yields each way to divide the GPUs that the stated keys allow.
func (s *Spec) degrees(yield func(Layout) bool) {
	const mostTensor, mostContext, leastTokens = 64, 64, 1024
	l, gpus := s.Layout, divisors(s.Size())
	upTo := func(most int) []int {
		return gpus[:max(len(slices.DeleteFunc(slices.Clone(gpus), func(d int) bool { return d > most })), 1)]
	}
	for _, l.TP = range choices(s.TP, 0, upTo(mostTensor)...) {
		for _, l.PP = range choices(s.PP, 0, upTo(s.Model.Layers)...) {
			for _, l.CP = range choices(s.CP, 0, upTo(min(mostContext, s.Sequence/leastTokens))...) {
				for _, l.EP = range choices(s.EP, 0, divisors(s.Model.Experts)...) {
					if s.Size()%l.replicaGPUs() == 0 && !yield(l) {
						return
					}
				}
			}
		}
	}
}

// interleavings lists the numbers of chunks that are worth trying: those that leave no chunk between the ends short of layers,
// or else the fewest for each number of layers in a chunk.
func (s *Spec) interleavings(pp int) []int {
	const mostChunks = 12
	all, layers := []int{1}, s.Model.Layers
	for v := 2; v <= mostChunks && pp > 1 && pp*v <= layers+2; v++ {
		if v*units.CeilDiv(layers, pp*v) <= units.CeilDiv(layers, pp) {
			all = append(all, v)
		}
	}
	return all
}

// candidates yields the layouts that suit the model, the batch and the GPUs, plainer ones first.
func (s *Spec) candidates() iter.Seq[Layout] {
	recomputations := []string{none, full}
	if s.storesScores() {
		recomputations = []string{none, attentionOnly, full}
	}
	return func(yield func(Layout) bool) {
		for l := range s.degrees {
			shardings := []string{zero1}
			if l.PP == 1 { // In a pipeline, every micro-batch would gather the weights again.
				shardings = append(shardings, fsdp)
			}
			for _, l.VirtualStages = range choices(s.VirtualStages, 0, s.interleavings(l.PP)...) {
				for _, l.MicroBatch = range choices(s.MicroBatch, 0, 1, 2, 4, 8, 16, 32, 64) {
					fitted, err := s.fitted(l)
					if err != nil || s.checkDegrees(l) != nil || l.VirtualStages > 1 && l.PP == 1 {
						continue
					}
					for _, fitted.Sharding = range choices(s.Sharding, auto, shardings...) {
						for _, fitted.Recompute = range choices(s.Recompute, auto, recomputations...) {
							if !yield(fitted) {
								return
							}
						}
					}
				}
			}
		}
	}
}

// A candidate is a layout with its memory, and with its estimated or simulated step.
type candidate struct {
	*plan
	memory  Memory
	seconds float64
}

func bySeconds(a, b candidate) int { return cmp.Compare(a.seconds, b.seconds) }

// shortlist returns the layouts that fit and have the best estimates, best first. If none fits, it returns the smallest.
func (s *Spec) shortlist(ctx context.Context, counts *workload.Layouts) (best []candidate, _ error) {
	var fitting []candidate
	var smallest candidate
	for l := range s.candidates() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c := candidate{plan: s.planOf(l)}
		c.memory, c.seconds = c.fullestMemory(), c.leastSeconds()
		counts.Candidates++
		if c.memory.Fits() {
			fitting = append(fitting, c)
		} else if smallest.plan == nil || c.memory.Total() < smallest.memory.Total() {
			smallest = c
		}
	}
	counts.GPUs, counts.Fitting = s.Size(), len(fitting)
	switch {
	case counts.Candidates == 0:
		return nil, s.At("global_batch").Errorf("no layout with %s suits %s, %d heads, %s and a global_batch of %d", s.Layout, units.Count(s.Size(), "GPU"),
			s.Model.Heads, units.Count(s.Model.Layers, "layer"), s.GlobalBatch).Hint("tp x pp x cp x dp must be the number of GPUs, and dp x micro_batch must divide global_batch")
	case fitting == nil:
		return []candidate{smallest}, nil
	}
	// Routing a layout's groups is the costly part, so those whose kernels alone take too long are left out.
	slices.SortStableFunc(fitting, bySeconds)
	e := s.newEstimator()
	for _, c := range fitting {
		if len(best) == mostTrials && c.seconds > best[mostTrials-1].seconds || ctx.Err() != nil {
			break
		}
		c.seconds = e.stepSeconds(c.plan)
		best = append(best, c)
		slices.SortStableFunc(best, bySeconds)
		best = best[:min(len(best), mostTrials)]
	}
	return best, ctx.Err()
}

// leastSeconds returns the step of a layout whose communication is free.
func (p *plan) leastSeconds() float64 { return (&estimator{Spec: p.Spec}).stepSeconds(p) }

func (s *Spec) ChooseLayout(ctx context.Context, f *fabric.Fabric, try workload.Trial) (*workload.Layouts, error) {
	if !s.isOpen() || len(f.Hosts) < s.HostsNeeded() {
		return nil, nil
	}
	if err := s.Placed.Bind(f, new(diag.Warnings)); err != nil {
		return nil, err
	}
	found := new(workload.Layouts)
	best, err := s.shortlist(ctx, found)
	if err != nil {
		return nil, err
	}
	tried, effort := 0, 0
	for ; tried < len(best) && (tried < fewestTrials || effort < trialEffort); tried++ {
		if best[tried].seconds, err = s.simulate(best[tried].layout, try, &effort); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(best[:tried], bySeconds)
	for _, c := range best[:tried] {
		found.Ranked = append(found.Ranked, workload.RankedLayout{
			Keys: c.layout.keys(), Text: c.layout.String(), Step: c.seconds, MFU: s.mfu(c.seconds), PeakMemory: c.memory.Total(),
		})
	}
	found.Keys = config.NewMapping(s.At()).With(config.NewScalar(s.Kind, s.At("kind")), "kind")
	for _, key := range layoutKeys {
		// With dp left out, the same layout still fills a machine of another size.
		if key != "dp" {
			found.Keys = found.Keys.With(config.NewScalar(fmt.Sprint(found.Ranked[0].Keys[key]), s.At(key)), key)
		}
	}
	s.Layout = best[0].layout
	return found, nil
}

// simulate returns a layout's step. A step of many micro-batches repeats itself, so two short ones give its length.
func (s *Spec) simulate(l Layout, try workload.Trial, effort *int) (float64, error) {
	run := func(microBatches int) (float64, error) {
		trial := *s
		trial.Layout, trial.GlobalBatch = l, microBatches*l.DP*l.MicroBatch
		if err := trial.build(true); err != nil {
			return 0, err
		}
		outcome, events, err := try(&trial)
		*effort += effortPerGPU*l.gpus() + int(events)
		return outcome.Metrics["step_s"], err
	}
	count := s.microBatches(l)
	short, rounds := 2*l.PP+count%l.PP, l.PP*units.CeilDiv(2, l.PP)
	if count <= 2*short+rounds || s.Schedule == gpipe && l.PP > 1 {
		return run(count)
	}
	first, err := run(short)
	if err != nil {
		return 0, err
	}
	second, err := run(short + rounds)
	return first + (second-first)*float64(count-short)/float64(rounds), err
}

var layoutKeys = []string{"tp", "pp", "virtual_stages", "cp", "dp", "ep", "micro_batch", "sharding", "recompute"}

func (l Layout) keys() map[string]any {
	keys := map[string]any{}
	for i, value := range []any{l.TP, l.PP, l.VirtualStages, l.CP, l.DP, l.EP, l.MicroBatch, l.Sharding, l.Recompute} {
		keys[layoutKeys[i]] = value
	}
	return keys
}
