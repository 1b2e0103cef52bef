package training

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// The values of a layout's words.
const (
	auto = "auto"
	none = "none"

	zero1 = "zero1"
	zero2 = "zero2"
	fsdp  = "fsdp"

	attentionOnly = "attention"
	full          = "full"
)

// A Layout says how a step is spread over the GPUs. A number that is auto is 0 until it has been chosen.
type Layout struct {
	TP            int    `key:"tp,positive,auto" default:"1" max:"65536" help:"tensor parallelism: the GPUs that share each matrix"`
	PP            int    `key:"pp,positive,auto" default:"1" max:"4096" help:"pipeline parallelism: the stages among which the layers are divided"`
	CP            int    `key:"cp,positive,auto" default:"1" max:"65536" help:"context parallelism: the GPUs that share each sequence"`
	DP            int    `key:"dp,positive,auto" default:"auto" max:"2097152" help:"data parallelism: the replicas that share the batch; auto fills the machine"`
	EP            int    `key:"ep,positive,auto" default:"1" max:"65536" help:"expert parallelism: the data-parallel ranks over which a layer's experts are spread"`
	VirtualStages int    `key:"virtual_stages,positive,auto" default:"1" max:"4096" help:"the chunks of layers on each stage; more than 1 interleaves them"`
	MicroBatch    int    `key:"micro_batch,positive,auto" default:"1" max:"1048576" help:"the sequences that a replica works on at a time"`
	Sharding      string `key:"sharding" default:"none" oneof:"none zero1 zero2 fsdp auto" help:"what the replicas divide among them: nothing, the optimizer's state (zero1), the gradients too (zero2), or the weights as well (fsdp)"`
	Recompute     string `key:"recompute" default:"none" oneof:"none attention full auto" help:"what the backward pass computes again in place of storing it"`
}

// orOnes takes 1 for each number that is auto.
func (l Layout) orOnes() Layout {
	for _, number := range []*int{&l.TP, &l.PP, &l.CP, &l.DP, &l.EP, &l.VirtualStages, &l.MicroBatch} {
		*number = cmp.Or(*number, 1)
	}
	return l
}

func (l Layout) replicaGPUs() int { return l.TP * l.PP * l.CP }

// gpus returns 0 if any of its factors is auto.
func (l Layout) gpus() int { return min(l.replicaGPUs(), 1<<31) * l.DP }

// stageGPUs counts the ranks of one stage, which are consecutive.
func (l Layout) stageGPUs() int { return l.TP * l.CP * l.DP }

// copies counts the GPUs that hold the same weight, outside the experts.
func (l Layout) copies() int { return l.DP * l.CP }

func (l Layout) chunks() int { return l.PP * l.VirtualStages }

func (l Layout) String() string {
	number := func(n int) string { return cmp.Or(strings.TrimLeft(fmt.Sprint(n), "0"), auto) }
	parts := []string{"tp " + number(l.TP), "pp " + number(l.PP)}
	addIf := func(isUsed bool, part string) {
		if isUsed {
			parts = append(parts, part)
		}
	}
	addIf(l.VirtualStages != 1, "virtual_stages "+number(l.VirtualStages))
	addIf(l.CP != 1, "cp "+number(l.CP))
	parts = append(parts, "dp "+number(l.DP))
	addIf(l.EP != 1, "ep "+number(l.EP))
	parts = append(parts, "micro_batch "+number(l.MicroBatch))
	addIf(l.Sharding != none, "sharding "+l.Sharding)
	addIf(l.Recompute != none, "recompute "+l.Recompute)
	return strings.Join(parts, ", ")
}

