package report_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// mapHas reports whether the map has pixels of a colour.
func (p *page) mapHas(red, green, blue int) bool {
	return eval[bool](p, `{
		const canvas = document.querySelector("#topology canvas"), {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		data.some((red, i) => i %% 4 === 0 && red === %d && data[i + 1] === %d && data[i + 2] === %d) }`, red, green, blue)
}

func TestAFindingLeadsToItsPlace(t *testing.T) {
	p := openBuiltIn(t, "no-blocking")
	if p.has("#marks") || p.mapHas(138, 43, 226) {
		t.Error("a sound machine has a mark")
	}
	p.do(chromedp.EmulateViewport(1280, 640))
	for _, c := range []struct{ fault, place, mark, lane string }{
		{`machine.links={n3: {bandwidth: 1 Gb/s}}`, "n3", "slow link", "n3 link"},
		{`machine.nodes={n5: {slowdown: 4}}`, "n5", "slow node", "n5 core 0"},
	} {
		p.replace(writeReport(t, cutthrough.RunOptions{}, []string{"hosts=8", "network=flow", c.fault}, "fat-tree", "halo"))
		p.expectMatch("header", `time per step.* is slow: .*(limit|bottleneck) is`)
		p.clickText(".of-findings button", "Show "+c.place)
		p.expect(".label.marked", c.lane)
		p.expectInView(".label.marked", "#status")
		p.expect("#map-status", c.place, c.mark)
		p.expect("#marks", c.mark+": "+c.place)
		if !p.mapHas(138, 43, 226) {
			t.Errorf("the map does not mark the %s", c.mark)
		}
	}
	p.replace(writeReport(t, cutthrough.RunOptions{}, nil, "myrinet-faults"))
	p.expect("#marks", "dead link")
}

func TestAPacketBeforeAFullSRAMIsBlockedByIt(t *testing.T) {
	p := openOverloadedPipeline(t)
	p.expect("#marks", "overloaded: r1/b1/n", "full buffer: r1/b1/n3")
	darkest := eval[string](p, `pageData().topology.cables.flatMap(cable => cable.ports.map((port, end) => [port, cable[document.getElementById("measure").value][end]]))
		.sort((a, b) => b[1] - a[1])[0][0]`)
	p.expect("#hotspots td", darkest+" (to ")
	const at = 230 / 419.5
	if colour := p.colour("r1/b1/x:3", at); colour != "red" {
		t.Errorf("the port is %s", colour)
	}
	p.hover("r1/b1/x:3", at)
	p.expect("#tooltip", "blocked", "held up by r1/b1/n3 SRAM")
	p.do(chromedp.MouseClickXY(p.point("r1/b1/x:3", at)))
	p.expectMatch("#status", `r1/b1/x:3 is held up by r1/b1/n3 SRAM: contention starts; the SRAM is full; from 228\.\d+ ms to 23[12]\.\d+ ms`)
	p.expect(".label.marked", "r1/b1/n3 SRAM")
}

func writeDeadlock(t *testing.T, inputs ...string) string {
	var text strings.Builder
	if _, err := cutthrough.Run(t.Context(), e2e.Load(t, nil, inputs...), cutthrough.RunOptions{Report: &text}); !errors.Is(err, cutthrough.ErrDeadlock) {
		t.Fatalf("the run ends with %v", err)
	}
	return testkit.Files(t, "report.html", text.String())
}

func TestADeadlocksPageShowsItsCycle(t *testing.T) {
	p := open(t, laptop, writeDeadlock(t, "deadlock"))
	p.expect("header", "Deadlocked", "in a cycle: s0:1, s1:1, s2:1, s3:1", "virtual channels")
	p.expect("#marks", "stuck: s0:1stuck: s1:1stuck: s2:1stuck: s3:1")
	if !p.mapHas(217, 43, 43) || p.has("#measure, #utilisation-plot, #latency") {
		t.Error("the map lacks the cycle, or the page has figures of a run that never ended")
	}
	p.do(chromedp.MouseClickXY(p.point("n0 link", 0.8)))
	var visited []string
	for range 5 {
		p.expect("#status", "is held up by", "blocked; 4.096 kB", "for ever")
		visited = append(visited, p.text(".label.marked"))
		p.focus("#gantt canvas")
		p.press(kb.Enter)
	}
	if want := []string{"s0:1", "s1:1", "s2:1", "s3:1", "s0:1"}; !slices.Equal(visited, want) {
		t.Errorf("the causes lead through %q, want %q", visited, want)
	}

	// Ranks that wait for each other have no cycle of ports.
	p.replace(writeDeadlock(t, "loggops", testkit.Files(t, "wait.goal", "num_ranks 2\nrank 0 {\nl1: recv 8b from 1 tag 0\n}\nrank 1 {\nl1: recv 8b from 0 tag 0\n}\n")))
	p.expect("header", "Deadlocked", "ank 0")
}
