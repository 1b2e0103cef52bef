package streamproc

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestALineHitsIfFewOthersOfItsSetCameBetween(t *testing.T) {
	testkit.Property(t, 100, func(r *rapid.T) {
		const line, sets = 4, 3
		ways := rapid.IntRange(1, 4).Draw(r, "ways")
		c, history := newCache(&model.Cache{Words: line * sets * ways, Line: line, Ways: ways}), []int{}
		for _, address := range rapid.SliceOfN(rapid.IntRange(0, 80), 60, 60).Draw(r, "addresses") {
			between, want := map[int]bool{}, line
			for _, earlier := range slices.Backward(history) {
				if earlier == address/line && len(between) < ways {
					want = 0
				} else if earlier%sets == address/line%sets {
					between[earlier] = true
				}
			}
			history = append(history, address/line)
			if c.touch(int64(address), 1, reading) != want {
				r.Fatalf("after the lines %v, DRAM should move %d words", history, want)
			}
		}
	})
}

func TestADirtyLineIsWrittenBackOnce(t *testing.T) {
	c := newCache(&model.Cache{Words: 64, Line: 8, Ways: 2})
	if got := []int{c.touch(4, 8, reading|writing), c.touch(0, 16, writing), c.touch(16, 1, writing)}; !slices.Equal(got, []int{32, 0, 8}) {
		t.Errorf("DRAM moves %v", got)
	}
}
