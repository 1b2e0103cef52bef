package vliw

import (
	"cmp"
	"math"
)

// An attempt is the outcome of trying one interval.
type attempt struct {
	// placement is the first that fits in the least memory, or else the one that comes nearest, or nil if there is none.
	placement *placement
	storage
	// isFinal says that iterations did not overlap at any lead, so that a longer interval would change nothing.
	isFinal bool
}

func (l *loop) fits(a attempt) bool {
	return a.placement != nil && a.registers <= l.capacity.registers && a.memory <= l.capacity.memory
}

func (l *loop) try(interval int) attempt {
	best := attempt{storage: storage{registers: math.MaxInt}, isFinal: l.maxInterval == 0}
	for _, lead := range l.leads {
		p := l.place(interval, lead)
		if p == nil {
			best.isFinal = false
			continue
		}
		if l.canSpill {
			p.spill()
		}
		taken := storage{p.registers(), p.spilled}
		if l.needsLess(taken, best.storage) {
			best.placement, best.storage = p, taken
		}
		if best.registers <= l.capacity.registers && best.memory == 0 {
			break
		}
		if _, length := p.span(); length > interval {
			best.isFinal = false
		}
	}
	return best
}

// needsLess compares the registers that are lacking, and then the memory.
func (l *loop) needsLess(a, b storage) bool {
	free := l.capacity.registers
	return cmp.Or(cmp.Compare(max(a.registers, free), max(b.registers, free)), cmp.Compare(a.memory, b.memory)) < 0
}

// search looks for the least interval that fits, and names what set it. If none does, it returns the last attempt.
// Its strides double and it then bisects, since a large kernel may end thousands of cycles above its bound.
func (l *loop) search() (attempt, string) {
	least, bound := minInterval(l.limits)
	var failure attempt
	failed, interval := least-1, least
	found := l.try(interval)
	for !l.fits(found) {
		if found.isFinal {
			return found, byRegisters
		}
		failure, failed = found, interval
		interval += max(interval-least, 1)
		if l.maxInterval > 0 {
			interval = min(interval, l.maxInterval)
		}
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
	case failure.placement != nil && failure.registers <= l.capacity.registers:
		return found, byMemory
	case failure.placement != nil:
		return found, byRegisters
	case interval == least || bound == byPorts:
		return found, bound
	}
	return found, byScheduling
}

// shortRun is the iterations of a run for which an iteration's length still matters.
const shortRun = 32

// relax lengthens the interval by 1% if a short run then ends sooner. In a full table each of the last operations may wait most of
// an interval for a free slot, which makes an unrolled kernel several times as long.
func (l *loop) relax(tight attempt) attempt {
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
