package routing

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/machines"
)

// drawCabling returns a wired tree, fat tree or ring, often of more leaves than one wave has searches. Some cables are
// missing, doubled or astray, and some hosts are on inner switches.
func drawCabling(t *rapid.T) string {
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	var cables []string
	var ports []int
	port := func(s int) string {
		for s >= len(ports) {
			ports = append(ports, 0)
		}
		ports[s]++
		return fmt.Sprintf("s%d:%d", s, ports[s]-1)
	}
	join := func(a, b int) { cables = append(cables, fmt.Sprintf(`"%s -- %s"`, port(a), port(b))) }
	pods, width, planes, damage := 1+rng.IntN(12), 1+rng.IntN(12), 1+rng.IntN(3), []int{3, 30, 1000}[rng.IntN(3)]
	leaves := pods * width
	mayJoin := func(a, b, plane int) {
		for range []int{min(1-plane, 1), 2, 1}[min(rng.IntN(damage), 2)] {
			join(a, b)
		}
	}
	switch rng.IntN(5) {
	case 0:
		for s := range leaves + pods {
			join(s, s+1+rng.IntN(leaves+pods-s))
		}
	case 1:
		for s := range leaves {
			join(s, (s+1)%leaves)
			mayJoin(s, (s+width)%leaves, 1)
		}
	default:
		for plane := range planes {
			for pod := range pods {
				middle := leaves + plane*pods + pod
				for leaf := range width {
					mayJoin(pod*width+leaf, middle, plane)
				}
				mayJoin(middle, leaves+planes*pods+plane, plane)
			}
		}
	}
	for range max(rng.IntN(6)-3, 0) {
		join(rng.IntN(len(ports)), rng.IntN(len(ports)))
	}
	hosts, perLeaf := 0, 1+rng.IntN(2)
	for s := range ports {
		if s < leaves || rng.IntN(damage+10) == 0 {
			for range perLeaf {
				cables = append(cables, fmt.Sprintf(`"n%d -- %s"`, hosts, port(s)))
				hosts++
			}
		}
	}
	return fmt.Sprintf(`topology: {kind: wired, hosts: "n[0-%d]", switches: {"s[0-%d]": %d}, cables: [%s]}`, hosts-1, len(ports)-1, slices.Max(ports), strings.Join(cables, ", "))
}

func drawGraph(t *rapid.T, keys string) *topology.Graph {
	_, g, err := machines.Try(keys)
	if err != nil {
		t.Skip("the cabling is disconnected")
	}
	return g
}

func turnsOf(r Router) map[[2]Hop]int {
	turns := map[[2]Hop]int{}
	r.Dependencies(func(from, to Hop) { turns[[2]Hop{from, to}]++ })
	return turns
}

func TestTablesAgreeWithTheirSlowTwin(t *testing.T) {
	testkit.Property(t, 200, func(t *rapid.T) {
		g, c := drawGraph(t, drawCabling(t)), chooser{varies: rapid.Bool().Draw(t, "varies")}
		classes := rapid.SampledFrom([]int{1, 1, 2, 5}).Draw(t, "classes")
		fast, slow := newShortest(g, plain{g}, c, classes), newSlowShortest(g, plainMetric(g), c, classes)
		if rapid.Bool().Draw(t, "up-down") {
			fast, slow = newShortest(g, newUpDown(g), c, 1), newSlowShortest(g, upDownMetric(g), c, 1)
		}
		for src := range g.Ends {
			for dst := range g.Ends {
				h := Header{Src: src, Dst: dst, RNG: sim.Random(src<<16 | dst)}
				if got, want := Walk(g, fast, h), Walk(g, slow, h); !slices.Equal(got, want) {
					t.Fatalf("from %d to %d: %v, not %v", src, dst, got, want)
				}
			}
		}
		if fast.Diameter() != slow.Diameter() || !maps.Equal(turnsOf(fast), turnsOf(slow)) {
			t.Fatalf("the diameter is %d with %d turns, not %d with %d", fast.Diameter(), len(turnsOf(fast)), slow.Diameter(), len(turnsOf(slow)))
		}
	})
}

// isStretchedSlowly is the slow twin of IsStretched.
func isStretchedSlowly(g *topology.Graph) bool {
	for end := range g.Ends {
		now, _ := g.Distances(end)
		before, _ := g.Whole.Distances(end)
		if !slices.EqualFunc(before[:g.Ends], now[:g.Ends], func(was, is int32) bool { return is <= was }) {
			return true
		}
	}
	return false
}

func TestFindCycleAgreesWithAllDependencies(t *testing.T) {
	verdicts := map[bool]int{}
	testkit.Property(t, 1500, func(t *rapid.T) {
		_, keys, _ := strings.Cut(machines.Draw(t), "topology: ")
		if keys = "topology: " + keys; rapid.Bool().Draw(t, "large") {
			keys = drawCabling(t)
		}
		g, removed := drawGraph(t, keys), map[string]bool{}
		for range rapid.IntRange(0, 3).Draw(t, "removed") {
			if port := rapid.Int32Range(0, int32(len(g.Peer)-1)).Draw(t, "port"); g.IsTrunk(port) {
				removed[fmt.Sprintf("%q: {removed: true}", g.PortName(port))] = true
			}
		}
		g = drawGraph(t, fmt.Sprintf("%s, links: {%s}", keys, strings.Join(slices.Sorted(maps.Keys(removed)), ", ")))
		if g.Whole != nil && g.IsStretched() != isStretchedSlowly(g) {
			t.Fatalf("IsStretched is wrongly %v", g.IsStretched())
		}
		name, err := Choose(g, rapid.SampledFrom([]string{"", "", Random, ECMP, Adaptive, Valiant, UGAL, UpDown, SimGrid}).Draw(t, "routing"), diag.Pos{})
		if err != nil {
			return
		}
		router := New(g, name, rapid.IntRange(0, 3).Draw(t, "classes"), nil)
		all := NewDependencies(g, router.Classes())
		router.Dependencies(all.Add)
		cycle := FindCycle(g, router)
		if (cycle != nil) != all.HasCycle() {
			t.Fatalf("%s finds the cycle %v, and all dependencies %v", name, cycle, all.Cycle())
		}
		verdicts[cycle == nil]++
	})
	if verdicts[true] < 50 || verdicts[false] < 50 {
		t.Errorf("the cases are one-sided: %v", verdicts)
	}
}
