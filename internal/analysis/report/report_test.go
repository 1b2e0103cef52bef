package report_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

const laptop, phone = 1366, 390

func (p *page) expect(selector string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if text := p.text(selector); !strings.Contains(text, part) {
			p.Errorf("%s lacks %q: %q", selector, part, text)
		}
	}
}

func TestBlockingInTheBrowser(t *testing.T) {
	p := open(t, laptop, writeReport(t, cutthrough.RunOptions{Command: "cutthrough run blocking"}, nil, "blocking"))
	p.expect("header", "Finished in 1.205 ms", "65%")
	p.expect("#hotspots", "s1:1 (to c)", "770 us behind flow e -> c", "b -> d")
	p.expect("#repeat", "cutthrough run blocking", "size: 64 kB")

	// Each colour is probed a few pixels inside each end of its interval, in microseconds.
	const run = 1205.25
	for _, c := range []struct {
		lane, colour string
		from, to     float64
	}{
		{"s1:1", "none", 0, 4}, {"s1:1", "blue", 6, 15}, {"s1:1", "orange", 16, 405}, {"s1:1", "blue", 406, 805}, {"s1:1", "none", 806, run},
		{"s0:3", "red", 16, 405}, {"s0:3", "orange", 406, 805}, {"s0:3", "blue", 806, run},
		{"a link", "none", 0, 9}, {"a link", "yellow", 10, 15}, {"a link", "red", 16, 405}, {"b link", "red", 26, 805},
	} {
		for _, at := range []float64{c.from + 2, c.to - 2.5} {
			if got := p.colour(c.lane, at/run); got != c.colour {
				t.Errorf("%s at %g us is %s, not %s", c.lane, at, got, c.colour)
			}
		}
	}

	x, y := p.point("b link", 200/run)
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	p.expect("#tooltip", "b link (to s0): blocked", "64 kB, b -> d", "held up by s1:1")
	p.do(chromedp.MouseClickXY(x, y))
	p.expect("#status", "held up by s1:1 (to c): contention starts", "e -> c")
	p.expect(".label.marked", "s1:1")
	p.do(chromedp.MouseClickXY(p.point("b link", 600/run)))
	p.expect(".label.marked", "s0:3")

	p.click("#highlight")
	if on, off := p.colour("b link", 0.5), p.colour("a link", 0.5); on != "red" || off != "none" {
		t.Errorf("with the critical path highlighted, b is %s and a is %s", on, off)
	}
	p.click("#highlight")

	x, y = p.point("a link", 12.5/run)
	p.wheel(x, y, -2500)
	if start, rest := p.colour("a link", 0.02), p.colour("a link", 0.9); start != "yellow" || rest != "red" {
		t.Errorf("zoomed to %s, a goes from %s to %s", p.text("#range"), start, rest)
	}
	p.do(chromedp.DragAndDropXY(x+500, y, x+100, y, 4))
	if got := p.colour("a link", 0.02); got != "red" {
		t.Errorf("panned to %s, a begins %s", p.text("#range"), got)
	}
	p.click("#whole-run")
	p.expect("#range", "0 s to 1.205 ms")

	svg := p.exportChart()
	if !strings.HasPrefix(svg, "<svg") || !strings.Contains(svg, ">s1:1</text>") || !strings.Contains(svg, "#f78c1e") || strings.Contains(svg, "parsererror") {
		t.Errorf("the export is %s", svg)
	}
}

func TestFoldingSearchingAndTheTopology(t *testing.T) {
	p := open(t, laptop, writeReport(t, cutthrough.RunOptions{WhatIf: true}, []string{"workload.blocks=3"}, "hpsc"))
	p.expect("#what-if", "nodes twice as fast", "--set machine.node.slowdown=0.5")
	p.click("#fold")
	if got, want := eval[[]string](p, "labels()"), []string{"worst hotspots", "io", "r0", "r1", "switches"}; !slices.Equal(got, want) {
		t.Errorf("folded rows %q, want %q", got, want)
	}
	p.do(chromedp.SendKeys(chromedp.CSS("#gantt input[type=search]"), "IO/N1 c"))
	if got := eval[[]string](p, "labels()"); !slices.Equal(got, []string{"io/n1 core 0"}) || p.colour("io/n1 core 0", 0.5) != "green" {
		t.Errorf("the search finds %q", got)
	}
	p.clickOnMap("r1/b1/n2")
	p.expect(".label.marked", "r1/b1/n2 ")
}

