package report_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestThePageOpensWithTheWorkloadsOwnAnswer(t *testing.T) {
	p := openOverloadedPipeline(t)
	p.do(chromedp.EmulateViewport(1280, 640))
	p.expectMatch("header", `Finished in 419.5 ms.*missed deadlines49 of 50.*worst latency321.5 ms.*The pipeline cannot keep up.*limited by stage doppler`)
	p.expectInView("#figures")
}

func TestThePageHoldsAllThatTheTerminalPrints(t *testing.T) {
	binary, p := testkit.BuildCommand(t), openBuiltIn(t, "no-blocking")
	// The terminal wraps its lines, joins titles to their text, and counts the rows that it leaves out.
	breaks := regexp.MustCompile(`\s{2,}|[:.?]\s|\n|[()]`)
	onlyInTerminal := regexp.MustCompile(`took \S+ \S+ to simulate, with |--json lists all \d+`)
	squash := strings.NewReplacer(" ", "", "\n", "")
	for words, want := range map[string]string{
		"mesh-traffic --set workload.measure=20us --seeds 3 --compare --utilisation": "standard deviation",
		"myrinet-faults":     "The routes changed at",
		"merrimac water":     "The machine costs",
		"blocking --what-if": "--set",
	} {
		path := filepath.Join(t.TempDir(), "report.html")
		printed, err := exec.Command(binary, append([]string{"run", "--report", path}, strings.Fields(words)...)...).Output()
		if err != nil {
			t.Fatalf("%s: %v", words, err)
		}
		p.replace(path)
		p.expect("main", want)
		text := squash.Replace(p.text("main"))
		for _, piece := range breaks.Split(onlyInTerminal.ReplaceAllString(string(printed), "\n"), -1) {
			if !strings.Contains(text, squash.Replace(strings.TrimRight(piece, ".:"))) {
				t.Errorf("%s: the page lacks %q", words, piece)
			}
		}
	}
}

func TestTheSameInputsGiveTheSamePage(t *testing.T) {
	write := func() string {
		text, err := os.ReadFile(writeReport(t, cutthrough.RunOptions{Compare: true}, nil, "blocking"))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	if first := write(); first != write() || strings.Contains(first, "to simulate") {
		t.Error("the page depends on the wall clock")
	}
}

func TestOnlyPanelsWithSomethingToShow(t *testing.T) {
	p := openBuiltIn(t, "grape-dr", "dgemm")
	if got, want := eval[[]string](p, `[...document.querySelectorAll("section")].map(s => s.id)`), []string{"critical-path", "gantt", "utilisation-plot", "repeat"}; !slices.Equal(got, want) {
		t.Errorf("the panels are %q, want %q", got, want)
	}
	if legend := p.text("#gantt .legend") + p.text("#utilisation-plot .legend"); strings.Contains(legend, "blocked") || strings.Contains(legend, "links") || p.has("#first-blocking") {
		t.Errorf("the page speaks of a network: %q", legend)
	}
}

func TestTheLatenciesAndTheTrafficAreOfMessages(t *testing.T) {
	for _, inputs := range [][]string{{"myrinet-faults"}, {"atomic"}, {"fat-tree", "ping-pong"}} {
		p := openBuiltIn(t, inputs...)
		headline := p.expectMatch("h1 + p", `([\d,]+ messages?), ([\d.]+ .?B)`)
		p.expectMatch("#latency p", "^"+headline[1]+",")
		p.expectMatch("#matrix p", "^"+headline[2]+" of messages")
		if inputs[0] == "atomic" {
			p.focus("#latency .frame")
			p.press(kb.End)
			p.expectMatch("#latency .readout", `^[12] messages? took \d{3}(\.\d)? ms`)
		}
	}
}

func TestUtilisationIsOneFigure(t *testing.T) {
	p := openBuiltIn(t, "merrimac", "water")
	p.expect("#utilisation-plot .legend", "cores busy: "+p.expectMatch("header", `node computes for (\d+%)`)[1])
	x := eval[[]float64](p, `{
		const plot = document.querySelector("#utilisation-plot .u-over");
		plot.scrollIntoView({block: "center"});
		const box = plot.getBoundingClientRect();
		[box.left + box.width / 2, box.top + box.height / 2] }`)
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x[0], x[1]))
	p.expect("#utilisation-plot .readout", "cores busy 100%")

	p = openBuiltIn(t, "fermi", "fem")
	header := p.expectMatch("header", `accelerator is busy for (\d+%) of the run, and the CPU cores for (\d+%)`)
	p.expect("#utilisation-plot .legend", "cards busy: "+header[1], "cores busy: "+header[2])
	for _, line := range eval[[]struct {
		Label      string
		Mean, Area float64
	}](p, "pageData().utilisation.map(line => ({...line, Area: line.shares.reduce((a, b) => a + b) / line.shares.length}))") {
		testkit.Near(t, line.Area, line.Mean, 0.01, "the mean height of the line of %s", line.Label)
	}
}
