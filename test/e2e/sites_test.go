package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestEachSitesCablingLoadsAndRunsACollective(t *testing.T) {
	set := []string{"machine.link={bandwidth: 100 Gb/s, latency: 50 ns}", "workload={kind: collective, op: allreduce, size: 1 kB}"}
	for file, want := range map[string][4]float64{
		"tara.conf": {10, 5, 14, 25e9}, "superbench-hdr-faked.txt": {10, 8, 17, 50e9}, "topograph-ndr.out": {194, 40, 1074, 8.3e12},
	} {
		path := testkit.Shared(t, "data/site-files/"+file)
		d := cutthrough.Check(e2e.Load(t, set, path))
		if got := [4]float64{float64(d.Hosts), float64(d.Switches), float64(d.Cables), d.Bisection}; got != want || !d.DeadlockFree {
			t.Errorf("%s: got %v and the cycle %v, want %v", file, got, d.Cycle, want)
		}
		if result := e2e.Run(t, set, path); result.Ranks != d.Hosts || result.Seconds == 0 {
			t.Errorf("%s: got %+v", file, result)
		}
	}
}

func TestDOTReadsBackAsTheSameMachine(t *testing.T) {
	set := []string{"hosts=12", "machine.topology={kind: fat-tree, hosts: 12, radix: 6, rails: 2}", `machine.links={"n3:1": {bandwidth: 7 Gb/s}}`}
	s, err := simulation.Load(t.Context(), []string{"fat-tree"}, simulation.Options{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	var first, second strings.Builder
	if err := s.Fabric.WriteDOT(&first); err != nil {
		t.Fatal(err)
	}
	if s, err = simulation.Load(t.Context(), []string{testkit.Files(t, "g", first.String())}, simulation.Options{}); err != nil {
		t.Fatal(err)
	}
	s.Fabric.WriteDOT(&second)
	for line := range strings.Lines(first.String()) {
		if !strings.Contains(second.String(), line) || first.Len() != second.Len() {
			t.Fatalf("%q is not in\n%s", line, second.String())
		}
	}
}

func TestCablingAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string][3]int{
		"graph { {a b c} -- s; s -- t -- d }":                                       {4, 2, 5},
		"// Mine.\ndigraph g { a -> s; s -> a; b -> s:4; b [kind=host]; b -> s }":   {2, 1, 3},
		"switchname = s0 nodes=a[1-2],\\\nb # c\nSwitchName=s1 Nodes=b Switches=s0": {3, 2, 5},
	} {
		if d := cutthrough.Check(e2e.Load(t, []string{"machine.link.bandwidth=1GB/s"}, testkit.Files(t, "f", text))); [3]int{d.Hosts, d.Switches, d.Cables} != want {
			t.Errorf("%s: got %+v", text, d)
		}
	}
	const adapter = "Ca 1 \"H-1\" # \"a mlx5_0\"\n[1](1) \"S-1\"[1] # 4xEDR\n"
	for text, want := range map[string]string{
		"SwitchName=s0 Nodes=a":                            "nothing gives the speed",
		"SwitchName=s0 Nodes=a Switches=s9":                `f:1: there is no switch "s9"`,
		"SwitchName=s0 Nodes=a,b\nSwitchName=s1 Nodes=c,d": "f:2: host c is unreachable from a, as are d",
		"SwitchName=s0 Nodes=a, b":                         "a list has no spaces",
		"graph {\n a -- s\n b -- -- s\n}":                  "f:3:",
		adapter:                                            "f:2: this port leads to S-1, which the file does not describe",
		adapter + "Switch 8 \"S-1\"\n":                     "does not lead back",
	} {
		_, err := e2e.Try(t, nil, testkit.Files(t, "f", text), "ping-pong")
		testkit.ErrorHas(t, err, want)
	}
}

