// Package gpureplay replays traces of programs on GPUs: Chakra's, and those of PyTorch's profiler.
package gpureplay

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/chakra"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
	"github.com/cutthrough-sim/cutthrough/internal/formats/kineto"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/gpujob"
)

type PyTorch struct {
	Replay
	File config.Path `key:"file,required" help:"a trace from PyTorch's profiler: one rank's file, or a folder with every rank's"`
}

func (p *PyTorch) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (_ workload.Demand, err error) {
	if err = p.NeedGPUs(m); err == nil {
		p.trace, err = kineto.Read(ctx, p.File.Value, p.File.Pos, warnings)
	}
	if err != nil {
		return workload.Demand{}, err
	}
	return p.prepare(m, warnings)
}

type Chakra struct {
	Replay
	File      config.Path     `key:"file,required" help:"a Chakra trace: a folder of files named PREFIX.RANK.et, or one rank's file"`
	GroupFile config.Path     `key:"groups" help:"a JSON file that maps each group's name to its ranks; by default PREFIX.json beside the trace"`
	Sizes     string          `key:"sizes" default:"auto" oneof:"auto bytes elements" help:"whether the trace counts bytes and flops, or elements and multiply-adds; auto takes the second for the symbolic generator's traces"`
	Precision model.Precision `key:"precision" default:"bf16" oneof:"fp64 fp32 tf32 fp16 bf16 fp8 mxfp8 nvfp4" help:"the precision of kernels that have no recorded time, and of sizes in elements"`
}

func (c *Chakra) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (_ workload.Demand, err error) {
	if err = c.NeedGPUs(m); err == nil {
		c.trace, err = chakra.Read(ctx, c.File.Value, c.GroupFile.Value, c.File.Pos, warnings)
	}
	if err != nil {
		return workload.Demand{}, err
	}
	if c.Sizes != "auto" {
		c.trace.CountsElements = c.Sizes == "elements"
	}
	c.precision = c.Precision
	if c.trace.Summary().Untimed > 0 {
		if err := m.Node.Accelerator.GPU.CheckPrecision(c.Precision, c.At("precision")); err != nil {
			return workload.Demand{}, err
		}
	} else if !c.trace.CountsElements && c.Has("precision") {
		warnings.Ignore(c.At("precision"), "workload.precision", "the trace's sizes are in bytes, and no kernel is priced by its work")
	}
	return c.prepare(m, warnings)
}

// Replay is what the two kinds share.
type Replay struct {
	gpujob.Placed
	Ranks       int     `key:"ranks,positive" max:"2097152" help:"the number of ranks, each on a GPU; by default the trace's own; with any other, the first rank stands for all and its data-parallel groups change size"`
	Speedup     float64 `key:"speedup,positive" default:"1" max:"1e6" help:"kernels take their recorded times divided by this"`
	HostSpeedup float64 `key:"host_speedup,positive" default:"1" max:"1e6" help:"the host's work takes its recorded time divided by this"`

	trace       *gputrace.Trace
	summary     *gputrace.Summary
	accelerator *model.Accelerator
	precision   model.Precision
	job         *gpujob.Job
}

func (r *Replay) prepare(m *model.Machine, warnings *diag.Warnings) (workload.Demand, error) {
	r.summary, r.accelerator = r.trace.Summary(), m.Node.Accelerator
	if r.isResized() && r.summary.Sends.Count > 0 {
		return workload.Demand{}, r.At("ranks").Errorf("the trace has %s and sends between them, so it cannot run on %d", units.Count(r.trace.WorldSize, "rank"), r.Ranks).
			Hint("leave out workload.ranks: only a trace without a pipeline can change size")
	}
	r.warnOfTimes(warnings)
	return r.Need(cmp.Or(r.Ranks, r.trace.WorldSize), m)
}

// isResized reports whether the program is to run on another number of ranks than it is known to have had.
func (r *Replay) isResized() bool {
	return r.Ranks != 0 && r.trace.WorldSize != 0 && r.Ranks != r.trace.WorldSize
}

// hasStandIn reports whether the first rank's nodes are those of every rank.
func (r *Replay) hasStandIn() bool { return r.trace.IsLone() || r.isResized() }

func (r *Replay) Bind(f *fabric.Fabric, warnings *diag.Warnings) (err error) {
	if err := r.Placed.Bind(f, warnings); err != nil {
		return err
	}
	r.warnOfRanks(warnings)
	r.job, err = r.buildJob()
	return err
}

func (r *Replay) Describe() string {
	return fmt.Sprintf("a %s trace on %s. %s", r.trace.Format, units.Count(r.Size(), "GPU"), r.ComputeRule())
}

func (r *Replay) GPUTrace() *gputrace.Summary { return r.summary }

func (*Replay) MetricNames() []string { return []string{"step_s", "step_*_s", "communication_s"} }

func (r *Replay) Start(env *workload.Env) workload.Run {
	if r.summary.Untimed > 0 {
		env.MarkPrecision(r.precision)
	}
	return &run{r.Play(env, r.job), r}
}

type run struct {
	*gpujob.Run
	replay *Replay
}

// Finish adds the length of each step. A trace that marks none is one step.
func (r *run) Finish() (workload.Outcome, error) {
	outcome, err := r.Run.Finish()
	if err != nil {
		return outcome, err
	}
	ranks := r.replay.trace.Ranks
	steps := ranks[0].Steps
	if steps == nil {
		outcome.Metrics["step_s"] = slices.Max(outcome.Ends).Seconds()
	}
	// The network may change much without moving a step that hides it.
	for _, op := range r.replay.job.Classes[0].Ops {
		if op.Kind == gpujob.Collective {
			outcome.Metrics["communication_s"] += r.PlanOf(op.Call).Seconds() / float64(max(len(steps), 1))
		}
	}
	for i, step := range steps {
		var start, end sim.Time
		for class := range r.replay.job.Classes {
			own := step
			if !r.replay.hasStandIn() {
				own = ranks[class].Steps[i]
			}
			start, end = max(start, r.EndOf(class, own.Start)), max(end, r.EndOf(class, own.End))
		}
		outcome.Metrics[fmt.Sprintf("step_%d_s", step.Number)] = (end - start).Seconds()
		outcome.Metrics["step_s"] += (end - start).Seconds() / float64(len(steps))
	}
	return outcome, nil
}
