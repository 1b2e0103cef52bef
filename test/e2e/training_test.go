package e2e

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cutthrough-sim/cutthrough"
	"github.com/cutthrough-sim/cutthrough/internal/testkit"
	"github.com/cutthrough-sim/cutthrough/internal/testkit/e2e"
)

// smallModel has 3.4 billion weights.
const smallModel = "{layers: 16, hidden: 4096, heads: 32, vocab: 32000}"

func trainingOf(model, keys string) string {
	return fmt.Sprintf("workload={kind: training, model: %s, sequence: 2048, %s}", model, keys)
}

func train(t e2e.Test, keys string, set ...string) *cutthrough.Result {
	t.Helper()
	return e2e.Run(t, append([]string{trainingOf(smallModel, keys)}, set...), "dgx-h100")
}

func gpuTime(r *cutthrough.Result, use string) float64 {
	for _, share := range r.GPUTime {
		if share.Use == use {
			return share.Seconds
		}
	}
	return 0
}

func TestActivationsAreThoseThatNVIDIAPublished(t *testing.T) {
	const gpt3 = "{layers: 96, hidden: 12288, heads: 96, vocab: 51200, tied: true}"
	const layout = "global_batch: 64, tp: 8, pp: 8, dp: 1, virtual_stages: 3, attention: fused-softmax, precision: fp16, "
	for keys, want := range map[string]float64{"recompute: none": 66.84, "sequence_parallel: true, recompute: attention": 12.35} {
		r := e2e.Run(t, []string{trainingOf(gpt3, layout+keys)}, "dgx-a100")
		testkit.Near(t, r.Metrics["activation_bytes"]/(1<<30), want, 0.0005, "GiB of activations with %s", keys)
	}
}

func TestTheStateOfAWeightFollowsItsPrecisionAndSharding(t *testing.T) {
	for keys, want := range map[string]float64{
		"precision: bf16": 18, "precision: fp16": 20, "precision: fp32": 16,
		"precision: bf16, sharding: zero1": 6 + 12.0/8, "precision: fp16, sharding: zero1": 4 + 16.0/8, "precision: fp32, sharding: zero1": 8 + 8.0/8,
	} {
		step := train(t, "global_batch: 16, dp: 8, "+keys).Training
		testkit.Near(t, (step.Memory.Weights+step.Memory.Gradients+step.Memory.Optimizer)/step.Weights, want, 1e-9, "bytes a weight with %s", keys)
	}
}

func TestEachKindOfParallelismSendsTheBytesOfItsFormula(t *testing.T) {
	const layers, activation, allReduce = 16, 2048 * 4096 * 2, 2 // On two ranks an all-reduce sends twice its size, and an all-gather once.
	weights := train(t, "global_batch: 1, dp: 1").Training.Weights
	for keys, want := range map[string]float64{
		"global_batch: 1, dp: 1, tp: 2":                    (4*layers + 2) * allReduce * activation,
		"global_batch: 3, dp: 1, pp: 2":                    3 * 2 * activation,
		"global_batch: 4, dp: 2":                           allReduce * 4 * weights,
		"global_batch: 4, dp: 2, sharding: zero1":          (4 + 2) * weights,
		"global_batch: 4, dp: 2, sharding: zero2":          (2*4 + 2) * weights,
		"global_batch: 4, dp: 2, sharding: fsdp":           2 * (4 + 2 + 2) * weights,
		"global_batch: 1, dp: 1, cp: 2":                    allReduce*4*weights + layers*2*(1+2*2)*activation,
		"global_batch: 2, dp: 1, pp: 2, virtual_stages: 4": 2 * 2 * 7 * activation,
	} {
		testkit.Near(t, float64(train(t, keys).Bytes), want, 0.001, "bytes with %s", keys)
	}
	const mixture = "{layers: 4, hidden: 4096, heads: 32, vocab: 32000, experts: 2, top_k: 2}"
	r := e2e.Run(t, []string{trainingOf(mixture, "global_batch: 2, dp: 2, ep: 2")}, "dgx-h100")
	common := r.Training.Weights - 4*2*2*4096*16384
	testkit.Near(t, float64(r.Bytes), 4*4*2*activation+allReduce*4*common, 0.001, "bytes of a mixture of experts")
}

