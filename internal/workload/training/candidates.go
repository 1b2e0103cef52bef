package training

import (
	"iter"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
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
