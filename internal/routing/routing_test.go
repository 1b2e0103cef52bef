package routing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/routing"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
	"github.com/cutthrough-sim/cutthrough/internal/topology"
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
	testkit.Property(t, 300, func(t *rapid.T) {
		keys := machines.Draw(t)
		upDown := strings.Contains(keys, routing.UpDown)
		g, router := build(t, keys, rapid.IntRange(0, 1).Draw(t, "classes"))
		walked, longest := routing.NewDependencies(g, router.Classes()), 0
		for src := range g.Ends {
			distance, _ := g.Distances(src)
			for dst := range g.Ends {
				for throw := range uint64(min(60, 1+6000/int(g.Ends*g.Ends))) {
					route := routing.Walk(g, router, routing.Header{Src: src, Dst: dst, Dice: sim.Random(src<<16 | dst).For(throw)})
					if g.Neighbour(route[len(route)-1].Port) != dst || !upDown && len(route) != max(int(distance[dst])-1, 1) {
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
	for _, spec := range []string{"fat-tree, down: [4, 4, 4], up: [1, 4, 4]", "fat-tree, hosts: 64, radix: 8", "fat-tree, hosts: 16, radix: 8", wired} {
		g, router := build(t, "topology: {kind: "+spec+"}", 0)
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
