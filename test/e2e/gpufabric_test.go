package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// smallTraining takes 32 GPUs.
const smallTraining = "workload={kind: training, model: {layers: 4, hidden: 4096, ffn: 16384, heads: 32, vocab: 32000}, " +
	"sequence: 2048, global_batch: 32, micro_batch: 1, tp: 4, pp: 2, dp: 4}"

func TestAFaultOfAGPUClusterIsNamedFirstAndMended(t *testing.T) {
	for _, c := range []struct{ machine, fault, kind, where, words string }{
		{"dgx-h100", "machine.gpus.n3/gpu5.slowdown=1.3", "slow-node", "n3/gpu5", "take 1.3 times as long"},
		{"dgx-h100", `machine.gpus={"n[1-2]/gpu0": {slowdown: 1.5}, n2/gpu0: {slowdown: 2}}`, "slow-node", "n2/gpu0", "1 other GPU (n1/gpu0)"},
		{"dgx-h100", "machine.nodes.n1.slowdown=1.3", "slow-node", "n1", "ode n1 is slow"},
		{"dgx-h100", "machine.links.n3:5.bandwidth=200Gb/s", "slow-link", "n3:5", "at the NIC of n3/gpu5"},
		{"dgx-h100", "machine.links.n3:5.removed=true", "dead-link", "n3:5", "n3:4 beside it"},
		{"dgx-h100", "machine.links.n3/gpu5.bandwidth=100GB/s", "slow-link", "n3/gpu5", "100 GB/s where its peers have 450 GB/s"},
		{"alps", "machine.links.n1/gpu2:3.bandwidth=10GB/s", "slow-link", "n1/gpu2:3", "where its peers have 150 GB/s"},
		{"alps", "machine.links.n1/gpu2:3.removed=true", "dead-link", "n1/gpu2:3", "is missing"},
		{"frontier", "machine.links.n1/gpu0:1.bandwidth=10GB/s", "slow-link", "n1/gpu0:1", "where its peers have 200 GB/s"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			sound := e2e.RunWith(t, explained, []string{smallTraining}, c.machine)
			r := e2e.RunWith(t, explained, []string{smallTraining, c.fault}, c.machine)
			f := firstFinding(t, r, c.kind, c.where, c.words)
			if sound.Findings != nil || r.Seconds <= sound.Seconds || len(r.Unused) > 0 {
				t.Errorf("%g s, with %v unused; without the fault %g s, and %+v", r.Seconds, r.Unused, sound.Seconds, sound.Findings)
			}
			testkit.Near(t, e2e.Run(t, slices.Concat([]string{smallTraining, c.fault}, f.Set), c.machine).Seconds, sound.Seconds, 1e-9, "%v", f.Set)
		})
	}
}

func TestWhatAGPUClusterDoesNotUseIsNamed(t *testing.T) {
	const halo = "workload={kind: halo, ranks: 4, ranks_per_host: 1, face: 1 KiB}"
	inOneHost := []string{smallTraining, "workload.dp=1", "nodes=2"}
	for key, set := range map[string][]string{
		"machine.gpus.n1/gpu0.slowdown":   append(inOneHost, "machine.gpus.n1/gpu0.slowdown=2"),
		"machine.links.n1/gpu0.bandwidth": append(inOneHost, "machine.links.n1/gpu0.bandwidth=1GB/s"),
		"machine.link.bandwidth":          append(inOneHost, "machine.link.bandwidth=1GB/s"),
		"machine.scale_up.link.bandwidth": {halo, "machine.scale_up.link.bandwidth=1GB/s"},
	} {
		r := e2e.Run(t, set, "dgx-h100")
		if len(r.Unused) != 1 || r.Unused[0].Key != key || slices.ContainsFunc(r.Findings, func(f cutthrough.Finding) bool { return f.Set != nil }) {
			t.Errorf("%s: the unused are %v, and the findings %+v", key, r.Unused, r.Findings)
		}
	}
}

