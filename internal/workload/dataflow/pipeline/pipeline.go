package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dataflow/tables"
)

func (s *Spec) Prepare(_ context.Context, m *model.Machine, _ *diag.Warnings) (workload.Demand, error) {
	for _, stage := range s.Stages {
		for _, kind := range stage.RunsOn {
			if _, err := m.FindKind(kind); err != nil {
				return workload.Demand{}, err
			}
		}
	}
	return workload.Demand{}, nil
}

func (s *Spec) UseNodes(nodes model.Nodes) { s.nodes = nodes }

func (s *Spec) Bind(f *fabric.Fabric, warnings *diag.Warnings) (err error) {
	for i := range s.Stages {
		stage := &s.Stages[i]
		if stage.Has("output_ratio") && !s.hasConsumer(stage) {
			warnings.Ignore(stage.At("output_ratio"), fmt.Sprintf("workload.stages.%d.output_ratio", i), "no stage takes the output of "+stage.Name)
		}
		if s.Has("mapping", stage.Name) && !stage.isAuto() {
			warnings.Ignore(s.At("mapping", stage.Name), "workload.mapping."+stage.Name, "the stage names its own hosts")
		}
	}
	s.tables = tables.Spec{Common: s.Common, Deadline: s.Deadline}
	if s.tables.Hosts, err = s.derive(f); err != nil {
		return err
	}
	return s.tables.Bind(f, warnings)
}

// hostsOf returns nil for a stage that has yet to be mapped.
func (s *Spec) hostsOf(stage *Stage) []config.Text {
	if !stage.isAuto() {
		return stage.Hosts
	}
	if i := slices.IndexFunc(s.Mapping, func(entry config.Entry[[]config.Text]) bool { return entry.Key.Value == stage.Name }); i >= 0 {
		return s.Mapping[i].Value
	}
	return nil
}

// mayRunOn reports whether a host is of a kind that a stage allows.
func (s *Spec) mayRunOn(stage *Stage, host int32) bool {
	return stage.RunsOn == nil || slices.ContainsFunc(stage.RunsOn, func(kind config.Text) bool { return kind.Value == s.nodes.KindOf(host) })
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
