package vliw

import (
	"cmp"
	"slices"
)

// A gap is a time in which a value waits in a register for its next reader.
type gap struct {
	value int
	lifetime
	// wraps says that the reader is the next iteration's first, as only a constant's or a total's can be.
	wraps bool
}

// A spiller moves values out of the registers during their gaps. It uses the cycles that a placement has left free, and
// moves nothing that is placed.
type spiller struct {
	*placement
	// live is the registers in each row.
	live []int
	// readCycles has the cycles in which each value is read, in order, and copies the indices of its later loads.
	readCycles, copies [][]int
	// stores has the index of each value's store.
	stores map[int]int
}

// spill frees the longest gaps in rows that lack registers, until the registers suffice or nothing more can be done.
func (p *placement) spill() {
	s := spiller{placement: p, live: p.liveRegisters(), stores: map[int]int{}}
	if !s.lacksRegisters(0, p.interval) {
		return
	}
	// Whole intervals of delay leave the table as it is, and make room for loads before the first operation.
	p.ops = slices.Clone(p.ops)
	for i, cycle := range p.cycles {
		if cycle != unplaced {
			p.cycles[i] = cycle + (2+p.move/p.interval)*p.interval
		}
	}
	// A constant that has left for memory may be in registers twice over, which calls for another round.
	for gaps, before := s.gaps(), 0; len(gaps) != before && s.lacksRegisters(0, p.interval); {
		before = len(gaps)
		gaps = slices.DeleteFunc(gaps, s.spillGap)
	}
	s.readCopies()
	s.countTemporaries()
}

// gaps returns the gaps that are longer than a load, the longest first.
func (s *spiller) gaps() (gaps []gap) {
	s.readCycles, s.copies = make([][]int, len(s.ops)), make([][]int, len(s.ops))
	for i, op := range s.ops {
		for _, a := range op.operands {
			s.readCycles[a] = append(s.readCycles[a], s.cycles[i])
		}
	}
	for i, moments := range s.readCycles {
		slices.Sort(moments)
		switch op := &s.ops[i]; {
		case op.isRecurrent:
			gaps = append(gaps, gap{i, lifetime{s.cycles[i], s.cycles[i] + s.interval}, true})
		case len(moments) == 0:
		case op.unit == noUnit:
			gaps = append(gaps, gap{i, lifetime{moments[len(moments)-1], moments[0] + s.interval}, true})
		case !op.isFetch():
			gaps = append(gaps, gap{i, lifetime{s.cycles[i], moments[0]}, false})
		}
		for j := 1; j < len(moments); j++ {
			gaps = append(gaps, gap{i, lifetime{moments[j-1], moments[j]}, false})
		}
	}
	gaps = slices.DeleteFunc(gaps, func(g gap) bool { return g.to-g.from <= s.move })
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(b.to-b.from, a.to-a.from) })
	return gaps
}

// spillGap frees a gap's register if that helps and the memory's port has time, and reports whether it did.
func (s *spiller) spillGap(g gap) bool {
	if !s.lacksRegisters(g.from, g.to-s.move) {
		return false
	}
	op := s.ops[g.value]
	switch {
	case op.unit == noUnit:
		return s.evictConstant(g.value) && s.spillGap(g)
	case !op.isFetch():
		return s.storeAndLoad(g)
	case g.wraps:
		return true // The constant has left already.
	}
	// A constant or an input is still where it came from, and needs no store.
	cycle, ok := s.table.find(&op, g.to-s.move, -1)
	if !ok || !s.lacksRegisters(g.from, cycle) {
		return false
	}
	s.copies[g.value] = append(s.copies[g.value], s.insert(op, cycle))
	s.addLive(g.from, cycle, -1)
	return true
}

// evictConstant makes every iteration load a constant for its first reader.
func (s *spiller) evictConstant(value int) bool {
	load, readCycles := operation{label: "load constant", unit: memoryPort, source: s.ops[value].source, hasResult: true}, s.readCycles[value]
	cycle, ok := s.table.find(&load, readCycles[0]-s.move, -1)
	if ok {
		s.table.reserve(&load, cycle)
		s.ops[value], s.cycles[value] = load, cycle
		s.addLive(0, s.interval, -1)
		s.addLive(cycle, readCycles[len(readCycles)-1], 1)
		s.spilled++
	}
	return ok
}

// storeAndLoad spills a gap of a computed value, which is stored once however often it is loaded.
func (s *spiller) storeAndLoad(g gap) bool {
	source := s.ops[g.value].source
	store := operation{label: "spill", unit: memoryPort, source: source, operands: []int{g.value}}
	load := operation{label: "reload", unit: memoryPort, source: source, hasResult: true, isReload: !g.wraps, isCarried: g.wraps}
	loaded, ok := s.table.find(&load, g.to-s.move, -1)
	if !ok {
		return false
	}
	stored, _ := s.table.find(&store, s.end(g.value), 1)
	place, isStored := s.stores[g.value]
	if isStored {
		stored = s.cycles[place]
	}
	from := max(g.from, stored)
	if loaded < stored+s.move || (loaded-stored)%s.interval == 0 || !s.lacksRegisters(from, loaded) {
		return false
	}
	if !isStored {
		s.stores[g.value] = s.insert(store, stored)
	}
	load.store = s.stores[g.value]
	s.addLive(from, loaded, -1)
	if !g.wraps {
		s.copies[g.value] = append(s.copies[g.value], s.insert(load, loaded))
		return true
	}
	sum := s.insert(load, loaded-s.interval)
	total := &s.ops[g.value]
	total.operands = append(slices.Clone(total.operands), sum)
	total.isRecurrent = false
	s.spilled++
	return true
}

func (s *spiller) insert(op operation, cycle int) int {
	s.table.reserve(&op, cycle)
	s.ops, s.cycles, s.copies = append(s.ops, op), append(s.cycles, cycle), append(s.copies, nil)
	return len(s.ops) - 1
}

func (s *spiller) lacksRegisters(from, to int) bool {
	if to <= from {
		return false
	}
	isOver := func(live int) bool { return live > s.capacity.registers }
	first := from % s.interval
	last := first + min(to-from, s.interval)
	return slices.ContainsFunc(s.live[first:min(last, s.interval)], isOver) || slices.ContainsFunc(s.live[:max(last-s.interval, 0)], isOver)
}

// addLive changes the registers that are live in some cycles.
func (s *spiller) addLive(from, to, change int) {
	for row := from % s.interval; from < to; from++ {
		s.live[row] += change
		row++
		if row == s.interval {
			row = 0
		}
	}
}

// readCopies makes each operation read the last copy of its operands to have arrived.
func (s *spiller) readCopies() {
	for i := range s.ops {
		operands := slices.Clone(s.ops[i].operands)
		for j, a := range operands {
			for _, load := range s.copies[a] {
				if s.end(load) <= s.cycles[i] && s.cycles[load] > s.cycles[operands[j]] {
					operands[j] = load
				}
			}
		}
		s.ops[i].operands = operands
	}
}

// countTemporaries adds the most stored values that wait for a load at once.
func (s *spiller) countTemporaries() {
	var lives []lifetime
	for value, store := range s.stores {
		life := lifetime{s.cycles[store], s.cycles[store]}
		for _, load := range s.copies[value] {
			life.to = max(life.to, s.cycles[load])
		}
		lives = append(lives, life)
	}
	s.spilled += slices.Max(liveByRow(0, lives, s.interval))
}
