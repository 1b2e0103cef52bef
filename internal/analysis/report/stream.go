package report

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/plot"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel/vliw"
	"github.com/cutthrough-sim/cutthrough/internal/host/streamproc"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type streamData struct {
	// These count words.
	Local  float64 `json:"local"`
	SRF    float64 `json:"srf"`
	Memory float64 `json:"memory"`
	DRAM   float64 `json:"dram"`
	Bus    float64 `json:"bus"`
	// OnCards says that the kernels ran on accelerator cards.
	OnCards bool `json:"onCards"`
	// These are flops per second, of all the hosts used.
	Useful   float64 `json:"useful"`
	Executed float64 `json:"executed"`
	Peak     float64 `json:"peak"`
	// Watts are the whole machine's, or 0.
	Watts float64 `json:"watts"`
	// Registers counts the local registers of a cluster or a processing element.
	Registers int          `json:"registers"`
	Roofline  string       `json:"roofline"`
	Kernels   []kernelData `json:"kernels"`
}

type kernelData struct {
	Name      string     `json:"name"`
	Flops     int        `json:"flops"`
	Interval  int        `json:"interval"`
	Least     int        `json:"least"`
	Bound     string     `json:"bound"`
	Length    int        `json:"length"`
	Registers int        `json:"registers"`
	Picture   string     `json:"picture"`
	Legend    []kindData `json:"legend"`
}

type kindData struct {
	Name   string `json:"name"`
	Colour string `json:"colour"`
	Slots  int    `json:"slots"`
}

func newStreamData(run explain.Run, s *simulation.Simulation) *streamData {
	p, isStream := run.Details.(*streamproc.Profile)
	if !isStream {
		return nil
	}
	node, hosts, seconds := &s.Model.Machine.Node, float64(s.Hosts()), run.Time.Seconds()
	proc := processorOf(node, p)
	d := &streamData{
		Local: p.Local, SRF: p.SRF, Memory: p.Memory, DRAM: p.DRAM, Bus: p.Bus, OnCards: node.Stream == nil,
		Useful: workload.Ratio(p.Useful, seconds), Executed: workload.Ratio(p.Flops, seconds), Peak: hosts * float64(proc.peak),
		Watts: run.Bill.MeanPower(), Registers: proc.registers,
		Roofline: proc.roofline(p, hosts*seconds).SVG(), Kernels: []kernelData{},
	}
	scheduled := slices.DeleteFunc(slices.Clone(p.Kernels), func(k *streamproc.Kernel) bool { return k.Schedule == nil })
	kinds := rankKinds(scheduled)
	for _, k := range scheduled {
		d.Kernels = append(d.Kernels, newKernelData(k, proc.units, kinds))
	}
	return d
}

// A processor is what runs one node's kernels: its stream processor, or all its cards.
type processor struct {
	peak      units.FlopRate
	registers int
	// units get a row of a schedule even if they are idle.
	units []string
	// slopes are the bandwidth limits of the roofline. words is the traffic that they limit, and word names its unit.
	slopes []slope
	words  float64
	word   string
}

type slope struct {
	name           string
	wordsPerSecond float64
}

func processorOf(n *model.Node, p *streamproc.Profile) processor {
	if s := n.Stream; s != nil {
		proc := processor{peak: s.Peak(), registers: s.Cluster.Registers, words: p.Memory, word: "memory word",
			slopes: []slope{{"cache", s.Cache.Rate / s.Cycle.Seconds()}, {"DRAM", s.DRAM.Rate / s.Cycle.Seconds()}}}
		for i := range s.Cluster.FPUs {
			proc.units = append(proc.units, fmt.Sprint("FPU ", i))
		}
		return proc
	}
	a := n.Accelerator
	bus := float64(a.Cards) * float64(a.Bus.Bandwidth)
	if a.Bus.Overlap {
		bus *= 2
	}
	bus = min(bus, cmp.Or(float64(a.Bus.HostLimit), bus))
	proc := processor{peak: units.FlopRate(a.Cards) * a.Peak(), words: p.Bus, word: "word on the bus", slopes: []slope{{"bus", bus / float64(a.Word)}}}
	if a.SIMD != nil {
		proc.registers, proc.units = a.SIMD.Registers, vliw.ElementUnits()
	}
	return proc
}

// roofline plots the mean node.
func (proc processor) roofline(p *streamproc.Profile, nodeSeconds float64) plot.Plot {
	const giga = 1e9
	peak, steepest, flattest := float64(proc.peak)/giga, 0.0, math.Inf(1)
	for _, s := range proc.slopes {
		steepest, flattest = max(steepest, s.wordsPerSecond/giga), min(flattest, s.wordsPerSecond/giga)
	}
	// The roofs reach past every point, and far enough left to pass under the legend.
	ridge := peak / steepest
	low, high := ridge/32, 4*peak/flattest
	var points []plot.Series
	mark := func(name string, flops float64) {
		at := plot.Point{X: workload.Ratio(flops, proc.words), Y: workload.Ratio(flops/giga, nodeSeconds)}
		if at.X > 0 && at.Y > 0 {
			low, high = min(low, at.X/2), max(high, 2*at.X)
			points = append(points, plot.Series{Name: name + ", " + units.FormatNumber(at.X) + " flops per word", Points: []plot.Point{at}})
		}
	}
	mark("useful", p.Useful)
	mark("executed", p.Flops)
	roof := func(name string, from plot.Point, until float64) plot.Series {
		return plot.Series{Name: name, IsLine: true, Points: []plot.Point{from, {X: until, Y: peak}}}
	}
	roofs := []plot.Series{roof("peak", plot.Point{X: ridge, Y: peak}, high)}
	for _, s := range proc.slopes {
		rate := s.wordsPerSecond / giga
		roofs = append(roofs, roof(s.name, plot.Point{X: low, Y: low * rate}, peak/rate))
	}
	return plot.Plot{
		Title:  "Roofline of one node",
		X:      plot.Axis{Title: "flops per " + proc.word, Format: units.FormatNumber},
		Y:      plot.Axis{Title: "Gflop/s", Format: units.FormatNumber},
		Series: append(roofs, points...),
	}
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

func newKernelData(k *streamproc.Kernel, always []string, kinds []string) kernelData {
	s := k.Schedule
	d := kernelData{Name: k.Name, Flops: k.Flops(), Interval: s.Interval, Least: s.MinInterval, Bound: s.Bound, Length: s.Length,
		Registers: s.Registers, Legend: []kindData{}}
	rows := slices.Clone(always)
	for _, slot := range s.Slots {
		if !slices.Contains(rows, slot.Unit) {
			rows = append(rows, slot.Unit)
		}
	}
	slices.SortFunc(rows[len(always):], compareUnits)
	cells := image.NewNRGBA(image.Rect(0, 0, s.Interval, len(rows)))
	for i, name := range kinds {
		rgb := kindColours[i%len(kindColours)]
		kind := kindData{Name: name, Colour: fmt.Sprintf("#%06x", rgb)}
		for _, slot := range s.Slots {
			if slot.Label == name {
				kind.Slots++
				cells.SetNRGBA(slot.Cycle%s.Interval, slices.Index(rows, slot.Unit), color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255})
			}
		}
		if kind.Slots > 0 {
			d.Legend = append(d.Legend, kind)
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
