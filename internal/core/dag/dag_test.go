package dag

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestACycleIsFoundExactlyWhereAnOperationCanReachItself(t *testing.T) {
	testkit.Property(t, 500, func(t *rapid.T) {
		const count = 7
		var dependencies []Dependency
		var reaches [count][count]bool
		for range rapid.IntRange(0, 9).Draw(t, "edges") {
			d := Dependency{From: rapid.Int32Range(0, count-1).Draw(t, "from"), To: rapid.Int32Range(0, count-1).Draw(t, "to")}
			dependencies, reaches[d.From][d.To] = append(dependencies, d), true
		}
		isCyclic := false
		for via := range count {
			for from := range count {
				for to := range count {
					reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
					isCyclic = isCyclic || reaches[from][from]
				}
			}
		}
		cycle := New(count, dependencies).Cycle()
		if isCyclic != (cycle != nil) {
			t.Fatalf("got the cycle %v", cycle)
		}
		for i, op := range cycle {
			if !slices.Contains(dependencies, Dependency{From: cycle[(i+1)%len(cycle)], To: op}) {
				t.Fatalf("in %v, %d does not wait for the next", cycle, op)
			}
		}
	})
}
