package report

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"maps"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/explain"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/node/stream"
	"github.com/cutthrough-sim/cutthrough/internal/plot"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

type streamData struct {
	// These count words.
	Local  float64 `json:"local"`
	SRF    float64 `json:"srf"`
	Memory float64 `json:"memory"`
	DRAM   float64 `json:"dram"`
	// These are flops a second, of all the hosts used.
	Useful   float64 `json:"useful"`
	Executed float64 `json:"executed"`
	Peak     float64 `json:"peak"`
	// Watts are the whole machine's, or 0.
	Watts float64 `json:"watts"`
	// Registers is how many local ones a cluster has.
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
	p := run.Stream
	if p == nil {
		return nil
	}
	node, hosts, seconds := s.Model.Machine.Node.Stream, float64(s.Hosts()), run.Time.Seconds()
	d := &streamData{
		Local: p.Local, SRF: p.SRF, Memory: p.Memory, DRAM: p.DRAM,
		Useful: workload.Ratio(p.Useful, seconds), Executed: workload.Ratio(p.Flops, seconds), Peak: hosts * float64(node.Peak()),
		Watts: s.Power(), Registers: node.Cluster.Registers,
		Roofline: roofline(node, p, hosts*seconds).SVG(), Kernels: []kernelData{},
	}
	kinds := rankKinds(p.Kernels)
	for _, k := range p.Kernels {
		d.Kernels = append(d.Kernels, newKernelData(k, node.Cluster.FPUs, kinds))
	}
	return d
}

// roofline is that of the mean node.
func roofline(node *model.Stream, p *stream.Profile, nodeSeconds float64) plot.Plot {
	const giga = 1e9
	peak, gigahertz := float64(node.Peak())/giga, 1/node.Cycle.Seconds()/giga
	cache, dram := node.Cache.Rate*gigahertz, node.DRAM.Rate*gigahertz
	// The roofs reach past every point, and far enough left to pass under the legend.
	ridge := peak / max(cache, dram)
	low, high := ridge/32, 4*peak/min(cache, dram)
	var points []plot.Series
	mark := func(name string, flops float64) {
		at := plot.Point{X: workload.Ratio(flops, p.Memory), Y: workload.Ratio(flops/giga, nodeSeconds)}
		if at.X > 0 && at.Y > 0 {
			low, high = min(low, at.X/2), max(high, 2*at.X)
			points = append(points, plot.Series{Name: name + ", " + units.FormatNumber(at.X) + " flops a word", Points: []plot.Point{at}})
		}
	}
	mark("useful", p.Useful)
	mark("executed", p.Flops)
	roof := func(name string, from plot.Point, until float64) plot.Series {
		return plot.Series{Name: name, IsLine: true, Points: []plot.Point{from, {X: until, Y: peak}}}
	}
	return plot.Plot{
		Title: "Roofline of one node",
		X:     plot.Axis{Title: "flops a memory word", Spell: units.FormatNumber},
		Y:     plot.Axis{Title: "Gflop/s", Spell: units.FormatNumber},
		Series: append([]plot.Series{
			roof("peak", plot.Point{X: ridge, Y: peak}, high),
			roof("cache", plot.Point{X: low, Y: low * cache}, peak/cache),
			roof("DRAM", plot.Point{X: low, Y: low * dram}, peak/dram),
		}, points...),
	}
}

// kindColours begin with Okabe and Ito's, which the colour-blind can tell apart.
var kindColours = []uint32{
	0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xf0e442, 0x000000, 0x882255, 0x999933,
	0x332288, 0x888888, 0x8c510a, 0x99ddbb, 0xaa44dd, 0xffbbaa, 0x225522, 0xee1166, 0xbbaaff, 0x77dd22,
}

// rankKinds lists all kernels' kinds of operation, so that each keeps one colour and the commonest get the clearest.
func rankKinds(kernels []*stream.Kernel) []string {
	slots := map[string]int{}
	for _, k := range kernels {
		for _, slot := range k.Schedule.Slots {
			slots[slot.Label]++
		}
	}
	return slices.SortedFunc(maps.Keys(slots), func(a, b string) int { return cmp.Or(slots[b]-slots[a], cmp.Compare(a, b)) })
}

func newKernelData(k *stream.Kernel, fpus int, kinds []string) kernelData {
	s := k.Schedule
	d := kernelData{Name: k.Name, Flops: k.Flops(), Interval: s.Interval, Least: s.Least, Bound: s.Bound, Length: s.Length,
		Registers: s.Registers, Legend: []kindData{}}
	// An FPU gets a row even if it is idle.
	used := map[string]bool{}
	for i := range fpus {
		used[fmt.Sprint("FPU ", i)] = true
	}
	for _, slot := range s.Slots {
		used[slot.Unit] = true
	}
	rows := slices.SortedFunc(maps.Keys(used), compareUnits)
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

// compareUnits puts "FPU 2" before "FPU 10".
func compareUnits(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), len(a)-len(b), cmp.Compare(a, b))
}
