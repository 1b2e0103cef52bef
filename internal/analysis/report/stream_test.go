package report_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/report"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel/vliw"
	"github.com/cutthrough-sim/cutthrough/internal/host/streamproc"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// writeStreamReport credits a profile to a run that takes two of three Merrimac nodes a millisecond.
func writeStreamReport(t *testing.T, profile *streamproc.Profile) string {
	s, err := simulation.Load(t.Context(), []string{testkit.Files(t, "m.yaml", `{cutthrough: 1, workload: {kind: ping-pong, size: 1 kB},
		machine: {link: {bandwidth: 1 GB/s}, topology: {kind: star, hosts: [a, b, c]}, node: {stream: {}}}}`)}, simulation.Options{})
	if err != nil {
		t.Fatal(err)
	}
	runTraced := func(tracer *timeline.Tracer) explain.Run {
		found, err := s.Run(t.Context(), tracer, nil)
		if err != nil {
			t.Fatal(err)
		}
		return explain.NewRun(s, found)
	}
	run := runTraced(&timeline.Tracer{Spans: timeline.NewSpanStore(report.PlanChart(runTraced(new(timeline.Tracer)), 0, 0))})
	run.Details, run.Time = profile, sim.FromSeconds(1e-3)
	var text strings.Builder
	if err := report.WriteHTML(&text, run, report.About{Result: result.New(s, run.Result), Simulation: s}); err != nil {
		t.Fatal(err)
	}
	return testkit.Files(t, "report.html", text.String())
}

func newKernel(name string, interval int, slots ...vliw.Slot) *streamproc.Kernel {
	return &streamproc.Kernel{
		Name:     name,
		Graph:    &kernel.Graph{Ops: slices.Repeat([]kernel.Op{{Code: kernel.Add}}, 3*interval)},
		Schedule: &vliw.Schedule{Interval: interval, MinInterval: max(interval-1, 1), Bound: "FPUs", Length: 2 * interval, Registers: 99, Slots: slots},
	}
}

// randomKernel's picture is as hard to compress as any.
func randomKernel(name string, interval int) *streamproc.Kernel {
	k, random := newKernel(name, interval), rand.New(rand.NewPCG(1, 2))
	labels := map[string][]string{"FPU": {"multiply-add", "multiply", "add", "look-up", "where"}, "SRF": {"read", "write"}}
	for cycle := range interval {
		for i := range 8 {
			unit := []string{"FPU", "SRF"}[i/4]
			if kind := random.IntN(6); kind < len(labels[unit]) {
				k.Schedule.Slots = append(k.Schedule.Slots, vliw.Slot{Cycle: cycle, Unit: fmt.Sprint(unit, " ", i%4), Label: labels[unit][kind]})
			}
		}
	}
	return k
}

func TestAStreamProcessorsSection(t *testing.T) {
	path := writeStreamReport(t, &streamproc.Profile{Local: 475e6, SRF: 15e6, Memory: 10e6, DRAM: 2.5e6, Flops: 96e6, Useful: 75e6, Kernels: []*streamproc.Kernel{
		newKernel("small", 3, vliw.Slot{Unit: "switch 0", Label: "read"}, vliw.Slot{Cycle: 5, Unit: "FPU 1", Label: "add"}),
		randomKernel("copy", 1), randomKernel("force", 83), randomKernel("huge", 5003),
	}})
	p := open(t, laptop, path)
	p.expect("#stream", "(LRF)475,000,00095%", "(SRF)15,000,0003%", "memory10,000,0002%", "2,500,000 words, 25%",
		"useful75 Gflop/s29.3%", "padding96 Gflop/s37.5%", "used256 Gflop/s100%")
	p.expect(".kernel", "small", "93 cycles2FPUs6 cycles99 of 768", "add ×1", "read ×1")

	// Each cell of the first schedule is named by the legend's colours.
	got := eval[[]string](p, `(async () => {
		await Promise.all([...document.images].map(image => image.decode()));
		const context = new OffscreenCanvas(200, 200).getContext("2d"), kernel = document.querySelector(".kernel");
		context.drawImage(kernel.querySelector("img"), 0, 0);
		return [0, 1, 2, 3, 4].map(row => [0, 1, 2].map(cycle => {
			const colour = "rgb(" + context.getImageData(76 + 25 * cycle, 8 + 15 * row, 1, 1).data.slice(0, 3).join(", ") + ")";
			return [...kernel.querySelectorAll(".swatch")].find(key => key.style.background === colour)?.nextSibling.data[0] ?? ".";
		}).join("")) })()`)
	if want := []string{"...", "..a", "...", "...", "r.."}; !slices.Equal(got, want) {
		t.Errorf("the schedule is %q, want %q", got, want)
	}
	info, err := os.Stat(path)
	if err != nil || info.Size() > 300e3 {
		t.Errorf("the page is too large: %v, %v", info, err)
	}
}

