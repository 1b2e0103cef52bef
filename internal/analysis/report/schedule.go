package report

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"maps"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/plot"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/summary"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/streamproc"
)

// kernelData is a kernel's figures, and a picture of its schedule.
type kernelData struct {
	summary.Section
	Picture string     `json:"picture"`
	Legend  []kindData `json:"legend"`
}

type kindData struct {
	Text   string `json:"text"`
	Colour string `json:"colour"`
}

// kindColours begin with Okabe and Ito's, which the colour-blind can tell apart.
var kindColours = []uint32{
	0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xf0e442, 0x000000, 0x882255, 0x999933,
	0x332288, 0x888888, 0x8c510a, 0x99ddbb, 0xaa44dd, 0xffbbaa, 0x225522, 0xee1166, 0xbbaaff, 0x77dd22,
}

// rankKinds lists all kernels' kinds of operation, so that each keeps one colour and the commonest get the clearest.
func rankKinds(kernels []*streamproc.Kernel) []string {
	slots := map[string]int{}
	for _, k := range kernels {
		for _, slot := range k.Schedule.Slots {
			slots[slot.Label]++
		}
	}
	return slices.SortedFunc(maps.Keys(slots), func(a, b string) int { return cmp.Or(slots[b]-slots[a], cmp.Compare(a, b)) })
}

func newKernelData(k *streamproc.Kernel, proc processor, kinds []string) kernelData {
	s := k.Schedule
	d := kernelData{Section: summary.Section{Title: "Kernel " + k.Name}, Legend: []kindData{}}
	figures := summary.Table{Header: []string{"flops per iteration", "initiation interval", "lower bound", "limited by", "schedule length", "local registers"}}
	figures.Add(units.Grouped(float64(k.Flops())), units.Count(s.Interval, "cycle"), units.Grouped(float64(s.MinInterval)), s.Bound,
		units.Count(s.Length, "cycle"), fmt.Sprintf("%d of %d", s.Registers, proc.registers))
	d.AddTable(figures)
	d.Sayf("The operation that each functional unit of %s starts in each cycle of the interval:", proc.part)
	rows := slices.Clone(proc.units)
	for _, slot := range s.Slots {
		if !slices.Contains(rows, slot.Unit) {
			rows = append(rows, slot.Unit)
		}
	}
	slices.SortFunc(rows[len(proc.units):], compareUnits)
	cells := image.NewNRGBA(image.Rect(0, 0, s.Interval, len(rows)))
	for i, name := range kinds {
		rgb, slots := kindColours[i%len(kindColours)], 0
		for _, slot := range s.Slots {
			if slot.Label == name {
				slots++
				cells.SetNRGBA(slot.Cycle%s.Interval, slices.Index(rows, slot.Unit), color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255})
			}
		}
		if slots > 0 {
			d.Legend = append(d.Legend, kindData{name + " ×" + units.Grouped(float64(slots)), fmt.Sprintf("#%06x", rgb)})
		}
	}
	d.Picture = plot.Timetable(rows, cells)
	return d
}

// compareUnits puts "SRF 2" before "SRF 10".
func compareUnits(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), len(a)-len(b), cmp.Compare(a, b))
}
