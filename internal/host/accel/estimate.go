package accel

import "github.com/cutthrough-sim/cutthrough/internal/model"

// A Estimator is what one of a host's ranks has of it, when all of them do the same. A library reckons by it.
type Estimator struct {
	Node *model.Node
	// Cards are those that it drives, and Ranks all of the host's. It works on so many Threads.
	Cards, Ranks, Threads int
}

// ranksPerCard returns how many ranks take turns at each card.
func (s Estimator) ranksPerCard() float64 {
	return max(float64(s.Ranks)/float64(s.Node.Accelerator.Cards), 1)
}

func (s Estimator) intake(r Round) float64 {
	return max(Seconds(r.Intake*float64(s.Ranks), s.Node.MemoryBandwidth), Seconds(r.Intake/float64(s.Threads), s.Node.CoreMemoryBandwidth)) + r.HostWork
}

// Estimate returns the seconds that a job takes. It is exact for one rank with one card and no prefetching.
func (s Estimator) Estimate(j *Job) float64 {
	a, cards := s.Node.Accelerator, float64(max(min(s.Cards, len(j.Rounds)), 1))
	onLink := func(bytes, times float64) float64 {
		if bytes == 0 {
			return 0
		}
		return s.ranksPerCard() * (float64(times*a.Bus.Setup.Seconds()) + Seconds(bytes, a.Bus.Bandwidth))
	}
	inDMA := func(bytes float64) float64 { return Seconds(bytes*float64(s.Ranks), a.Bus.HostLimit) }
	var onCards, onHost, onBus float64
	for _, r := range j.Rounds {
		packing, in, out := Seconds(r.In, a.Packing), onLink(r.In, r.Times), onLink(r.Out, r.Times)
		loading, working := packing+max(in, inDMA(r.In)), max(r.Chips*s.ranksPerCard(), out, inDMA(r.Out), s.intake(r))
		onHost = onHost + packing + s.intake(r)
		onBus += inDMA(r.In + r.Out)
		switch {
		case !j.Prefetches:
			onCards += loading + working
		case a.Bus.Overlap:
			onCards += max(loading, working)
		default:
			onCards += max(loading, working, in+out)
		}
	}
	return Seconds(j.Shared, a.Packing) + max(onLink(j.Shared, 1), inDMA(j.Shared*cards)) + max(onCards/cards, onHost, onBus)
}

// IdleSeconds returns the seconds for which the rank has nothing to do while the chips work on a job.
func (s Estimator) IdleSeconds(j *Job) (seconds float64) {
	for _, r := range j.Rounds {
		seconds += r.Chips*s.ranksPerCard()/float64(s.Cards) - s.intake(r)
		if j.Prefetches {
			seconds -= Seconds(r.In, s.Node.Accelerator.Packing)
		}
	}
	return max(seconds, 0)
}
