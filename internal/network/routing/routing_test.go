package routing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

func build(t machines.Failer, keys string, maxClasses int) (*topology.Graph, routing.Router) {
	m, g := machines.Build(t, keys)
	name, err := routing.Choose(g, m.Routing, diag.Pos{})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return g, routing.New(g, name, maxClasses, nil)
}

// Walking every pair many times is the slow twin of each router's own account of its routes.
func TestRoutersAgreeWithWalkingEveryRoute(t *testing.T) {
	verdicts := map[bool]int{}
	testkit.Property(t, 600, func(t *rapid.T) {
		keys := machines.Draw(t)
		upDown := strings.Contains(keys, routing.UpDown)
		g, router := build(t, keys, rapid.IntRange(0, 1).Draw(t, "classes"))
		walked, longest := routing.NewDependencies(g, router.Classes()), 0
		for src := range g.Ends {
			distance, _ := g.Distances(src)
			for dst := range g.Ends {
				for throw := range uint64(min(60, 1+6000/int(g.Ends*g.Ends))) {
					route := routing.Walk(g, router, routing.Header{Src: src, Dst: dst, RNG: sim.Random(src<<16 | dst).For(throw)})
					if g.Neighbour(route[len(route)-1].Port) != dst || !upDown && g.Kind != "dragonfly" && len(route) != max(int(distance[dst])-1, 1) {
						t.Fatalf("from %d to %d: %v", src, dst, route)
					}
					walked.AddRoute(route)
					longest = max(longest, len(route))
				}
			}
		}
		claimed := routing.NewDependencies(g, router.Classes())
		router.Dependencies(claimed.Add)
		if (claimed.Cycle() == nil) != (walked.Cycle() == nil) || router.Diameter() != longest || upDown && walked.Cycle() != nil {
			t.Fatalf("claims cycle %v and diameter %d; walking finds %v and %d", claimed.Cycle(), router.Diameter(), walked.Cycle(), longest)
		}
		verdicts[claimed.Cycle() == nil]++
	})
	if verdicts[true] < 20 || verdicts[false] < 20 {
		t.Errorf("the cases are one-sided: %v", verdicts)
	}
}

func TestTorusNeedsTwoClassesFromFourSwitchesOn(t *testing.T) {
	for size := 2; size < 12; size++ {
		for maxClasses, wantFree := range map[int]bool{1: size < 4, 2: true} {
			g, router := build(t, fmt.Sprintf("topology: {kind: torus, shape: [%d, 2]}", size), maxClasses)
			dependencies := routing.NewDependencies(g, router.Classes())
			router.Dependencies(dependencies.Add)
			if cycle := dependencies.Cycle(); (cycle == nil) != wantFree || !wantFree && len(cycle) != size {
				t.Errorf("size %d with %d classes: cycle %v", size, maxClasses, cycle)
			}
		}
	}
}

func TestDestinationModKCarriesEveryShiftWithoutSharing(t *testing.T) {
	wired := `wired, hosts: "n[0-15]", switches: {"leaf[0-3]": 8, "top[0-3]": 4},
		cables: ["n[0-15] -- leaf[0-3]:[0-3]", "leaf0:[4-7] -- top[0-3]:0", "leaf1:[4-7] -- top[0-3]:1",
			"leaf2:[4-7] -- top[0-3]:2", "leaf3:[4-7] -- top[0-3]:3"]`
	bundled := `wired, hosts: "n[0-11]", switches: {"leaf[0-2]": 8, "top[0-1]": 6},
		cables: ["n[0-11] -- leaf[0-2]:[0-3]", "leaf0:[4-7] -- top[0-1]:[0-1]", "leaf1:[4-7] -- top[1,0]:[2-3]", "leaf2:[4-7] -- top[0-1]:[4-5]"]`
	for _, spec := range []string{"fat-tree, down: [4, 4, 4], up: [1, 4, 4]", "fat-tree, hosts: 64, radix: 8", "fat-tree, hosts: 16, radix: 8", wired, bundled} {
		g, router := build(t, "topology: {kind: "+spec+"}", 0)
		checkShifts(t, spec, g, router)
	}
}

