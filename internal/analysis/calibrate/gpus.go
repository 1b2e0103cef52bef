package calibrate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/fit"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/timings"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/nccl"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

// A gpuCall is a timing between GPUs, with what some machine makes of it.
type gpuCall struct {
	timings.GPUTiming
	plan         *nccl.Plan
	predicted    float64
	leavesDomain bool
}

// hasNoPipeline reports whether a call is spared NCCL's protocols, or their cost is hidden: it takes only a latency and the links' time.
func hasNoPipeline(c gpuCall) bool { return c.IsByMPI || c.Call == timings.Stream }

func only(calls []gpuCall, keeps func(gpuCall) bool) []gpuCall {
	return slices.DeleteFunc(slices.Clone(calls), func(c gpuCall) bool { return !keeps(c) })
}

func gpuFiles(calls []gpuCall) []string {
	return filesOf(calls, func(c gpuCall) diag.Pos { return c.At })
}

func logErrors(calls []gpuCall) (errors []float64) {
	for _, call := range calls {
		errors = append(errors, math.Log(call.predicted/call.Seconds))
	}
	return errors
}

// A gpuFit is a machine that is being fitted: the one so far, with further settings.
type gpuFit struct {
	*calibration
	// settings holds those in toggled, and then those of the knobs.
	toggled, settings []string
	knobs             []knob
	calls             []gpuCall
}

// A toggle is a setting that is kept if it explains the calls that it affects much better.
type toggle struct {
	path, value string
	affects     func(gpuCall) bool
}

// toggles lists those that no input has stated.
func (c *calibration) toggles() (all []toggle) {
	isStated := func(path ...string) bool { return c.base.Get(path...) != nil || c.given.Get(path...) != nil }
	if c.has("machine.scale_up") && !isStated("machine", "scale_up") {
		all = append(all, toggle{"scale_up.reduces", "true", func(c gpuCall) bool { return c.Call == nccl.AllReduce.String() && isLarge(c) && !c.leavesDomain }})
	}
	if c.mostGPUNodes() > 1 && !isStated("machine", "nccl", "ll128_over_network") {
		all = append(all, toggle{"nccl.ll128_over_network", "false", func(c gpuCall) bool { return c.leavesDomain }})
	}
	return all
}

// fitGPUs fits the links between GPUs, and NCCL's latencies and rates.
func (c *calibration) fitGPUs() error {
	if len(c.OnGPUs) == 0 {
		return nil
	}
	// A long log is sampled evenly.
	const mostTimings = 600
	var calls []gpuCall
	for i := 0; i < len(c.OnGPUs); i += 1 + len(c.OnGPUs)/mostTimings {
		calls = append(calls, gpuCall{GPUTiming: c.OnGPUs[i]})
	}
	best := &gpuFit{calibration: c}
	if err := best.fit(calls); err != nil {
		return err
	}
	for _, t := range c.toggles() {
		other := &gpuFit{calibration: c, toggled: append(slices.Clone(best.toggled), "machine."+t.path+"="+t.value)}
		if err := other.fit(calls); err != nil {
			return err
		}
		const leastGain = 0.2
		if before, after := only(best.calls, t.affects), only(other.calls, t.affects); fit.Cost(logErrors(after)) < (1-leastGain)*fit.Cost(logErrors(before)) {
			best = other
			c.putFitted(t.path, gpuFiles(after), "%s", t.value)
		}
	}
	for _, k := range best.knobs {
		if k.files != nil {
			c.putFitted(k.path, k.files, "%s", k.format(k.value))
		} else {
			c.noteUndetermined("%s: it is not changed; %s would tell", k.path, k.remedy)
		}
	}
	c.noteUndetermined("NCCL's efficiency on a link, and the wire's part of a hop: the fitted bandwidths and steps take up any difference")
	calls, _, err := c.predictOnGPUs(calls, nil)
	for _, call := range calls {
		name := cmp.Or(map[string]string{timings.OneWay: "one way", timings.Stream: "back to back"}[call.Call], call.Call)
		what := fmt.Sprintf("%s of %d GPUs on %s", name, call.Ranks, units.Count(call.Nodes, "node"))
		c.addPoint(call.At.File, what, "B", Point{float64(call.Bytes), call.Seconds, call.predicted})
	}
	return err
}

