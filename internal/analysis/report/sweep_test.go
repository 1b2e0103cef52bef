package report_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/report/sweeppage"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

type results = map[string]float64

func key(name string, values ...string) sweeppage.Key {
	return sweeppage.Key{Name: name, Values: values}
}

func numberedKey(name string, count int) sweeppage.Key {
	k := key(name)
	for i := range count {
		k.Values = append(k.Values, strconv.Itoa(i+1))
	}
	return k
}

// grid runs every combination of the keys. A point without results deadlocks.
func grid(columns string, run func(choice []int) results, keys ...sweeppage.Key) sweeppage.Page {
	page := sweeppage.Page{Command: "cutthrough sweep m.yaml", Keys: keys, Results: strings.Fields(columns)}
	var visit func(choice []int, command string)
	visit = func(choice []int, command string) {
		if len(choice) < len(keys) {
			for i, value := range keys[len(choice)].Values {
				visit(append(slices.Clone(choice), i), command+" --set "+keys[len(choice)].Name+"="+value)
			}
			return
		}
		point := sweeppage.Point{Choice: choice, Status: "ok", Results: run(choice), Command: command}
		if point.Results == nil {
			point.Status, point.Reason = "deadlock", "a waits for b\nb waits for a"
		}
		page.Points = append(page.Points, point)
	}
	visit(nil, "cutthrough run m.yaml")
	return page
}

func writeSweep(t testing.TB, sweep sweeppage.Page) string {
	var text strings.Builder
	if err := sweeppage.Write(&text, sweep); err != nil {
		t.Fatal(err)
	}
	return testkit.Files(t, "report.html", text.String())
}

// show replaces the page, which is quicker than opening another browser.
func (p *page) show(sweep sweeppage.Page) {
	p.Helper()
	p.path = writeSweep(p, sweep)
	p.load()
	p.checkIsSound()
}

func (p *page) checkIsSound() {
	p.Helper()
	for _, word := range []string{"NaN", "undefined", "Infinity", "null", "false"} {
		if text := p.text("main"); strings.Contains(text, word) {
			p.Errorf("the page says %s: %q", word, text)
		}
	}
	if eval[bool](p, "document.documentElement.scrollWidth > innerWidth") {
		p.Error("the page is wider than its window")
	}
}

func (p *page) choose(section, label, option string) {
	p.Helper()
	eval[bool](p, `{
		const list = [...document.querySelectorAll(%q + " select")].find(list => list.name === %q);
		list.selectedIndex = [...list.options].find(option => option.text.startsWith(%q)).index;
		list.dispatchEvent(new Event("change")) }`, section, label, option)
	p.do()
}

// A mark is a tooltip, and the middle of where it shows: in the window, and as shares of the plot from its lower left.
type mark struct {
	Text       string
	X, Y       float64
	Across, Up float64
}

// mark moves the pointer all over a section's nth chart, and returns the one mark whose tooltip has the text.
func (p *page) mark(section string, n int, text string) mark {
	p.Helper()
	marks := eval[[]mark](p, `{
		const plot = document.querySelectorAll(%q + " .u-over")[%d], seen = new Map();
		plot.scrollIntoView({block: "center"});
		const box = plot.getBoundingClientRect();
		for (let x = 5; x < box.width; x += 12) for (let y = 5; y < box.height; y += 12) {
			plot.dispatchEvent(new PointerEvent("pointermove", {clientX: box.left + x, clientY: box.top + y}));
			const text = [...document.querySelector("#tooltip").children].map(line => line.textContent).join("; ");
			if (text) seen.set(text, [...seen.get(text) ?? [], [x, y]]);
		}
		[...seen].map(([Text, all]) => {
			const [x, y] = [0, 1].map(i => all.reduce((sum, at) => sum + at[i], 0) / all.length);
			return {Text, X: box.left + x, Y: box.top + y, Across: x / box.width, Up: 1 - y / box.height};
		}) }`, section, n)
	found := slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return !strings.Contains(m.Text, text) })
	if len(found) != 1 {
		p.Fatalf("%s has %d marks with %q: %v", section, len(found), text, marks)
	}
	return found[0]
}