func TestTablesSpreadDestinationsOverParallelCables(t *testing.T) {
	for _, spec := range []string{
		"hosts: 16, radix: 8", "hosts: 64, radix: 8", "hosts: 64, radix: 32", "hosts: 128, radix: 32", "down: [4, 2, 2], up: [1, 2, 2], cables: [1, 2, 2]",
	} {
		_, g := machines.Build(t, "topology: {kind: fat-tree, "+spec+"}")
		g.Kind, g.Tree = "wired", nil
		checkShifts(t, spec, g, routing.New(g, routing.Minimal, 0, nil))
	}
}

func checkShifts(t *testing.T, spec string, g *topology.Graph, router routing.Router) {
	for shift := range g.Ends {
		var used []routing.Hop
		for src := range g.Ends {
			for _, hop := range routing.Walk(g, router, routing.Header{Src: src, Dst: (src + shift) % g.Ends}) {
				if slices.Contains(used, hop) {
					t.Fatalf("%s: shift %d uses %s twice", spec, shift, g.PortName(hop.Port))
				}
				used = append(used, hop)
			}
		}
	}
}

func TestRouteWords(t *testing.T) {
	g, _ := build(t, `topology: {kind: wired, hosts: [a, b], switches: {"s[0-1]": 3}, cables: ["a,b -- s[0-1]:0", "s0:1 -- s1:2"]}`, 0)
	if route, dst, err := routing.Follow(g, 0, []int{1, 0}, diag.Pos{}); err != nil || dst != 1 || len(route) != 2 {
		t.Errorf("got %v to %d, %v", route, dst, err)
	}
	for want, words := range map[string][]int{
		"stops at switch s1": {1}, "s1:1 is an unused port": {1, 1}, "s0 has no port 3": {3}, "1 word left over": {1, 0, 0},
	} {
		_, _, err := routing.Follow(g, 0, words, diag.Pos{})
		testkit.ErrorHas(t, err, want)
	}
}

// Whatever the loads, every pair of hops that a packet takes must be one that the proof has, and the proof must hold.
func TestAdaptiveAndDetouringRoutesAreAllInTheirProof(t *testing.T) {
	for _, shape := range []string{
		"dragonfly, groups: 5, switches_per_group: 3, global_ports: 3, hosts_per_switch: 2", "dragonfly, hosts: 21, switches_per_group: [3, 2]",
		"dragonfly, hosts: 16, switches_per_group: 6, hosts_per_switch: 2, spreads: true", "dragonfly, hosts: 3, switches_per_group: [3, 2], spreads: true",
		"dragonfly, hosts: 15, switches_per_group: [3, 2], global_ports: 7, spreads: true",
		`dragonfly, hosts: 3, switches_per_group: 6, spreads: true}, links: {"s0-0:4": {removed: true}`,
		"hyperx, shape: [3, 3, 2]", "torus, shape: [5, 4]", "mesh, shape: [3, 3], rails: 3", "fat-tree, hosts: 30, radix: 6",
		`torus, shape: [4, 3]}, links: {"s0:1": {removed: true}`, `dragonfly, groups: 4, switches_per_group: 3}, links: {"s0-0:[2-3]": {removed: true}`,
	} {
		for _, name := range []string{routing.ECMP, routing.Adaptive, routing.Valiant, routing.UGAL} {
			_, g := machines.Build(t, "topology: {kind: "+shape+"}")
			if _, err := routing.Choose(g, name, diag.Pos{}); err != nil {
				continue
			}
			portLoad, rng := &routing.PortLoad{Load: make([]int32, len(g.Peer))}, sim.NewRandom(1, name)
			router := routing.New(g, name, 0, portLoad)
			proof, claimed := routing.NewDependencies(g, router.Classes()), map[[2]routing.Hop]bool{}
			router.Dependencies(func(from, to routing.Hop) { claimed[[2]routing.Hop{from, to}] = true; proof.Add(from, to) })
			if cycle := proof.Cycle(); cycle != nil {
				t.Errorf("%s on %s can deadlock: %v", name, shape, cycle)
			}
			for range 3000 {
				portLoad.Load[rng.Below(len(g.Peer))], portLoad.SeesAhead = int32(rng.Below(9)), rng.Below(2) == 0
				h := routing.Header{Src: int32(rng.Below(int(g.Ends))), Dst: int32(rng.Below(int(g.Ends))), RNG: sim.Random(rng.Uint64())}
				route := routing.Walk(g, router, h)
				if g.Neighbour(route[len(route)-1].Port) != h.Dst || len(route) > router.Diameter() {
					t.Fatalf("%s on %s: %v takes %v", name, shape, h, route)
				}
				for i := 2; i < len(route); i++ {
					if from, to := route[i-2], route[i-1]; !claimed[[2]routing.Hop{from, to}] || int(to.Class) >= router.Classes() {
						t.Fatalf("%s on %s: the proof lacks %v then %v", name, shape, from, to)
					}
				}
			}
		}
	}
}

