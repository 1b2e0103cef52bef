package gpu_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/host/gpu"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// errorsByGroup holds the relative errors of predicted times.
type errorsByGroup map[string][]float64

func (e errorsByGroup) add(group string, seconds, microseconds float64) {
	e[group] = append(e[group], 1e6*seconds/microseconds-1)
}

// check logs each group's errors, and holds their median size to the limit for the last word of its name.
func (e errorsByGroup) check(t *testing.T, groups int, limits map[string]float64) {
	if len(e) != groups {
		t.Errorf("there are %d groups of rows, not %d", len(e), groups)
	}
	for _, group := range slices.Sorted(maps.Keys(e)) {
		signed := slices.Sorted(slices.Values(e[group]))
		var sizes []float64
		for _, one := range signed {
			sizes = append(sizes, math.Abs(one))
		}
		slices.Sort(sizes)
		median := sizes[len(sizes)/2]
		t.Logf("%-24s %3d rows: median error %4.1f%%, nine in ten within %4.1f%%, bias %+5.1f%%", group, len(sizes), 100*median, 100*sizes[len(sizes)*9/10], 100*signed[len(signed)/2])
		if !(median <= limits[group[strings.LastIndex(group, " ")+1:]]) {
			t.Errorf("%s: the median error is %.1f%%", group, 100*median)
		}
	}
}

// measuredCards returns the built-in cards by the names that the tables give them.
func measuredCards(t *testing.T) map[string]*gpu.Device {
	return map[string]*gpu.Device{"A100-80GB": card(t, "a100"), "H100-80GB": card(t, "h100"), "H200": card(t, "h200"), "B200": card(t, "b200"), "GB200": card(t, "gb200")}
}

func whole(t *testing.T, cells []string) (numbers []int) {
	for _, cell := range cells {
		numbers = append(numbers, int(testkit.Number(t, cell)))
	}
	return numbers
}

// The constants were fitted to the black squares of a chessboard of N and K. These are the white ones.
func TestProductsTakeAsLongAsMeasured(t *testing.T) {
	cards, errors := measuredCards(t), errorsByGroup{}
	sides := []int{512, 1024, 2048, 4096, 8192, 12288, 16384}
	for _, row := range testkit.SharedTable(t, "data/gpu/gemm.csv") {
		d, shape := cards[row[0]], whole(t, row[2:5])
		p := gpu.Product{M: shape[0], N: shape[1], K: shape[2], Precision: model.Precision(row[1])}
		if (slices.Index(sides, p.N)+slices.Index(sides, p.K))%2 == 0 {
			continue
		}
		seconds := d.Product(p)
		if p.Precision == model.FP8 { // These rows seem to quantise A too, which reads it twice in BF16 and writes it once.
			seconds += d.Elementwise(float64(p.M * p.K * (2 + 2 + 1)))
		}
		size := "small"
		if min(p.M, p.N, p.K) >= 4096 {
			size = "large"
		} else if p.M >= 2048 {
			size = "middling"
		}
		errors.add(fmt.Sprint(row[0], " ", row[1], " ", size), seconds, testkit.Number(t, row[5]))
	}
	errors.check(t, 27, map[string]float64{"large": 0.13, "middling": 0.13, "small": 0.17})
}

// The constants were fitted to the lengths 512, 2,048 and 8,192. These are the others.
func TestAttentionTakesAsLongAsMeasured(t *testing.T) {
	cards, errors := measuredCards(t), errorsByGroup{}
	for _, row := range testkit.SharedTable(t, "data/gpu/attention.csv") {
		d, shape := cards[row[0]], whole(t, row[3:8])
		a := gpu.Attention{Batch: shape[0], Queries: shape[1], Keys: shape[1], Heads: shape[2], KVHeads: shape[3], HeadSize: shape[4], IsCausal: true, Kernel: "flash-te"}
		if slices.Contains([]int{512, 2048, 8192}, a.Keys) {
			continue
		}
		// These kernels serve a model, and seem to copy the keys and the values to its cache too.
		seconds := d.Attention(a) + d.Elementwise(float64(a.Batch*a.Keys*a.KVHeads*a.HeadSize*2*(2+2)))
		size := "short"
		if testkit.Number(t, row[8]) >= 1000 {
			size = "long"
		}
		errors.add(row[0]+" "+size, seconds, testkit.Number(t, row[8]))
	}
	errors.check(t, 8, map[string]float64{"long": 0.08, "short": 0.16})
}
