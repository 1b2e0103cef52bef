package vliw

import (
	"cmp"
	"slices"
)

// A loop is a kernel in a machine's operations, with what the scheduler must know of that machine.
type loop struct {
	ops   []operation
	order []int
	latencies
	limits       []limit
	newResources func(interval int) resources
	// leads are how many cycles an operation may run ahead of those written before it. A long lead makes an iteration
	// short, and a short lead makes lifetimes short.
	leads []int
	// capacity is the words that the kernel may take. Values go to memory only if canSpill.
	capacity storage
	canSpill bool
	// maxInterval is an interval that is known to fit, or 0.
	maxInterval int
}

// storage counts words of registers and of local memory.
type storage struct{ registers, memory int }

// placingOrder is the written order, except that a write follows its value at once, which frees a register. It leaves
// out fetches, which are placed with their first user.
func placingOrder(ops []operation) (order []int) {
	rank := make([]int, len(ops))
	isFetched := func(i int) bool { return ops[i].unit == noUnit || ops[i].isFetch() }
	for i, op := range ops {
		if isFetched(i) {
			continue
		}
		order = append(order, i)
		rank[i] = i
		if !op.hasResult && !isFetched(op.operands[0]) {
			rank[i] = slices.Max(op.operands)
		}
	}
	// So does the add to a sum, with its store.
	for _, op := range ops {
		if !op.isCarried {
			continue
		}
		add := ops[op.store].operands[0]
		if value := ops[add].operands[0]; !isFetched(value) {
			rank[add], rank[op.store] = value, value
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank[a], rank[b]) })
	return order
}

const unplaced = -1

// A placement gives each of a loop's operations the cycle in which it begins. Constants stay unplaced.
type placement struct {
	*loop
	// ops are the loop's, and those that spilling adds.
	ops      []operation
	interval int
	cycles   []int
	table    *reservationTable
	// spilled is the words of local memory that spilling takes.
	spilled int
}

// place puts each operation in the first cycle that has room, but at most lead cycles before the latest so far.
// Nothing is ever undone to meet a dependence. It returns nil if an operation finds no row, which happens only when
// free read ports are scattered, or if a sum is stored too late for the next iteration.
func (l *loop) place(interval, lead int) *placement {
	p := &placement{loop: l, ops: l.ops, interval: interval, cycles: slices.Repeat([]int{unplaced}, len(l.ops)),
		table: &reservationTable{interval, l.newResources(interval)}}
	latest := 0
	for _, i := range l.order {
		if !p.putWithReads(i, max(latest-lead, 0)) {
			return nil
		}
		latest = max(latest, p.cycles[i])
	}
	for i, op := range l.ops {
		if op.isCarried && p.end(op.store) > p.cycles[i]+interval {
			return nil
		}
	}
	return p
}

// putWithReads places an operation and, just in time, the fetches that it is the first to use.
func (p *placement) putWithReads(i, floor int) bool {
	op, latency := &p.ops[i], p.move
	reads := make([]int, 0, fpuOperands)
	for _, a := range op.operands {
		if !p.ops[a].isFetch() || p.cycles[a] != unplaced {
			continue
		}
		wanted, ok := p.table.find(op, max(p.ready(op), floor, latency), 1)
		if !ok || !p.put(a, wanted-latency, 1) {
			return false
		}
		reads = append(reads, a)
	}
	if !p.put(i, max(p.ready(op), floor), 1) {
		return false
	}
	// The user may have slipped, so its reads follow it. At worst each returns to where it was.
	for _, a := range reads {
		p.table.release(&p.ops[a], p.cycles[a])
		p.put(a, p.cycles[i]-latency, -1)
	}
	return true
}

func (p *placement) put(i, from, step int) bool {
	cycle, ok := p.table.find(&p.ops[i], from, step)
	if ok {
		p.cycles[i] = cycle
		p.table.reserve(&p.ops[i], cycle)
	}
	return ok
}

// ready returns the cycle by which the operands that are placed have arrived.
func (p *placement) ready(op *operation) (cycle int) {
	for _, a := range op.operands {
		if p.cycles[a] != unplaced {
			cycle = max(cycle, p.end(a))
		}
	}
	return cycle
}

func (p *placement) end(i int) int { return p.cycles[i] + p.ops[i].latency(p.latencies) }

// span returns the cycle in which the first operation begins, and the cycles until the last has ended.
func (p *placement) span() (start, length int) {
	start, end := unplaced, 0
	for i, cycle := range p.cycles {
		if cycle == unplaced {
			continue
		}
		if start == unplaced || cycle < start {
			start = cycle
		}
		end = max(end, p.end(i))
	}
	return start, end - max(start, 0)
}