func TestRemovingCablesChangesOnlyTheRoutesThatUsedThem(t *testing.T) {
	for _, c := range []struct{ shape, removed string }{
		{"fat-tree, hosts: 32, radix: 16", "s1-3:8"},
		{"fat-tree, down: [2, 2, 3], up: [1, 2, 2]", "s2-0:2"},
		{"fat-tree, down: [2, 3], up: [1, 2]", "s1-0:2,s1-1:3"}, // These two leaves have no top in common.
		{"dragonfly, groups: 4, switches_per_group: 3, hosts_per_switch: 2", "s0-0:[3-4]"},
		{"dragonfly, hosts: 21, switches_per_group: [3, 2]", "s0-0:1"},
		{"torus, shape: [5, 4]", "s0:1,s7:3"},
		{"mesh, shape: [3, 3]", "s4:1"},
		{"hyperx, shape: [3, 3]", "s0:1"},
		{`wired, hosts: "n[0-3]", switches: {"s[0-1]": 5}, cables: ["n[0-3] -- s[0-1]:[0-1]", "s0:[2-4] -- s1:[2-4]"]`, "s0:2"},
	} {
		_, g := machines.Build(t, fmt.Sprintf("topology: {kind: %s}, links: {%q: {removed: true}}", c.shape, c.removed))
		for _, name := range []string{routing.Minimal, routing.SimGrid, routing.ECMP, routing.Adaptive, routing.Valiant, routing.UGAL} {
			if _, err := routing.Choose(g, name, diag.Pos{}); err != nil {
				continue
			}
			whole, router := routing.New(g.Whole, name, 0, nil), routing.New(g, name, 0, nil)
			proof := routing.NewDependencies(g, router.Classes())
			router.Dependencies(proof.Add)
			for pair := range g.Ends * g.Ends {
				h := routing.Header{Src: pair / g.Ends, Dst: pair % g.Ends, RNG: sim.Random(pair)}
				was, is := routing.Walk(g.Whole, whole, h), routing.Walk(g, router, h)
				mayChange := name == routing.Adaptive || slices.ContainsFunc(was, func(hop routing.Hop) bool { return g.Peer[hop.Port] == topology.Unused })
				if g.Neighbour(is[len(is)-1].Port) != h.Dst || !mayChange && !slices.EqualFunc(was, is, func(a, b routing.Hop) bool { return a.Port == b.Port }) {
					t.Fatalf("%s on %s: %v took %v, and takes %v", name, c.shape, h, was, is)
				}
				proof.AddRoute(is)
			}
			if cycle := proof.Cycle(); cycle != nil {
				t.Errorf("%s on %s can deadlock: %v", name, c.shape, cycle)
			}
		}
	}
}
