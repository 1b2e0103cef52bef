package report_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func openBuiltIn(t *testing.T, inputs ...string) *page {
	return open(t, laptop, writeReport(t, cutthrough.RunOptions{}, nil, inputs...))
}

func openOverloadedPipeline(t *testing.T) *page {
	return open(t, laptop, writeReport(t, cutthrough.RunOptions{}, []string{"period=2ms"}, "hpsc"))
}

func (p *page) expectMatch(selector, pattern string) []string {
	p.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(p.text(selector))
	if match == nil {
		p.Fatalf("%s does not match %s: %q", selector, pattern, p.text(selector))
	}
	return match
}

func TestAPipelinesSpansHaveTheirTimesAndBlocks(t *testing.T) {
	p := openOverloadedPipeline(t)
	p.click("#first-blocking")
	p.expectMatch("#status", ` is held up by .*, block \d+; from `)
	p.click("#back")
	first := p.expectMatch("#status", `blocked; [\d.]+ kB, \S+ -> \S+, block \d+; from ([\d.]+ .s) to [\d.]+ .s \([\d.]+ .s\); held up by`)[1]
	want := eval[float64](p, `Math.min(...pageData().chart.lanes.flatMap(({spans = []}) => {
		for (let i = 0, end = 0; i < spans.length; end += spans[i] + spans[i + 1], i += 6) if (spans[i + 2] === 4) return end + spans[i];
		return [] }))`)
	testkit.Near(t, parseFigure(t, first), want/1e12, 1e-3, "the start of the first blocking")

	lanes := p.search("block 50")
	if !slices.Contains(lanes, "io/n0 link") {
		t.Errorf("block 50 is in %q", lanes)
	}
	p.press(kb.Enter)
	p.expect("#status", "io/n0 link", "block 50; from ")
	p.search("detect block 50")
	p.press(kb.Enter)
	p.expect("#status", "io/n2 core 0: processing; detect, block 50; from 405.9 ms to 418.4 ms (12.5 ms)")
	p.hover("io/n2 core 0", 0.5)
	p.expect("#tooltip", "detect, block 50", "from 405.9 ms to 418.4 ms")
}

func TestBlocksKeepTheirNumbersThroughInterfacesAndLevels(t *testing.T) {
	for _, set := range []string{"network=flow", "network=loggp", "network=byte", "machine.nic.reliable={}", "machine.nic.bus={bandwidth: 100 MB/s}"} {
		p := open(t, laptop, writeReport(t, cutthrough.RunOptions{}, []string{set}, testkit.Files(t, "m.yaml", `{cutthrough: 1,
			machine: {link: {bandwidth: 100 MB/s}, topology: {kind: star, hosts: [a, b]}},
			workload: {kind: pipeline, blocks: 3, stages: [{name: in, hosts: a, source: {every: 1 ms, size: 4 kB}}, {name: out, hosts: b, from: in, time: 100 us}]}}`)))
		if lanes := p.search("block 2"); !slices.Contains(lanes, "a link") || !slices.Contains(lanes, "b core 0") || strings.Contains(set, "bus") && !slices.Contains(lanes, "b bus") {
			t.Errorf("with %s, block 2 is in %q", set, lanes)
		}
	}
}

func TestSearchFindsStagesAndFlowsOrSaysThatItDoesNot(t *testing.T) {
	p := open(t, laptop, writeReport(t, cutthrough.RunOptions{}, []string{"workload.blocks=3"}, "hpsc"))
	if lanes := p.search("doppler"); len(lanes) != 8 || !slices.Contains(lanes, "r1/b1/n2 core 0") {
		t.Errorf("doppler is in %q", lanes)
	}
	p.expect("#status", "Found 24 spans in 8 lanes")
	p.search("n1 -> r1")
	p.expect("#status", `Nothing matches "n1 -> r1"`)

	p = openBuiltIn(t, "blocking")
	for _, query := range []string{"b->d", "b → d", "b -> d"} {
		if lanes := p.search(query); len(lanes) != 3 || lanes[0] != "b link" || lanes[1] != "s0:3" {
			t.Errorf("%s is in %q", query, lanes)
		}
	}
	if other, own := p.colour("s0:3", 0.2), p.colour("s0:3", 0.8); other != "none" || own != "blue" {
		t.Errorf("on s0:3 another flow is %s, and the one that was found is %s", other, own)
	}
}

func TestEachColourHasOneMeaning(t *testing.T) {
	p := openBuiltIn(t, "blocking")
	if onPath, inLane := p.colour("critical path", 0.3), p.colour("b link", 0.3); onPath != "red" || inLane != "red" {
		t.Errorf("the victim is %s on the critical path, and %s in its lane", onPath, inLane)
	}
	if bar := eval[string](p, `document.querySelector(".split [title=contention]").style.backgroundColor`); bar != "rgb(217, 43, 43)" {
		t.Errorf("the bar of contention is %s", bar)
	}
}

func TestAClickBringsItsAnswerIntoView(t *testing.T) {
	p := openBuiltIn(t, "blocking")
	p.do(chromedp.EmulateViewport(1280, 640))
	p.clickText("#hotspots button", "s1:1")
	p.expect("#status", "s1:1 (to c): contention starts", "e -> c")
	p.expectInView("#status", ".label.marked")
	p.clickOnMap("c")
	p.expect("#status", "s1:1 (to c)")
	p.expectInView("#status", ".label.marked")
	p.click("#to-map")
	p.expect("#map-status", "c")
	p.expectInView("#map-status", "#topology canvas")

	p.replace(writeReport(t, cutthrough.RunOptions{}, []string{"hosts=8"}, "fat-tree", "ping-pong"))
	p.focus("#topology canvas")
	for i := 0; i < 20 && !strings.HasPrefix(p.text("#map-status"), "n5"); i++ {
		p.press(kb.ArrowRight, kb.ArrowDown)
	}
	p.press(kb.Enter)
	p.expect("#map-status", "The timeline has no lane for it")
	p.expectInView("#map-status")
}

func TestTheChartOutlivesANarrowWindow(t *testing.T) {
	p := openBuiltIn(t, "blocking")
	p.click("#zoom-in")
	before := p.text("#range")
	p.do(chromedp.EmulateViewport(100, 700))
	p.do(chromedp.EmulateViewport(laptop, 1400))
	p.do()
	if after := p.text("#range"); after != before || p.colour("b link", 0.5) != "red" || strings.Contains(p.text("main"), "NaN") {
		t.Errorf("the chart showed %s, and now shows %s", before, after)
	}
}

func TestLongNamesStillDiffer(t *testing.T) {
	for _, hosts := range []string{
		"compute-cluster-of-the-physics-department-node[10-15]", "node[10-15].compute-cluster.physics-department.example.org",
		"physics-department-cluster-rack[1-2]-liquid-cooled-chassis-node[1-3].campus.example.org",
	} {
		p := open(t, laptop, writeReport(t, cutthrough.RunOptions{}, nil, testkit.Files(t, "m.yaml", `{cutthrough: 1,
			machine: {link: {bandwidth: 1 GB/s}, topology: {kind: star, hosts: ["`+hosts+`"]}}, workload: {kind: traffic, size: 1 kB, load: 0.5, measure: 20 us}}`)))
		names := eval[[]string](p, `[...document.querySelectorAll("#gantt button.label")].filter(label => label.title.includes(" link") && label.scrollWidth <= label.clientWidth).map(label => label.textContent)`)
		if len(slices.Compact(slices.Sorted(slices.Values(names)))) != 6 {
			t.Errorf("the labels that fit are %q", names)
		}
	}
}