func TestAnEmptyProfileAndNamesThatStayText(t *testing.T) {
	const name = "</script><img src=x onerror=alert(1)>"
	p := open(t, phone, writeStreamReport(t, &streamproc.Profile{Kernels: []*streamproc.Kernel{
		newKernel(name, 300, vliw.Slot{Unit: name, Label: name}), newKernel("nothing", 1),
	}}))
	p.expect(".kernel h3", name)
	p.expect(".kernel .legend", name)
	if text := p.text("#stream"); strings.Contains(text, "NaN") {
		t.Errorf("the section says %q", text)
	}
	if n := eval[int](p, "Promise.all([...document.images].map(image => image.decode())).then(all => all.length)"); n != 2 {
		t.Errorf("the page has %d images", n)
	}
	if eval[bool](p, "document.documentElement.scrollWidth > innerWidth") {
		t.Error("the page is wider than a phone")
	}
}

func TestTheCardsSection(t *testing.T) {
	small := []string{"workload.params.side=10"}
	p := open(t, laptop, writeReport(t, cutthrough.RunOptions{}, small, "grape-dr", "spmv"))
	p.expect("#stream", "Kernels on the cards", "by the host2,300", "both ways1,380", "used819.2 Gflop/s", "of an element")
	svg := eval[string](p, `decodeURIComponent(document.querySelector(".kernel img").src)`)
	for _, unit := range []string{"multiplier", "adder", "integer", "memory", "broadcast"} {
		if !strings.Contains(svg, ">"+unit+"<") {
			t.Errorf("the schedule has no row %s", unit)
		}
	}
	p = open(t, laptop, writeReport(t, cutthrough.RunOptions{}, small, "fermi", "spmv"))
	p.expect("#stream", "used515 Gflop/s")
	if strings.Contains(p.text("#stream"), "interval") {
		t.Error("a generic chip has a schedule")
	}
}

func TestTheRooflineAgreesWithTheText(t *testing.T) {
	for _, c := range []struct{ machine, workload, text, roof string }{
		{"merrimac", "water", "is set by FPUs", "the FPUs"},
		{"merrimac", "spmv", "limited by the memory system", "the memory system"},
		{"fermi", "fem", "limited by the host", "the host, which"},
	} {
		p := open(t, laptop, writeReport(t, cutthrough.RunOptions{}, nil, c.machine, c.workload))
		p.expect("header", c.text)
		p.expect("#roofline", "The lowest roof is that of "+c.roof)
		// In the picture the run lies beneath every roof, and the nearest is the bold one, which the legend names.
		bold := eval[string](p, `{
			const svg = new DOMParser().parseFromString(decodeURIComponent(document.querySelector("#roofline img").src.split(",")[1]), "image/svg+xml");
			const dot = svg.querySelector("circle"), [x, y] = [dot.cx.baseVal.value, dot.cy.baseVal.value];
			const gap = ({points: [a, b]}) => y - (a.y + (b.y - a.y) * (x - a.x) / (b.x - a.x));
			const [nearest] = [...svg.querySelectorAll("polyline")].sort((a, b) => gap(a) - gap(b));
			gap(nearest) > -0.5 && dot.r.baseVal.value > 5 ? svg.querySelector('[font-weight][fill="' + nearest.getAttribute("stroke") + '"]')?.textContent ?? "" : "" }`)
		if !strings.HasPrefix(bold, c.roof) {
			t.Errorf("%s on %s lies under the roof %q, not that of %s", c.workload, c.machine, bold, c.roof)
		}
	}
}