func (p *page) sections() string {
	return eval[string](p, `[...document.querySelectorAll("section:not([hidden])")].map(section => section.id).join(" ")`)
}

// cluster takes 8, 4 and 2.5 s on 2, 4 and 8 hosts, twice that on slow links, and a tenth more on a ring.
// Its seeds are 1% either side of that.
func cluster() sweeppage.Page {
	return grid("time_s mean_power_w price_usd", func(c []int) results {
		hosts := []float64{8, 2, 4}[c[0]]
		if hosts == 8 && c[1] == 0 && c[2] == 1 {
			return nil
		}
		time := []float64{2.5, 8, 4}[c[0]] * []float64{2, 1}[c[1]] * []float64{1, 1.1}[c[2]] * []float64{0.99, 1.01}[c[3]]
		return results{"time_s": time, "mean_power_w": 500 * hosts, "price_usd": hosts * []float64{1000, 1500}[c[1]]}
	}, key("hosts", "8", "2", "4"), key("bandwidth", "100 Gb/s", "25 GB/s"), key("shape", "tree", "ring"), key("seed", "1", "2"))
}

func TestASweepInTheBrowser(t *testing.T) {
	p := open(t, laptop, writeSweep(t, cluster()))
	p.expect("header", "Fastest: 2.5 s", "24 points · 3 keys · 2 seeds · 2 deadlock", "hosts = 8, bandwidth = 25 GB/s, shape = tree", "matters most is hosts")
	p.expect("#best", "--set hosts=8 --set bandwidth=25 GB/s --set shape=tree --set seed=1", "4 kW", "12,000 USD")
	// Three sets of hosts swing by 3.2, and the one that lost a design by 2: their geometric mean is 2.85.
	p.expect("#influence", "hosts2.85×3.2×4bandwidth2×2×5shape10%10%5seed2.02%2.02%11")
	p.expect("#seeds", "2% of the mean in the median design")
	p.expect("#failures", "2 pointsdeadlocka waits for bAll have hosts = 8, bandwidth = 100 Gb/s, shape = ring.")
	p.expect("#pareto", "4 of 11 designs", "825 GB/stree2.5 s4 kW12,000 USDthe fastest")

	// The hosts are in numeric order on a logarithmic axis, and time is on a linear one from 0 to 16.16 s.
	middle := p.mark("#curves", 0, "time_s 8 s (7.92 s to 8.08 s over 2 seeds); hosts = 4, bandwidth = 100 Gb/s, shape = tree")
	testkit.Near(t, middle.Across, 0.5, 0.04, "the place of 4 hosts")
	testkit.Near(t, middle.Up, 0.495, 0.06, "the place of 8 s")
	p.do(chromedp.MouseClickXY(middle.X, middle.Y))
	p.choose("#chosen", "seed", "2")
	p.expect("#chosen", "8.08 s", "--set hosts=4 --set bandwidth=100 Gb/s --set shape=tree --set seed=2")
	p.click("#close")

	p.mark("#scaling", 1, "speed-up 3.2, efficiency 80%; time_s 2.5 s")
	p.choose("#scaling", "scaling", "weak")
	p.mark("#scaling", 0, "speed-up 12.8, efficiency 320%; time_s 2.5 s")

	p.choose("#curves", "shape", "ring")
	if failed := p.mark("#heat-map", 0, "deadlock: a waits for b"); failed.Across < 0.67 || failed.Up > 0.5 {
		t.Errorf("the failure is not at the lower right: %v", failed)
	}
	p.choose("#heat-map", "x axis", "shape")
	p.choose("#heat-map", "hosts", "2")
	p.choose("#heat-map", "result", "price_usd")
	p.mark("#heat-map", 0, "price_usd 3,000 USD; hosts = 2, bandwidth = 25 GB/s, shape = ring")
	p.expect("#influence", "hosts3.36×4×4", "shape0%")
	p.expect("#seeds", "The seed does not change price_usd")

	p.click(`#points button[name="by time_s"]`)
	p.expect("#points tbody tr", "2.475 s")
	p.click(`#points button[name="by time_s"]`)
	p.expect("#points tbody tr", "17.78 s")
	p.choose("#points", "status", "deadlock")
	p.click("#points .open")
	p.expect("#chosen", "b waits for a", "--set hosts=8 --set bandwidth=100 Gb/s --set shape=ring")
	p.click("#hold")
	p.mark("#heat-map", 0, "price_usd 12,000 USD; hosts = 8, bandwidth = 25 GB/s, shape = ring")
	p.choose("#points", "status", "all")
	p.do(chromedp.SendKeys(chromedp.CSS("#points input"), "hosts=4 RING"))
	if rows := eval[int](p, `document.querySelectorAll("#points tbody tr").length`); rows != 4 {
		t.Errorf("the filter leaves %d rows", rows)
	}
}