func TestMistakesInCablingAreRefused(t *testing.T) {
	fabric := func(here, there string) string {
		return "Ca 1 \"H-1\" # \"a\"\n[1](1) \"S-1\"[1] # " + here + "\nSwitch 8 \"S-1\"\n[1] \"H-1\"[1] # " + there
	}
	for text, want := range map[string]string{
		"graph {\n a -- s\n b -- s [bandwith=\"1 MB/s\"] }":                          `f:3: unknown attribute "bandwith"`,
		"graph { edge [Latncy=\"1 us\"]; {a b} -- s }":                               `did you mean "latency"`,
		"graph { {a b} -- s [length=\"30 m\"] }":                                     "add medium: fibre",
		"graph { {a b} -- s; s -- s }":                                               "joins s to itself",
		"digraph { a -> s [bandwidth=\"1 MB/s\"]\n s -> a [bandwidth=\"10 MB/s\"] }": `f:2: the cable between s and a has the bandwidth "1 MB/s" and also "10 MB/s"`,
		"strict graph { a -- s [latency=\"1 us\"]; a -- s [latency=\"2 us\"] }":      "and also",
		"SwitchName=s0 Nodes=a[1-2] Nodes=b[1-3]":                                    "f:1: Nodes is given twice",
		"SwitchName=s0 Nodes=a1,a1,a2":                                               "lists a1 twice",
		"SwitchName=s0 Nodes=a,b Switches=s0":                                        "s0 lists itself",
		"SwitchName=s0 Nodes=a,b Switches":                                           "Switches has no value",
		"SwitchName=s0 Nodes=a Switches=s1\nSwitchName=s1 Nodes=b Switches=s0":       "f:2: switches s1 and s0 list each other",
		"Include /etc/slurm/racks.conf":                                              "put the lines of that file in its place",
		fabric("4xFOO", "4xFOO"):                                                     `f:2: unknown speed "4xFOO"`,
		fabric("4xEDR", "3xEDR"):                                                     `f:4: unknown speed "3xEDR"`,
		fabric("??EDR", "??EDR"):                                                     `f:2: unknown speed "??EDR"`,
		fabric("4x???", "?????"):                                                     "run a newer one",
	} {
		_, err := e2e.Try(t, []string{"machine.link.bandwidth=1GB/s"}, testkit.Files(t, "f", text), "ping-pong")
		testkit.ErrorHas(t, err, want)
	}
}

func TestDOTGivesEveryKeyOfALink(t *testing.T) {
	for text, want := range map[string]string{
		`graph { a -- s [bandwidth="1 MB/s", length="100 m", medium=fibre, penwidth=2, len=3]; b -- s }`: `bandwidth="0.001 GB/s", latency="490 ns"`,
		`digraph { a -> s; s -> a [bandwidth="1 MB/s"]; b -> s }`:                                        `bandwidth="0.001 GB/s"`,
		`digraph { a -> s [bandwidth="2 GB/s"]; s -> a [bandwidth="16 Gb/s"]; b -> s }`:                  `bandwidth="2 GB/s"`,
	} {
		s, err := simulation.Load(t.Context(), []string{testkit.Files(t, "f", text)}, simulation.Options{Set: []string{"machine.link.bandwidth=1GB/s"}})
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		s.Fabric.WriteDOT(&got)
		if !strings.Contains(got.String(), want) || s.Warnings.Ignored != nil {
			t.Errorf("%s: got %s and %v", text, got.String(), s.Warnings.Texts)
		}
	}
	const strays = `graph { rankdir=LR; latency="1 us"; s [knd=switch, shape=box]; {a b} -- s [bandwidth="1 GB/s", speed=9] }`
	if got := cutthrough.Check(e2e.Load(t, nil, testkit.Files(t, "f", strays))).NotHonoured; strings.Join(got, " ") != "speed knd latency" {
		t.Errorf("got %v", got)
	}
}

func TestSettingsThatASitesFileOverridesAreNamed(t *testing.T) {
	const (
		slurm = "SwitchName=s0 Nodes=a,b"
		rated = `graph { {a b} -- s [bandwidth="1 GB/s"] }`
		timed = `graph { {a b} -- s [bandwidth="1 GB/s", latency="1 us"] }`
		mixed = `graph { a -- s [bandwidth="1 GB/s", latency="1 us"]; b -- s }`
		zones = `<platform><config><prop id="network/model" value="CM02"/></config><zone id="z" routing="Full">
			<host id="a" speed="1Gf"/><host id="b" speed="2Gf"/><link id="l" bandwidth="1GBps"/></zone></platform>`
	)
	for _, c := range []struct {
		file, set string
		want      []string
	}{
		{slurm, "link.bandwidth=1Gb/s", []string{"nothing gives the latency"}},
		{slurm, "link={bandwidth: 1 Gb/s, latency: 0}", nil},
		{rated, "link.bandwidth=1Gb/s", []string{"nothing gives the latency", "link.bandwidth is not honoured"}},
		{rated, "link.latency=1us", nil},
		{timed, "link.latency=2us", []string{"link.latency is not honoured"}},
		{timed, "host_link={bandwidth: 1 Gb/s, latency: 0}", []string{"host_link.bandwidth is not", "host_link.latency is not"}},
		{timed, "topology.cables.*.bandwidth=1Gb/s", nil},
		{mixed, "link={bandwidth: 1 Gb/s, latency: 0}", nil},
		{zones, "link.bandwidth=1MB/s", []string{"machine.topology.links.*.bandwidth"}},
		{zones, "node.speed=9Gflop/s", []string{"node.speed does not reach b,"}},
		{zones, "nodes.a.speed=9Gflop/s", nil},
	} {
		if got := e2e.Load(t, []string{"machine." + c.set}, testkit.Files(t, "f", c.file)).Warnings(); !slices.EqualFunc(got, c.want, strings.Contains) {
			t.Errorf("%s with %s: got %q, want %q", c.file, c.set, got, c.want)
		}
	}
}