func TestANICsCostsDoNotFallOnScaleUpLinks(t *testing.T) {
	set := []string{smallTraining, "workload.dp=1"}
	want := e2e.Run(t, set, "dgx-h100").Seconds
	for _, cost := range []string{"machine.nic.startup=10us", "machine.switch.bandwidth=1GB/s"} {
		testkit.Near(t, e2e.Run(t, append(set, cost), "dgx-h100").Seconds, want, 1e-9, "with %s", cost)
	}
}

func TestUtilisationCountsTheFlowsThatSymmetryLeavesOut(t *testing.T) {
	total := func(set ...string) (bytes float64) {
		for _, link := range e2e.RunWith(t, cutthrough.RunOptions{Explain: true, Utilisation: true}, append(set, smallTraining), "dgx-h100").Utilisation.Links {
			bytes += float64(link.Bytes)
		}
		return bytes
	}
	testkit.Near(t, total(), total("collectives=expanded"), 0.001, "the bytes on all links")
}

func TestScaleUpLinksHaveTheirOwnRemedy(t *testing.T) {
	r := e2e.RunWith(t, cutthrough.RunOptions{WhatIf: true}, []string{smallTraining, "workload.dp=1"}, "dgx-h100")
	var links []string
	for _, remedy := range r.WhatIf.Remedies {
		if strings.Contains(remedy.Change, "links") {
			links = append(links, remedy.Set...)
		}
	}
	if !slices.Equal(links, []string{"machine.scale_up.link.bandwidth=900GB/s"}) {
		t.Errorf("a run inside one host tries %v", links)
	}
}

// The totals are NVIDIA's, for a node or for a rack of 18.
func TestAGPUNodeDrawsItsRatedPower(t *testing.T) {
	for machine, c := range map[string]struct {
		nodes string
		watts float64
	}{
		"dgx-a100": {"1", 6500}, "dgx-h100": {"1", 10200}, "dgx-b200": {"1", 14300}, "gb200-nvl72": {"18", 120e3}, "gb300-nvl72": {"18", 135e3},
	} {
		busy := []string{"machine.node.idle_power=null", "machine.node.accelerator.idle_power=null", "machine.switch.power=0", "machine.link.power=0"}
		r := e2e.Run(t, append(busy, "nodes="+c.nodes, "workload={kind: halo, ranks: 2, face: 1 KiB}"), machine)
		testkit.Near(t, r.MeanPower, c.watts, 0.005, "%s", machine)
	}
}

func TestEachOfParallelGPULinksIsPriced(t *testing.T) {
	set := []string{"nodes=2", "workload={kind: halo, ranks: 2, face: 1 KiB}"}
	priced := append(set, "machine.scale_up.link.price=10 USD", "machine.links.n0/gpu0:1.price=20 USD")
	// A node has 26 links, of which 4 join its first two GPUs.
	testkit.Near(t, e2e.Run(t, priced, "frontier").Price-e2e.Run(t, set, "frontier").Price, 2*26*10+4*10, 1e-9, "the links' price")
}

func TestEveryLevelCarriesAGPUProgram(t *testing.T) {
	set := []string{smallTraining, "workload.model={layers: 1, hidden: 256, ffn: 256, heads: 8, vocab: 256}",
		"workload.sequence=512", "workload.pp=1", "workload.global_batch=4"}
	for _, machine := range []string{"dgx-h100", "alps", "frontier"} {
		flow := e2e.Run(t, set, machine).Seconds
		for _, level := range []string{"loggp", "packet"} {
			r := e2e.RunWith(t, explained, append(set, "network="+level), machine)
			testkit.Near(t, r.Seconds, flow, 0.03, "%s at the %s level", machine, level)
			if isUneven := machine == "frontier" && level == "packet"; strings.Contains(strings.Join(r.Warnings, " "), "narrow direct links") != isUneven {
				t.Errorf("%s at the %s level warns: %q", machine, level, r.Warnings)
			}
		}
	}
}

func TestGPUsThatAJobLeavesOutAreIdle(t *testing.T) {
	r := e2e.Run(t, []string{smallTraining, "workload.ranks_per_host=4"}, "dgx-h100")
	if !slices.ContainsFunc(r.Findings, func(f cutthrough.Finding) bool {
		return strings.Contains(f.Text, "no host uses more than 4 of its 8 GPUs")
	}) {
		t.Errorf("the findings are %+v", r.Findings)
	}
}

