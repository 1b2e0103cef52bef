package sweep_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

// pricedModel has a fixed job, and parts whose prices grow faster than their speeds.
const pricedModel = `cutthrough: 1
params: {hosts: 4, speed: 1, wire: 1}
machine:
  node: {speed: "${10 * speed} Gflop/s", price: "${900 + 60 * speed * speed} USD"}
  link: {bandwidth: "${10 * wire} Gb/s", latency: 50 ns, price: "${100 + 40 * wire * wire} USD"}
  topology: {kind: star, hosts: "${hosts}"}
network: flow
workload: {kind: halo, dimensions: 2, steps: 1, work: "${400 / hosts} Mflop", face: "${4000 // hosts} kB"}
`

const designs = "shop.yaml --vary hosts=2..20:2 --vary speed=1..10 --vary wire=1..10 "

func TestSearchFindsOneOfTheBestFew(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "shop.yaml", pricedModel)
	w.sweep(designs)
	var times []float64
	for _, row := range w.rows() {
		if row["status"] == "ok" && number(row["price_usd"]) <= 40_000 {
			times = append(times, number(row["time_s"]))
		}
	}
	slices.Sort(times)
	if len(w.rows()) != 1000 || times[5] <= 1.02*times[0] {
		t.Fatalf("over 5 designs are within 2%% of the best: %v", times[:6])
	}
	found := 0
	for seed := range 10 {
		s := w.sweep(designs + "--minimise time_s --limit price_usd<=40kUSD --budget 150 --search-seed " + strconv.Itoa(seed))
		if s.Points > 150 || s.Best.Value < times[0] {
			t.Fatalf("%+v, where the best is %g", s, times[0])
		}
		if s.Best.Value <= 1.02*times[0] {
			found++
		}
	}
	t.Logf("%d seeds in 10", found)
	if found < 9 {
		t.Fail()
	}
}

func TestSearchScreensAndConfirmsWithEverySeed(t *testing.T) {
	t.Parallel()
	const command = "--vary seed=1,2 " + designs + "--set workload.placement=random --minimise price_usd --limit time_s<=4ms --budget 61 --screen loggp --confirm 4"
	w := newWorkspace(t, "shop.yaml", pricedModel)
	s, levels, cheapest := w.sweep(command), map[string]int{}, math.Inf(1)
	for _, row := range w.rows() {
		levels[row["network"]]++
		if row["network"] == "flow" && number(row["time_s"]) <= 4e-3 {
			cheapest = min(cheapest, number(row["price_usd"]))
		}
	}
	if levels["loggp"] != 52 || levels["flow"] != 8 || s.Best.Values["network"] != "flow" || s.Best.Value != cheapest {
		t.Errorf("%+v, with rows at %v and the cheapest at %g", s, levels, cheapest)
	}
	w.checkTable(command)
	if again := w.sweep(command); again.Kept != 60 {
		t.Errorf("again: %+v", again)
	}
}

func TestTheReportKnowsASearchsLimitsLevelsAndWarnings(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "shop.yaml", pricedModel)
	w.sweep("shop.yaml --set machine.switch.buffer=8KiB --vary hosts=2,4,8 --minimise time_s --limit price_usd<=5kUSD --screen loggp --confirm 1")
	for text, want := range map[string]int{`"breaks":`: 1, `"screened":true`: 1, `"title":"not honoured"`: 1, `"points":4,`: 1} {
		if got := strings.Count(w.read("out/report.html"), text); got != want {
			t.Errorf("the report has %s %d times, want %d", text, got, want)
		}
	}
}

func TestNoDesignIsConfirmedAtAnothersLevel(t *testing.T) {
	t.Parallel()
	const command = "shop.yaml --vary input=coarse.yaml,fine.yaml --minimise time_s --screen loggp"
	w := newWorkspace(t, "shop.yaml", pricedModel, "coarse.yaml", "cutthrough: 1\nnetwork: flow", "fine.yaml", "cutthrough: 1\nnetwork: packet")
	w.end(w.begin(command), 2, "own levels differ", "--network")
	if s := w.sweep(command + " --network packet"); s.Kept != 2 || s.Best.Values["network"] != "packet" {
		t.Errorf("%+v", s)
	}
}

func TestADesignThatCannotDoTheJobIsNeverTheBest(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		command, key, best, marked, status, reason string
	}{
		{testkit.Data("cases/sizing.yaml") + " --set a=5 --vary r=3,4 --minimise price_usd --limit missed_deadlines<=0", "r", "4", "3", "overloaded", "cannot keep up"},
		{"archer2 hpl --set workload.p=2 --set workload.q=2 --set machine.node.memory=1GiB --vary workload.n=5000,15000 --maximise gflops",
			"workload.n", "5000", "15000", "out-of-memory", "needs 1.8"},
	} {
		w := newWorkspace(t)
		if s := w.sweep(c.command); s.Best.Values[c.key] != c.best || s.Statuses[c.status] != 1 {
			t.Errorf("%s: %+v", c.command, s)
		}
		rows := w.rows()
		row := rows[slices.IndexFunc(rows, func(row map[string]string) bool { return row[c.key] == c.marked })]
		if row["status"] != c.status || !strings.Contains(row["reason"], c.reason) || number(row["time_s"]) <= 0 || !strings.Contains(w.read("out/"+row["json"]), c.status) {
			t.Errorf("%s: the marked row is %v", c.command, row)
		}
	}
}
