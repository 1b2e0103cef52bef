package cutthrough_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/cutthrough-sim/cutthrough"
)

func Example() {
	ctx := context.Background()
	model, err := cutthrough.Load(ctx, []string{"fat-tree", "ping-pong"}, cutthrough.LoadOptions{Set: []string{"workload.size=0"}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := cutthrough.Run(ctx, model, cutthrough.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cutthrough.Check(model).Switches, "switches; one way takes", result.Metrics["one_way_s"], "s")
	// Output: 160 switches; one way takes 2e-07 s
}

// Check describes a machine without running anything.
func ExampleCheck() {
	for _, taper := range []string{"taper=1", "taper=3"} {
		model, err := cutthrough.Load(context.Background(), []string{"fat-tree"}, cutthrough.LoadOptions{Set: []string{taper}})
		if err != nil {
			log.Fatal(err)
		}
		d := cutthrough.Check(model)
		fmt.Println(taper, "needs", d.Switches, "switches and", d.Cables, "cables; free of deadlock:", d.DeadlockFree)
	}
	// Output:
	// taper=1 needs 160 switches and 3072 cables; free of deadlock: true
	// taper=3 needs 83 switches and 1752 cables; free of deadlock: true
}

// Explain finds where the waiting starts.
func ExampleRun_explain() {
	ctx := context.Background()
	model, err := cutthrough.Load(ctx, []string{"blocking"}, cutthrough.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := cutthrough.Run(ctx, model, cutthrough.RunOptions{Explain: true})
	if err != nil {
		log.Fatal(err)
	}
	worst := result.Hotspots[0]
	fmt.Printf("%s costs packets %.0f us\n", worst.Port, worst.Delay*1e6)
	// Output: s1:1 costs packets 770 us
}

// A fault in the inputs says where it is, and what to do.
func ExampleLoad_badInput() {
	_, err := cutthrough.Load(context.Background(), []string{"fat-tree"}, cutthrough.LoadOptions{Set: []string{"machine.link.bandwidth=100"}})
	fmt.Println(errors.Is(err, cutthrough.ErrInput), strings.Contains(err.Error(), "needs a unit"))
	// Output: true true
}
