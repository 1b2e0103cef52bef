package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/models"
)

// mixedMachine has four hosts of the kind dsp and two of the kind fpga. The hosts n6 and n7 have no kind, and so no speed.
func mixedMachine(t *testing.T) string {
	return testkit.Files(t, "mixed.yaml", `
cutthrough: 1
machine:
  node_kinds:
    dsp: {speed: 100 Mflop/s}
    fpga: {speed: 1 Gflop/s}
  nodes:
    "n[0-3]": {kind: dsp}
    "n[4-5]": {kind: fpga}
  link: {bandwidth: 100 GB/s}
  topology: {kind: star, hosts: 8}
`)
}

func workloadFile(t *testing.T, keys string) string {
	return testkit.Files(t, "workload.yaml", "cutthrough: 1\nworkload: "+keys)
}

// onHosts returns a workload that runs a script's lines with a rank on each host.
func onHosts(t *testing.T, hosts string, lines ...string) string {
	return workloadFile(t, fmt.Sprintf("{kind: script, placement: [%s], source: %q}", hosts, "def main(rank, ranks):\n  "+strings.Join(lines, "\n  ")))
}

func unusedKeys(r *cutthrough.Result) (keys []string) {
	for _, unused := range r.Unused {
		keys = append(keys, unused.Key)
	}
	return keys
}

func findingsOfKind(r *cutthrough.Result, kind string) (found []cutthrough.Finding) {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f cutthrough.Finding) bool { return f.Kind != kind })
}

func TestWorkTakesTheTimeOfItsHostsKind(t *testing.T) {
	const dsp = "machine.node_kinds.dsp."
	for _, c := range []struct {
		host, work string
		set        []string
		seconds    float64
	}{
		{"n0", "100 * Mflop", nil, 1},
		{"n4", "100 * Mflop", nil, 0.1},
		{"n6", "100 * Mflop", []string{"machine.node.speed=400 Mflop/s"}, 0.25},
		{"n0", "100 * Mflop", []string{"machine.nodes.n0.speed=200 Mflop/s"}, 0.5},
		{"n0", "100 * Mflop", []string{"machine.nodes.n0.kind=fpga"}, 0.1},
		{"n0", "100 * Mflop", []string{"machine.node.slowdown=5", dsp + "slowdown=2"}, 2},
		{"n4", "100 * Mflop", []string{"machine.node.slowdown=5", dsp + "slowdown=2"}, 0.5},
		{"n0", "1000 * ms", []string{dsp + "slowdown=2", "machine.nodes.n0.slowdown=3"}, 6},
		{"n0", "0, bytes = 1e9", []string{"machine.node.memory_bandwidth=4 GB/s", dsp + "memory_bandwidth=500 MB/s"}, 2},
		{"n4", "0, bytes = 1e9", []string{"machine.node.memory_bandwidth=4 GB/s", dsp + "memory_bandwidth=500 MB/s"}, 0.25},
		{"n0", "0, bytes = 1e9", []string{dsp + "core_memory_bandwidth=250 MB/s"}, 4},
	} {
		r := e2e.Run(t, c.set, mixedMachine(t), onHosts(t, c.host, "compute("+c.work+")"))
		testkit.Near(t, r.Seconds, c.seconds, 1e-9, "%s on %s with %v", c.work, c.host, c.set)
	}
}

