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
	Traffic        float64  `key:"traffic,positive" max:"100" help:"the bytes that a layer's elementwise kernels move, as a multiple of those of one kernel for each operation"`
	LossBytes      float64  `key:"loss_bytes" max:"1000" help:"the bytes of memory traffic for each logit in the loss, forward and backward"`
	OptimizerBytes float64  `key:"optimizer_bytes" max:"1000" help:"the bytes of memory traffic for each weight in the optimizer, with clipping"`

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
	// keepsIntermediates is set if the gate of an MLP and the loss are several operations, each of which stores its result.
	keepsIntermediates bool
	// sumsWholeGradients is set if every rank gets all the summed gradients under zero1, and not only those that it updates.
	sumsWholeGradients bool
	// reducesInFP32 is set if gradients in bf16 are accumulated and exchanged in fp32.
	reducesInFP32 bool
}

// frameworks holds each one's traits, which follow its published code, and its costs, which are fitted: see docs/workloads/training.md.
var frameworks = map[string]Software{
	"generic": {
		Operation: 15 * sim.Microsecond, Collective: 100 * sim.Microsecond, Step: 15 * sim.Millisecond, Traffic: 1.5, LossBytes: 30, OptimizerBytes: 50,
		overlapsBackward: true, overlapsSends: true, runsAhead: true, reducesInFP32: true,
	},
	"megatron": {
		Operation: 15 * sim.Microsecond, Collective: 100 * sim.Microsecond, Step: 15 * sim.Millisecond, Traffic: 1.3, LossBytes: 52, OptimizerBytes: 50,
		fusesAccumulation: true, overlapsBackward: true, reducesInFP32: true,
	},
	"megatron-deepspeed": {
		Operation: 25 * sim.Microsecond, Collective: 100 * sim.Microsecond, Step: 15 * sim.Millisecond, Traffic: 1.3, LossBytes: 52, OptimizerBytes: 50,
		reducesInFP32: true,
	},
	"nemo": {
		Operation: 10 * sim.Microsecond, Collective: 30 * sim.Microsecond, Step: 15 * sim.Millisecond, Traffic: 1, LossBytes: 30, OptimizerBytes: 40,
		fusesAccumulation: true, overlapsBackward: true, overlapsSends: true, runsAhead: true,
	},
	"llm-foundry": {
		Operation: 15 * sim.Microsecond, Collective: 100 * sim.Microsecond, Step: 15 * sim.Millisecond, Traffic: 1.3, LossBytes: 12, OptimizerBytes: 100,
	},
	"nanotron": {
		Operation: 40 * sim.Microsecond, Collective: 150 * sim.Microsecond, Step: 15 * sim.Millisecond, Traffic: 1.5, LossBytes: 52, OptimizerBytes: 50,
		overlapsBackward: true, keepsGathered: true, keepsIntermediates: true, sumsWholeGradients: true, reducesInFP32: true,
	},
}

func (s Software) with(tuning Software) Software {
	config.Overlay(tuning.Origin, &tuning, &s)
	return s
}