// checkDegrees holds a layout to the model, whatever the machine.
func (s *Spec) checkDegrees(l Layout) error {
	t := &s.Model
	switch {
	case t.Heads%l.TP != 0:
		return s.At("tp").Errorf("tp is %d, which does not divide the model's %d heads", l.TP, t.Heads).Hint("choose from %s", listDivisors(t.Heads))
	case s.Sequence%l.CP != 0:
		return s.At("cp").Errorf("cp is %d, which does not divide the sequence of %d tokens", l.CP, s.Sequence).Hint("choose from %s", listDivisors(s.Sequence))
	case l.EP > 1 && !t.isMixture():
		return s.At("ep").Errorf("ep is %d, but the model has no experts to spread", l.EP).Hint("add model.experts and model.top_k, or leave ep out")
	case t.Experts%l.EP != 0:
		return s.At("ep").Errorf("ep is %d, which does not divide the model's %d experts", l.EP, t.Experts).Hint("choose from %s", listDivisors(t.Experts))
	case l.PP > t.Layers:
		return s.At("pp").Errorf("%d stages are more than the model's %s", l.PP, units.Count(t.Layers, "layer")).Hint("lower pp")
	case l.VirtualStages > 1 && l.PP == 1 && s.PP != 0:
		return s.At("virtual_stages").Errorf("virtual_stages is %d, but pp is 1, so there is no pipeline to interleave", l.VirtualStages).Hint("raise pp, or set virtual_stages to 1")
	case l.chunks() > t.Layers+2:
		return s.At("virtual_stages").Errorf("%d stages of %d chunks are too many for %s and two embeddings", l.PP, l.VirtualStages, units.Count(t.Layers, "layer")).
			Hint("lower virtual_stages to %d", (t.Layers+2)/l.PP)
	}
	return nil
}

func (s *Spec) NameShortage(hosts int) error {
	if s.Has("ranks") || s.gpus() == 0 {
		return s.Placed.NameShortage(hosts)
	}
	return s.At("dp").Errorf("%s, but the machine has %s", s.product(), units.Count(hosts*s.PerHost, "GPU")).
		Hint("give it %s, or leave dp out to fill it, as with --set workload.dp=null", units.Count(s.HostsNeeded(), "node"))
}

func (l Layout) product() string {
	return fmt.Sprintf("tp x pp x cp x dp is %d x %d x %d x %d = %d", l.TP, l.PP, l.CP, l.DP, l.gpus())
}

// fitted returns a layout with its dp, once the ranks are placed, or says why it does not suit them or the batch.
func (s *Spec) fitted(l Layout) (Layout, error) {
	gpus := s.Size()
	switch {
	case l.DP == 0 && gpus%l.replicaGPUs() != 0:
		return l, s.At("tp").Errorf("tp x pp x cp is %d x %d x %d = %d, which does not divide the %s", l.TP, l.PP, l.CP, l.replicaGPUs(), units.Count(gpus, "GPU")).
			Hint("change the layout or the number of nodes, or state dp to use only some of the GPUs")
	case l.DP != 0 && l.gpus() != gpus:
		return l, s.At("dp").Errorf("%s, but the workload has %s", l.product(), units.Count(gpus, "GPU")).
			Hint("make them agree, or leave dp out")
	}
	l.DP = gpus / l.replicaGPUs()
	switch each := l.DP * l.MicroBatch; {
	case l.DP%l.EP != 0:
		return l, s.At("ep").Errorf("ep is %d, which does not divide dp, which is %d", l.EP, l.DP).Hint("experts are spread over data-parallel ranks: lower ep, or add GPUs")
	case s.GlobalBatch%each != 0:
		return l, s.At("global_batch").Errorf("a global_batch of %d is not a multiple of dp x micro_batch, which is %d x %d", s.GlobalBatch, l.DP, l.MicroBatch).
			Hint("try --set workload.global_batch=%d", units.CeilDiv(s.GlobalBatch, each)*each)
	}
	return l, nil
}

func (s *Spec) microBatches(l Layout) int { return s.GlobalBatch / (l.DP * l.MicroBatch) }

// layersByChunk divides the layers. Chunk c runs on stage c mod pp. The two ends hold the embeddings, so they are the first to get fewer.
func (s *Spec) layersByChunk(l Layout) []int {
	chunks := l.chunks()
	layers := slices.Repeat([]int{units.CeilDiv(s.Model.Layers, chunks)}, chunks)
	for i := range layers[0]*chunks - s.Model.Layers {
		if i%2 == 0 {
			layers[chunks-1-i/2]--
		} else {
			layers[i/2]--
		}
	}
	return layers
}

func divisors(n int) (all []int) {
	for d := 1; d <= n; d++ {
		if n%d == 0 {
			all = append(all, d)
		}
	}
	return all
}

func listDivisors(n int) string {
	const shown = 10
	all := divisors(n)
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(all[:min(len(all), shown)]), "[]"), " ", ", ")
}