func TestASweepOfLoadAndASearch(t *testing.T) {
	p := open(t, phone, writeSweep(t, cluster()))
	traffic := grid("time_s offered_load accepted_load mean_latency_s p99_latency_s", func(c []int) results {
		load, latency := []float64{0.2, 0.5, 0.8}[c[0]], []float64{1e-6, 2e-6, 90e-6}[c[0]]
		return results{"time_s": 1, "offered_load": load, "accepted_load": min(load, 0.6), "mean_latency_s": latency, "p99_latency_s": 3 * latency}
	}, key("workload.load", "0.2", "0.5", "0.8"))
	traffic.Measure, traffic.Maximise = "accepted_load", true
	p.show(traffic)
	p.expect("header", "Highest accepted load (share of link): 60%", "accepts less than it is offered")
	p.mark("#latency", 0, "mean_latency_s 2 us; offered 50%, accepted 50%; workload.load = 0.5")
	p.choose("#latency", "latency", "p99")
	p.mark("#latency", 0, "p99_latency_s 270 us; offered 80%, accepted 60%: saturated")

	search := cluster()
	search.Points = []sweeppage.Point{search.Points[4], search.Points[8], search.Points[16], search.Points[20]}
	search.Search = &sweeppage.Search{Goal: "minimise price_usd", Limits: []string{"time_s < 10 s"}, Best: 2}
	search.Measure = "price_usd"
	p.show(search)
	p.expect("header", "Cheapest found: 4,000 USD", "hosts = 4, bandwidth = 100 Gb/s", "time_s < 10 s", "4 of 12 designs")
	p.expect("#influence", "shapecould not be compared")
	p.expect("#heat-map", "Blank cells were not run")
	search.Search.Best = -1
	p.show(search)
	p.expect("h1", "No design tried met the limits")
}