// A host of a kind must be in every way the host that machine.node would have described.
func TestAKindOnEveryHostIsTheSameAsTheNode(t *testing.T) {
	const own = "speed: 2 Gflop/s, slowdown: 1.5, memory: 1 GB, memory_bandwidth: 300 MB/s, core_memory_bandwidth: 200 MB/s, cache: 1 kB, power: 9 W, idle_power: 2 W, price: 7 USD"
	for name, c := range map[string]struct{ node, machine string }{
		"plain":   {},
		"a bus":   {"", "nic: {bus: {bandwidth: 900 MB/s}},"},
		"cards":   {"accelerator: {bus: {bandwidth: 1 GB/s}, generic: {peak: 4 Gflop/s, memory_bandwidth: 100 GB/s}},", ""},
		"LogGOPS": {"", "loggp: {L: 1 us, o: 100 ns, g: 100 ns, G: 1 ns/B},"},
	} {
		machine := func(keys string) string {
			return testkit.Files(t, "m.yaml", "{cutthrough: 1, machine: {link: {bandwidth: 1 GB/s}, topology: {kind: star, hosts: 4}, "+c.machine+keys+"}}")
		}
		asNode := machine("node: {cores: 2, " + c.node + own + "}")
		asKind := machine("node: {cores: 2, " + c.node + `memory: 1 kB, power: 50 W}, node_kinds: {k: {` + own + `}}, nodes: {"n[0-3]": {kind: k}}`)
		var set []string
		if name == "LogGOPS" {
			set = []string{"network=loggp"}
		}
		for _, kind := range slices.Sorted(maps.Keys(simulation.WorkloadKinds())) {
			sample, err := models.Sample(t.TempDir(), kind)
			if err != nil {
				t.Fatal(err)
			}
			var outcomes []string
			for _, machine := range []string{asNode, asKind} {
				r, err := e2e.Try(t, set, machine, sample)
				if err != nil {
					if name == "plain" {
						t.Fatalf("%s: %v", kind, err)
					}
					outcomes = append(outcomes, "refused")
					continue
				}
				outcomes = append(outcomes, fmt.Sprint(r.Seconds, r.Metrics, r.MeanPower, r.Price, len(r.Findings), len(r.Assumptions)))
			}
			if outcomes[0] != outcomes[1] {
				t.Errorf("%s, %s: the node gives %s, and the kind %s", name, kind, outcomes[0], outcomes[1])
			}
		}
	}
}

func TestHPLsPeakAddsUpTheKinds(t *testing.T) {
	r := e2e.Run(t, nil, mixedMachine(t), workloadFile(t, "{kind: hpl, n: 256, nb: 32, p: 1, q: 2, placement: [n0, n4]}"))
	testkit.Near(t, r.Metrics["gflops"]/r.Metrics["efficiency"], 0.1+1, 1e-9, "the peak")
}

func TestAKindsSpeedScalesThatOfDGEMM(t *testing.T) {
	r := e2e.Run(t, []string{"machine.node={speed: 1 Gflop/s, dgemm: {speed: 2 Gflop/s}}"}, mixedMachine(t), workloadFile(t, "{kind: dgemm, m: 1000, n: 1000, k: 100, placement: [n0]}"))
	testkit.Near(t, r.Seconds, 2e8/200e6, 1e-9, "the time")
}

func TestAKindsMemoryLimitsItsOwnMessages(t *testing.T) {
	const send = "send(1, 100000000) if rank == 0 else recv(0)"
	common := []string{"network=flow", "machine.link.bandwidth=1GB/s", "machine.node_kinds.dsp.memory_bandwidth=100MB/s"}
	loggops := []string{"network=loggp", "machine.loggp={L: 0, o: 0, g: 0, G: 1 ns/B}"}
	for _, c := range []struct {
		hosts   string
		set     []string
		seconds float64
	}{
		{"n0, n4", nil, 1}, {"n4, n0", nil, 1}, {"n4, n5", nil, 0.1},
		{"n0, n0", nil, 1}, {"n4, n4", nil, 0.01},
		{"n0, n0", loggops, 1}, {"n4, n4", loggops, 0.01},
	} {
		r := e2e.Run(t, append(common, c.set...), mixedMachine(t), onHosts(t, c.hosts, send))
		testkit.Near(t, r.Seconds, c.seconds, 1e-4, "%s with %v", c.hosts, c.set)
	}
}

func TestRanksShareTheMemoryOfTheirOwnKind(t *testing.T) {
	set := []string{"machine.node={cores: 2, memory_bandwidth: 4 GB/s}", "machine.node_kinds.dsp.memory_bandwidth=1GB/s"}
	for host, seconds := range map[string]float64{"n0": 2, "n4": 0.5} {
		testkit.Near(t, e2e.Run(t, set, mixedMachine(t), onHosts(t, host, "compute(0, bytes = 1e9)")).Seconds, seconds, 1e-9, "two ranks on %s", host)
	}
}

