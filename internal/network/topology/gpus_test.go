package topology_test

import (
	"fmt"
	"testing"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

func TestAGPUTakesTheNearestNICThatIsLeft(t *testing.T) {
	for keys, want := range map[string]string{
		"rails: 4}": "[n1 n1:1 n1:2 n1:3]",
		"rails: 2}": "[n1 n1 n1:1 n1:1]",
		"rails: 1}": "[n1 n1 n1 n1]",
		"rails: 8}": "[n1 n1:2 n1:4 n1:6]",
		`rails: 4}, links: {"n1:2": {removed: true}}`:     "[n1 n1:1 n1:3 n1:3]",
		`rails: 4}, links: {"n1,n1:1": {removed: true}}`:  "[n1:2 n1:3 n1:2 n1:3]",
		`rails: 4}, links: {"n0:[1-3]": {removed: true}}`: "[n1 n1:1 n1:2 n1:3]",
	} {
		_, g := machines.Build(t, machines.GPUs(4)+", topology: {kind: star, hosts: 2, "+keys)
		var nics []string
		for id, end := g.GPUsOf(g.Hosts[1]); id < end; id++ {
			nics = append(nics, g.Name(g.GPUs[id].NIC))
		}
		if got := fmt.Sprint(nics); got != want {
			t.Errorf("%s: the GPUs of n1 use %s, want %s", keys, got, want)
		}
	}
}

func TestDomainsAreRunsOfHosts(t *testing.T) {
	_, g := machines.Build(t, machines.GPUs(2)+", topology: {kind: star, hosts: 5}, scale_up: {hosts: 2, link: {bandwidth: 9 GB/s}}")
	var switches []string
	for _, gpu := range g.GPUs {
		if gpu.Index == 1 && g.HostOf(gpu.End) == gpu.Host {
			switches = append(switches, g.FarName(gpu.End))
		}
	}
	const want = "[domain0/gpu-switch domain0/gpu-switch domain1/gpu-switch domain1/gpu-switch domain2/gpu-switch]"
	if got := fmt.Sprint(switches); got != want || g.Domains() != 3 {
		t.Errorf("%d domains, and the hosts are on %s", g.Domains(), got)
	}
	if switches, cables := g.Parts(); switches != 1 || cables != 5 {
		t.Errorf("%d switches and %d cables are between hosts", switches, cables)
	}
}

const triangle = "topology: {kind: star, hosts: 2}, scale_up: {direct: true, link: {bandwidth: 10 GB/s}, pairs: {0-1: 4, 1-2: 1, 0-2: 2}}, "

func TestDirectLinksGoByPairs(t *testing.T) {
	for links, want := range map[string][3]units.Bandwidth{
		"{}":                                 {40e9, 10e9, 20e9},
		`{"n1/gpu2:0": {bandwidth: 1 GB/s}}`: {40e9, 10e9, 1e9},
		`{n1/gpu1: {bandwidth: 1 GB/s}}`:     {1e9, 1e9, 20e9},
		`{"n1/gpu1:2": {removed: true}}`:     {40e9, 0, 20e9},
	} {
		_, g := machines.Build(t, triangle+machines.GPUs(3)+", links: "+links)
		for i, pair := range [3][2]int32{{3, 4}, {5, 4}, {3, 5}} {
			designed := [3]units.Bandwidth{40e9, 10e9, 20e9}[i]
			if want[i] == 0 {
				designed = 0
			}
			port := g.Port(g.Neighbour(g.GPUs[pair[0]].End), g.GPUs[pair[1]].Index)
			if g.Link[port].Bandwidth != want[i] || g.DirectBandwidth(pair[0], pair[1]) != designed || g.DirectBandwidth(0, pair[1]) != 0 {
				t.Errorf("with links %s, %s has %s and was designed for %s", links, g.PortName(port), g.Link[port].Bandwidth, g.DirectBandwidth(pair[0], pair[1]))
			}
		}
	}
}

func TestBadScaleUpIsNamed(t *testing.T) {
	const star, link = "topology: {kind: star, hosts: 2}, ", "link: {bandwidth: 1 GB/s}"
	for keys, want := range map[string]string{
		star + "scale_up: {link: {latency: 1 ns}}":                               `needs "bandwidth"`,
		star + "scale_up: {" + link + ", pairs: {0-1: 1}}":                       "add direct: true",
		star + "scale_up: {" + link + ", direct: true, hosts: 2}":                "only the GPUs of one host",
		star + "scale_up: {" + link + ", direct: true, reduces: true}":           "no switch that could reduce",
		star + "scale_up: {" + link + ", direct: true, pairs: {0-3: 1}}":         `"0-3" is not a pair of a host's 3 GPUs`,
		star + "scale_up: {" + link + ", direct: true, pairs: {0-1: 0}}":         "the pair 0-1 has 0 links",
		star + "scale_up: {" + link + ", direct: true, pairs: {0-1: 1}}":         "no links lead from GPU 0 of a host to its GPU 2",
		star + "scale_up: {" + link + ", direct: true, pairs: {0-1: 1, 1-0: 1}}": "listed twice",
		star + "scale_up: {" + link + "}, links: {n1/gpu2: {removed: true}}":     "n1/gpu2 cannot reach the other GPUs",
		star + "links: {n1/gpu3: {latency: 1 ns}}":                               `there is no host or switch "n1/gpu3"`,
		star + "gpus: {n1/gpu3: {slowdown: 2}}":                                  "gpu0 to gpu2",
		star + "gpus: {n1: {slowdown: 2}}":                                       "not the name of a GPU",
		star + "gpus: {n2/gpu0: {slowdown: 2}}":                                  `there is no host "n2"`,
		star + "nodes: {n1/gpu0: {slowdown: 2}}":                                 `there is no host "n1/gpu0"`,
		triangle + "links: {n1/gpu2: {removed: true}}":                           "n1/gpu0 cannot reach n1/gpu2",
		triangle + `links: {"n1/gpu2:2": {removed: true}}`:                       "n1/gpu2:2 has no cable",
	} {
		_, _, err := machines.Try(machines.GPUs(3) + ", " + keys)
		testkit.ErrorHas(t, err, "test.yaml:1", want)
	}
}

func TestAGPUsSlowdownIsItsOwnTimesItsHosts(t *testing.T) {
	m, g := machines.Build(t, machines.GPUs(2)+`, topology: {kind: star, hosts: 3}, nodes: {n1: {slowdown: 2}}, gpus: {"n[1-2]/gpu1": {slowdown: 1.5}}`)
	nodes, _ := m.ResolveNodes(g.FindHosts)
	var got []float64
	for _, gpu := range g.GPUs {
		got = append(got, nodes.GPUSlowdown(gpu.Host, gpu.Index))
	}
	if fmt.Sprint(got) != "[1 1 2 3 1 1.5]" {
		t.Errorf("the slowdowns are %v", got)
	}
}
