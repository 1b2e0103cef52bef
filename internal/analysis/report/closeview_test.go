package report_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

type traceEvent struct {
	Name  string  `json:"name"`
	Phase string  `json:"ph"`
	Time  float64 `json:"ts"`
	Lasts float64 `json:"dur"`
	Tid   int
	Args  struct {
		Name, Buffer, To, Cause string
		Bytes                   int
	}
}

// traceOf returns the events of a run at the byte level, in order of time.
func traceOf(t *testing.T, options cutthrough.RunOptions, input string, set ...string) ([]traceEvent, *cutthrough.Result) {
	var text strings.Builder
	options.Trace = &text
	result := e2e.RunWith(t, options, append(set, "network=byte"), input)
	var trace struct{ TraceEvents []traceEvent }
	if err := json.Unmarshal([]byte(text.String()), &trace); err != nil {
		t.Fatal(err)
	}
	slices.SortStableFunc(trace.TraceEvents, func(a, b traceEvent) int { return cmp.Compare(a.Time, b.Time) })
	return trace.TraceEvents, result
}

func named(events []traceEvent, phase, name string) []traceEvent {
	return slices.DeleteFunc(slices.Clone(events), func(e traceEvent) bool { return e.Phase != phase || e.Name != name })
}

// peaks returns the highest value of each counter.
func peaks(events []traceEvent) map[string]int {
	peak := map[string]int{}
	for _, e := range events {
		if e.Phase == "C" {
			peak[e.Name] = max(peak[e.Name], e.Args.Bytes)
		}
	}
	return peak
}

func TestTheFirstStopIsAtTheTimeWorkedByHand(t *testing.T) {
	// In nanoseconds, from the model. e has held s1:1 since 5.2 us, so a's packet is the first to be blocked, at s1:0.
	// Until then a buffer holds only inSwitch / aByte = 24 B.
	const (
		aByte, cable, inSwitch = 1e9 / 160e6, 50, 150
		size, stopAt, goAt     = 80, 56, 40

		leavesA   = 10_000 + 5_000
		leavesS0  = leavesA + cable + inSwitch
		firstStop = leavesS0 + cable + (stopAt-1)*aByte // 15,593.75: the 56th byte begins to arrive.
		// s0:3 sends until the STOP reaches it, and what follows those 71 bytes fills the buffer of s0:0.
		peak       = (firstStop + cable - leavesS0) / aByte
		secondStop = leavesA + cable + (peak+stopAt-1)*aByte
		// s1:1 is free when e's 64 kB have left it, and the buffer then drains to its lower mark.
		free    = 5_000 + cable + inSwitch + 64_000*aByte
		firstGo = free + (peak-goAt-1)*aByte
	)
	events, _ := traceOf(t, cutthrough.RunOptions{}, "blocking")
	stops, goes := named(events, "i", "STOP"), named(events, "i", "GO")
	if len(stops) != 3 || len(goes) != 3 {
		t.Fatalf("the STOPs are %v, and the GOs are %v", stops, goes)
	}
	for _, c := range []struct {
		got        traceEvent
		at         float64
		buffer, to string
	}{{stops[0], firstStop / 1000, "s1:0 buffer", "s0:3"}, {stops[1], secondStop / 1000, "s0:0 buffer", "a"}, {goes[0], firstGo / 1000, "s1:0 buffer", "s0:3"}} {
		if c.got.Time != c.at || c.got.Args.Buffer != c.buffer || c.got.Args.To != c.to {
			t.Errorf("got %+v, want it at %g us from %s to %s", c.got, c.at, c.buffer, c.to)
		}
	}
	highest := peaks(events)
	for buffer, want := range map[string]int{"s1:0": peak, "s0:0": peak, "s0:1": peak, "s1:3": inSwitch/aByte + 1} {
		for counter, want := range map[string]int{"fill": want, "size": size, "STOP mark": stopAt, "GO mark": goAt} {
			if got := highest[buffer+" buffer "+counter]; got != want || got > size {
				t.Errorf("the %s of %s reaches %d B, want %d B", counter, buffer, got, want)
			}
		}
	}
	if wait := named(events, "X", "waiting")[0]; wait.Time != 15.4 || wait.Lasts != 389.8 || wait.Args.Cause != "s1:1 output" {
		t.Errorf("a's wait is %+v, want it from 15.4 us to 405.2 us, for s1:1", wait)
	}
}