func TestThePipelinesBubbleIsTheTextbookShare(t *testing.T) {
	const thin = "{layers: 32, hidden: 8192, heads: 64, vocab: 128}" // The embeddings then leave the stages even.
	for keys, want := range map[string]float64{"schedule: 1f1b": 3.0 / 8, "schedule: gpipe": 3.0 / 8, "virtual_stages: 4": 3.0 / 8 / 4} {
		r := e2e.Run(t, []string{trainingOf(thin, "global_batch: 8, pp: 4, dp: 1, tuning: {optimizer_bytes: 0, step: 0}, "+keys)}, "dgx-h100")
		testkit.Near(t, gpuTime(r, "bubble")/gpuTime(r, "computing"), want, 0.05, "the bubble with %s", keys)
	}
}

// drawTraining returns the settings of a small step, on a machine that may be tapered, hashed or faulty.
func drawTraining(t *rapid.T) []string {
	pick := func(name string, values ...int) int { return rapid.SampledFrom(values).Draw(t, name) }
	word := func(name string, words ...string) string { return name + ": " + rapid.SampledFrom(words).Draw(t, name) }
	tp, pp, cp, dp := pick("tp", 1, 2, 4, 8), pick("pp", 1, 2, 3), pick("cp", 1, 1, 2), pick("dp", 2, 3, 4)
	ep, chunks, model := 1, 1, "{layers: 6, hidden: 4096, heads: 32, vocab: 32000, tied: true}"
	if dp != 3 && pick("mixture", 0, 0, 1) == 1 {
		ep, model = 2, "{layers: 6, hidden: 4096, heads: 32, vocab: 32000, mlp: gated, experts: 4, top_k: 2}"
	}
	if pp > 1 {
		chunks = pick("chunks", 1, 2)
	}
	set := []string{trainingOf(model, strings.Join([]string{
		fmt.Sprintf("tp: %d, pp: %d, cp: %d, dp: %d, ep: %d, virtual_stages: %d, global_batch: %d", tp, pp, cp, dp, ep, chunks, dp*pick("micro-batches", 1, 3, 4)),
		word("sharding", "none", "zero1", "zero2", "fsdp"), word("recompute", "none", "full"), word("software", "nemo", "megatron"),
		word("sequence_parallel", "true", "false"), word("tp_overlap", "true", "false"), word("dp_overlap", "true", "false"),
	}, ", "))}
	ranks := tp * pp * cp * dp
	rank := rapid.IntRange(0, ranks-1).Draw(t, "rank")
	switch fault := pick("fault", 0, 1, 2, 3, 4); {
	case fault == 1:
		set = append(set, fmt.Sprintf("machine.gpus.n%d/gpu%d.slowdown=1.3", rank/8, rank%8))
	case fault == 2:
		set = append(set, fmt.Sprintf("machine.links.n%d/gpu%d.bandwidth=100 GB/s", rank/8, rank%8))
	case fault == 3 && ranks > 8:
		set = append(set, fmt.Sprintf("machine.links.n%d.bandwidth=100 Gb/s", rank/8))
	case fault == 4:
		set = append(set, "machine.topology.radix=8", "taper=3", "machine.routing="+rapid.SampledFrom([]string{"ecmp", "destination-mod-k"}).Draw(t, "routing"))
	}
	return set
}

func TestSymmetryChangesAStepByUnderOnePercent(t *testing.T) {
	testkit.Property(t, 40, func(t *rapid.T) {
		set := drawTraining(t)
		folded, whole := e2e.Run(t, set, "dgx-h100"), e2e.Run(t, append(set, "collectives=expanded"), "dgx-h100")
		t.Log(set)
		testkit.Near(t, float64(folded.Bytes), float64(whole.Bytes), 1e-6, "the bytes")
		testkit.Near(t, folded.Seconds, whole.Seconds, 0.01, "the step")
		testkit.Near(t, *folded.Energy, *whole.Energy, 0.03, "the energy")
	})
}

