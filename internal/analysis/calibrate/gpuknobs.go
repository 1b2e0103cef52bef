package calibrate

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

// A knob is a key of the machine that timings between GPUs may determine.
type knob struct {
	path        string
	value, most float64
	format      func(float64) string
	// isShownBy says which calls depend on it above all. Without one of those, it would only make up for the errors of other keys.
	isShownBy func(gpuCall) bool
	// remedy names such a call.
	remedy string
	// files is nil unless their timings have determined it.
	files []string
}

func (k knob) setting(value float64) string { return "machine." + k.path + "=" + k.format(value) }

// Calls from largeCall up show a rate, and those up to smallCall a latency.
const largeCall, smallCall = 4 << 20, 64 << 10

func isLarge(c gpuCall) bool {
	return c.Bytes >= largeCall || hasNoPipeline(c) && c.Bytes >= largeMessage
}
func isSmall(c gpuCall) bool { return c.Bytes <= smallCall }

func rateKnob(path string, value float64, isShownBy func(gpuCall) bool, remedy string) knob {
	return knob{path, value, 1e15, func(rate float64) string { return units.Bandwidth(rate).String() }, isShownBy, remedy, nil}
}

func shareKnob(path string, value float64, isShownBy func(gpuCall) bool, remedy string) knob {
	return knob{path, value, 1, units.FormatNumber, isShownBy, remedy, nil}
}

// delayKnob starts above 0, since the fit goes by ratios.
func delayKnob(path string, value sim.Time, isShownBy func(gpuCall) bool, remedy string) knob {
	return knob{path, max(value.Seconds(), 1e-8), 60, formatTime, isShownBy, remedy, nil}
}

func startupKnob(m *model.Machine, isShownBy func(gpuCall) bool) knob {
	return delayKnob("nccl.startup", m.NCCL.Startup, isShownBy, "a small collective in one node")
}

// knobsInside returns those that calls inside one domain determine, with their present values.
func knobsInside(s *simulation.Simulation) []knob {
	m := &s.Model.Machine
	knobs := []knob{startupKnob(m, isSmall)}
	if m.ScaleUp == nil {
		return knobs
	}
	// Two GPUs copy the most for each byte that they send.
	ofTwo := func(algorithm string) func(gpuCall) bool {
		return func(c gpuCall) bool {
			return isLarge(c) && c.Ranks == 2 && c.plan.Algorithm == algorithm && c.plan.Op != nccl.Send
		}
	}
	channel, exchange := nccl.New(m, s.Fabric).ChannelRates()
	knobs = append(knobs,
		rateKnob("scale_up.link.bandwidth", float64(m.ScaleUp.Link.Bandwidth), func(c gpuCall) bool { return isLarge(c) && c.plan.Algorithm != "nvls" }, "a large all_gather in one node"),
		delayKnob("nccl.step", m.NCCL.Step, func(c gpuCall) bool { return isSmall(c) && c.Ranks == 2 }, "small collectives on both two and all GPUs of a node"),
		rateKnob("nccl.channel_rate", channel, ofTwo("ring"), "a large all_gather on both two and all GPUs of a node"),
		rateKnob("nccl.exchange_rate", exchange, ofTwo("direct"), "a large alltoall on both two and all GPUs of a node"))
	if m.ScaleUp.Reduces {
		isReduced := func(c gpuCall) bool { return isLarge(c) && c.plan.Algorithm == "nvls" }
		knobs = append(knobs, shareKnob("nccl.nvls_efficiency", m.NCCL.NVLSEfficiency, isReduced, "a large all_reduce on all GPUs of a node"))
	}
	return knobs
}

// knobsBetween returns those that calls between domains determine.
func (c *calibration) knobsBetween(s *simulation.Simulation) []knob {
	const large = "a large collective between nodes"
	m := &s.Model.Machine
	nics := rateKnob("link.bandwidth", float64(m.Link.Bandwidth), isLarge, large)
	switch {
	case m.Link.Bandwidth == 0 || slices.ContainsFunc(c.Values, func(v Value) bool { return v.Key == nics.path || v.Key == "host_"+nics.path }):
		nics = shareKnob("nccl.nic_efficiency", m.NCCL.NICEfficiency, isLarge, large) // The cables' own rates are known.
	case m.HostLink.Bandwidth != 0:
		nics.path, nics.value = "host_link.bandwidth", float64(m.HostLink.Bandwidth)
	}
	// The search for a limit starts from one that hardly ever binds.
	const fastestLL = 16e9
	isLL := func(c gpuCall) bool { return c.plan.Protocol == "ll" && !hasNoPipeline(c) }
	sendsMany := func(c gpuCall) bool {
		return c.Ranks > 2 && c.plan.Algorithm != "tree" && c.plan.Algorithm != "nvls-tree"
	}
	return []knob{
		nics,
		delayKnob("nccl.network_step", m.NCCL.NetworkStep, isSmall, "a small all_reduce between nodes"),
		delayKnob("nccl.network_gap", m.NCCL.NetworkGap, sendsMany, "a small all_gather or alltoall on many nodes"),
		rateKnob("nccl.ll_network_rate", min(float64(m.NCCL.LLNetworkRate), fastestLL), isLL, "an all_reduce of 4 to 256 KiB between nodes"),
	}
}
