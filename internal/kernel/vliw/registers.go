package vliw

// registers returns the most that are live at once in the steady state. A value holds one from the cycle in which its
// operation begins until its last reader begins, which may then have the same register for its result.
func (p *placement) registers() int {
	lastUse := make([]int, len(p.ops))
	for i := range p.ops {
		if p.ops[i].isRecurrent {
			lastUse[i] = p.cycles[i] + p.interval
		}
		for _, a := range p.ops[i].operands {
			lastUse[a] = max(lastUse[a], p.cycles[i])
		}
	}
	// A lifetime covers every row once for each time that it wraps, corrected at its two ends.
	live, changes := 0, make([]int, p.interval)
	for i, born := range p.cycles {
		if p.ops[i].unit == noUnit {
			live++
		} else if lastUse[i] > born {
			live += lastUse[i]/p.interval - born/p.interval
			changes[born%p.interval]++
			changes[lastUse[i]%p.interval]--
		}
	}
	most := 0
	for _, change := range changes {
		live += change
		most = max(most, live)
	}
	return most
}

// localReferences counts an iteration's reads and writes of local registers, those for streams included.
func (l *loop) localReferences() (count int) {
	for _, op := range l.ops {
		count += op.reads()
		if op.hasResult && op.unit != noUnit {
			count++
		}
	}
	return count
}
