package stream

import (
	"maps"
	"math"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/host/streamproc"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// Simulate gives a processor's passes their time, on whatever runs a host's kernels. Each pass's strips are repeated by a factor,
// which need not be whole.
func Simulate(t *sched.Task, env *workload.Env, passes []streamproc.Pass, times float64, ranksOnHost int) {
	env.Usage.MarkIf(env.Machine.Node.Stream == nil, usage.Capacity)
	switch n := &env.Machine.Node; {
	case n.Stream != nil:
		env.Usage.Mark(usage.StreamProcessor)
		simulateOnClusters(t, env, passes, times)
	case streamproc.Cards(n) != nil:
		env.Usage.Mark(usage.CardKernels)
		simulateOnCards(t, env, passes, times, ranksOnHost)
	default:
		for _, pass := range passes {
			t.Compute(0, cpu.Work{Flops: times * pass.Work.Flops, Bytes: times * pass.Work.Bytes})
		}
	}
}

func simulateOnClusters(t *sched.Task, env *workload.Env, passes []streamproc.Pass, times float64) {
	clusters, memory := env.NewCore(t.Host, "kernels"), env.NewResource(t.Host, "memory")
	clusters.IsStream, memory.IsStream = true, true
	t.Spawn(0, &sched.Steps{Count: len(passes), Take: func(t *sched.Task, i int) {
		p := &passRun{env: env, clusters: clusters, memory: memory, strips: passes[i].Strips, count: int(math.Round(times * float64(len(passes[i].Strips))))}
		for range passes[i].InFlight {
			t.Spawn(0, &buffer{passRun: p})
		}
	}})
}

// A passRun hands out the strips of one pass to its buffers.
type passRun struct {
	env              *workload.Env
	clusters, memory *sched.Resource
	strips           [][]streamproc.Step
	next, count      int
}

// A buffer is room for one strip in the stream registers. It takes the next when its own is stored.
type buffer struct {
	*passRun
	steps []streamproc.Step
}

func (b *buffer) Ended(t *sched.Task, _ int) { b.Begin(t) }

func (b *buffer) Begin(t *sched.Task) {
	if len(b.steps) == 0 {
		if b.next == b.count {
			return
		}
		b.steps = b.strips[b.next%len(b.strips)]
		b.next++
	}
	step, unit := b.steps[0], b.memory
	what := sched.Activity{Part: timeline.Transfer, Limiter: timeline.StreamMemory, Label: step.Label}
	b.steps = b.steps[1:]
	if step.IsKernel {
		unit, what.Part, what.Limiter = b.clusters, timeline.Compute, timeline.Kernels
	}
	duration := b.env.Price(cpu.Work{Seconds: step.Cycles * b.env.Machine.Node.Stream.Cycle.Seconds()}, t.Core)
	b.env.UseAndEnd(unit, duration, what, t.Open(0))
}

// AddMetrics gives an outcome a profile, and the metrics that follow from it.
func AddMetrics(outcome *workload.Outcome, env *workload.Env, profile *streamproc.Profile, hosts []int32) {
	maps.Copy(outcome.Metrics, map[string]float64{
		"memory_words": profile.Memory, "total_gflops": workload.Ratio(profile.Flops, env.Now().Seconds()) / 1e9,
		"arithmetic_intensity": workload.Ratio(profile.Useful, profile.Memory), "executed_intensity": workload.Ratio(profile.Flops, profile.Memory),
	})
	for _, k := range profile.Kernels {
		if k.Schedule != nil {
			outcome.Metrics[k.Name+".interval"], outcome.Metrics[k.Name+".registers"] = float64(k.Schedule.Interval), float64(k.Schedule.Registers)
		}
	}
	AddUsefulRate(outcome, env, profile.Useful, hosts)
	switch n := &env.Machine.Node; {
	case n.Stream != nil:
		references := profile.Local + profile.SRF + profile.Memory
		maps.Copy(outcome.Metrics, map[string]float64{"dram_words": profile.DRAM,
			"lrf_share": workload.Ratio(profile.Local, references), "srf_share": workload.Ratio(profile.SRF, references), "memory_share": workload.Ratio(profile.Memory, references)})
		outcome.Details, outcome.LimitedBy = profile, clustersLimit(env, profile)
	case streamproc.Cards(n) != nil:
		outcome.Metrics["bus_words"] = profile.Bus
		outcome.Details, outcome.LimitedBy = profile, cardsLimit(env, profile)
	}
}

func AddUsefulRate(outcome *workload.Outcome, env *workload.Env, flops float64, hosts []int32) {
	rate := workload.Ratio(flops, env.Now().Seconds()) / 1e9
	var watts float64
	for _, host := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
		n := env.Nodes.Of(host)
		watts += float64(n.Power)
		if a := n.Accelerator; a != nil {
			watts += float64(float64(a.Cards) * float64(a.Power))
		}
	}
	outcome.Metrics["useful_gflops"] = rate
	if watts > 0 {
		outcome.Metrics["gflops_a_watt"] = rate / watts
	}
}

// clustersLimit names the busier of the two units, and what holds that back; or nothing, if the run mostly waits for something else.
func clustersLimit(env *workload.Env, profile *streamproc.Profile) string {
	busy, spec := map[string]float64{}, env.Machine.Node.Stream
	for _, resource := range env.Resources {
		busy[resource.Name] = max(busy[resource.Name], resource.Busy.Seconds())
	}
	switch {
	case max(busy["kernels"], busy["memory"]) <= env.Now().Seconds()/2:
		return ""
	case busy["kernels"] > busy["memory"] && len(profile.Kernels) == 1:
		return "the kernel " + profile.Kernels[0].Name + ", whose initiation interval is set by " + profile.Kernels[0].Schedule.Bound
	case busy["kernels"] > busy["memory"]:
		return "the kernels"
	case profile.DRAM/spec.DRAM.Rate > profile.Memory/spec.Cache.Rate:
		return "the memory system, mostly DRAM"
	}
	return "the memory system, mostly the cache's rate"
}
