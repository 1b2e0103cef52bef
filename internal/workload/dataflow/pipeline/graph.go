package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dataflow/tables"
)

// Validate joins the stages into a graph, and refuses one that cannot run for ever.
func (s *Spec) Validate() error {
	if len(s.Stages) < 2 {
		return s.At("stages").Errorf("the workload is empty: a pipeline needs a source and a stage that takes from it").
			Hint("see: cutthrough examples hpsc")
	}
	for _, step := range []func() error{s.link, s.checkCycles, s.sort, s.balance} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Spec) stage(name string) *Stage {
	if i := slices.IndexFunc(s.Stages, func(stage Stage) bool { return stage.Name == name }); i >= 0 {
		return &s.Stages[i]
	}
	return nil
}

func (s *Spec) unknownStage(name config.Text) error {
	var names []string
	for _, stage := range s.Stages {
		names = append(names, stage.Name)
	}
	return name.Pos.Errorf("no stage is called %q", name.Value).Hint("%s", diag.Suggest(name.Value, names))
}

// inputs yields every edge, with the stage that takes it.
func (s *Spec) inputs(yield func(*Stage, *Input) bool) {
	for i := range s.Stages {
		for j := range s.Stages[i].From {
			if !yield(&s.Stages[i], &s.Stages[i].From[j]) {
				return
			}
		}
	}
}

func (s *Spec) hasConsumer(stage *Stage) bool {
	for _, in := range s.inputs {
		if in.from == stage {
			return true
		}
	}
	return false
}

func (s *Spec) link() error {
	for i := range s.Stages {
		if stage := &s.Stages[i]; s.stage(stage.Name) != stage || stage.Name == "" {
			return stage.At("name").Errorf("a stage needs a name of its own, not %q", stage.Name).Hint("rename it")
		}
	}
	for _, in := range s.inputs {
		if in.from = s.stage(in.Stage.Value); in.from == nil {
			return s.unknownStage(in.Stage)
		}
	}
	for _, entry := range s.Mapping {
		if s.stage(entry.Key.Value) == nil {
			return s.unknownStage(entry.Key)
		}
	}
	for i := range s.Stages {
		if stage := &s.Stages[i]; stage.Source != nil && !s.hasConsumer(stage) {
			return stage.At("name").Errorf("no stage takes from the source %s", stage.Name).Hint("add one with from: %s", stage.Name)
		}
	}
	return nil
}

func (s *Spec) checkCycles() error {
	isChecked := map[*Stage]bool{}
	var visit func(stage *Stage, path []string) error
	visit = func(stage *Stage, path []string) error {
		path = append(path, stage.Name)
		for _, in := range stage.From {
			if first := slices.Index(path, in.from.Name); first >= 0 && in.Delay == 0 {
				return in.Stage.Pos.Errorf("the cycle %s has no delay, so each of its stages would wait for itself", strings.Join(append(path[first:], in.from.Name), " <- ")).
					Hint("take an earlier block on one of its edges, as in from: {stage: %s, delay: 1}", in.from.Name)
			}
			if in.Delay == 0 && !isChecked[in.from] {
				if err := visit(in.from, path); err != nil {
					return err
				}
			}
		}
		isChecked[stage] = true
		return nil
	}
	for i := range s.Stages {
		if err := visit(&s.Stages[i], nil); err != nil {
			return err
		}
	}
	return nil
}

// sort orders the stages by their inputs. Where a loop leaves none ready, it opens the loop at a delay if it can.
func (s *Spec) sort() error {
	isOrdered := map[*Stage]bool{}
	isKnown := func(in Input) bool { return isOrdered[in.from] }
	readiness := func(stage *Stage) int {
		switch {
		case isOrdered[stage] || stage.Source == nil && !slices.ContainsFunc(stage.From, isKnown):
			return 0
		case slices.ContainsFunc(stage.From, func(in Input) bool { return !isKnown(in) && !s.leadsTo(stage, in.from) }):
			return 1 // That input is no feedback, so it will become known without this stage.
		case slices.ContainsFunc(stage.From, func(in Input) bool { return !isKnown(in) && in.Delay == 0 }):
			return 2
		case slices.ContainsFunc(stage.From, func(in Input) bool { return !isKnown(in) }):
			return 3
		}
		return 4
	}
	for len(s.order) < len(s.Stages) {
		var next *Stage
		for i, best := 0, 0; i < len(s.Stages) && best < 4; i++ {
			if r := readiness(&s.Stages[i]); r > best {
				next, best = &s.Stages[i], r
			}
		}
		if next == nil {
			lost := s.Stages[slices.IndexFunc(s.Stages, func(stage Stage) bool { return !isOrdered[s.stage(stage.Name)] })]
			return lost.At("from").Errorf("no source's blocks ever reach stage %s", lost.Name).Hint("give its loop an input from a source")
		}
		for i := range next.From {
			next.From[i].isFeedback = !isKnown(next.From[i])
		}
		isOrdered[next], s.order = true, append(s.order, next)
	}
	return nil
}