// The most hosts are fastest but too dear, and so are 2 on a ring with the second seed. Screening flatters all by 1 s.
func TestASearchsLimitsAndLevels(t *testing.T) {
	const limit = "price_usd <= 5000"
	search := grid("time_s price_usd", func(c []int) results {
		return results{"time_s": []float64{8, 4, 2}[c[0]] - float64(c[1]) + 2*float64(c[2]) + float64(c[3]), "price_usd": 2000 * float64(1+c[0])}
	}, key("hosts", "1", "2", "4"), key("shape", "tree", "ring"), key("seed", "1", "2"), key("network", "loggp", "packet"))
	search.Points = slices.DeleteFunc(search.Points, func(p sweeppage.Point) bool { return p.Choice[3] == 1 && (p.Choice[0] == 2 || p.Choice[1] == 1) })
	for i, point := range search.Points {
		if c := point.Choice; c[0] == 2 || c[0] == 1 && c[1] == 1 && c[2] == 1 {
			search.Points[i].Breaks = []string{limit}
		}
	}
	search.Keys[0].Values = append(search.Keys[0].Values, "8")
	search.Search = &sweeppage.Search{Goal: "minimise time_s", Limits: []string{limit}, Screened: true,
		Best: slices.IndexFunc(search.Points, func(p sweeppage.Point) bool { return slices.Equal(p.Choice, []int{1, 0, 0, 1}) })}
	p := open(t, laptop, writeSweep(t, search))
	p.show(search)
	p.expect("header", "Fastest found: 6 s", "2 keys", "the mean over seeds with hosts = 2, shape = tree.",
		"screened 6 of 8 designs at the loggp level, and ran the best 2 again at the packet level")
	p.expect("#best", "confirmed at the packet level")
	p.choose("header", "result", "price_usd")
	p.expect("header", "Cheapest found: 2,000 USD", "hosts = 1, shape = tree")
	p.choose("header", "best is", "highest")
	p.expect("h1", "Highest price found: 4,000 USD") // Not the design that breaks the limit.
	p.choose("header", "result", "time_s")
	if text := p.text("#influence"); strings.Contains(text, "network") {
		t.Errorf("the level counts as a key: %s", text)
	}
	p.expect("#pareto", "2 of 2 designs within the limits, confirmed at the packet level")
	p.choose("#pareto", "points", "screened")
	p.expect("#pareto", "2 of 3 designs within the limits, screened at the loggp level", "breaking a limit: 3 designs")
	p.expect("#pareto tbody tr", "2tree5 s4,000 USD")
	p.expect("#heat-map", "breaks a limit")
	p.mark("#heat-map", 0, "hosts = 4, shape = ring; breaks "+limit+"; screened at the loggp level")
	p.choose("#curves", "a line for each", "none")
	p.mark("#curves", 0, "hosts = 2, shape = tree; screened")
	p.choose("#curves", "points", "confirmed")
	p.mark("#curves", 0, "time_s 6 s (5 s to 7 s over 2 seeds); hosts = 2, shape = tree; confirmed")
	p.do(chromedp.SendKeys(chromedp.CSS("#points input"), "breaks hosts=2"))
	p.click("#points .open")
	p.expect("#chosen", "shape=ring --set seed=2", "This design breaks "+limit)

	search.Points[search.Search.Best].Breaks, search.Search.Best = []string{limit}, -1
	p.show(search)
	p.expect("h1", "No design was confirmed")
	p.expect("#points", "rejected breaks a limit")
}

func TestSweepsWithLittleToShow(t *testing.T) {
	times := func(all ...float64) func([]int) results {
		return func([]int) results {
			time := all[0]
			all = all[1:]
			if time < 0 {
				return nil
			}
			return results{"time_s": time}
		}
	}
	two, seeds := key("routing", "minimal", "valiant"), key("seed", "1", "2")
	p := open(t, phone, writeSweep(t, sweeppage.Page{}))
	for _, c := range []struct {
		sweep            sweeppage.Page
		header, sections string
	}{
		{sweeppage.Page{}, "No point was run", "repeat"},
		{grid("time_s", times(2)), "Finished in 2 s", "best points repeat"},
		{grid("time_s", times(2), key("hosts", "4")), "Finished in 2 s", "best points repeat"},
		{grid("time_s", times(1, 3), seeds), "the mean of 2 runs", "best seeds points repeat"},
		{grid("time_s", times(-1, -1), two), "The first ended as deadlock: a waits for b", "failures points repeat"},
		{grid("time_s", times(math.NaN(), math.Inf(1)), two), "2 points finished, with no results", "points repeat"},
		{grid("time_s price_usd", times(math.NaN(), 3), two), "routing = valiant", "best curves points repeat"},
		{grid("time_s", times(0, 0), key("hosts", "1", "2")), "no key changes it", "best curves scaling points repeat"},
		{grid("time_s", times(1, 3, 2, 4), two, seeds), "its range over the seeds overlaps that of 1 other design", "best influence curves seeds points repeat"},
		{grid("time_s", times(1, -1, 2, 2), two, seeds), "1 design had a better mean, but failed with some seed", "best influence curves seeds failures points repeat"},
	} {
		p.show(c.sweep)
		p.expect("header", c.header)
		if got := p.sections(); got != c.sections {
			t.Errorf("%q has the sections %q, want %q", c.header, got, c.sections)
		}
	}
}