// fit first takes the calls inside a domain and then the others, so that a slow network is never blamed on the GPUs' own links.
func (f *gpuFit) fit(calls []gpuCall) error {
	f.settings = f.toggled
	calls, s, err := f.predictOnGPUs(calls, f.settings)
	if err != nil {
		return err
	}
	inside := only(calls, func(c gpuCall) bool { return !c.leavesDomain })
	between := only(calls, func(c gpuCall) bool { return c.leavesDomain })
	first, second := knobsInside(s), f.knobsBetween(s)
	// No hop can make up for a start-up that alone is nearly as long as a whole call.
	if m := &s.Model.Machine; len(inside) == 0 {
		first, second = first[1:], append(second, startupKnob(m, func(c gpuCall) bool { return c.Seconds < 1.5*m.NCCL.Startup.Seconds() }))
	}
	if err := f.turn(first, inside); err != nil {
		return err
	}
	if err := f.turn(second, between); err != nil {
		return err
	}
	f.calls, _, err = f.predictOnGPUs(calls, f.settings)
	return err
}

// turn fits those of some knobs that some calls show.
func (f *gpuFit) turn(knobs []knob, calls []gpuCall) error {
	var shown []*knob
	var start, most []float64
	for i, k := range knobs {
		if slices.ContainsFunc(calls, k.isShownBy) {
			shown, start, most = append(shown, &knobs[i]), append(start, k.value), append(most, k.most)
		}
	}
	settingsAt := func(values []float64) []string {
		settings := slices.Clone(f.settings)
		for i, k := range shown {
			// One that is left as it was may be auto, and follow the others.
			if math.Abs(values[i]/start[i]-1) > 1e-9 {
				settings = append(settings, k.setting(values[i]))
			}
		}
		return settings
	}
	values, isDetermined, err := fit.Nonlinear(func(values []float64) ([]float64, error) {
		predicted, _, err := f.predictOnGPUs(calls, settingsAt(values))
		return logErrors(predicted), err
	}, start, most)
	for i, k := range shown {
		if isDetermined[i] {
			k.value, k.files = values[i], gpuFiles(calls)
		}
	}
	f.settings, f.knobs = settingsAt(values), append(f.knobs, knobs...)
	return err
}

// predictOnGPUs plans calls on the machine so far with some settings, and returns that too. Ranks take the first GPUs of the first hosts.
func (c *calibration) predictOnGPUs(calls []gpuCall, settings []string) (predicted []gpuCall, _ *simulation.Simulation, _ error) {
	if err := c.ctx.Err(); err != nil {
		return nil, nil, err
	}
	nodes := 1
	for _, call := range calls {
		nodes = max(nodes, call.Nodes)
	}
	s, err := c.build(fmt.Sprintf("{kind: nccl-test, size: 0 B, ranks: %d, ranks_per_host: %d}", max(nodes, 2), 3-min(nodes, 2)), settings...)
	if err != nil {
		return nil, nil, err
	}
	library, communicators := nccl.New(&s.Model.Machine, s.Fabric), map[[2]int]*nccl.Communicator{}
	perHost := s.Model.Machine.GPUsPerHost()
	for _, call := range calls {
		shape := [2]int{call.Ranks, call.Nodes}
		if communicators[shape] == nil {
			communicators[shape] = library.Communicator([][]int32{firstGPUs(call.Ranks, call.Nodes, perHost)})
		}
		call.predict(communicators[shape])
		call.leavesDomain = s.Fabric.GPUs[(call.Nodes-1)*perHost].Domain != s.Fabric.GPUs[0].Domain
		predicted = append(predicted, call)
	}
	return predicted, s, nil
}

func (c *gpuCall) predict(among *nccl.Communicator) {
	op := nccl.Send
	if isGPUCollective(c.GPUTiming) {
		op, _ = nccl.OpNamed(c.Call)
	}
	c.plan = among.Plan(op, c.Bytes)
	c.predicted = c.plan.Seconds()
	if hasNoPipeline(*c) {
		const endless = 1 << 40
		c.predicted = among.Plan(op, endless).Seconds() * float64(c.Bytes) / endless
		if c.Call == timings.OneWay {
			c.predicted += among.Plan(op, 0).Seconds()
		}
	}
}

// firstGPUs spreads ranks evenly over some nodes.
func firstGPUs(ranks, nodes, perHost int) (gpus []int32) {
	for node := range nodes {
		for index := range units.CeilDiv(ranks-node, nodes) {
			gpus = append(gpus, int32(node*perHost+index))
		}
	}
	return gpus
}
