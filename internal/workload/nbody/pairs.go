package nbody

// Pairs returns the interactions that direct summation would take for the whole run. A tree does the same job with fewer.
func (s *Spec) Pairs() float64 {
	return float64(s.count) * float64(s.count) * float64(max(s.Steps, 1))
}
