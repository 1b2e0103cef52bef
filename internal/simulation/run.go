package simulation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel/offload"
	"github.com/cutthrough-sim/cutthrough/internal/host/dram"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/network/blame"
	"github.com/cutthrough-sim/cutthrough/internal/network/endpoint"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/myrinet/mapper"
	"github.com/cutthrough-sim/cutthrough/internal/network/nic"
	"github.com/cutthrough-sim/cutthrough/internal/simulation/cost"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// A Result is what a run found.
type Result struct {
	workload.Outcome
	Time         sim.Time
	Events, Hops int64
	Warnings     *diag.Warnings
	// Faults is nil for a machine that can lose nothing, and Mapper for one without a mapper.
	Faults *nic.Counts
	Mapper *mapper.Stats
	// FirstMap is how long the mapper took before the workload began.
	FirstMap sim.Time
	// Tracer and Blame are nil unless the run was recorded.
	Tracer      *timeline.Tracer
	Blame       *blame.PortStats
	Resources   []*sched.Resource
	Bill        cost.Bill
	Assumptions []Assumption
	// Used holds the mechanisms that the run exercised.
	Used   usage.Set
	Unused []Unused

	meter           fabric.Meter
	finishPortStats func()
}

// A Watcher hears, now and then, the simulated time and the share of the work that is done.
type Watcher func(now sim.Time, done float64)

// CheckHasWorkload refuses a machine alone.
func (s *Simulation) CheckHasWorkload() error {
	if s.Workload != nil {
		return nil
	}
	return s.Model.At().Errorf("this machine has no workload to run").
		Hint("add one, as in: cutthrough run %s ping-pong", s.Model.At().File)
}

// Run simulates the workload. The recorder, which must be new, and the watcher may be nil.
func (s *Simulation) Run(ctx context.Context, tracer *timeline.Tracer, watch Watcher) (*Result, error) {
	if err := s.CheckHasWorkload(); err != nil {
		return nil, err
	}
	engine, report := new(sim.Engine), &Result{Warnings: s.Warnings.Clone(), Tracer: tracer}
	if s.needsMeter() {
		report.meter = make(fabric.Meter, len(s.Fabric.Peer))
	}
	env := s.newEnv(engine, report)
	env.Context = ctx
	defer env.Close()
	run := s.Workload.Start(env)
	done := func() float64 { return min(max(run.Progress(), 0), 1) }
	poll := func() error {
		if err := ctx.Err(); err != nil {
			text := fmt.Sprintf("interrupted at %s of simulated time", engine.Now())
			if percent := int(100 * done()); percent > 0 {
				text += fmt.Sprintf(", about %d%% of the way", percent)
			}
			return &stopped{text, err}
		}
		if watch != nil {
			watch(engine.Now(), done())
		}
		return nil
	}
	engine.Fail(poll())
	if err := engine.Run(poll); errors.Is(err, sim.ErrHorizon) {
		return nil, s.Model.At("workload").Errorf("%v, after %s", err, engine.Now()).Hint("check the units of sizes, speeds and work")
	} else if err != nil && ctx.Err() != nil {
		return nil, poll()
	} else if err != nil {
		return nil, withPlace(err, s.Model.At("workload"))
	}
	if err := env.Network.Deadlock(); err != nil {
		return nil, err
	}
	var err error
	if report.Outcome, err = run.Finish(); err != nil {
		return nil, err
	}
	if !env.HasEndedOps && len(report.Metrics) == 0 && report.Messages == 0 && slices.Max(report.Ends) == 0 {
		return nil, s.Model.At("workload").Errorf("the workload is empty: no rank computes, waits or communicates").
			Hint("look for a condition that never holds, or a loop that never runs")
	}
	s.warnOfHugePackets(report, env)
	env.Usage.MarkIf(s.Fabric.IsMemoryBound && env.Usage.Has(usage.Network), usage.Memory)
	report.Time, report.Events, report.Hops = slices.Max(report.Ends), engine.Events(), env.Network.Hops()
	report.Resources = env.Resources
	if tracer != nil {
		report.finishPortStats()
	}
	report.Bill = s.billFor(report)
	if f := report.Faults; f != nil && f.MessagesLost > 0 {
		report.Warnings.Addf("%s never arrived; to have them resent, --set 'machine.nic.reliable={}'", units.Count(f.MessagesLost, "message"))
	}
	if f := report.Faults; f != nil && f.Corrupt > 0 {
		report.Warnings.Addf("%s arrived with damage that the CRC missed", units.Count(f.Corrupt, "packet"))
	}
	s.warnOfExtrapolation(report, env.LargestMessage)
	report.Findings = slices.Concat(s.Findings, report.Findings)
	s.checkLargestMessage(report, env)
	report.Used = env.Usage.Set
	s.findAssumptions(report, &env.Usage)
	s.findUnused(report, env)
	if several, ok := s.Workload.(workload.Composite); ok {
		return report, several.AddSlowdowns(report.Metrics, func(job workload.Workload) (sim.Time, error) { return s.timeAlone(ctx, job) })
	}
	return report, nil
}

