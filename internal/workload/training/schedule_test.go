package training

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// length plays a schedule whose turns take 1 forward and 2 backward, with free sends. It returns -1 if the stages deadlock.
func length(s schedule) int {
	type place struct {
		direction            direction
		position, microBatch int
	}
	ends, left, free := map[place]int{}, make([][]turn, s.stages), make([]int, s.stages)
	for stage := range left {
		left[stage] = s.turns(stage)
	}
	for moved := true; moved; {
		moved = false
		for stage, turns := range left {
			if len(turns) == 0 {
				continue
			}
			t := turns[0]
			own := place{t.direction, t.chunk*s.stages + stage, t.microBatch}
			input := place{t.direction, own.position + 2*int(t.direction) - 1, t.microBatch}
			if input.position == s.stages*s.chunks {
				input = place{forward, own.position, t.microBatch}
			}
			if ready, ok := ends[input]; ok || input.position < 0 {
				free[stage] = max(free[stage], ready) + 1 + int(t.direction)
				ends[own], left[stage], moved = free[stage], turns[1:], true
			}
		}
	}
	if len(ends) != 2*s.stages*s.chunks*s.microBatches {
		return -1
	}
	return slices.Max(free)
}

func TestEveryScheduleFinishesWithTheTextbookBubble(t *testing.T) {
	testkit.Property(t, 1000, func(t *rapid.T) {
		s := schedule{rapid.IntRange(2, 9).Draw(t, "stages"), rapid.IntRange(1, 5).Draw(t, "chunks"), rapid.IntRange(1, 30).Draw(t, "micro-batches"), rapid.Bool().Draw(t, "gpipe")}
		got, want := length(s), 3*(s.microBatches*s.chunks+s.stages-1)
		if got < want || got > want && (s.chunks == 1 || s.microBatches >= s.stages) {
			t.Fatalf("the step takes %d, want %d", got, want)
		}
	})
}

func TestTheEndsOfAPipelineAreTheFirstToGetFewerLayers(t *testing.T) {
	for _, c := range []struct {
		layers, pp, chunks int
		want               []int
	}{{12, 4, 1, []int{3, 3, 3, 3}}, {11, 4, 1, []int{3, 3, 3, 2}}, {10, 4, 1, []int{2, 3, 3, 2}}, {9, 4, 1, []int{2, 3, 2, 2}}, {4, 3, 2, []int{0, 1, 1, 1, 1, 0}}} {
		s := Spec{Model: Transformer{Layers: c.layers}}
		if got := s.layersByChunk(Layout{PP: c.pp, VirtualStages: c.chunks}); !slices.Equal(got, c.want) {
			t.Errorf("%d layers are divided as %v, want %v", c.layers, got, c.want)
		}
	}
}
