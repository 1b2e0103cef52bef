package vliw

import "math"

// leads are how far, in FPU latencies, an operation may run ahead of those written before it. A long lead makes an
// iteration short, and a short lead makes lifetimes short.
var leads = [...]int{4096, 16, 4, 1, 0}

// An attempt is the outcome of trying one interval.
type attempt struct {
	// placement is the first that fits the registers, or else the thriftiest, or nil if there is none.
	placement *placement
	registers int
	// isHopeless says that iterations did not overlap at any lead, so that a longer interval would change nothing.
	isHopeless bool
}

func (l *loop) fits(a attempt) bool { return a.placement != nil && a.registers <= l.cluster.Registers }

func (l *loop) try(interval int) attempt {
	best := attempt{registers: math.MaxInt, isHopeless: true}
	for _, lead := range leads {
		p := l.place(interval, lead*l.cluster.Latency)
		if p == nil {
			best.isHopeless = false
			continue
		}
		registers := p.registers()
		if registers <= l.cluster.Registers {
			return attempt{placement: p, registers: registers}
		}
		if registers < best.registers {
			best.placement, best.registers = p, registers
		}
		if _, length := p.span(); length > interval {
			best.isHopeless = false
		}
	}
	return best
}

// search looks for the least interval that fits, and names what set it. If none does, it returns the last attempt.
// Its strides double and it then bisects, since a large kernel may end thousands of cycles above its bound.
func (l *loop) search(least int, bound string) (attempt, string) {
	var failure attempt
	failed, interval := least-1, least
	found := l.try(interval)
	for !l.fits(found) {
		if found.isHopeless {
			return found, byRegisters
		}
		failure, failed = found, interval
		interval += max(interval-least, 1)
		found = l.try(interval)
	}
	for interval-failed > 1 {
		middle := (failed + interval) / 2
		if a := l.try(middle); l.fits(a) {
			found, interval = a, middle
		} else {
			failure, failed = a, middle
		}
	}
	switch {
	case failure.placement != nil:
		return found, byRegisters
	case interval == least || bound == byPorts:
		return found, bound
	}
	return found, byScheduling
}

// shortRun is the iterations of a run for which an iteration's length still matters.
const shortRun = 32

// loosen gives up a hundredth of the interval if a short run then ends sooner. In a full table each of the last
// operations may wait most of an interval for a free slot, which makes an unrolled kernel several times as long.
func (l *loop) loosen(tight attempt) attempt {
	runCycles := func(p *placement) int {
		_, length := p.span()
		return (shortRun-1)*p.interval + length
	}
	interval := tight.placement.interval
	if slack := interval / 100; slack > 0 {
		if loose := l.try(interval + slack); l.fits(loose) && runCycles(loose.placement) < runCycles(tight.placement) {
			return loose
		}
	}
	return tight
}
