package fit

import (
	"math"
	"slices"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestNonlinearFindsWhatTheTimingsDetermineAndLeavesTheRest(t *testing.T) {
	// The third parameter is a limit that binds only far from its start, and the fourth one that never does.
	seconds := func(p []float64, bytes float64) float64 { return max(p[0]+bytes/p[1], min(bytes, 1e5)/p[2], p[3]) }
	truth := []float64{5e-6, 1e10, 1e9, 1e-9}
	values, isDetermined, err := Nonlinear(func(p []float64) (errors []float64, _ error) {
		for i := range 30 {
			bytes := math.Exp2(float64(i))
			errors = append(errors, math.Log(seconds(p, bytes)/seconds(truth, bytes)))
		}
		errors[3] += 2 // An outlier.
		return errors, nil
	}, []float64{1e-6, 5e10, 1e10, 1e-8}, []float64{1, 1e12, 1e12, 1})
	if err != nil || !slices.Equal(isDetermined, []bool{true, true, true, false}) || values[3] != 1e-8 {
		t.Fatalf("got %v, %v, %v", values, isDetermined, err)
	}
	for i := range 3 {
		testkit.Near(t, values[i], truth[i], 0.02, "parameter %d", i)
	}
}
