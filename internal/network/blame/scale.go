package blame

import "github.com/cutthrough-sim/cutthrough/internal/core/sim"

// Scale multiplies all the bytes and the waiting so far, for a run whose sample stands for more.
func (s *PortStats) Scale(by float64) {
	s.Rank()
	sim.ScaleAll(s.Bytes, by)
	s.SenderQueue, s.threshold = s.SenderQueue*by, s.threshold*by
	for _, seconds := range [][]float64{s.Delay, s.VictimDelay, s.SRAMFull} {
		for i := range seconds {
			seconds[i] *= by
		}
	}
	for port := range s.SRAMDelay {
		s.SRAMDelay[port] *= by
	}
	for _, ports := range s.Backpressure {
		ports.scale(by)
	}
	for _, detail := range s.Details {
		detail.Culprits.scale(by)
		detail.Victims.scale(by)
	}
}

// Scale also multiplies the bytes that are not yet in the PortStats.
func (b *Blame) Scale(by float64) {
	b.PortStats.Scale(by)
	for id := range b.channels {
		b.channels[id].carried = sim.Scale(b.channels[id].carried, by)
	}
}

func (r Ranking[Key]) scale(by float64) {
	for i := range r {
		r[i].total *= by
		r[i].inherited *= by
	}
}
