package report_test

import (
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cutthrough-sim/cutthrough"
)

// tabUntil presses Tab until something has the focus, and checks that the focus shows.
func (p *page) tabUntil(selector string) {
	p.Helper()
	for range 40 {
		if err := chromedp.Do(p.ctx, chromedp.KeyEvent(kb.Tab)); err != nil {
			p.Fatal(err)
		}
		if eval[bool](p, "document.activeElement.matches(%q)", selector) {
			if eval[string](p, "getComputedStyle(document.activeElement).outlineStyle") == "none" {
				p.Errorf("the focus on %s does not show", selector)
			}
			return
		}
	}
	p.Fatalf("Tab never reaches %s", selector)
}

func TestTheKeyboardDoesAllThatTheMouseDoes(t *testing.T) {
	p := openBuiltIn(t, "blocking")
	p.tabUntil("#gantt canvas")
	p.press(kb.End)
	p.expect("#status", "critical path; 64 kB, b -> d")
	p.press(kb.Enter)
	p.expect(".label.marked", "b link")
	p.press(kb.Home)
	p.expect("#status", "b link (to s0): start-up; 64 kB, b -> d; from 20 us to 25 us (5 us)")
	p.press("b")
	p.expect("#status", "b link (to s0): blocked", "held up by s1:1")
	p.press(kb.Enter)
	p.expect("#status", "b link is held up by s1:1 (to c): contention starts", "e -> c")
	p.press(kb.Backspace, kb.ArrowLeft)
	p.expect("#status", "b link (to s0): ")
	p.press(kb.ArrowUp)
	p.expect(".label.marked", "a link")
	p.press(kb.Home, "+", "+")
	zoomed := p.text("#range")
	p.do(chromedp.KeyEvent(kb.ArrowRight, chromedp.KeyModifiers(chromedp.ModifierShift)))
	if panned := p.text("#range"); zoomed == "0 s to 1.205 ms" || panned == zoomed {
		t.Errorf("the keys zoom to %s, and pan to %s", zoomed, panned)
	}

	p.tabUntil("#topology canvas")
	for i := 0; i < 8 && p.text("#map-status") != "s1"; i++ {
		p.press([]string{kb.ArrowUp, kb.ArrowRight}[i%2])
	}
	p.press(" ")
	p.expect("#map-status", "s1:1 to c", "time lost at this port")
	picture := func() string { return eval[string](p, `document.querySelector("#topology canvas").toDataURL()`) }
	before := picture()
	if p.press("+"); picture() == before {
		t.Error("the map does not zoom")
	}
	p.press(kb.Enter)
	p.expect("#gantt:has(canvas:focus) #status", "s1:1 (to c)")

	p.tabUntil("#utilisation-plot .frame")
	p.press(kb.ArrowRight, kb.ArrowRight)
	p.expect("#utilisation-plot .readout", "Near 9.039 us: links in use")
	p.tabUntil("#latency .frame")
	p.press(kb.End)
	p.expect("#latency .readout", "1 message took 1.122 ms to 1.259 ms")
	p.tabUntil("#matrix canvas")
	p.press(kb.ArrowRight, kb.ArrowRight, kb.ArrowRight)
	p.expect("#matrix .readout", "a -> c: 64 kB")
}

func TestOpeningABoardKeepsTheFocus(t *testing.T) {
	p := open(t, laptop, writeReport(t, cutthrough.RunOptions{}, []string{"workload.blocks=3"}, "hpsc"))
	p.tabUntil("button.label")
	for i := 0; i < 30 && p.text(":focus") != "r0/b0"; i++ {
		p.press(kb.ArrowDown)
	}
	p.press(kb.Enter)
	p.expect("button.label[aria-expanded=true]:focus", "r0/b0")
	if lanes := eval[[]string](p, "labels()"); !slices.Contains(lanes, "r0/b0/n0") {
		t.Errorf("the rows are %q", lanes)
	}
	p.press(kb.PageDown, kb.PageDown)
	p.expect("button.label:focus", "top1")
}
