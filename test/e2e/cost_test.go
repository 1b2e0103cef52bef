package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestWithoutIdlePowerEnergyIsTheStatedPowerForTheWholeRun(t *testing.T) {
	r := e2e.Run(t, []string{"hosts=4", "machine.node.power=100W", "machine.switch.power=50W", "machine.link.power=2W"}, "fat-tree", "ping-pong")
	testkit.Near(t, *r.Energy, (4*100+50+4*2)*r.Seconds, 1e-12, "energy")
}

// byHand returns the inputs of the case in docs/guides/cost.md. Of three hosts of two cores, one computes for 1 s on one core,
// and then sends to another for 1 s.
func byHand(t *testing.T) []string {
	return []string{testkit.Files(t, "machine.yaml", `
cutthrough: 1
machine:
  ranks_per_host: 1
  node: {cores: 2, speed: 1 Gflop/s, power: 100 W, idle_power: 20 W, price: 1000 USD}
  switch: {power: 60 W, idle_power: 30 W, price: 700 USD}
  link: {bandwidth: 100 kB/s, power: 5 W, idle_power: 1 W, price: 100 USD}
  mpi: {eager_limit: 1 MB}
  topology: {kind: star, hosts: 3}
`), testkit.Files(t, "trace.txt", "0 compute 1e9\n0 send 1 0 100000\n1 recv 0 0 100000\n")}
}

func expectEnergies(t *testing.T, r *cutthrough.Result, what string, joules map[string]float64) {
	t.Helper()
	const tolerance = 1e-4 // A byte takes 10 us to cross the switch.
	var sum float64
	for _, p := range r.CostByPart {
		testkit.Near(t, p.Energy, joules[p.Part], tolerance, "%s: each %s", what, p.Part)
	}
	for _, part := range joules {
		sum += part
	}
	testkit.Near(t, *r.Energy, sum, tolerance, "%s: energy", what)
	testkit.Near(t, r.MeanPower, sum/r.Seconds, tolerance, "%s: mean power", what)
}

func TestEnergyByHandAtEveryLevel(t *testing.T) {
	for _, level := range []string{"byte", "packet", "flow", "loggp"} {
		for _, set := range [][]string{nil, {"machine.nic.mtu=1kB"}, {"machine.switch.virtual_channels=2"}} {
			r := e2e.Run(t, append(set, "network="+level), byHand(t)...)
			testkit.Near(t, r.Seconds, 2, 1e-4, "the %s level's time", level)
			// One core of two works for 1 s, as do one output of the switch's three, and one way of two cables.
			expectEnergies(t, r, fmt.Sprint(level, set), map[string]float64{"host": 3*20*2 + 80/2, "switch": 30*2 + 30/3, "cable": 3*1*2 + 2*4/2})
			testkit.Near(t, r.FlopsPerWatt, 1e9/240, 1e-4, "flops a watt")
			testkit.Near(t, r.FlopsPerDollar, 0.5e9/4000, 1e-4, "flops a dollar")
			testkit.Near(t, r.TotalCost, 4000+0.120*5*1000, 1e-4, "total cost")
		}
	}
	// By LogGOPSim's rules the receiver's core takes the bytes in, and the network draws its busy power.
	r := e2e.Run(t, []string{"network=loggp", "machine.loggp={L: 0, o: 0, g: 0, G: 10 us/B}"}, byHand(t)...)
	expectEnergies(t, r, "loggp", map[string]float64{"host": 3*20*2 + 2*80/2, "switch": 60 * 2, "cable": 3 * 5 * 2})
	if !slices.Contains(r.NotHonoured, "switch.idle_power") || !slices.Contains(r.NotHonoured, "link.idle_power") {
		t.Errorf("not honoured: %v", r.NotHonoured)
	}
}

func TestAScheduleOnLogGPAloneDrawsForItsWork(t *testing.T) {
	schedule := testkit.Files(t, "one.goal", "num_ranks 2\nrank 0 {\nl1: calc 1000\n}\nrank 1 {\nl1: calc 250\n}\n")
	r := e2e.Run(t, []string{"machine.node={power: 100 W, idle_power: 20 W}"}, "loggops", schedule)
	testkit.Near(t, r.MeanPower, 100+20+80/4, 1e-9, "one host always busy, and one for a quarter")
}

