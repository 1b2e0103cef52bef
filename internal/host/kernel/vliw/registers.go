package vliw

import "slices"

// registers returns the most registers that are live at once in the steady state (MaxLive).
func (p *placement) registers() int { return slices.Max(p.liveRegisters()) }

// liveRegisters counts the live registers in each row. A value holds one from the cycle in which its operation begins until its last
// reader begins, which may then have the same register for its result.
func (p *placement) liveRegisters() []int {
	lastUse := make([]int, len(p.ops))
	for i := range p.ops {
		if p.ops[i].isRecurrent {
			lastUse[i] = p.cycles[i] + p.interval
		}
		for _, a := range p.ops[i].operands {
			lastUse[a] = max(lastUse[a], p.cycles[i])
		}
	}
	constants, lives := 0, make([]lifetime, 0, len(p.ops))
	for i, start := range p.cycles {
		if p.ops[i].unit == noUnit {
			constants++
		} else if lastUse[i] > start {
			lives = append(lives, lifetime{start, lastUse[i]})
		}
	}
	return liveByRow(constants, lives, p.interval)
}

// A lifetime has its first cycle but not its last.
type lifetime struct{ from, to int }

// liveByRow counts the lifetimes that cover each row, and adds the values that are always live.
func liveByRow(always int, lives []lifetime, interval int) []int {
	// A lifetime covers every row once for each time that it wraps, corrected at its two ends.
	live, rows := always, make([]int, interval)
	for _, life := range lives {
		live += life.to/interval - life.from/interval
		rows[life.from%interval]++
		rows[life.to%interval]--
	}
	for i, change := range rows {
		live += change
		rows[i] = live
	}
	return rows
}

// localReferences counts an iteration's reads and writes of local registers, those for streams included.
func (p *placement) localReferences() (count int) {
	for _, op := range p.ops {
		count += op.reads()
		if op.hasResult && op.unit != noUnit {
			count++
		}
	}
	return count
}
