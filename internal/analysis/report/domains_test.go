package report_test

import (
	"testing"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
)

func TestTheMapShowsTheNetworksThatARunUses(t *testing.T) {
	const training = "workload={kind: training, model: {layers: 2, hidden: 2048, ffn: 8192, heads: 16, vocab: 32000}, " +
		"sequence: 1024, global_batch: 8, micro_batch: 1, tp: 4, dp: 2}"
	p := open(t, laptop, writeReport(t, cutthrough.RunOptions{}, []string{training, "machine.gpus.n1/gpu2.slowdown=2"}, "alps"))
	p.expect("#marks", "slow node: n1/gpu2")
	p.clickText(".of-findings button", "Show n1/gpu2")
	p.expect("#map-status", "n1/gpu2", "busy")
	const places = `new Set(pageData().topology.nodes.filter(node => node.isGPU).map(node => [node.x, node.y].join())).size`
	if gpus := eval[int](p, places); gpus != 8 {
		t.Errorf("the GPUs are drawn at %d places", gpus)
	}
	line := eval[[]float64](p, "pageData().utilisation.flatMap(line => [line.shares.reduce((a, b) => a + b) / line.shares.length, line.mean])")
	testkit.Near(t, line[0], line[1], 0.05, "the mean height of the cards' line")

	p.replace(writeReport(t, cutthrough.RunOptions{}, nil, "alps", "ping-pong"))
	if gpus := eval[int](p, places); gpus != 0 {
		t.Errorf("a run that uses no link between GPUs draws %d of them", gpus)
	}
}
