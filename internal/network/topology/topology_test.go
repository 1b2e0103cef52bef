package topology_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

func TestSizes(t *testing.T) {
	for spec, want := range map[string][3]int{
		"star, hosts: 16":                                    {16, 1, 16},
		`star, hosts: "a,b[1-2]"`:                            {3, 1, 3},
		"mesh, shape: [8, 8]":                                {64, 64, 64 + 112},
		"torus, shape: [4, 4, 4]":                            {64, 64, 64 + 192},
		"torus, hosts: 32, dimensions: 3":                    {32, 32, 32 + 96},
		"fat-tree, down: [4, 4, 4], up: [1, 4, 4]":           {64, 48, 192},
		"fat-tree, down: [8, 8], up: [1, 2]":                 {64, 10, 80},
		"fat-tree, hosts: 32, radix: 32":                     {32, 1, 32},
		"fat-tree, hosts: 128, radix: 32":                    {128, 12, 256},
		"fat-tree, hosts: 1024, radix: 32":                   {1024, 160, 3072},
		"fat-tree, hosts: 1024, radix: 32, taper: 3":         {1024, 83, 1752},
		"fat-tree, hosts: 1024, radix: 32, taper: 7":         {1024, 57, 1364},
		"fat-tree, hosts: 65536, radix: 32":                  {65536, 3*4096 + 2048, 4 * 65536},
		`wired, hosts: [a, b], cables: ["a -- b"]`:           {2, 0, 1},
		"fat-tree, down: [2, 2], up: [1, 2], cables: [1, 3]": {4, 4, 16},
	} {
		_, g := machines.Build(t, "topology: {kind: "+spec+"}")
		if got := [3]int{int(g.Ends), int(g.Switches()), g.Cables()}; got != want {
			t.Errorf("%s: hosts, switches and cables are %v, want %v", spec, got, want)
		}
	}
}

func TestTreeOfAnySizeKeepsToItsRadix(t *testing.T) {
	testkit.Property(t, 200, func(t *rapid.T) {
		radix := rapid.IntRange(4, 24).Draw(t, "radix")
		_, g := machines.Build(t, fmt.Sprintf("topology: {kind: fat-tree, hosts: %d, radix: %d, taper: %d}",
			rapid.IntRange(1, 700).Draw(t, "hosts"), radix, rapid.IntRange(1, 3).Draw(t, "taper")))
		for port, peer := range g.Peer {
			if peer == topology.Unused || g.Peer[peer] != int32(port) || g.Number(peer) >= int32(radix) {
				t.Fatalf("%s is cabled to port %d", g.PortName(int32(port)), peer)
			}
		}
	})
}

func TestTheMostSpecificLinkWins(t *testing.T) {
	_, g := machines.Build(t, `link: {bandwidth: 1 B/s, latency: 1 ps}, host_link: {bandwidth: 2 B/s}, links: {"s:2": {latency: 0}},
		topology: {kind: wired, hosts: [a, b, c], switches: {s: 5},
			cables: ["a -- s:0", {ends: "b,c -- s:[1-2]", bandwidth: 3 B/s}, "s:3 -- s:4"]}`)
	for port, want := range map[int32]topology.Link{
		0: {Bandwidth: 2, Latency: 1}, 1: {Bandwidth: 3, Latency: 1}, 2: {Bandwidth: 3}, 6: {Bandwidth: 1, Latency: 1},
	} {
		if g.Link[port] != want || g.Link[g.Peer[port]] != want {
			t.Errorf("%s: got %v, want %v", g.PortName(port), g.Link[port], want)
		}
	}
}