func TestNamesStayText(t *testing.T) {
	const name = "</script><img src=x onerror=alert(1)>"
	model := strings.ReplaceAll(`{cutthrough: 1, machine: {link: {bandwidth: 1 GB/s}, topology: {kind: star, hosts: ["NAME", "<!--<script>", c]}},
		workload: {kind: traffic, pattern: hotspot, size: 1 kB, load: 0.9, measure: 20 us}}`, "NAME", name)
	p := open(t, phone, writeReport(t, cutthrough.RunOptions{Command: name, WhatIf: true}, nil, testkit.Files(t, "m.yaml", model)))
	p.clickText("#hotspots button", name)
	for _, part := range []string{"header", "#hotspots", "#status", "#map-status", "#matrix", "#repeat pre", "#model"} {
		p.expect(part, name)
	}
	if eval[bool](p, "document.images.length > 0 || document.documentElement.scrollWidth > innerWidth") {
		t.Error("the page has an image, or is wider than a phone")
	}
}

func TestRunsWithLittleToShow(t *testing.T) {
	for _, set := range [][]string{
		{"machine.topology={kind: wired, hosts: [a, b], cables: a -- b}", "machine.link.latency=0", "workload.size=0"},
		{"machine.topology={kind: torus, shape: [3, 2, 2], hosts_per_switch: 2}", "network=byte", "workload.size=1kB"},
	} {
		open(t, laptop, writeReport(t, cutthrough.RunOptions{}, set, "fat-tree", "ping-pong")).expect("#repeat", "seed 1")
	}
}

func TestALargeRunIsAggregatedButKeepsItsWindowAndHotspots(t *testing.T) {
	p := open(t, laptop, writeReport(t, cutthrough.RunOptions{WindowFrom: 50e-6, WindowTo: 51e-6}, []string{"load=0.4"}, "cluster-traffic"))
	p.expect("#gantt .notice", "Aggregated", "from 50 us to 51 us")
	hover := func(lane string) (seen string) {
		for share := 0.1; share < 1; share += 0.1 {
			seen += p.hover(lane, share)
		}
		return seen
	}
	if seen := hover(eval[[]string](p, "labels()")[1]); !strings.Contains(seen, "4.096 kB") {
		t.Errorf("the worst hotspot has no packets: %q", seen)
	}
	p.do(chromedp.SendKeys(chromedp.CSS("#gantt input[type=search]"), "n7 link"))
	if seen := hover("n7 link"); strings.Contains(seen, "4.096 kB") || !strings.Contains(seen, "transfer") {
		t.Errorf("an ordinary lane shows %q", seen)
	}
	p.expect("#tooltip", "its spans were not kept: run again with --window ")
	if svg := p.exportChart(); !strings.Contains(svg, "Aggregated into") {
		t.Errorf("the export does not say that it is aggregated: %.500s", svg[max(len(svg)-500, 0):])
	}
	p.click("#window")
	if seen := hover("n7 link"); !strings.Contains(seen, "4.096 kB, n7 -> ") {
		t.Errorf("in the window, an ordinary lane shows %q", seen)
	}
}

// BenchmarkFiguresOfAMillionPackets gives the report's figures in docs/evidence/performance.md.
func BenchmarkFiguresOfAMillionPackets(b *testing.B) {
	path := writeReport(b, cutthrough.RunOptions{WindowFrom: 500e-6, WindowTo: 520e-6}, []string{"workload.measure=1.05ms"}, "cluster-traffic")
	p := open(b, laptop, path)
	var opening time.Duration
	var frame float64
	for b.Loop() {
		began := time.Now()
		p.load()
		opening = max(opening, time.Since(began))
		frame = max(frame, eval[float64](p, `(async () => {
			[...document.querySelectorAll("#gantt button")].find(button => button.textContent === "Unfold all").click();
			const box = chart().getBoundingClientRect(), began = performance.now(), frames = 100;
			for (let i = 0; i < frames; i++) {
				chart().dispatchEvent(new WheelEvent("wheel", {deltaY: -60, clientX: box.left + 0.47 * box.width, clientY: box.top + 99, view: window}));
				await new Promise(requestAnimationFrame);
			}
			return (performance.now() - began) / frames })()`))
	}
	info, err := os.Stat(path)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(info.Size())/1e6, "MB")
	b.ReportMetric(opening.Seconds(), "s-to-open")
	b.ReportMetric(frame, "ms/frame")
}