// leadsTo reports whether one stage's output reaches another, or they are the same.
func (s *Spec) leadsTo(from, to *Stage) bool {
	for reached, next := []*Stage{to}, 0; next < len(reached); next++ {
		if reached[next] == from {
			return true
		}
		for _, in := range reached[next].From {
			if !slices.Contains(reached, in.from) {
				reached = append(reached, in.from)
			}
		}
	}
	return false
}

// balance gives each stage its rate.
func (s *Spec) balance() error {
	var flows []tables.Flow
	var edges []*Input
	for stage, in := range s.inputs {
		flows, edges = append(flows, tables.Flow{From: slices.Index(s.order, in.from), To: slices.Index(s.order, stage), Takes: in.Takes}), append(edges, in)
	}
	repeats, conflict := tables.Balance(len(s.order), flows)
	if conflict >= 0 {
		in := edges[conflict]
		return in.Stage.Pos.Errorf("the rates cannot balance: stage %s takes %s of %s for each of its own, but another path between those two gives another ratio",
			s.order[flows[conflict].To].Name, units.Count(in.Takes, "block"), in.from.Name).Hint("make the product of takes the same along each path, and 1 around a loop")
	}
	for i, stage := range s.order {
		stage.repeats = repeats[i]
		if stage.Source != nil {
			stage.period = stage.Source.Every
		} else if first := stage.From[slices.IndexFunc(stage.From, func(in Input) bool { return !in.isFeedback })]; first.from.period > sim.Horizon/sim.Time(first.Takes) {
			return stage.At().Errorf("stage %s would have one block in over %s", stage.Name, sim.Horizon).Hint("lower takes, or the source's period")
		} else {
			stage.period = first.from.period * sim.Time(first.Takes)
		}
	}
	for stage, in := range s.inputs {
		// Periods such as a third of a millisecond are rounded to a picosecond.
		if gives := in.from.period * sim.Time(in.Takes); max(gives-stage.period, stage.period-gives) > sim.Time(s.mostRepeats()) {
			other := stage.From[slices.IndexFunc(stage.From, func(in Input) bool { return !in.isFeedback })]
			return in.Stage.Pos.Errorf("the rates cannot balance: %s gives stage %s a block's worth every %s, but %s does every %s",
				other.from.Name, stage.Name, stage.period, in.from.Name, gives).Hint("take several blocks of the faster input for each of the slower, as in from: [{stage: NAME, takes: 2}, ...]")
		}
	}
	for _, stage := range s.order {
		stage.findFastestSource()
	}
	return s.checkBlocks()
}

func (s *Stage) findFastestSource() int {
	if s.fastestSource != 0 {
		return s.fastestSource
	}
	for _, in := range s.From {
		if in.Delay == 0 {
			s.fastestSource = max(s.fastestSource, in.from.findFastestSource())
		}
	}
	s.fastestSource = cmp.Or(s.fastestSource, s.repeats)
	return s.fastestSource
}

func (s *Spec) mostRepeats() int {
	return slices.MaxFunc(s.order, func(a, b *Stage) int { return cmp.Compare(a.repeats, b.repeats) }).repeats
}

// checkBlocks refuses a last iteration that is cut short.
func (s *Spec) checkBlocks() error {
	each := s.mostRepeats()
	if s.Blocks%each != 0 {
		return s.At("blocks").Errorf("%s leave the last block of a later stage incomplete, since the stages take them %d at a time", units.Count(s.Blocks, "block"), each).
			Hint("try blocks: %d", units.CeilDiv(s.Blocks, each)*each)
	}
	return nil
}
