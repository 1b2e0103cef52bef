package cutthrough

import (
	"context"
	"errors"
	"sync"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/compare"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/report"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/result"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/seeds"
	"github.com/cutthrough-sim/cutthrough/internal/analysis/whatif"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/timeline"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
)

// A job is one call of Run. Its stages are the run itself, any studies, and a second run for the chart.
type job struct {
	RunOptions
	simulation *simulation.Simulation
	stage      int
}

func (j *job) wantsChart() bool { return j.Report != nil || j.Trace != nil }

func (j *job) run(ctx context.Context) (*Result, error) {
	s := j.simulation
	var tracer *timeline.Tracer
	if j.Explain || j.Utilisation || j.WhatIf || j.wantsChart() {
		tracer = new(timeline.Tracer)
	}
	first, err := s.Run(ctx, tracer, j.watch)
	if j.Compare && errors.Is(err, ErrDeadlock) {
		return j.compareDeadlocked(ctx, err)
	} else if err != nil {
		return nil, err
	}
	if j.Compare {
		s.WarnOfStandIn(first.Warnings)
	}
	result, traced := result.New(s, first), explain.NewRun(s, first)
	utilisation := sync.OnceValue(traced.Utilisation)
	if j.Utilisation {
		result.Utilisation = utilisation()
	}
	if j.Explain || j.Report != nil {
		result.Hotspots, result.CriticalPath = traced.Hotspots(), traced.CriticalPath()
		result.Waiting, result.SenderQueue = new(traced.Waiting()), &first.Blame.SenderQueue
		result.Explanation = traced.Sentences(result.Hotspots, utilisation())
	}
	progress := func(done float64) { j.watch(first.Time, done) }
	if j.WhatIf {
		j.stage++
		rank, _ := traced.LeadingHotspot()
		result.WhatIf, err = whatif.Run(ctx, s, first, append(first.Blame.Worst(), -1)[rank], progress)
	}
	if err == nil && j.Seeds > 1 {
		j.stage++
		result.Seeds, err = seeds.Run(ctx, s, first, j.Seeds, progress)
	}
	if err == nil && j.Compare {
		j.stage++
		result.Compare, err = compare.Run(ctx, s, progress)
	}
	if err == nil && j.wantsChart() {
		j.stage++
		err = j.draw(ctx, traced, result)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// compareDeadlocked returns a run's deadlock together with the comparison, since other levels may miss it.
func (j *job) compareDeadlocked(ctx context.Context, deadlock error) (*Result, error) {
	j.stage++
	study, err := compare.Run(ctx, j.simulation, func(done float64) { j.watch(0, done) })
	if err != nil {
		return nil, err
	}
	warnings := j.simulation.Warnings.Clone()
	j.simulation.WarnOfStandIn(warnings)
	return &Result{Compare: study, Warnings: warnings.Texts}, deadlock
}

// draw runs the model again. The first run has shown how long it lasts and which ports deserve their detail.
func (j *job) draw(ctx context.Context, traced explain.Run, result *Result) (err error) {
	s, plan := j.simulation, report.PlanChart(traced, sim.FromSeconds(j.WindowFrom), sim.FromSeconds(j.WindowTo))
	if plan.From >= plan.Duration && j.WindowTo > 0 {
		result.Warnings = append(result.Warnings, "the window begins after the run has ended, at "+plan.Duration.String())
	}
	if traced.Result, err = s.Run(ctx, &timeline.Tracer{Spans: timeline.NewSpanStore(plan)}, j.watch); err != nil {
		return err
	}
	if spans := traced.Tracer.Spans; j.Trace != nil {
		if spans.Aggregated {
			result.Warnings = append(result.Warnings, "the trace is partial: "+report.Notice(spans))
		}
		if err := report.WritePerfetto(j.Trace, traced); err != nil {
			return err
		}
	}
	if j.Report == nil {
		return nil
	}
	resolved, err := config.Format(s.Model.Portable())
	if err != nil {
		return err
	}
	return report.WriteHTML(j.Report, traced, report.About{Result: result, Command: j.Command, Model: resolved, Simulation: s})
}

func (j *job) watch(now sim.Time, done float64) {
	if j.Progress == nil {
		return
	}
	stages := 1
	for _, wanted := range []bool{j.WhatIf, j.Seeds > 1, j.Compare, j.wantsChart()} {
		if wanted {
			stages++
		}
	}
	j.Progress(now.Seconds(), (float64(j.stage)+done)/float64(stages))
}