func TestSlowGPUsOfDifferentReplicasDoNotAddUp(t *testing.T) {
	const keys = "global_batch: 4, tp: 2, pp: 2, dp: 4"
	slow := []string{"machine.gpus.n0/gpu1.slowdown=2", "machine.gpus.n1/gpu6.slowdown=2"}
	testkit.Near(t, train(t, keys, slow...).Seconds, train(t, keys, append(slow, "collectives=expanded")...).Seconds, 0.001, "the step")
}

func TestRingsThatCollideBetweenSwitchesAreNotTakenAsSymmetric(t *testing.T) {
	const keys = "global_batch: 16, tp: 8, cp: 2, dp: 4, sharding: fsdp"
	hashed := []string{"machine.topology.radix=8", "taper=3", "machine.routing=ecmp"}
	testkit.Near(t, train(t, keys, hashed...).Seconds, train(t, keys, append(hashed, "collectives=expanded")...).Seconds, 0.001, "the step")
}

func TestTheSplitAndTheCriticalPathEachSumToTheStep(t *testing.T) {
	testkit.Property(t, 15, func(t *rapid.T) {
		r, sum := e2e.RunWith(t, cutthrough.RunOptions{Explain: true}, drawTraining(t), "dgx-h100"), 0.0
		for _, share := range r.GPUTime {
			sum += share.Seconds
		}
		testkit.Near(t, sum, r.Seconds, 1e-6, "the sum of the split")
		p := r.CriticalPath
		testkit.Near(t, p.Compute+p.Overhead+p.Transfer+p.Contention, r.Seconds, 1e-6, "the critical path, which is never idle")
	})
}

func TestOneFaultAmongAThousandGPUsSlowsTheStepAndIsNamedFirst(t *testing.T) {
	const keys = "global_batch: 512, tp: 8, pp: 2, sharding: zero1, dp_overlap: false"
	sound := train(t, keys, "nodes=128")
	for setting, where := range map[string]string{"machine.gpus.n77/gpu5.slowdown=1.3": "n77/gpu5", "machine.links.n101:3.bandwidth=200 Gb/s": "n101:3"} {
		r := train(t, keys, "nodes=128", setting)
		if r.Seconds < 1.02*sound.Seconds || len(r.Findings) == 0 || r.Findings[0].Where != where {
			t.Errorf("with %s a step takes %g s for %g, and the findings are %+v", setting, r.Seconds, sound.Seconds, r.Findings)
		}
	}
}

func TestATaperAndAnotherJobSlowAStep(t *testing.T) {
	const keys = "global_batch: 96, dp: 96, sharding: fsdp"
	small := []string{"machine.topology.radix=4", "workload.placement=random"}
	if whole, tapered := train(t, keys, small...), train(t, keys, append(small, "taper=3")...); tapered.Seconds < 1.05*whole.Seconds {
		t.Errorf("a step takes %g s with a taper, and %g s without", tapered.Seconds, whole.Seconds)
	}
	job := fmt.Sprintf("{kind: training, model: %s, sequence: 2048, global_batch: 16, dp: 16, sharding: fsdp}", smallModel)
	r := e2e.Run(t, []string{fmt.Sprintf(`workload={kind: jobs, placement: cyclic, jobs: {"j[0-2]": %s}}`, job), "machine.topology.radix=4", "taper=3"}, "dgx-h100")
	if r.Metrics["max_slowdown"] < 1.05 {
		t.Errorf("jobs that share uplinks slow each other by %g", r.Metrics["max_slowdown"])
	}
}

func TestTensorGroupsThatSpanNodesAreDoubted(t *testing.T) {
	for keys, want := range map[string]int{"tp: 8, dp: 2": 0, "tp: 16, dp: 1": 1} {
		if warnings := train(t, "global_batch: 2, "+keys).Warnings; len(warnings) != want {
			t.Errorf("%s gets the warnings %q", keys, warnings)
		}
	}
}

func TestALayoutThatDoesNotFitStillHasItsTime(t *testing.T) {
	r := train(t, "global_batch: 64, micro_batch: 64, dp: 1")
	if r.Metrics["fits"] != 0 || r.Metrics["step_s"] == 0 || r.Findings[0].Kind != "out-of-memory" {
		t.Errorf("got the metrics %v and the findings %v", r.Metrics, r.Findings)
	}
}

