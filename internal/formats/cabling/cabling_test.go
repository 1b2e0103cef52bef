package cabling_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

const (
	speed   = "machine.link.bandwidth=100Gb/s"
	latency = "machine.link.latency=50ns"
)

var levels = []string{"packet", "flow"}

func file(t *testing.T, text string) string { return testkit.Files(t, "f", text) }

func load(t *testing.T, set []string, inputs ...string) *cutthrough.Model {
	t.Helper()
	model, err := cutthrough.Load(t.Context(), inputs, cutthrough.LoadOptions{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func run(t *testing.T, set []string, inputs ...string) *cutthrough.Result {
	t.Helper()
	result, err := cutthrough.Run(t.Context(), load(t, set, inputs...), cutthrough.RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// checkTime holds the time in which each pair of ranks passes 1 MB, all at once, at the packet and flow levels.
func checkTime(t *testing.T, path string, set []string, pairs [][2]int, microseconds, tolerance float64) {
	t.Helper()
	script, ranks := "def main(rank, ranks):\n    requests = []\n", 0
	for _, pair := range pairs {
		script += fmt.Sprintf("    if rank == %[1]d: requests.append(isend(%[2]d, MB))\n    if rank == %[2]d: requests.append(irecv(%[1]d))\n", pair[0], pair[1])
		ranks = max(ranks, pair[0]+1, pair[1]+1)
	}
	script = file(t, script+"    for request in requests: wait(request)\n")
	for _, level := range levels {
		result := run(t, append([]string{"network=" + level, fmt.Sprint("workload.ranks=", ranks)}, set...), path, script)
		testkit.Near(t, result.Seconds*1e6, microseconds, tolerance, "%s with %v, %v at the %s level", path, set, pairs, level)
	}
}

// build returns the simulation of a file, whose cables have 100 Gb/s and 50 ns unless it says otherwise.
func build(t *testing.T, path string) *simulation.Simulation {
	t.Helper()
	s, err := simulation.Load(t.Context(), []string{path}, simulation.Options{Set: []string{speed, latency}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// cablesOf lists a file's cables as in "a-s:0", with the Gb/s of those that have not 100.
func cablesOf(t *testing.T, text string) string {
	t.Helper()
	g := build(t, file(t, text)).Fabric
	var cables []string
	for port, peer := range g.Peer {
		if peer > int32(port) {
			cable := fmt.Sprintf("%s-%s=%.4g", g.PortName(int32(port)), g.PortName(peer), g.Link[port].Bandwidth*8/1e9)
			cables = append(cables, strings.TrimSuffix(cable, "=100"))
		}
	}
	return strings.Join(cables, " ")
}

func checkWarning(t *testing.T, path, want string) {
	t.Helper()
	if got := build(t, path).Warnings.Texts; !slices.ContainsFunc(got, func(text string) bool { return strings.Contains(text, want) }) {
		t.Errorf("want a warning with %q, got %q", want, got)
	}
}

func checkRefusals(t *testing.T, causes map[string]string) {
	t.Helper()
	for text, want := range causes {
		_, err := cutthrough.Load(t.Context(), []string{file(t, text)}, cutthrough.LoadOptions{Set: []string{speed}})
		testkit.ErrorHas(t, err, want)
	}
}

func TestEachFileGivesItsMachineAndItsTime(t *testing.T) {
	for _, c := range []struct {
		file string
		// parts counts the hosts, switches and cables. The time is that of 1 MB from the first host to the last.
		parts        [3]int
		microseconds float64
		warning      string
	}{
		{"maker-text.ibnet", [3]int{4, 1, 4}, 250 + 0.1, "the host of 4 adapters is not named"},
		{"ports-form.ibnet", [3]int{3, 1, 3}, 40 + 0.1, ""},
		{"ends-disagree.ibnet", [3]int{3, 1, 3}, 320 + 0.1, "the ends of 1 cable disagree"},
		{"shown-topology.txt", [3]int{6, 3, 8}, 80 + 0.2, "one is assumed"},
		{"topology.yaml", [3]int{6, 3, 8}, 80 + 0.2, "one is assumed"},
		{"islands.conf", [3]int{12, 1, 12}, 80 + 0.1, "leaves out login1"},
		{"blocks.conf", [3]int{8, 3, 10}, 80 + 0.2, "assumed: a switch for each block and one above all"},
		{"direct-ring.dot", [3]int{4, 0, 4}, 20 + 0.05, ""},
	} {
		path, set := "testdata/"+c.file, []string{speed, latency}
		if strings.HasSuffix(path, ".ibnet") {
			set = set[1:]
		} else if strings.HasSuffix(path, ".dot") {
			set = nil
		}
		d := cutthrough.Check(load(t, set, path))
		if got := [3]int{d.Hosts, d.Switches, d.Cables}; got != c.parts || !d.DeadlockFree || d.NotHonoured != nil {
			t.Errorf("%s: got %+v", c.file, d)
		}
		if len(d.Warnings) != min(len(c.warning), 1) || !strings.Contains(strings.Join(d.Warnings, ""), c.warning) {
			t.Errorf("%s: got the warnings %q, want %q", c.file, d.Warnings, c.warning)
		}
		checkTime(t, path, set, [][2]int{{0, d.Hosts - 1}}, c.microseconds, 1e-4)
	}
}

func TestASmallMessageWaitsForOnlyOnePacket(t *testing.T) {
	check := func(path string) {
		result := run(t, []string{speed, latency, "workload.ranks=3"}, path, "testdata/small-behind-large.star")
		// It leaves at 10 us, crosses two cables, and waits for at most 4 KiB at 100 Gb/s.
		if got := result.Metrics["small_arrives_us"]; got < 10.1 || got > 10.1+0.33 {
			t.Errorf("%s: got %g us", path, got)
		}
	}
	for _, path := range []string{"testdata/ports-form.ibnet", "testdata/islands.conf", "testdata/topology.yaml", file(t, "graph { a, b, c -- s }")} {
		check(path)
	}
	check(testkit.Shared(t, "data/site-files/topograph-ndr.out"))
}

func TestAStatedMTUWinsOverTheAssumedOne(t *testing.T) {
	site, stated := "testdata/blocks.conf", file(t, "cutthrough: 1\nmachine: {nic: {mtu: 2 KiB}}")
	for _, c := range []struct {
		inputs    []string
		set, want string
	}{
		{[]string{site}, "network=packet", "MTU 4 KiB (assumed)"},
		{[]string{site}, "network=flow", "MTU 4 KiB (assumed)"},
		{[]string{site}, "network=loggp", "MTU 4 KiB (assumed)"},
		{[]string{site}, "machine.nic={memory: 64 KiB}", "MTU 4 KiB (assumed)"},
		{[]string{site}, "machine.nic.mtu=9000B", "MTU 9 kB"},
		{[]string{stated, site}, "seed=1", "MTU 2 KiB"},
		{[]string{site, stated}, "seed=1", "MTU 2 KiB"},
		{[]string{site}, "machine.topology={kind: star, hosts: 2}", "no MTU"},
	} {
		d := cutthrough.Check(load(t, []string{speed, c.set}, c.inputs...))
		if !slices.ContainsFunc(d.Parts, func(p cutthrough.Part) bool { return strings.HasSuffix(p.Text, c.want) }) || d.NotHonoured != nil {
			t.Errorf("%v with %s: got %v and %v, want %s", c.inputs, c.set, d.Parts, d.NotHonoured, c.want)
		}
	}
}

func TestOnlyTheLargestIslandStays(t *testing.T) {
	for text, want := range map[string]string{
		"SwitchName=x Nodes=p\nSwitchName=s Nodes=a,b,c\nSwitchName=y Nodes=q,r": "p, q, r",
		"graph { legend; p -- q; a, b, c -- s }":                                 "legend, p, q",
	} {
		if got := cablesOf(t, text); got != "a-s:0 b-s:1 c-s:2" {
			t.Errorf("%s: got %s", text, got)
		}
		checkWarning(t, file(t, text), "leaves out "+want)
	}
	checkRefusals(t, map[string]string{"SwitchName=s Nodes=a,b\nSwitchName=t Nodes=a,b": "a host does not forward from one switch to another"})
}