func TestDataMustFitTheMemoryOfItsOwnHost(t *testing.T) {
	set := []string{"machine.node_kinds.dsp.memory=16MB", "machine.node_kinds.fpga.memory=8MB", "network=flow"}
	const matrices = "{kind: dgemm, m: 700, n: 700, k: 700, placement: [%s]}" // 11.76 MB
	for workload, want := range map[string]string{
		workloadFile(t, fmt.Sprintf(matrices, "n0")): "",
		workloadFile(t, fmt.Sprintf(matrices, "n4")): "n4 needs 11.76 MB for the matrices, and has 8 MB",
		workloadFile(t, "{kind: jobs, jobs: {a: {kind: dgemm, m: 800, n: 800, k: 800, placement: [n0]}, b: "+fmt.Sprintf(matrices, "n4")+"}}"): "n4 needs 11.76 MB for the matrices of job b",
		onHosts(t, "n0, n1", "bcast(10000000)"): "",
		onHosts(t, "n0, n4", "bcast(10000000)"): "a host of the kind fpga needs 10 MB for the largest message, and has 8 MB",
	} {
		found := findingsOfKind(e2e.Run(t, set, mixedMachine(t), workload), "out-of-memory")
		if (len(found) == 0) != (want == "") || want != "" && !strings.Contains(found[0].Text, want) {
			t.Errorf("got %v, want %q", found, want)
		}
	}
}

func TestAStreamProgramMustFitTheMemoryOfItsOwnHost(t *testing.T) {
	for _, kind := range []string{"stream", "stream-md"} {
		sample, err := models.Sample(t.TempDir(), kind)
		if err != nil {
			t.Fatal(err)
		}
		for host, fits := range map[string]bool{"n0": false, "n4": true} {
			_, err := e2e.Try(t, []string{"machine.node_kinds.dsp.memory=16B", "workload.placement=[" + strings.Repeat(host+",", 7) + host + "]"}, mixedMachine(t), sample)
			if fits != (err == nil) || !fits && !strings.Contains(err.Error(), "which has 16 B") {
				t.Errorf("%s on %s: %v", kind, host, err)
			}
		}
	}
}

