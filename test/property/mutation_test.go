package property

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/simulation/loader"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/models"
)

// paths lists every place in a tree, as --set names it.
func paths(n *config.Node, prefix string) (all []string) {
	visit := func(step string, child *config.Node) {
		all = append(append(all, prefix+step), paths(child, prefix+step+".")...)
	}
	for _, field := range n.Fields {
		visit(config.Step(field.Key.Text), field.Value)
	}
	for i, item := range n.Items {
		visit(strconv.Itoa(i), item)
	}
	return all
}

func TestMangledModelsEndInAResultOrAClearError(t *testing.T) {
	testkit.Property(t, 400, func(t *rapid.T) {
		inputs := rapid.SampledFrom([][]string{
			{"blocking"}, {"deadlock"}, {"hpsc"}, {"atomic"}, {"mesh-traffic"}, {"myrinet-faults"}, {"hpvm", "ping-pong"}, {"myrinet-2000", "halo"},
			{"merrimac", "water"},
		}).Draw(t, "inputs")
		tree, err := loader.Merge(t.Context(), inputs, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		set := []string{"network=" + rapid.SampledFrom([]string{"packet", "packet", "flow", "byte"}).Draw(t, "level")}
		for range rapid.IntRange(1, 2).Draw(t, "changes") {
			set = append(set, rapid.SampledFrom(paths(tree, "")).Draw(t, "key")+"="+rapid.SampledFrom(models.Absurd).Draw(t, "value"))
		}
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		model, err := cutthrough.Load(ctx, inputs, cutthrough.LoadOptions{Set: set})
		if err != nil {
			if !errors.Is(err, cutthrough.ErrInput) || !strings.Contains(err.Error(), "\n") {
				t.Fatalf("%v %q: no remedy in: %v", inputs, set, err)
			}
			return
		}
		cutthrough.Check(model)
		polls := 0
		result, err := cutthrough.Run(ctx, model, cutthrough.RunOptions{Report: io.Discard, Progress: func(_, _ float64) {
			polls++
			if polls > 6 {
				stop() // Enough of a long run.
			}
		}})
		if err == nil {
			_, err = json.Marshal(result)
		}
		if err != nil && (strings.Contains(err.Error(), "internal error") || strings.Contains(err.Error(), "json")) {
			t.Fatalf("%v %q: %v", inputs, set, err)
		}
	})
}