func TestWorkloadsOfPortsDoNotTakeGPUsForHosts(t *testing.T) {
	for _, workload := range []string{
		"{kind: traffic, size: 4 KiB, load: 0.01, measure: 20 us}",
		"{kind: pipeline, blocks: 2, stages: [{name: a, hosts: n0, source: {every: 1 ms, size: 1 kB}}, {name: b, hosts: n1, from: a, time: 1 us}]}",
	} {
		set := []string{"nodes=2", "workload=" + workload}
		with, without := e2e.Run(t, set, "dgx-h100"), e2e.Run(t, append(set, "machine.node.accelerator.cards=0"), "dgx-h100")
		if with.Ranks != without.Ranks || with.Seconds != without.Seconds {
			t.Errorf("%s: %d ranks take %g s, and without GPUs %d take %g s", workload, with.Ranks, with.Seconds, without.Ranks, without.Seconds)
		}
	}
}

// longTraining has too many events for every suspect to be measured unasked.
var longTraining = []string{smallTraining, "workload.global_batch=2048"}

func TestWhatOnlyASecondRunShowsIsNamedInALongRunOnGPUs(t *testing.T) {
	sound := e2e.Run(t, longTraining, "dgx-h100")
	for _, c := range []struct{ cause, kind, where, words string }{
		{"workload.placement=cyclic", "poor-placement", "workload.placement", "workload.placement=block saves"},
		{"machine.links.n3:5.latency=5ms", "slow-link", "n3:5", "its latency is 5 ms"},
		{"machine.links.n3/gpu5.latency=100us", "slow-link", "n3/gpu5", "its latency is 100 us"},
	} {
		r := e2e.Run(t, append(longTraining, c.cause), "dgx-h100")
		testkit.Near(t, *firstFinding(t, r, c.kind, c.where, c.words).Cost, r.Seconds-sound.Seconds, 1e-9, "the cost of %s", c.cause)
	}
}

func TestAPlacementIsNamedOnlyIfBlockIsFasterWithAsManyRanks(t *testing.T) {
	const allToAll = "workload={kind: nccl-test, op: alltoall, size: 1 GiB}"
	for settings, want := range map[string]bool{
		"workload.ranks=64 workload.placement=random":          true,
		"workload.ranks=128 workload.placement=n[0-7,100-107]": true,
		"workload.ranks=16 workload.placement=[n1,n0]":         false,
		"workload.ranks=16 workload.placement=cyclic":          false,
	} {
		r := e2e.Run(t, slices.Concat([]string{allToAll, "nodes=128", "taper=8"}, strings.Fields(settings)), "dgx-h100")
		if got := findingsOfKind(r, "poor-placement"); (len(got) > 0) != want {
			t.Errorf("with %s the findings are %+v", settings, r.Findings)
		}
	}
	// With block, this job would fill the machine.
	r := e2e.Run(t, []string{smallTraining, "workload.dp=auto", "nodes=8", "workload.placement=[n0,n5]"}, "dgx-h100")
	if len(findingsOfKind(r, "poor-placement")) > 0 {
		t.Errorf("on 2 hosts of 8 the findings are %+v", r.Findings)
	}
}

func TestAnAllToAllOnADragonflyThatSpreadsKeepsItsNICsBusy(t *testing.T) {
	for machine, ranks := range map[string][]string{"alps": {"80", "128", "448", "464"}, "frontier": {"72", "256", "1040"}} {
		seconds := func(ranks string, more ...string) float64 {
			return e2e.Run(t, append([]string{"workload={kind: nccl-test, op: alltoall, size: 1 GiB}", "workload.ranks=" + ranks}, more...), machine).Seconds
		}
		want := seconds("64") // Here no flow leaves its switch, and up to an eighth of the data stays in its host.
		for _, count := range ranks {
			testkit.Near(t, seconds(count), want, 0.15, "%s with %s ranks", machine, count)
		}
		testkit.Near(t, seconds("80", "machine.links.s0-9:30.removed=true"), want, 0.15, "%s without one cable", machine)
	}
}
