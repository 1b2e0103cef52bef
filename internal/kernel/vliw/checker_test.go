package vliw

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A claim is a schedule as plain data. Its checks call nothing of the scheduler's.
type claim struct {
	*Schedule
	graph   *kernel.Graph
	cluster model.Cluster
	ops     []operation
	cycles  []int
}

// faults returns a line for each thing that is wrong.
func (c *claim) faults() string {
	var lines strings.Builder
	report := func(format string, args ...any) { fmt.Fprintf(&lines, format+"\n", args...) }
	c.checkTiming(report)
	c.checkUnits(report)
	c.checkRegisters(report)
	c.checkCover(report)
	return lines.String()
}

type reporter func(format string, args ...any)

func (c *claim) checkTiming(report reporter) {
	latency := map[unit]int{fpu: c.cluster.Latency, srf: c.cluster.SRFLatency, srfAndSwitch: c.cluster.SRFLatency}
	var moments []int
	for i, op := range c.ops {
		if op.unit == noUnit {
			continue
		}
		moments = append(moments, c.cycles[i], c.cycles[i]+latency[op.unit])
		for _, a := range op.operands {
			if from := c.ops[a].unit; from != noUnit && c.cycles[a]+latency[from] > c.cycles[i] {
				report("dependence of %d on %d", i, a)
			}
		}
		if op.isRecurrent && latency[op.unit] > c.Interval {
			report("recurrence of %d", i)
		}
	}
	if length := slices.Max(moments) - slices.Min(moments); length != c.Length {
		report("length is %d", length)
	}
}

func (c *claim) checkUnits(report reporter) {
	k := c.cluster
	limits := map[string]int{"FPU": k.FPUs, "SRF": k.SRFRate, "switch": k.SwitchRate,
		"read port": k.FPUs * k.ReadPorts, "write port": k.FPUs}
	kinds := map[unit][]string{fpu: {"FPU"}, srf: {"SRF"}, srfAndSwitch: {"SRF", "switch"}}
	used := map[Slot]int{}
	use := func(kind string, cycle, amount int) {
		key := Slot{Cycle: cycle % c.Interval, Unit: kind}
		if used[key] += amount; used[key] > limits[kind] {
			report("%s overused in cycle %d", kind, key.Cycle)
		}
	}
	start := slices.Min(slices.DeleteFunc(slices.Clone(c.cycles), func(cycle int) bool { return cycle < 0 }))
	undrawn := map[Slot]int{}
	for i, op := range c.ops {
		for _, kind := range kinds[op.unit] {
			use(kind, c.cycles[i], 1)
			undrawn[Slot{c.cycles[i] - start, kind, op.label}]++
		}
		if op.unit == fpu {
			use("write port", c.cycles[i]+k.Latency, 1)
			use("read port", c.cycles[i], len(op.operands))
			if op.isRecurrent {
				use("read port", c.cycles[i], 1)
			}
		}
	}
	taken := map[Slot]bool{}
	for _, slot := range c.Slots {
		kind, _, _ := strings.Cut(slot.Unit, " ")
		undrawn[Slot{slot.Cycle, kind, slot.Label}]--
		key := Slot{Cycle: slot.Cycle % c.Interval, Unit: slot.Unit}
		if taken[key] {
			report("slots meet on %s", slot.Unit)
		}
		taken[key] = true
	}
	for slot, count := range undrawn {
		if count != 0 {
			report("slots differ at %v", slot)
		}
	}
}

// checkRegisters walks every cycle of every lifetime.
func (c *claim) checkRegisters(report reporter) {
	readAt := make([][]int, len(c.ops))
	for i, op := range c.ops {
		for _, a := range op.operands {
			readAt[a] = append(readAt[a], c.cycles[i])
		}
		if op.isRecurrent {
			readAt[i] = append(readAt[i], c.cycles[i]+c.Interval)
		}
	}
	constants, live := 0, make([]int, c.Interval)
	for i, op := range c.ops {
		if op.unit == noUnit {
			constants++
			continue
		}
		for cycle, last := c.cycles[i], slices.Max(append(readAt[i], 0)); cycle < last; cycle++ {
			live[cycle%c.Interval]++
		}
	}
	if most := constants + slices.Max(live); most != c.Registers || most > c.cluster.Registers {
		report("registers are %d", most)
	}
}

// checkCover wants each of the graph's operations done by the right unit, from the operands that the graph gives it.
func (c *claim) checkCover(report reporter) {
	units := map[kernel.Code]unit{kernel.Constant: noUnit, kernel.Read: srf, kernel.Write: srf, kernel.Take: srfAndSwitch, kernel.Emit: srfAndSwitch}
	parts := map[int][]operation{}
	for _, op := range c.ops {
		if op.label != "negate" {
			parts[op.source] = append(parts[op.source], op)
		}
	}
	// inputs holds what each operation needs, seen through those that were folded into it.
	inputs := make([]map[int]bool, len(c.graph.Ops))
	for i, op := range c.graph.Ops {
		inputs[i] = map[int]bool{}
		for _, a := range op.Operands() {
			if parts[int(a)] == nil {
				maps.Copy(inputs[i], inputs[a])
			} else {
				inputs[i][int(a)] = true
			}
		}
		if parts[i] == nil {
			if op.Code != kernel.Negate && op.Code != kernel.Multiply {
				report("cover misses %d", i)
			}
			continue
		}
		want, ok := units[op.Code]
		if !ok {
			want = fpu
		}
		recurs := op.Code == kernel.Take || op.Code == kernel.Running || op.Code == kernel.Total
		read := map[int]bool{}
		for _, part := range parts[i] {
			if part.unit != want || part.isRecurrent != recurs {
				report("cover of %d is of the wrong kind", i)
			}
			for _, a := range part.operands {
				if c.ops[a].label == "negate" {
					a = c.ops[a].operands[0]
				}
				if from := c.ops[a].source; from != i && from >= 0 {
					read[from] = true
				}
			}
		}
		if !maps.Equal(read, inputs[i]) {
			report("cover of %d reads %v, not %v", i, read, inputs[i])
		}
	}
}
