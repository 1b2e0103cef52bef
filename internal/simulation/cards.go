package simulation

import (
	"fmt"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

func describeCards(m *model.Machine) []Part {
	a := m.Node.Accelerator
	if a == nil || a.Cards == 0 {
		return nil
	}
	cards := fmt.Sprintf("%d a host, each of %s and %s", a.Cards, units.Count(a.Chips, "chip"), a.Peak())
	if a.Memory != 0 {
		cards += fmt.Sprintf(", with %s", a.Memory)
	}
	bus := fmt.Sprintf("%s each way, one way at a time", a.Bus.Bandwidth)
	if a.Bus.Overlap {
		bus = fmt.Sprintf("%s each way at once", a.Bus.Bandwidth)
	}
	bus += ", set-up " + a.Bus.Setup.String()
	if a.Bus.HostLimit != 0 {
		bus += fmt.Sprintf("; a host's DMA moves %s in all", a.Bus.HostLimit)
	}
	if a.Packing != 0 {
		bus += fmt.Sprintf("; the host packs at %s", a.Packing)
	}
	if a.Adding != 0 {
		bus += fmt.Sprintf("; it adds results at %s", a.Adding)
	}
	return []Part{{"cards", cards}, {"chips", a.ChipPeak().String() + " each: " + describeChip(a)}, {"card bus", bus}, {"library", describeAlgebra(&m.LinearAlgebra)}}
}

func describeChip(a *model.Accelerator) string {
	switch s, p, g := a.SIMD, a.Pipelines, a.Generic; {
	case s != nil:
		return fmt.Sprintf("%s of %s, with a cycle of %s; an element has %s and %s of memory; the port moves %s", units.Count(s.Blocks, "block"),
			units.Count(s.Elements, "element"), s.Cycle, units.Count(s.Registers, "register"), units.Count(s.MemoryWords, "word"), s.Port)
	case p != nil:
		return fmt.Sprintf("%s with a cycle of %s, at %g flops an interaction", units.Count(p.Count, "hard-wired pipeline"), p.Cycle, p.Flops)
	default:
		return fmt.Sprintf("memory at %s; DGEMM reaches %.3g%%, and other kernels %.3g%%", g.MemoryBandwidth, 100*g.DGEMM, 100*g.Kernel)
	}
}

func describeAlgebra(l *model.LinearAlgebra) string {
	var used []string
	for _, technique := range []struct {
		key  string
		isOn bool
	}{{"hide_a", l.HideA}, {"host_helps", l.HostHelps}, {"solve_as_dgemm", l.SolveAsDGEMM}, {"contiguous_rows", l.ContiguousRows},
		{"transposed_panels", l.TransposedPanels}, {"hide_row_communication", l.HideRows}, {"hide_column_communication", l.HideColumns}} {
		if technique.isOn {
			used = append(used, technique.key)
		}
	}
	if used == nil {
		return "uses no technique of linear_algebra"
	}
	return strings.Join(used, ", ")
}
