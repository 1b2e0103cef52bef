package cg

// UsefulShare returns the part of the flops that the grid needs. The rest comes of giving every rank the largest rank's part.
func (s *Spec) UsefulShare() float64 {
	points := 1.0
	for _, side := range s.Points {
		points *= float64(side)
	}
	return points / (s.points * float64(s.Size()))
}