func TestKindsRefuse(t *testing.T) {
	for set, want := range map[string]string{
		"machine.node_kinds.dsp.cores=4":                                             "cores cannot differ between kinds of node",
		"machine.node_kinds.dsp.accelerator={}":                                      "accelerator cannot differ between kinds of node",
		"machine.node_kinds.dsp.sped=1":                                              `did you mean "speed"`,
		"machine.nodes.n0.kind=dps":                                                  `unknown kind of node "dps"`,
		"machine.node_kinds=null":                                                    "describe it in machine.node_kinds",
		`machine.node_kinds={"": {}}`:                                                "a kind of node needs a name",
		"machine.node_kinds.dsp.speed=null":                                          `on a host of the kind "dsp", which has no speed`,
		"workload.placement=[n6]":                                                    "on a host that has no kind",
		"machine.node_kinds.dsp.idle_power=1W":                                       "idle_power 1 W is above the busy power of 0 W",
		"machine.links.n0={power: 1 W, idle_power: 2 W}":                             "idle_power 2 W is above the busy power of 1 W",
		"machine.switches.nowhere.price=1USD":                                        `there is no switch "nowhere"`,
		"machine.node={power: 9 W, idle_power: 5 W};machine.node_kinds.dsp.power=1W": "the busy power of 1 W is below the idle_power of 5 W",
	} {
		_, err := e2e.Try(t, strings.Split(set, ";"), mixedMachine(t), onHosts(t, "n0", "compute(Mflop)"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", set, err, want)
		}
	}
}

func TestEachKindHasItsOwnTypicalValues(t *testing.T) {
	// A typical memory gives 0.1 B for each flop, and at least 25 GB/s.
	r := e2e.Run(t, []string{"machine.node_kinds.fpga.speed=1Tflop/s"}, mixedMachine(t), onHosts(t, "n0, n4", "compute(0, bytes = 1e11)"))
	want := "[{machine.node_kinds.dsp.memory_bandwidth 2.5e+10 1} {machine.node_kinds.fpga.memory_bandwidth 1e+11 0.25}]"
	if got := fmt.Sprint(r.Assumptions); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestUnusedKindsAndCostsAreNamed(t *testing.T) {
	for _, c := range []struct{ set, want string }{
		{"seed=1", ""},
		{"machine.node_kinds.gpu={speed: 1 Tflop/s}", "node_kinds.gpu.speed"},
		{"machine.node.speed=1Gflop/s", "node.speed"},
		{"machine.node_kinds.dsp.cache=1MB", "node_kinds.dsp.cache"},
		{"machine.nodes.n5.slowdown=2", "nodes.n5.slowdown"},
		// An idle host or cable is still bought.
		{"machine.node_kinds.fpga.price=1USD", ""},
		{"machine.links.n7={price: 1 USD, latency: 1 us}", "links.n7.latency"},
		{"machine.link.price=1USD;machine.host_link.price=2USD", "link.price"},
	} {
		got := unusedKeys(e2e.Run(t, strings.Split(c.set, ";"), mixedMachine(t), onHosts(t, "n0, n1", "compute(Mflop)", "bcast(8)")))
		want := []string{"machine.node_kinds.fpga.speed"}
		if c.want != "" {
			want = append(want, "machine."+c.want)
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: got %v, want %v", c.set, got, want)
		}
	}
}

func TestAHostsPeersAreOfItsOwnKind(t *testing.T) {
	inputs := []string{mixedMachine(t), onHosts(t, "n0, n1, n2, n4, n5", "compute(100 * Mflop)", "barrier()")}
	for _, set := range [][]string{nil, {"machine.nodes.n1.kind=fpga", "machine.nodes.n2.kind=fpga"}, {"machine.nodes.n1.kind=fpga", "machine.nodes.n2.kind=fpga", "machine.node_kinds.dsp.slowdown=2"}} {
		r := e2e.Run(t, set, inputs...)
		if found := append(findingsOfKind(r, "slow-node"), findingsOfKind(r, "uneven-work")...); len(found) > 0 {
			t.Errorf("%v: a slower kind is no fault, but got %v", set, found)
		}
	}
	for _, fault := range []string{"machine.nodes.n1.slowdown=2", "machine.nodes.n1.speed=50Mflop/s"} {
		found := findingsOfKind(e2e.Run(t, []string{fault}, inputs...), "slow-node")
		if len(found) != 1 || !strings.Contains(found[0].Text, "node n1 is slow: its work takes 2 times as long") {
			t.Fatalf("%s: got %v", fault, found)
		}
		mended := e2e.Run(t, append([]string{fault, "machine.node_kinds.dsp.price=1USD"}, found[0].Set...), inputs...)
		testkit.Near(t, mended.Seconds, 1, 1e-6, "the time once mended")
		testkit.Near(t, mended.Price, 4, 1e-12, "the price of four hosts that keep their kind")
	}
}

func TestWhatIfSpeedsUpEveryKind(t *testing.T) {
	set := []string{"machine.node_kinds.dsp={speed: 100 Mflop/s, slowdown: 2, memory_bandwidth: 1 GB/s}"}
	inputs := []string{mixedMachine(t), onHosts(t, "n0, n4", "compute(100 * Mflop)", "compute(0, bytes = 1e9)")}
	want := map[string]float64{"nodes twice as fast": 2, "memory twice as fast": 3}
	for _, remedy := range e2e.RunWith(t, cutthrough.RunOptions{WhatIf: true}, set, inputs...).WhatIf.Remedies {
		change, _, _ := strings.Cut(remedy.Change, ",")
		if seconds, ok := want[change]; ok {
			testkit.Near(t, e2e.Run(t, append(set, remedy.Set...), inputs...).Seconds, seconds, 1e-9, "%s", change)
			delete(want, change)
		}
	}
	if len(want) > 0 {
		t.Errorf("not tried: %v", want)
	}
}

func TestCheckDescribesEachKind(t *testing.T) {
	text := fmt.Sprint(cutthrough.Check(e2e.Load(t, []string{"machine.node_kinds.dsp={speed: 100 Mflop/s, memory: 16 MB, price: 10 USD}"}, mixedMachine(t))).Parts)
	for _, want := range []string{"dsp nodes 4 hosts; 100 Mflop/s per core; memory size 16 MB", "fpga nodes 2 hosts; 1 Gflop/s", "other nodes 2 hosts; no speed stated", "40 USD for 4 dsp hosts"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %s", want, text)
		}
	}
}

func costsByPart(r *cutthrough.Result) string {
	var parts []string
	for _, p := range r.CostByPart {
		parts = append(parts, fmt.Sprintf("%s: %.4g J, %.6g USD", p.Counted(), p.Energy, p.Price))
	}
	return strings.Join(parts, "; ")
}

func TestEachKindHasItsOwnEnergyAndPrice(t *testing.T) {
	for _, c := range []struct{ machine, want string }{
		// In a run of 1 s, one dsp is busy throughout and one fpga for 0.1 s.
		{"{node: {power: 5 W, idle_power: 2 W, price: 100 USD}, node_kinds: {dsp: {power: 8 W, price: 2000 USD}, fpga: {power: 30 W, idle_power: 10 W}}}",
			"2 hosts: 4 J, 200 USD; 4 dsp hosts: 14 J, 8000 USD; 2 fpga hosts: 22 J, 200 USD"},
		// All eight hosts count towards a discount that they share, and pay one initial cost.
		{"{node: {price: 800 USD, volume_discount: 50%, initial_cost: 80 USD}}",
			"2 hosts: 0 J, 220 USD; 4 dsp hosts: 0 J, 440 USD; 2 fpga hosts: 0 J, 220 USD"},
		// Each kind pays its own, even if one param gives both. Two machines buy eight dsps.
		{`{economics: {volume: 2}, node_kinds: {dsp: {price: 800 USD, volume_discount: 50%, initial_cost: "${masks}"}, fpga: {initial_cost: "${masks}"}}}`,
			"4 dsp hosts: 0 J, 900 USD; 2 fpga hosts: 0 J, 500 USD"},
	} {
		costs := testkit.Files(t, "costs.yaml", "{cutthrough: 1, params: {masks: 1000 USD}, machine: "+c.machine+"}")
		if got := costsByPart(e2e.Run(t, nil, mixedMachine(t), costs, onHosts(t, "n0, n4", "compute(100 * Mflop)"))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.machine, got, c.want)
		}
	}
}

