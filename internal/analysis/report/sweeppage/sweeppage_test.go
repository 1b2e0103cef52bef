package sweeppage

import (
	"io"
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// The page itself is tested in Chromium beside the run's, in ../sweep_test.go.

func TestValuesOfOneKindAreNumbers(t *testing.T) {
	for _, c := range []struct {
		values []string
		want   []float64
	}{
		{[]string{"100 Gb/s", "1GB/s"}, []float64{12.5e9, 1e9}},
		{[]string{"0", "2 s", "500 ms"}, []float64{0, 2, 0.5}},
		{[]string{"16", "-1", "1e3"}, []float64{16, -1, 1000}},
		{[]string{"1 s", "1 kB"}, nil},
		{[]string{"8 Gb/s", "1 GB/s"}, nil},
		{[]string{"4", "auto"}, nil},
		{[]string{"4x4", "8x8"}, nil},
	} {
		if got := numbers(c.values); !slices.Equal(got, c.want) {
			t.Errorf("%q give %v, want %v", c.values, got, c.want)
		}
	}
}

func TestPointsMustFitTheKeys(t *testing.T) {
	keys := []Key{{"hosts", []string{"2", "4"}}}
	testkit.ErrorHas(t, Write(io.Discard, Page{Keys: keys, Points: []Point{{}}}), "point 0 has 0 choices for 1 key")
	testkit.ErrorHas(t, Write(io.Discard, Page{Keys: keys, Points: []Point{{Choice: []int{2}}}}), "value 2 of hosts, which has 2 values")
	testkit.ErrorHas(t, Write(io.Discard, Page{Search: &Search{Best: 0}}), "best is point 0 of 0")
	testkit.ErrorHas(t, Write(io.Discard, Page{Search: &Search{Best: -1, Screened: true}}), "its two levels")
}
