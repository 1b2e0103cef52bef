// Package pipeline describes a real-time application as stages, and derives the tables that move its data.
package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dataflow/tables"
)

type Spec struct {
	workload.Common
	Blocks   int      `key:"blocks,required,positive" max:"10000000" help:"how many blocks each source emits"`
	Deadline sim.Time `key:"deadline,positive" help:"the time allowed from a block's scheduled emission until the last stage has finished with it"`
	Stages   []Stage  `key:"stages,required" help:"the stages in order; each is a source, or takes its input from an earlier stage"`

	tables tables.Spec
}

type Stage struct {
	config.Origin
	Name        string                      `key:"name,required" help:"the stage's name, in results and in --set"`
	Hosts       []config.Text               `key:"hosts,required" help:"the stage's hosts, as names or ranges; stages may share hosts"`
	Source      *Source                     `key:"source" help:"makes the stage a source of blocks"`
	From        config.Text                 `key:"from" help:"the stage whose output is this stage's input"`
	Exchange    string                      `key:"exchange" default:"scatter" oneof:"scatter gather broadcast round-robin corner-turn" help:"how the input is distributed to this stage's hosts"`
	Rate        units.Bandwidth             `key:"rate,positive" help:"input bytes that each of the stage's hosts processes a second; without a rate, the bytes take no time"`
	Rates       config.Map[units.Bandwidth] `key:"rates" help:"the rates of hosts that differ, as in {\"fpga[0-1]\": 200 MB/s}"`
	Split       string                      `key:"split" default:"equal" oneof:"equal by-rate" help:"how a block is divided among the stage's hosts: equally, or in proportion to their rates"`
	Time        sim.Time                    `key:"time" help:"a fixed time that is added to the processing of each block"`
	OutputRatio float64                     `key:"output_ratio,positive" default:"1" max:"1e6" help:"output bytes for each input byte"`
	Queue       *int                        `key:"queue" help:"how many blocks may wait at each host; any more are dropped; unbounded by default"`
}

type Source struct {
	Every sim.Time    `key:"every,required" help:"the time between blocks"`
	Size  units.Bytes `key:"size,required,positive" help:"the bytes that each of the source's hosts emits for a block"`
	Start sim.Time    `key:"start" default:"0" help:"the time of the first block"`
}

func (s *Stage) Validate() error {
	if s.Has("source") == s.Has("from") {
		return s.At().Errorf(`stage %s needs either "source" or "from"`, s.Name).
			Hint("write from: STAGE, or source: {every: 10 ms, size: 1 MB}")
	}
	for _, key := range []string{"exchange", "rate", "rates", "split", "time", "output_ratio"} {
		if s.Source != nil && s.Has(key) {
			return s.At(key).Errorf("%s has no effect on the source %s", key, s.Name).Hint("put it on the stage that takes from this one")
		}
	}
	return nil
}

func (s *Spec) Validate() error {
	if len(s.Stages) < 2 {
		return s.At("stages").Errorf("the workload is empty: a pipeline needs a source and a stage that takes from it").
			Hint("see: cutthrough examples hpsc")
	}
	var earlier []string
	for _, stage := range s.Stages {
		switch {
		case slices.Contains(earlier, stage.Name) || stage.Name == "":
			return stage.At("name").Errorf("a stage needs a name of its own, not %q", stage.Name).Hint("rename it")
		case stage.Source == nil && !slices.Contains(earlier, stage.From.Value):
			return stage.From.Pos.Errorf("no earlier stage is called %q", stage.From.Value).Hint("%s", diag.Suggest(stage.From.Value, earlier))
		case stage.Source != nil && !s.hasConsumer(stage.Name) && !s.namesUnknownStage():
			return stage.At("name").Errorf("no stage takes from the source %s", stage.Name).Hint("add one with from: %s", stage.Name)
		}
		earlier = append(earlier, stage.Name)
	}
	return nil
}

func (s *Spec) hasConsumer(name string) bool {
	return slices.ContainsFunc(s.Stages, func(stage Stage) bool { return stage.From.Value == name })
}

func (s *Spec) namesUnknownStage() bool {
	return slices.ContainsFunc(s.Stages, func(stage Stage) bool {
		return stage.Source == nil && !slices.ContainsFunc(s.Stages, func(other Stage) bool { return other.Name == stage.From.Value })
	})
}

func (s *Spec) Prepare(context.Context, *model.Machine, *diag.Warnings) (workload.Demand, error) {
	return workload.Demand{}, nil
}

func (s *Spec) Bind(f *fabric.Fabric, warnings *diag.Warnings) (err error) {
	for i, stage := range s.Stages {
		if stage.Has("output_ratio") && !s.hasConsumer(stage.Name) {
			warnings.Ignore(stage.At("output_ratio"), fmt.Sprintf("workload.stages.%d.output_ratio", i), "no stage takes the output of "+stage.Name)
		}
	}
	s.tables = tables.Spec{Common: s.Common, Deadline: s.Deadline}
	if s.tables.Hosts, err = s.derive(f); err != nil {
		return err
	}
	return s.tables.Bind(f, warnings)
}

func (s *Spec) Start(env *workload.Env) workload.Run { return s.tables.Start(env) }
func (s *Spec) Routes() [][]routing.Hop              { return s.tables.Routes() }
func (s *Spec) Groups() [][]int32                    { return s.tables.Groups() }
func (s *Spec) Footprint() workload.Footprint        { return s.tables.Footprint() }
func (s *Spec) StageOn(host int32) string            { return s.tables.StageOn(host) }
func (s *Spec) Tables() *tables.Spec                 { return &s.tables }

func (s *Spec) Work(workload.Outcome, float64) workload.Work {
	return workload.Work{Amount: float64(s.Blocks), Unit: "block"}
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("%s through %s, by %s", units.Count(s.Blocks, "block"), units.Count(len(s.Stages), "stage"), s.tables.Describe())
}

func (s *Spec) MetricNames() (names []string) {
	for _, pattern := range s.tables.MetricNames() {
		for _, stage := range s.Stages {
			names = append(names, strings.Replace(pattern, "*", stage.Name, 1))
		}
	}
	return names
}
