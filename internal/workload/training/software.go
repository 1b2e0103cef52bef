package training

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// Software is what sets one training framework apart from another. Its keys replace the values of the one that is named.
type Software struct {
	config.Origin
	Operation      sim.Time `key:"operation" scales:"overhead" max:"1 s" help:"the host's time for each operation of the framework, beyond the GPU's own launch"`
	Collective     sim.Time `key:"collective" scales:"overhead" max:"1 s" help:"the host's time to issue a collective or a send"`
	Step           sim.Time `key:"step" max:"1 h" help:"the host's time between two steps, for data, logging and the optimizer's Python, while the GPU is idle"`
	Checkpoint     sim.Time `key:"checkpoint" max:"1 s" help:"under full recomputation, the time for which the GPU is idle before each layer is computed again"`
	Traffic        float64  `key:"traffic,positive" max:"100" help:"the bytes that a layer's elementwise kernels move, as a multiple of those of one kernel for each operation"`
	LossBytes      float64  `key:"loss_bytes" max:"1000" help:"the bytes of memory traffic for each logit in the loss, forward and backward"`
	OptimizerBytes float64  `key:"optimizer_bytes" max:"1000" help:"the bytes of memory traffic for each weight in the optimizer, with clipping"`

	// shortRows is the cost of stored scores in short rows, as a multiple of their bytes.
	shortRows float64
	// stopsEarly is set if recomputation leaves out a layer's last product, whose result the backward pass does not need.
	stopsEarly bool
	// fusesAccumulation is set if the product that gives a weight's gradient adds it to the total itself.
	fusesAccumulation bool
	// overlapsBackward is set if a tensor group's collectives in the backward pass run beside the products that do not need them.
	overlapsBackward bool
	// keepsGathered is set if, under sequence parallelism, a product's gathered input is stored and not gathered again.
	keepsGathered bool
	// overlapsSends is set if an interleaved pipeline computes while it sends. Otherwise the host waits for each send and receive.
	overlapsSends bool
	// runsAhead is set if the host begins a micro-batch without waiting for the GPU to finish the one before.
	runsAhead bool
	// keepsIntermediates is set if the gate of an MLP and the loss are several operations, each of which stores its result, and if
	// gradients are kept in 16 bits as well.
	keepsIntermediates bool
	// fusesLoss is set if the loss stores only the logits.
	fusesLoss bool
	// sumsWholeGradients is set if every rank gets all the summed gradients under zero1, and not only those that it updates.
	sumsWholeGradients bool
	// reducesInFP32 is set if gradients in bf16 are accumulated and exchanged in fp32.
	reducesInFP32 bool
}

// Generic stands for any software that is not modelled.
const Generic = "generic"

// frameworks holds each one's traits, which follow its published code, and its costs, which are fitted: see docs/workloads/training.md.
var frameworks = map[string]Software{
	Generic: {
		Operation: 25 * us, Collective: 100 * us, Step: 30 * ms, Traffic: 1.4, LossBytes: 30, OptimizerBytes: 50, shortRows: 1,
		overlapsBackward: true, overlapsSends: true, reducesInFP32: true, stopsEarly: true,
	},
	"megatron": {
		Operation: 25 * us, Collective: 100 * us, Step: 15 * ms, Traffic: 1.2, LossBytes: 52, OptimizerBytes: 50, shortRows: 1,
		fusesAccumulation: true, overlapsBackward: true, reducesInFP32: true,
	},
	"megatron-deepspeed": {
		Operation: 35 * us, Collective: 95 * us, Step: 5 * ms, Checkpoint: 560 * us, Traffic: 0.5, LossBytes: 20, OptimizerBytes: 26, shortRows: 0.45,
		reducesInFP32: true,
	},
	"nemo": {
		Operation: 10 * us, Collective: 30 * us, Step: 15 * ms, Traffic: 1, LossBytes: 30, OptimizerBytes: 40, shortRows: 1,
		fusesAccumulation: true, overlapsBackward: true, overlapsSends: true, runsAhead: true, reducesInFP32: true,
	},
	"llm-foundry": {
		Operation: 15 * us, Collective: 100 * us, Step: 47 * ms, Traffic: 1.3, LossBytes: 19, OptimizerBytes: 163, shortRows: 1,
		stopsEarly: true, fusesLoss: true,
	},
	"nanotron": {
		Operation: 87 * us, Collective: 150 * us, Step: 150 * ms, Traffic: 2.55, LossBytes: 52, OptimizerBytes: 50, shortRows: 1,
		overlapsBackward: true, keepsGathered: true, keepsIntermediates: true, sumsWholeGradients: true, reducesInFP32: true,
	},
}

const us, ms = sim.Microsecond, sim.Millisecond

func (s Software) with(tuning Software) Software {
	config.Overlay(tuning.Origin, &tuning, &s)
	return s
}