func TestASweepsTextStaysText(t *testing.T) {
	const name = `</script><img src=x onerror=alert(1)>"$(x)"_and_a_tail_that_is_much_longer_than_a_phone_is_wide`
	sweep := grid("", func(c []int) results { return results{name: float64(1 + c[0] + c[1])} },
		key(name, name, "<!--<script>"), key("b", "=1+1", "__proto__"), key(name+"2", name, "x"))
	sweep.Command, sweep.Results = name, []string{name}
	sweep.Points[7].Status, sweep.Points[7].Reason = name, name
	sweep.Inputs, sweep.Points[7].Detail = []string{name}, name
	sweep.Banners = []sweeppage.Banner{{Title: name, Lines: []sweeppage.Line{{Text: name, Points: 1}}}}
	for i := range sweep.Points {
		sweep.Points[i].Parts = []sweeppage.Phrase{{Name: "workload", Text: name}, {Name: "network", Text: name}, {Name: "level", Text: name}}
		sweep.Points[i].Notes = sweep.Points[i].Parts
	}
	sweep.Search = &sweeppage.Search{Goal: name, Limits: []string{name}}
	p := open(t, phone, writeSweep(t, sweep))
	p.show(sweep)
	p.click("#failures td button")
	for _, part := range []string{"header", ".banner", "#simulated", "#best", "#influence", "#curves", "#heat-map", "#failures", "#points", "#repeat", "#chosen"} {
		p.expect(part, name)
	}
	if eval[bool](p, "document.images.length > 0 || document.documentElement.scrollWidth > innerWidth") {
		t.Error("the page has an image, or is wider than a phone")
	}
}

// largeSweep has 10,000 designs whose three aims pull against each other, with many ties.
func largeSweep() sweeppage.Page {
	random := rand.New(rand.NewPCG(1, 2))
	return grid("time_s mean_power_w price_usd", func([]int) results {
		a, b := random.IntN(40), random.IntN(40)
		return results{"time_s": float64(1 + a), "mean_power_w": float64(1 + b), "price_usd": float64(100 - a - b + random.IntN(20))}
	}, numberedKey("hosts", 100), numberedKey("a", 10), numberedKey("b", 10))
}

func TestTheFrontOfALargeSweepMatchesItsDefinition(t *testing.T) {
	sweep := largeSweep()
	var aims [][3]float64
	for _, point := range sweep.Points {
		aims = append(aims, [3]float64{point.Results["time_s"], point.Results["mean_power_w"], point.Results["price_usd"]})
	}
	front := 0
	for _, a := range aims {
		if !slices.ContainsFunc(aims, func(b [3]float64) bool { return b != a && b[0] <= a[0] && b[1] <= a[1] && b[2] <= a[2] }) {
			front++
		}
	}
	p := open(t, laptop, writeSweep(t, sweep))
	if got, want := strings.ReplaceAll(p.text("#pareto p"), ",", ""), fmt.Sprintf("%d of 10000 designs", front); !strings.HasPrefix(got, want) {
		t.Errorf("the page says %q, want %q", got, want)
	}
	p.click("#points button[name=Next]")
	p.expect("#points", "26 to 50 of 10,000")
	p.expect("#points tbody tr", "details136ok")
}

func BenchmarkSweepOfTenThousandPoints(b *testing.B) {
	p := open(b, laptop, writeSweep(b, largeSweep()))
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			p.load()
		}
	})
	b.Run("change", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			p.choose("#curves", "result", []string{"price_usd", "time_s"}[i%2])
		}
	})
}