// needsMeter reports whether a run must know what each port carries: for its power, or to tell which cables it had no use for.
func (s *Simulation) needsMeter() bool {
	m := &s.Model.Machine
	return cost.NeedsMeter(m) || len(m.Links) > 0 || m.Has("topology", "global_link") || m.Has("topology", "local_link")
}

// withPlace gives a place to bad input that was found where none is known.
func withPlace(err error, at diag.Pos) error {
	if problem, ok := errors.AsType[*diag.Error](err); ok && problem.Pos.File == "" {
		problem.Pos = at
	}
	return err
}

func (s *Simulation) warnOfExtrapolation(report *Result, largestMessage int64) {
	var beyond []string
	timed := s.Model.Machine.Calibrated
	if timed.Message != 0 && largestMessage > int64(timed.Message) {
		beyond = append(beyond, fmt.Sprintf("it has messages of %s, and the largest timed was %s", units.Format(float64(largestMessage), "B"), units.Format(float64(timed.Message), "B")))
	}
	if timed.Hosts != 0 && s.Hosts() > timed.Hosts {
		beyond = append(beyond, fmt.Sprintf("it has %s, and at most %d were timed together", units.Count(s.Hosts(), "host"), timed.Hosts))
	}
	if beyond != nil {
		report.Warnings.Addf("this run is outside the calibrated range: %s", strings.Join(beyond, "; "))
	}
}

// Hosts counts those that the workload is placed on.
func (s *Simulation) Hosts() int { return cmp.Or(s.Demand.Hosts, len(s.Fabric.Hosts)) }

func (s *Simulation) timeAlone(ctx context.Context, job workload.Workload) (sim.Time, error) {
	alone := *s
	alone.Workload = job
	report, err := alone.Run(ctx, nil, nil)
	if err != nil {
		return 0, err
	}
	return report.Time, nil
}

// Measure names the figure by which runs are compared: time_s, unless the workload is a workload.Objective.
func (s *Simulation) Measure() string {
	if fixed, ok := s.Workload.(workload.Objective); ok {
		return fixed.Objective()
	}
	return "time_s"
}

// Value returns a run's Measure.
func (s *Simulation) Value(report *Result) float64 {
	if s.Measure() == "time_s" {
		return report.Time.Seconds()
	}
	return report.Metrics[s.Measure()]
}

// newEnv stacks up the machine's layers, and points the report at what they count.
func (s *Simulation) newEnv(engine *sim.Engine, report *Result) *workload.Env {
	m := &s.Model.Machine
	level, runtime := s.newLevel(engine, s.Fabric, report)
	env := &workload.Env{Runtime: runtime, Machine: m, Network: level, OfHosts: level, Cards: offload.New(runtime, m.Node.Accelerator, report.Warnings), Seed: m.Seed, Warnings: report.Warnings}
	if s.FollowsLogGOPS() {
		return env // Its values stand for all the layers.
	}
	var rerouter nic.Rerouter
	if s.Mapped != nil {
		monitor := mapper.Monitor(env.Runtime, level, s.Fabric, m.Mapper, s.Mapped)
		rerouter, report.Mapper, report.FirstMap = monitor, &monitor.Stats, s.Mapped.Duration
	}
	if nic.IsNeeded(m) {
		adapter := nic.New(level, env.Runtime, s.Fabric, &m.NIC, rerouter, env.Seed)
		env.Network, env.Release = adapter, adapter.Release
		if nic.CanLose(m) {
			report.Faults = &adapter.Counts
		}
	}
	runtime.Memories = dram.New(engine, float64(m.Node.MemoryBandwidth), &runtime.Usage)
	env.OfHosts = endpoint.WithLoopback(nic.WithRails(env.Network, s.Fabric, m.NIC, &runtime.Usage.Set), engine, m, s.Fabric, runtime.Memories, report.Tracer, &runtime.Usage)
	return env
}

// stopped says how far a run got before its context ended.
type stopped struct {
	text  string
	cause error
}

func (s *stopped) Error() string { return s.text }
func (s *stopped) Unwrap() error { return s.cause }

// MetricNames returns, before any run, those of all the metrics that one may give. A * stands for any text.
func (s *Simulation) MetricNames() []string {
	return slices.Compact(slices.Sorted(slices.Values(workload.MetricNames(s.Workload))))
}