func TestBadTopologies(t *testing.T) {
	const wired = `wired, hosts: [a, b], switches: {"s[0-1]": 4}, cables: `
	for spec, want := range map[string]string{
		wired + `["a -- s0:0", "b -- s0:0"]`:              "s0:0 is cabled twice",
		wired + `["a -- s0:0", "a -- s0:1"]`:              "a further port of the host",
		wired + `["a -- s0:0"]`:                           "b is unreachable",
		wired + `["a -- s0:0", "b -- s1:0"]`:              "b is unreachable from a",
		wired + `["a -- s0:4"]`:                           "its ports are 0 to 3",
		wired + `["a -- s0"]`:                             "needs a port",
		wired + `["a -- s9:0"]`:                           `no host or switch "s9"`,
		wired + `["a -- s0:[0-1]"]`:                       "1 and 2 ports",
		wired + `["a - s0:0"]`:                            "two ends",
		`wired, hosts: [a], switches: {a: 2}, cables: []`: "used twice",
		"star, hosts: 0":                                  "from 1 to",
		"star, hosts: auto":                               "needs a workload",
		"mesh, shape: [2, 2], hosts: 5":                   "places for 4 hosts",
		"mesh, shape: [100000, 100000, 100000, 100000]":   "limit",
		"fat-tree, down: [4, 4], up: [1]":                 "one number for each level",
		"fat-tree, hosts: 64, radix: 8, taper: 8":         "no up port",
		"fattree": `did you mean "fat-tree"`,
	} {
		_, _, err := machines.Try("topology: {kind: " + spec + "}")
		testkit.ErrorHas(t, err, "test.yaml:1:", want)
	}
}

func TestLengthAddsLatency(t *testing.T) {
	const star = `topology: {kind: star, hosts: 2}, link: {bandwidth: 1 GB/s, latency: 1 ns, length: 100 m}`
	_, g := machines.Build(t, star+`, links: {n0: {length: 25 m}, n1: {medium: fibre}}`)
	if g.Link[0].Latency != 141*sim.Nanosecond || g.Link[1].Latency != 491*sim.Nanosecond {
		t.Errorf("got %v", g.Link)
	}
	_, _, err := machines.Try(star)
	testkit.ErrorHas(t, err, "copper cable of 100 m", "fibre")
}

const modules = `modules: {
	board: {params: {n: 2}, hosts: "n[0-${n - 1}]", switches: {x: "${n + 1}"},
		cables: "n[0-${n - 1}] -- x:[0-${n - 1}]", ports: {up: "x:${n}"}},
	rack: {params: {wide: 2}, parts: {b0: board, b1: {module: board, params: {n: "${wide}"}}}, hosts: io, switches: {y: 4},
		cables: ["b[0-1]:up -- y:[0-1]", "io -- y:2"], ports: {out: "y:3"}},
	bad: {abstract: true, hosts: h, switches: {x: 2}, cables: "h -- x:0", ports: {up: "x:0"}},
	loop: {parts: {inner: loop}}}, `

func TestModulesNestTakeParamsAndMayBeAbstract(t *testing.T) {
	_, g := machines.Build(t, modules+`links: {"r1:out": {latency: 1 ps}}, topology: {kind: wired, cables: "r0:out -- r1:out",
		parts: {r0: {module: rack, params: {wide: 3}}, r1: {module: rack, abstract: true}}}`)
	var names []string
	for node := range g.Nodes() {
		names = append(names, g.Name(node))
	}
	const want = "r0/b0/n0 r0/b0/n1 r0/b1/n0 r0/b1/n1 r0/b1/n2 r0/io r1/b0/n0 r1/b0/n1 r1/b1/n0 r1/b1/n1 r1/io r0/b0/x r0/b1/x r0/y r1/crossbar"
	if got := strings.Join(names, " "); got != want || g.Cables() != 11+2+1 {
		t.Errorf("got %s and %d cables", got, g.Cables())
	}
	if port, _ := g.FindPort(config.Text{Value: "r0/y:3"}); g.PortName(g.Peer[port]) != "r1/crossbar:5" || g.Link[port].Latency != 1 {
		t.Errorf("r0/y:3 leads to %s", g.PortName(g.Peer[port]))
	}
}

func TestBadModules(t *testing.T) {
	for parts, want := range map[string]string{
		`parts: {a: bad}`: "a/x:0 is cabled twice", `parts: {a: bord}`: `did you mean "board"`, `parts: {a: loop}`: "contain itself",
		`parts: {a: {module: board, params: {m: 1}}}`:              `no param "m"`,
		`parts: {"a,b": board}, cables: "a:upp -- b:up"`:           `did you mean "a:up"`,
		`parts: {"a,b": board}, cables: "a:up,a/x:2 -- b:up,b:up"`: "a/x:2 is cabled twice",
	} {
		_, _, err := machines.Try(modules + "topology: {kind: wired, " + parts + "}")
		testkit.ErrorHas(t, err, want)
	}
}