func TestEveryLineEndingIsRecognised(t *testing.T) {
	for _, ending := range []string{"\r", "\r\n"} {
		file := func(text string) string { return testkit.Files(t, "f", strings.ReplaceAll(text, "\n", ending)) }
		for _, text := range []string{
			"# Mine.\nSwitchName=s0 Nodes=a,b\n",
			"// Mine.\ngraph {\n {a b} -- s\n}\n",
			"# Mine.\nCa 1 \"H-1\" # \"a\"\n[1] \"H-2\"[1]\nCa 1 \"H-2\" # \"b\"\n[1] \"H-1\"[1]\n",
			"# Mine.\ndef main(rank, ranks):\n  barrier()\n",
			"// Mine.\nnum_ranks 1\nrank 0 {\nl1: calc 1\n}\n",
		} {
			e2e.Load(t, nil, testkit.Files(t, "m", strings.Replace(plainMachine, "auto", "2", 1)), file(text))
		}
		_, err := e2e.Try(t, nil, file("<platform>\n<host id='a' sped='1f'/>\n</platform>"))
		testkit.ErrorHas(t, err, "f:2:")
	}
}

func TestAPlatformOfZonesFollowsItsRoutes(t *testing.T) {
	const zones = `<platform version="4.1"><config><prop id="network/model" value="CM02"/><prop id="network/crosstraffic" value="0"/></config><zone id="world" routing="Full">
		<zone id="left" routing="Floyd"><host id="a" speed="1Gf"/><host id="b" speed="1Gf,2Gf" pstate="1"/><router id="r"/>
			<link id="ab" bandwidth="1GBps" latency="1us"/><link id="br" bandwidth="2GBps" latency="2us" sharing_policy="FATPIPE"/>
			<route src="a" dst="b"><link_ctn id="ab"/></route><route src="b" dst="r"><link_ctn id="br"/></route></zone>
		<cluster id="right" prefix="c" suffix="" radical="0-1" speed="1Gf" bw="4GBps" lat="3us" bb_bw="8GBps" bb_lat="4us"/>
		<host id="alone" speed="1Gf"/><link id="far" bandwidth="4GBps" latency="10us" sharing_policy="SPLITDUPLEX"/>
		<zoneRoute src="left" dst="right" gw_src="r" gw_dst="cright_router"><link_ctn id="far" direction="UP"/></zoneRoute>
	</zone></platform>`
	// In declared order rank 0 is alone, and then come a, b, c0 and c1.
	for ranks, microseconds := range map[string]float64{
		"init | send 3 0 99984 | init | recv 1 0 1":                                          20 + 100,
		"init | isend 2 0 99984; recv 2 0 1; waitall | isend 1 0 99984; recv 1 0 1; waitall": 1 + 200,
		"init | init | isend 3 0 99984; isend 4 0 99984; waitall | recv 2 0 1 | recv 2 0 1":  19 + 50,
		"init | init | compute 8000":                                                         4,
	} {
		result, err := replay(t, zones, ranks, "workload.placement=block")
		if err != nil {
			t.Fatal(err)
		}
		testkit.Near(t, result.Seconds*1e6, microseconds, 1e-9, "%s", ranks)
	}
	_, err := replay(t, zones, "send 1 0 1 | recv 0 0 1")
	testkit.ErrorHas(t, err, "no route leads from a to alone")
	_, err = replay(t, zones, "compute 1", "network=packet")
	testkit.ErrorHas(t, err, "use --network flow")
}

func TestSimGridsCostsBySize(t *testing.T) {
	tuned := strings.Replace(platform, "</config>", `<prop id="smpi/os" value="0:1e-6:0;500:2e-6:1e-9"/><prop id="smpi/bw-factor" value="0:1;900:0.5"/></config>`, 1)
	result, err := replay(t, tuned, "send 1 0 984 | recv 0 0 984")
	if err != nil {
		t.Fatal(err)
	}
	testkit.Near(t, result.Seconds*1e6, 2+0.984+2+2, 1e-9, "time")
}
