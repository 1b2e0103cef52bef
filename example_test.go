package cutthrough_test

import (
	"context"
	"fmt"
	"log"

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