func TestAWholeTrainingRunIsManySteps(t *testing.T) {
	r := train(t, "global_batch: 8, dp: 8, tokens: 16384000")
	testkit.Near(t, r.Metrics["training_s"], 1000*r.Seconds, 1e-9, "the time")
	testkit.Near(t, r.Metrics["training_j"], 1000**r.Energy, 1e-9, "the energy")
	testkit.Near(t, r.Metrics["training_usd"], r.TotalCost*1000*r.Seconds/(5*365.25*86400), 1e-3, "the cost")
}

func TestTheChosenLayoutIsNearlyTheFastestOfAllThatFit(t *testing.T) {
	const fixed = "global_batch: 64, ranks: 16, sharding: zero1, sequence_parallel: true, software: nemo, "
	network := "node_network=200 Gb/s"
	chosen, fastest := train(t, fixed+"tp: auto, pp: auto, virtual_stages: auto, micro_batch: auto", network), 1e9
	for _, tp := range []int{1, 2, 4, 8, 16} {
		for pp := 1; pp*tp <= 16; pp *= 2 {
			for chunks := 1; chunks*pp <= 16 && (chunks == 1 || pp > 1); chunks *= 2 {
				for microBatch := 1; microBatch <= 4*tp*pp && microBatch <= 16; microBatch *= 2 {
					if r := train(t, fixed+fmt.Sprintf("tp: %d, pp: %d, virtual_stages: %d, micro_batch: %d", tp, pp, chunks, microBatch), network); r.Metrics["fits"] == 1 {
						fastest = min(fastest, r.Seconds)
					}
				}
			}
		}
	}
	testkit.Near(t, chosen.Seconds, fastest, 0.01, "the step of %s", chosen.Training.Layout)
	testkit.Near(t, chosen.Layouts.Ranked[0].Step, chosen.Seconds, 0.01, "the step that the search reported")
}

func TestStatingAKeyNeverFindsAMuchFasterLayout(t *testing.T) {
	for _, c := range []struct{ model, machine, key string }{
		{"llama3-8b", "nodes=16 node_network=50Gb/s", "virtual_stages=1"},
		{"llama3-70b", "nodes=64 node_network=100Gb/s", "virtual_stages=1"},
		{"gpt3-175b", "nodes=32 workload.global_batch=96", "tp=8"},
		{"llama3-405b", "nodes=128 workload.global_batch=128", "tp=8"},
	} {
		set := strings.Fields(c.machine)
		open, stated := e2e.Run(t, set, "dgx-h100", c.model), e2e.Run(t, append(set, "workload."+c.key), "dgx-h100", c.model)
		if open.Seconds > 1.05*stated.Seconds {
			t.Errorf("%s on %s takes %g s with %s, but %g s with %s", c.model, c.machine, open.Seconds, open.Training.Layout, stated.Seconds, stated.Training.Layout)
		}
	}
}

func TestFewerGPUsAreSuggestedWhereTheyAreFaster(t *testing.T) {
	rack, fewer := e2e.Run(t, nil, "gb200-nvl72", "llama3-8b"), e2e.Run(t, []string{"workload.ranks=64"}, "gb200-nvl72", "llama3-8b")
	if fewer.Seconds >= rack.Seconds || !strings.Contains(strings.Join(rack.Warnings, ""), "workload.ranks=64") || len(fewer.Warnings) > 0 {
		t.Errorf("72 GPUs take %g s and warn %q; 64 take %g s and warn %q", rack.Seconds, rack.Warnings, fewer.Seconds, fewer.Warnings)
	}
}

func TestMoreShardingNeverNeedsMoreMemory(t *testing.T) {
	testkit.Property(t, 20, func(t *rapid.T) {
		set, before := drawTraining(t), math.Inf(1)
		for _, sharding := range []string{"none", "zero1", "zero2", "fsdp"} {
			bytes := e2e.Run(t, append(set, "workload.sharding="+sharding), "dgx-h100").Metrics["peak_memory_bytes"]
			if bytes > before {
				t.Fatalf("%s needs %g bytes, and less sharding %g, with %v", sharding, bytes, before, set)
			}
			before = bytes
		}
	})
}