func TestASharedCableIsBusyWithEitherDirection(t *testing.T) {
	r := e2e.Run(t, []string{"network=flow", "machine.link.sharing=shared"}, byHand(t)...)
	expectEnergies(t, r, "shared", map[string]float64{"host": 160, "switch": 70, "cable": 3*1*2 + 2*4})
}

func TestTheLinksOfZonesDrawForWhatTheyCarry(t *testing.T) {
	r := e2e.Run(t, []string{"network=flow", `machine.topology={kind: zones, links: {used: {bandwidth: 100 kB/s}, spare: {bandwidth: 1 MB/s}},
		zones: [{name: all, hosts: [a, b, c], routes: [{from: a, to: b, links: [used]}, {from: a, to: c, links: [spare]}]}]}`}, byHand(t)...)
	expectEnergies(t, r, "zones", map[string]float64{"host": 160, "cable": 2*1*2 + 4})
}

// A traced run counts each port's bytes independently of the meter.
func TestCablesDrawForTheBytesThatATracedRunCounts(t *testing.T) {
	for _, c := range [][]string{
		{"blocking", "network=byte"}, {"blocking", "network=flow"}, {"mesh-traffic"}, {"myrinet-faults"},
		{"deadlock", "machine.switch.reset_after=20us"}, {"deadlock", "machine.switch.reset_after=20us", "network=byte"},
		{"blocking", "machine.switch.reset_after=1us", "machine.nic.mtu=16B"},
		{"mesh-traffic", "load=0.9", "machine.switch.buffer=64B", "machine.switch.reset_after=100ns", "workload.warmup=0", "workload.measure=1us"},
	} {
		set := append(c[1:], "machine.link.power=2W", "machine.link.idle_power=0")
		var busy float64
		for _, link := range e2e.RunWith(t, cutthrough.RunOptions{Utilisation: true}, set, c[0]).Utilisation.Links {
			busy += link.Busy
		}
		testkit.Near(t, *e2e.Run(t, set, c[0]).Energy, busy, 1e-9, "%v", c)
	}
}

func TestAStreamProcessorDrawsForItsBusierUnit(t *testing.T) {
	for _, workload := range []string{"spmv", "fem"} {
		r := e2e.RunWith(t, cutthrough.RunOptions{Utilisation: true}, []string{"machine.node.idle_power=5W"}, "merrimac", workload)
		use := r.Utilisation.Nodes[0]
		testkit.Near(t, *r.Energy, 5*r.Seconds+20*max(use.Busy, use.BusBusy), 1e-9, "%s", workload)
		testkit.Near(t, r.FlopsPerWatt, 1e9*r.Metrics["useful_gflops"]/r.MeanPower, 1e-9, "%s's flops a watt", workload)
	}
}

func TestCardsDrawWhileTheirChipsWork(t *testing.T) {
	const cards = "machine.node.accelerator={cards: 2, generic: {peak: 1 Tflop/s, memory_bandwidth: 1 EB/s}, bus: {bandwidth: 1 GB/s}, power: 300 W, idle_power: 50 W}"
	r := e2e.Run(t, []string{"network=flow", cards, "workload={kind: dgemm, m: 10000, n: 10000, k: 10000}"}, byHand(t)[0])
	// Of six cards, two share 2 Tflop.
	testkit.Near(t, r.CostByPart[1].Energy, 6*50*r.Seconds+250*2, 1e-9, "the cards")
	testkit.Near(t, r.FlopsPerWatt, 2e12 / *r.Energy, 1e-9, "flops a watt")
}

func TestThreadsKeepTheirCoresBusy(t *testing.T) {
	for threads, watts := range map[int]float64{1: 3*20 + 40, 2: 3*20 + 80} {
		r := e2e.Run(t, []string{"network=flow", fmt.Sprintf("workload={kind: dgemm, m: 1000, n: 1000, k: 1000, threads: %d}", threads)}, byHand(t)[0])
		testkit.Near(t, r.CostByPart[0].MeanPower, watts, 1e-9, "%d threads", threads)
	}
}