func TestCablesAndSwitchesHaveTheirOwnEnergyAndPrice(t *testing.T) {
	const general = "link: {bandwidth: 1 MB/s, price: 1 USD}, switch: {price: 10 USD}, "
	for _, c := range []struct{ machine, want string }{
		// In a run of 1 s, one direction of each cable on the route is busy, and so is one of the three outputs of s1.
		{`host_link: {price: 2 USD}, links: {n0: {price: 5 USD, power: 6 W, idle_power: 2 W}}, switches: {"s[0-1]": {price: 20 USD}, s1: {power: 9 W, idle_power: 3 W}},
			topology: {kind: wired, hosts: "n[0-2]", switches: {"s[0-2]": 3}, cables: ["n0 -- s0:0", "n1 -- s1:0", "n2 -- s2:0", "s1:2 -- s2:2", {ends: "s0:1 -- s1:1", price: 100 USD, power: 1 W}]}`,
			"3 switches: 5 J, 50 USD; 5 cables: 5 J, 110 USD"},
		// There are six hosts' cables, three local ones and three global ones.
		{`topology: {kind: dragonfly, groups: 3, switches_per_group: 2, hosts_per_switch: 1, local_link: {price: 10 USD}, global_link: {price: 100 USD, power: 2 W}}`,
			"6 switches: 0 J, 60 USD; 12 cables: 6 J, 336 USD"},
	} {
		machine := testkit.Files(t, "m.yaml", "{cutthrough: 1, network: flow, machine: {"+general+c.machine+"}}")
		r := e2e.Run(t, nil, machine, onHosts(t, "n0, n1", "bcast(1000000)"))
		if got := costsByPart(r); got != c.want || r.Unused != nil {
			t.Errorf("got %s with %v unused, want %s", got, r.Unused, c.want)
		}
	}
}