func TestAHuggingFaceConfigGivesItsModelsWeights(t *testing.T) {
	for config, want := range map[string]float64{
		`{"architectures": ["LlamaForCausalLM"], "hidden_act": "silu", "hidden_size": 4096, "intermediate_size": 14336, "num_attention_heads": 32, "rope_scaling": null,
			"num_hidden_layers": 32, "num_key_value_heads": 8, "rms_norm_eps": 1e-05, "tie_word_embeddings": false, "vocab_size": 128256}`: 8.03e9,
		`{"model_type": "gpt2", "activation_function": "gelu_new", "n_embd": 1600, "n_head": 25, "n_inner": null, "n_layer": 48, "n_positions": 1024, "vocab_size": 50257}`:               1.556e9,
		`{"model_type": "qwen", "hidden_size": 4096, "intermediate_size": 22016, "num_attention_heads": 32, "num_hidden_layers": 32, "tie_word_embeddings": false, "vocab_size": 151936}`: 7.72e9,
		`{"model_type": "mixtral", "hidden_act": "silu", "hidden_size": 4096, "intermediate_size": 14336, "num_attention_heads": 32, "num_hidden_layers": 32,
			"num_key_value_heads": 8, "num_local_experts": 8, "num_experts_per_tok": 2, "sliding_window": null, "tie_word_embeddings": false, "vocab_size": 32000}`: 46.7e9,
	} {
		path := testkit.Files(t, "config.json", config)
		r := e2e.Run(t, []string{"workload.global_batch=64"}, "dgx-h100", "mixtral-8x7b", path)
		testkit.Near(t, r.Training.Weights, want, 0.002, "the weights of %.40s", config)
	}
	for config, want := range map[string]string{
		`{"model_type": "ernie4_5_moe", "moe_num_experts": 64}`:  "moe_num_experts describes experts or layers of a kind",
		`{"model_type": "bert", "type_vocab_size": 2}`:           "an encoder",
		`{"model_type": "resnet", "depths": [3, 4]}`:             "has no num_hidden_layers",
		"{\"model_type\": \"deepseek\",\n\"kv_lora_rank\": 512}": "config.json:2:17: this model has latent attention",
	} {
		_, err := e2e.Try(t, nil, "dgx-h100", testkit.Files(t, "config.json", config))
		testkit.ErrorHas(t, err, want)
	}
}

func TestABadLayoutIsNamed(t *testing.T) {
	for keys, want := range map[string]string{
		"global_batch: 8, tp: 3":                              "tp is 3, which does not divide the model's 32 heads",
		"global_batch: 8, tp: 2, pp: 3":                       "2 x 3 x 1 = 6, which does not divide the 16 GPUs",
		"global_batch: 8, tp: 2, dp: 4, ranks: 16":            "2 x 1 x 1 x 4 = 8, but the workload has 16 GPUs",
		"global_batch: 8, tp: 8, dp: 4":                       "8 x 1 x 1 x 4 = 32, but the machine has 16 GPUs",
		"global_batch: 24":                                    "a global_batch of 24 is not a multiple of dp x micro_batch, which is 16 x 1",
		"global_batch: 16, precision: nvfp4":                  "has no nvfp4",
		"global_batch: 16, ep: 2":                             "the model has no experts",
		"global_batch: 16, cp: 3":                             "does not divide the sequence",
		"global_batch: 16, pp: 32":                            "32 stages are more than the model's 16 layers",
		"global_batch: 16, pp: 4, virtual_stages: 5":          "lower virtual_stages to 4",
		"global_batch: 16, virtual_stages: 2":                 "no pipeline to interleave",
		"global_batch: 16000000":                              "operations to simulate, over the limit",
		"global_batch: 7, tp: auto, dp: 2, micro_batch: auto": "no layout with tp auto",
	} {
		_, err := e2e.Try(t, []string{trainingOf(smallModel, keys), "nodes=2"}, "dgx-h100")
		testkit.ErrorHas(t, err, want)
	}
	_, err := e2e.Try(t, []string{trainingOf(smallModel, "global_batch: 8")}, "archer2")
	testkit.ErrorHas(t, err, "the machine has none")
}
