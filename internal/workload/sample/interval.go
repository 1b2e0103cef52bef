package sample

import "math"

// Margin returns the half-width of the 95% confidence interval of a mean, given each observation's deviation from what the model
// expects, and the degrees of freedom that are left.
func Margin(deviations []float64, freedom int) float64 {
	// Student's t, from a table so that every processor gives the same bits.
	quantiles := []float64{12.7, 4.3, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.2, 2.18}
	var squares float64
	for _, d := range deviations {
		squares += float64(d * d)
	}
	return quantiles[min(freedom, len(quantiles))-1] * math.Sqrt(squares/float64(freedom*len(deviations)))
}
