package sim

// Scale multiplies a count of picoseconds or bytes. It stops just past the horizon, which is as far as either may go.
func Scale[T ~int64](count T, by float64) T {
	return T(min(float64(float64(count)*by)+0.5, float64(Horizon+Second)))
}

// ScaleAll multiplies some counts in place.
func ScaleAll[T ~int64](counts []T, by float64) {
	for i, count := range counts {
		counts[i] = Scale(count, by)
	}
}