func TestFlopsAreTheWorkloadsUsefulOnes(t *testing.T) {
	const hpl, halo = "{kind: hpl, n: 2000, nb: 100, p: 2, q: 2}", "{kind: halo, ranks: 4, steps: 3, work: 5 Mflop, face: 1 kB}"
	flops := func(workload string, set ...string) float64 {
		r := e2e.Run(t, append([]string{"hosts=8", "machine.node={speed: 1 Gflop/s, power: 10 W}", "workload=" + workload}, set...), "fat-tree")
		return r.FlopsPerWatt * *r.Energy
	}
	const ofHPL, ofHalo = 2.0/3*8e9 + 1.5*4e6, 4 * 3 * 5e6
	testkit.Near(t, flops(hpl), ofHPL, 1e-6, "hpl")
	testkit.Near(t, flops(halo), ofHalo, 1e-9, "halo")
	testkit.Near(t, flops("{kind: jobs, jobs: {a: "+hpl+", b: "+halo+"}}"), ofHPL+ofHalo, 1e-6, "both")
	testkit.Near(t, flops(halo, "machine.node.speed=unlimited"), 0, 0, "flops that take no time")
}

func TestFiguresAreAbsentUnlessTheModelDeterminesThem(t *testing.T) {
	for set, want := range map[string]string{
		"":                               "",
		"machine.node.power=1W":          "energy_j mean_power_w",
		"machine.node.price=1USD":        "price_usd total_cost_usd",
		"machine.link.initial_cost=1USD": "price_usd total_cost_usd",
		"machine.node.power=1W machine.economics.lifetime=1year":           "energy_j mean_power_w total_cost_usd",
		"machine.node.power=1W machine.node.idle_power=0 machine.mpi=null": "energy_j",
	} {
		text, err := json.Marshal(e2e.Run(t, append(strings.Fields(set), "hosts=2"), "fat-tree", "ping-pong"))
		var fields map[string]any
		if err != nil || json.Unmarshal(text, &fields) != nil {
			t.Fatal(err)
		}
		got := slices.DeleteFunc(strings.Fields("energy_j mean_power_w price_usd total_cost_usd flops_per_w flops_per_usd"), func(name string) bool { return fields[name] == nil })
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %v", set, got)
		}
	}
}

func TestPricesFallWithVolume(t *testing.T) {
	price := func(set ...string) float64 { return e2e.Run(t, append(set, "network=flow"), byHand(t)...).Price }
	const cards = "machine.node.accelerator={cards: 2, generic: {peak: 1 Tflop/s, memory_bandwidth: 1 TB/s}, bus: {bandwidth: 1 GB/s}, price: 500 USD, initial_cost: 1 MUSD}"
	testkit.Near(t, price(cards), 4000+6*500+1e6, 0, "one machine")
	testkit.Near(t, price(cards, "machine.economics.volume=100"), 4000+6*500+1e4, 0, "a hundred")
	testkit.Near(t, price(cards, "machine.node.accelerator.cards=0"), 4000, 0, "no cards")
	testkit.Near(t, price("machine.switch.volume_discount=10%", "machine.economics.volume=8"), 3300+700*0.9*0.9*0.9, 1e-12, "eight switches")
	testkit.Near(t, price("machine.node.volume_discount=10%", "machine.topology.hosts=4"), 4*1000*0.9*0.9+1100, 1e-12, "four hosts")
}

func TestTotalCostPaysForALifetimesElectricity(t *testing.T) {
	// The machine draws 120 W at work, and 93 W idle.
	for economics, dollars := range map[string]float64{
		"{lifetime: 1 year}":                                                     120,
		"{lifetime: 1000 h, electricity: 0.12 USD/kWh}":                          120 * 0.12,
		`{lifetime: "${2 * 18 months}", electricity: "${2 * 1000 USD/kW/year}"}`: 3 * 2 * 120,
		"{duty: 25%, cooling: 50%}":                                              5 * 1.5 * (0.25*120 + 0.75*93),
	} {
		r := e2e.Run(t, []string{"network=flow", "machine.economics=" + economics}, byHand(t)...)
		testkit.Near(t, r.TotalCost-r.Price, dollars, 1e-6, "%s", economics)
	}
}