func TestCreditsAndVirtualChannelsHaveFillsAndStatesButNoSignals(t *testing.T) {
	events, _ := traceOf(t, cutthrough.RunOptions{}, "blocking", "size=8 kB", "machine.switch={latency: 150 ns, buffer: 80 B, virtual_channels: 2}")
	highest := peaks(events)
	if _, hasMark := highest["s1:0 buffer vc0 STOP mark"]; hasMark || len(named(events, "i", "STOP")) > 0 {
		t.Error("a buffer with credits has a mark, or sends STOP")
	}
	if one, other := highest["s1:0 buffer vc0 fill"], highest["s1:0 buffer vc1 fill"]; min(one, other) == 0 || max(one, other) > 80 {
		t.Errorf("the trunk's two buffers reach %d B and %d B", one, other)
	}
	if len(named(events, "X", "stopped")) == 0 || !slices.ContainsFunc(events, func(e traceEvent) bool { return e.Args.Name == "a NIC send vc0" }) {
		t.Error("no sender is stopped, or a's interface has no thread")
	}
}

// slowReceiver makes the buffers on the way to c send STOP and GO for as long as the run lasts.
var slowReceiver = []string{"network=byte", "size=128 kB", "machine.topology.cables.3={ends: c -- s1:1, bandwidth: 80 MB/s}"}

func TestALongRunKeepsItsWindowAndSaysSo(t *testing.T) {
	options := cutthrough.RunOptions{WindowFrom: 2e-3, WindowTo: 2.01e-3}
	events, result := traceOf(t, options, "blocking", slowReceiver...)
	if warnings := strings.Join(result.Warnings, "\n"); !strings.Contains(warnings, "Only those from 2 ms to 2.01 ms are kept") {
		t.Errorf("the warnings are %q", warnings)
	}
	if stops := named(events, "i", "STOP"); len(stops) == 0 || stops[0].Time < 2000 || stops[len(stops)-1].Time > 2010 {
		t.Errorf("the STOPs are %v", stops)
	}
	p := open(t, laptop, writeReport(t, options, slowReceiver, "blocking"))
	p.expect("#gantt .notice", "The close view is partial", "from 2 ms to 2.01 ms")
	p.search("s1:0 buffer")
	if tip := p.hover("s1:0 buffer", 0.1); !strings.Contains(tip, "not kept: run again with --window") {
		t.Errorf("outside the window, the tip is %q", tip)
	}
	p.click("#first-stop")
	p.expect("#status", "buffer: 56 B of 80 B at 2.000")
	p.search("b LANai")
	p.press(kb.Enter)
	p.expect("#status", "stopped; from 25.44 us; its end was not kept")
}

func TestTheCloseViewInTheBrowser(t *testing.T) {
	p := open(t, laptop, writeReport(t, cutthrough.RunOptions{}, []string{"network=byte"}, "blocking"))
	p.click("#first-stop")
	p.expect("#status", "s1:0 buffer: 56 B of 80 B at 15.59375 us", "STOP sent at 15.59375 us, which reaches s0:3 at 15.64375 us", "GO at 40 B")
	p.expectInView("#status", ".label.marked")
	for lane, want := range map[string][2]string{"s0:3 output": {"blue", "red"}, "s1:0 input": {"red", "red"}, "s1:1 output": {"blue", "blue"}} {
		if got := [2]string{p.colour(lane, 0.49), p.colour(lane, 0.56)}; got != want {
			t.Errorf("before and after the STOP, %s is %s, not %s", lane, got, want)
		}
	}
	if tip := p.hover("s1:0 buffer", 0.9); !strings.Contains(tip, "71 B of 80 B") {
		t.Errorf("the tip is %q", tip)
	}
	if svg := p.exportChart(); !strings.Contains(svg, ">STOP</text>") || !strings.Contains(svg, "size 80 B, STOP 56 B, GO 40 B") {
		t.Error("the export lacks the STOP or the marks")
	}

	p.click("#first-stop")
	p.press(kb.ArrowRight)
	p.expect("#status", "71 B of 80 B at 15.6875 us")
	p.press(kb.ArrowRight)
	p.expect("#status", "40 B of 80 B", "GO sent at 405.3875 us")

	p.search("b LANai")
	p.press(kb.Enter, "b")
	p.expect("#status", "b LANai send (to s0): stopped", "held up by s0:1 buffer")
	for _, cause := range []string{"s0:1 buffer: 71 B of 80 B", "s0:1 input: waiting", "s0:3 output (to s1): "} {
		p.press(kb.Enter)
		p.expect("#status", "is held up by "+cause)
	}
}
