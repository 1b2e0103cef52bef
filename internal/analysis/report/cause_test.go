package report_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// followEveryRedSpan visits each lane's blocked spans by keyboard, and judges the cause by the times that the page shows.
const followEveryRedSpan = `(async () => {
	const status = document.getElementById("status"), say = key => (press(chart(), key), status.textContent);
	const picoseconds = {ps: 1, ns: 1e3, us: 1e6, ms: 1e9, s: 1e12};
	const times = text => { const m = /from ([\d.]+) (\w+) to ([\d.]+) (\w+)/.exec(text); return m && [m[1] * picoseconds[m[2]], m[3] * picoseconds[m[4]]] };
	const counts = {Red: 0, Visited: 0, Overlap: 0, NotKept: 0, Wrong: [], LaneWithoutCause: ""}, seen = new Set();
	const {lanes} = pageData().chart;
	for (const {spans = []} of lanes) counts.Red += spans.filter((n, i) => i % 6 === 2 && n === 4).length;
	document.getElementById("unfold").click();
	await frames2();
	for (let row = 0; row < 2 * lanes.length; row++) {
		say("ArrowDown");
		let stall = say("Home");
		const lane = stall.split(" (to ")[0];
		if (seen.has(lane) || !stall.includes(" (to ")) continue;
		seen.add(lane);
		if (!stall.includes("): blocked;")) stall = say("b");
		for (let last; stall !== last && stall.includes("): blocked;"); last = stall, stall = say("b")) {
			const answer = say("Enter"), [from, to] = times(stall), cause = times(answer);
			counts.Visited++;
			if (!answer.startsWith(lane + " is held up by " + stall.split("held up by ")[1])) counts.Wrong.push(stall + " => " + answer);
			else if (cause && cause[0] <= to && from <= cause[1]) counts.Overlap++;
			else if (!cause && answer.includes("were not kept")) counts.NotKept++, counts.LaneWithoutCause = lane;
			else counts.Wrong.push(stall + " => " + answer);
			say("Backspace");
		}
	}
	return counts })()`

func TestTheCauseOfEveryRedSpanOverlapsItOrWasNotKept(t *testing.T) {
	inputs := []string{testkit.Shared(t, "data/simgrid/platforms/fattree64.xml"), testkit.Shared(t, "data/simgrid/traces/nas-is-A-32/index.txt")}
	p := open(t, laptop, writeReport(t, cutthrough.RunOptions{}, []string{"network=packet"}, inputs...))
	counts := eval[struct {
		Red, Visited, Overlap, NotKept int
		LaneWithoutCause               string
		Wrong                          []string
	}](p, followEveryRedSpan)
	t.Logf("of %d red spans, %d have a cause that overlaps them, %d one that was not kept, and %d neither", counts.Red, counts.Overlap, counts.NotKept, len(counts.Wrong))
	if counts.Visited != counts.Red || counts.Overlap == 0 || counts.NotKept == 0 || len(counts.Wrong) > 0 {
		t.Errorf("%d of %d were visited; the first wrong answers are %q", counts.Visited, counts.Red, counts.Wrong[:min(len(counts.Wrong), 3)])
	}

	// A step's lane is far down the chart, inside a fold.
	p.load()
	p.do(chromedp.EmulateViewport(1280, 640))
	host := p.expectMatch("#critical-path td button", `computing on (n\d+)`)[1]
	p.clickText("#critical-path button", "computing on "+host)
	p.expect(".label.marked", host+" core 0")
	p.expect("#status", "computing on "+host)
	p.expectInView("#status", ".label.marked")

	// A click late in the run, beyond the window, finds no packet of an earlier time.
	p.click("#whole-run")
	p.search("s1-2:8")
	p.do(chromedp.MouseClickXY(p.point("s1-2:8", 69.88/80.17)))
	p.expectMatch("#status", `not kept|from (69|70)\.\d+ ms`)

	// The page's own advice keeps the cause that it lacked.
	followLastStall := func() {
		p.search(counts.LaneWithoutCause + " to")
		p.press(kb.Enter, kb.End, "B", kb.Enter)
	}
	followLastStall()
	window := p.expectMatch("#status", `not kept: run again with --window (\S+)\.\.(\S+)$`)
	p.replace(writeReport(t, cutthrough.RunOptions{WindowFrom: parseFigure(t, window[1]), WindowTo: parseFigure(t, window[2])}, []string{"network=packet"}, inputs...))
	followLastStall()
	p.expect("#status", counts.LaneWithoutCause+" is held up by", "contention starts")
}
