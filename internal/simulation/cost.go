package simulation

// Power returns the sum of what the machine's parts are stated to draw, in watts.
func (s *Simulation) Power() float64 {
	m := &s.Model.Machine
	return s.sumOverParts(float64(m.Node.Power), float64(m.Switch.Power), float64(m.Link.Power))
}

// Price returns the sum of their stated prices, in US dollars.
func (s *Simulation) Price() float64 {
	m := &s.Model.Machine
	return s.sumOverParts(float64(m.Node.Price), float64(m.Switch.Price), float64(m.Link.Price))
}

func (s *Simulation) sumOverParts(ofHost, ofSwitch, ofCable float64) float64 {
	switches, cables := s.Fabric.Parts()
	return float64(ofHost*float64(len(s.Fabric.Hosts))) + float64(ofSwitch*float64(switches)) + float64(ofCable*float64(cables))
}
