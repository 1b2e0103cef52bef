package units

import "strconv"

// Round keeps so many significant decimal digits.
func Round(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	return rounded
}

// CeilDiv returns how many parts of some size it takes to hold a total.
func CeilDiv[N ~int | ~int64](total, size N) N { return (total + size - 1) / size }
