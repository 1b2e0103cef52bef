package property

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

var (
	plantedCount = flag.Uint64("planted", 200, "how many models get a fault")
	firstPlanted = flag.Uint64("planted.first", 0, "the seed of the first")
)

var faultKinds = []string{"slow-link", "slow-node", "dead-link", "full-buffer", "interference"}

// A planting is a sound model of 16 hosts, and the settings that give it one fault.
type planting struct {
	*rand.Rand
	kind, topology, level string
	sound, fault          []string
	// places holds the names by which a finding may point at the fault. Any will do if it is nil.
	places []string
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

const soundMachine = `{cutthrough: 1, machine: {node: {speed: 10 Gflop/s}, link: {bandwidth: 10 GB/s, latency: 30 ns}, switch: {latency: 50 ns}, nic: {mtu: 1 KiB, header: 32 B}}}`

var plantedTopologies = map[string][]string{
	"star":      {"{kind: star, hosts: 16}"},
	"mesh":      {"{kind: mesh, shape: [4, 4]}", "{kind: mesh, shape: [2, 2, 4]}"},
	"torus":     {"{kind: torus, shape: [4, 4]}", "{kind: torus, shape: [8], hosts_per_switch: 2}"},
	"fat-tree":  {"{kind: fat-tree, hosts: 16, radix: 4}", "{kind: fat-tree, hosts: 16, radix: 8}", "{kind: fat-tree, down: [4, 4], up: [1, 2]}"},
	"dragonfly": {"{kind: dragonfly, groups: 4, switches_per_group: 2, hosts_per_switch: 2, global_link: {latency: 60 ns}}"},
	"hyperx":    {"{kind: hyperx, shape: [4, 4]}", "{kind: hyperx, shape: [2, 4], hosts_per_switch: 2}"},
	"wired": {`{kind: wired, hosts: "n[0-15]", switches: {"l[0-3]": 6, "t[0-1]": 4},
		cables: ["n[0-15] -- l[0-3]:[0-3]", "l[0-3]:4 -- t0:[0-3]", "l[0-3]:5 -- t1:[0-3]"]}`},
	"zones": {zonesOf16()},
}

// zonesOf16 joins each pair of hosts by the links of both.
func zonesOf16() string {
	var links, routes []string
	for a := range 16 {
		links = append(links, fmt.Sprintf("l%d: {bandwidth: 10 GB/s, latency: 30 ns}", a))
		for b := range a {
			routes = append(routes, fmt.Sprintf("{from: n%d, to: n%d, links: [l%[1]d, l%[2]d]}", a, b))
		}
	}
	return `{kind: zones, links: {` + strings.Join(links, ", ") + `}, zones: [{name: all, hosts: "n[0-15]", routes: [` + strings.Join(routes, ", ") + `]}]}`
}

func (p *planting) program(ranks int) string {
	size := pick(p.Rand, 4, 16, 48)
	return fmt.Sprintf("{ranks: %d, %s}", ranks, pick(p.Rand,
		fmt.Sprintf("kind: halo, steps: 3, work: %d kflop, face: %d KiB, allreduce: 8 B", pick(p.Rand, 20, 100, 500), size),
		fmt.Sprintf("kind: collective, op: %s, size: %d KiB", pick(p.Rand, "alltoall", "allreduce", "allgather"), size),
		"kind: fft, grid: [32, 32, 32]", "kind: cg, grid: [24, 24, 24], steps: 3"))
}

func plant(t *testing.T, machine string, seed uint64) *planting {
	p := &planting{Rand: rand.New(rand.NewPCG(seed, 18)), kind: faultKinds[seed%uint64(len(faultKinds))]}
	p.level = pick(p.Rand, "packet", "packet", "flow", "loggp")
	isOutage := p.kind == "dead-link" && p.IntN(2) == 0
	kinds := []string{"mesh", "torus", "fat-tree", "dragonfly", "hyperx", "wired", "star", "zones"}
	switch {
	case p.kind == "full-buffer" || isOutage:
		p.level, kinds = "packet", kinds[:7]
	case p.kind == "dead-link" || p.kind == "interference":
		p.level, kinds = pick(p.Rand, "packet", "flow"), kinds[:6] // The others have no trunks.
	}
	p.topology = pick(p.Rand, kinds...)
	if p.topology == "zones" {
		p.level = "flow"
	}
	workload := p.program(16)
	if p.kind != "slow-node" && p.IntN(5) == 0 {
		workload = "{kind: traffic, size: 1 KiB, load: 0.15, warmup: 2 us, measure: 40 us}"
	}
	p.sound = []string{"machine.topology=" + pick(p.Rand, plantedTopologies[p.topology]...), "network=" + p.level, fmt.Sprint("seed=", seed), "workload=" + workload}
	if p.level == "packet" {
		p.sound = append(p.sound, "machine.switch.buffer="+pick(p.Rand, "8KiB", "32KiB"))
	}
	if slices.Contains([]string{"fat-tree", "wired", "hyperx"}, p.topology) && p.IntN(3) == 0 {
		p.sound = append(p.sound, "machine.routing="+pick(p.Rand, "adaptive", "ecmp"))
	}
	if p.IntN(4) == 0 {
		p.sound = append(p.sound, "machine.node.variation=3%", "machine.node.spread=2%")
	}
	s, err := simulation.Load(t.Context(), []string{machine}, simulation.Options{Set: p.sound})
	if err != nil {
		t.Fatalf("%v: %v", p.sound, err)
	}
	p.addFault(s.Fabric.Graph, isOutage)
	return p
}

func (p *planting) addFault(g *topology.Graph, isOutage bool) {
	cable := func(isTrunk bool) string {
		for {
			port := int32(p.IntN(len(g.Peer)))
			if g.Peer[port] != topology.Unused && (!isTrunk || g.IsTrunk(port)) && (!g.HasZones() || g.Owner[port] > g.Ends) {
				p.places = []string{g.PortName(port)}
				return g.PortName(port)
			}
		}
	}
	switch {
	case p.kind == "slow-link":
		p.fault = []string{fmt.Sprintf("machine.links.%s.bandwidth=%gGB/s", cable(false), pick(p.Rand, 0.5, 1, 2.5, 5, 7))}
	case p.kind == "slow-node":
		p.places = []string{g.Name(pick(p.Rand, g.Hosts...))}
		p.fault = []string{"machine.nodes." + p.places[0] + pick(p.Rand, ".slowdown=1.2", ".slowdown=2", ".slowdown=5", ".speed=1Gflop/s", ".speed=6Gflop/s")}
	case isOutage:
		p.sound = append(p.sound, "machine.nic.reliable={timeout: 100 us}")
		p.fault = []string{fmt.Sprintf(`machine.faults.outages=[{link: "%s", at: %dus, until: %dus}]`, cable(false), p.IntN(10), 15+p.IntN(60))}
	case p.kind == "dead-link":
		p.fault = []string{"machine.links." + cable(true) + ".removed=true"}
	case p.kind == "full-buffer":
		p.fault = pick(p.Rand, []string{"machine.switch.buffer=1700B"}, []string{"machine.switch.buffer=2KiB"}, []string{"machine.nic.memory=1KiB"})
	default:
		p.places = []string{"noisy"}
		hosts := p.Perm(16)
		on := func(hosts []int, program string) string {
			return "{placement: " + strings.ReplaceAll(strings.ReplaceAll(fmt.Sprint(hosts), " ", ", n"), "[", "[n") + ", " + program[1:]
		}
		p.sound = append(p.sound, "workload={kind: jobs, jobs: {mine: "+on(hosts[:8], p.program(8))+"}}")
		p.fault = []string{"workload.jobs.noisy=" + on(hosts[8:], fmt.Sprintf("{kind: collective, ranks: 8, op: alltoall, size: %d KiB, iterations: 4}", pick(p.Rand, 16, 64)))}
	}
}

// measure is the figure that a fault worsens.
func measure(r *cutthrough.Result) float64 {
	for _, name := range []string{"mine.time_s", "mean_latency_s"} {
		if value, has := r.Metrics[name]; has {
			return value
		}
	}
	return r.Seconds
}

func TestTheFirstFindingNamesAPlantedFault(t *testing.T) {
	machine := testkit.Files(t, "machine", soundMachine)
	costly, named, topologies, falseAlarms := map[string]int{}, map[string]int{}, map[string]int{}, 0
	for seed := *firstPlanted; seed < *firstPlanted+*plantedCount; seed++ {
		p := plant(t, machine, seed)
		sound := e2e.RunWith(t, cutthrough.RunOptions{Explain: true}, p.sound, machine)
		if i := slices.IndexFunc(sound.Findings, func(f cutthrough.Finding) bool { return slices.Contains(faultKinds, f.Kind) }); i >= 0 {
			falseAlarms++
			t.Logf("seed %d, without a fault: %s\n%q", seed, sound.Findings[i].Text, p.sound)
		}
		faulty, err := cutthrough.Run(t.Context(), e2e.Load(t, slices.Concat(p.sound, p.fault), machine), cutthrough.RunOptions{Explain: true})
		if errors.Is(err, cutthrough.ErrDeadlock) { // Detours can close a cycle.
			continue
		} else if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if measure(faulty) <= 1.05*measure(sound) {
			continue
		}
		costly[p.kind]++
		topologies[p.topology]++
		if f := faulty.Findings; len(f) > 0 && f[0].Kind == p.kind && (p.places == nil || slices.Contains(p.places, f[0].Where)) {
			named[p.kind]++
		} else {
			t.Logf("seed %d: %q takes %.3g times as long, but gives %+v\n%q", seed, p.fault, measure(faulty)/measure(sound), f, p.sound)
		}
	}
	var allCostly, allNamed int
	for _, kind := range faultKinds {
		t.Logf("%s: %d of %d named first", kind, named[kind], costly[kind])
		allCostly, allNamed = allCostly+costly[kind], allNamed+named[kind]
		if costly[kind] < int(*plantedCount)/40 {
			t.Errorf("too few faults of the kind %s cost anything", kind)
		}
	}
	t.Logf("%d of %d costly faults named first, on %v; %d of %d sound models get such a finding", allNamed, allCostly, topologies, falseAlarms, *plantedCount)
	if 100*allNamed < 95*allCostly || 100*falseAlarms >= 2*int(*plantedCount) || len(topologies) < len(plantedTopologies) {
		t.Error("that is short of 95% named, on every topology, with under 2% of false alarms")
	}
}
