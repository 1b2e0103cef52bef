package accel

import "github.com/cutthrough-sim/cutthrough/internal/model"

// An Estimator predicts a job's time without simulating it, so that a library can choose between the cards and the cores. It
// assumes that all of a host's ranks run the same job.
type Estimator struct {
	Node *model.Node
	// The rank drives Cards cards and has Threads threads. Its host has Ranks ranks.
	Cards, Ranks, Threads int
}

// ranksPerCard returns how many ranks take turns at each card.
func (e Estimator) ranksPerCard() float64 {
	return max(float64(e.Ranks)/float64(e.Node.Accelerator.Cards), 1)
}

func (e Estimator) intake(r Round) float64 {
	return max(Seconds(r.Intake*float64(e.Ranks), e.Node.MemoryBandwidth), Seconds(r.Intake/float64(e.Threads), e.Node.CoreMemoryBandwidth)) + r.HostWork
}

// Estimate returns the seconds that a job takes. It is exact for one rank with one card and no prefetching.
func (e Estimator) Estimate(j *Job) float64 {
	a, cards := e.Node.Accelerator, float64(max(min(e.Cards, len(j.Rounds)), 1))
	onLink := func(bytes, times float64) float64 {
		if bytes == 0 {
			return 0
		}
		return e.ranksPerCard() * (float64(times*a.Bus.Setup.Seconds()) + Seconds(bytes, a.Bus.Bandwidth))
	}
	inDMA := func(bytes float64) float64 { return Seconds(bytes*float64(e.Ranks), a.Bus.HostLimit) }
	var onCards, onHost, onBus float64
	for _, r := range j.Rounds {
		packing, in, out := Seconds(r.In, a.Packing), onLink(r.In, r.Times), onLink(r.Out, r.Times)
		loading, working := packing+max(in, inDMA(r.In)), max(r.Chips*e.ranksPerCard(), out, inDMA(r.Out), e.intake(r))
		onHost = onHost + packing + e.intake(r)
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
func (e Estimator) IdleSeconds(j *Job) (seconds float64) {
	for _, r := range j.Rounds {
		seconds += r.Chips*e.ranksPerCard()/float64(e.Cards) - e.intake(r)
		if j.Prefetches {
			seconds -= Seconds(r.In, e.Node.Accelerator.Packing)
		}
	}
	return max(seconds, 0)
}
