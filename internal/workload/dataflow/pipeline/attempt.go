package pipeline

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/dataflow/tables"
)

// A candidate is the pipeline on one placement, bound to the machine.
type candidate struct {
	*Spec
	placement placement
	// link is the busiest, and load the share of the time that it needs.
	link string
	load float64
}

// attempt looks for a placement of one choice that does the job. It returns nil if it finds none.
func (s *search) attempt(choice []option) (*workload.Mapping, error) {
	const mostSimulated, hopeless = 4, 1.15
	var candidates []*candidate
	for p := range s.placements(choice) {
		c, err := s.bind(p, s.screeningBlocks())
		// What the stages and the hosts' own links need is the same wherever they are.
		if c == nil || candidates == nil && !s.passesBounds(c) {
			return nil, err
		}
		candidates = append(candidates, c)
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.load, b.load) })
	if candidates[0].load > tolerance {
		candidates = []*candidate{s.relieve(candidates[0])}
	}
	for i, c := range candidates[:min(len(candidates), mostSimulated)] {
		if c.load > tolerance {
			if i == 0 {
				s.fail(c.load, "%s would need %.0f%% of its time", c.link, 100*c.load)
			}
			break
		}
		excess, _, err := s.simulate(c)
		if err != nil || excess > hopeless {
			return nil, err
		}
		if excess <= 1 {
			if mapping, err := s.confirm(c.placement); mapping != nil || err != nil {
				return mapping, err
			}
		}
	}
	return nil, nil
}

// bind returns nil for a placement that the tables refuse, as they do one whose blocks do not fit in the interfaces.
func (s *search) bind(p placement, blocks int) (*candidate, error) {
	s.bindings++
	spec := *s.Spec
	spec.Blocks, spec.Mapping = blocks, slices.Clone(s.Mapping)
	for i, hosts := range p {
		entry := config.Entry[[]config.Text]{Key: config.Text{Value: s.open[i].Name, Pos: s.open[i].At("hosts")}}
		for _, host := range hosts {
			entry.Value = append(entry.Value, config.Text{Value: s.fabric.Name(host), Pos: entry.Key.Pos})
		}
		spec.Mapping = append(spec.Mapping, entry)
	}
	if err := spec.Bind(s.fabric, new(diag.Warnings)); err != nil {
		problem, isInput := errors.AsType[*diag.Error](err)
		if !isInput || s.isFixed(problem.Pos) {
			return nil, err
		}
		s.fail(math.MaxFloat64, "%s", problem.Message)
		return nil, s.ctx.Err()
	}
	link, load := spec.tables.BusiestLink()
	return &candidate{&spec, p, link, load}, s.ctx.Err()
}

// isFixed reports whether a place is among the hosts that a stage names, so that no choice could mend a fault there.
func (s *search) isFixed(at diag.Pos) bool {
	return slices.ContainsFunc(s.order, func(stage *Stage) bool {
		return slices.ContainsFunc(s.hostsOf(stage), func(name config.Text) bool { return name.Pos == at })
	})
}

func (s *search) seconds(role *tables.Role, host int32, bytes float64) float64 {
	return s.likenessOf(host).seconds(role, bytes)
}

// passesBounds checks the memory and the deadline against the exact tables.
func (s *search) passesBounds(c *candidate) bool {
	need := c.Footprint()
	for _, host := range slices.Sorted(maps.Keys(need)) {
		if held, has := need[host], float64(s.nodes.Of(host).Memory); has != 0 && held.Bytes > has {
			s.fail(held.Bytes/has, "%s would need %s for %s, and has %s", s.fabric.Name(host), units.Format(held.Bytes, "B"), held.What, units.Format(has, "B"))
			return false
		}
	}
	if latency := c.tables.LeastLatency(s.seconds); s.Deadline != 0 && latency > s.Deadline.Seconds()*tolerance {
		s.fail(latency/s.Deadline.Seconds(), "a block would need at least %s in the stages and on their hosts' links, and the deadline is %s", units.FormatSeconds(latency), s.Deadline)
		return false
	}
	return true
}

// relieve swaps hosts for as long as that lightens the busiest link.
func (s *search) relieve(best *candidate) *candidate {
	const mostSwaps, hopeless = 60, 2.5
	random := sim.NewRandom(0, "swaps")
	for i := 0; i < mostSwaps && best.load > tolerance && best.load < hopeless; i++ {
		if c, _ := s.bind(s.swapped(best.placement, &random), best.Blocks); c != nil && c.load <= best.load {
			best = c
		}
	}
	return best
}

// A short run screens a placement, and a long one confirms it.
func (s *search) screeningBlocks() int {
	const fewest = 24
	mostDelay := 0
	for _, in := range s.inputs {
		mostDelay = max(mostDelay, units.CeilDiv(in.Delay, in.from.repeats))
	}
	return (fewest + 2*mostDelay) * s.mostRepeats()
}

func (s *search) confirmingBlocks() int {
	const most = 5000
	fewest := 500
	if s.isRandom { // Of several placements, one might pass a shorter run by luck.
		fewest = most
	}
	return max(units.CeilDiv(min(max(s.Blocks, fewest), most), s.mostRepeats())*s.mostRepeats(), 2*s.screeningBlocks())
}

// simulate returns what a run needed as a share of what it had, which is at most 1 if it kept up and met the deadline.
func (s *search) simulate(c *candidate) (excess float64, _ workload.Outcome, _ error) {
	outcome, events, err := s.try(c.Spec)
	s.runs, s.events = s.runs+1, s.events+events
	if errors.Is(err, diag.ErrDeadlock) || errors.Is(err, diag.ErrPartial) {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		s.fail(math.MaxFloat64, "the run ends in %s", reason)
		return tolerance, outcome, nil
	} else if err != nil {
		return 0, outcome, err
	}
	if i := slices.IndexFunc(outcome.Findings, workload.Finding.Disqualifies); i >= 0 {
		excess = max(s.offered()/max(min(outcome.Metrics["blocks_per_s"], outcome.Metrics["max_blocks_per_s"]), 1e-300), tolerance)
		s.fail(excess, "%s", outcome.Findings[i].Text)
	} else if latency := outcome.Metrics["max_latency_s"]; outcome.Metrics["missed_deadlines"] > 0 {
		excess = max(latency/s.Deadline.Seconds(), tolerance)
		s.fail(excess, "a block takes %s, and the deadline is %s; the busiest part is %s", units.FormatSeconds(latency), s.Deadline, outcome.LimitedBy)
	}
	return excess, outcome, nil
}

// offered returns the blocks a second of the fastest source.
func (s *Spec) offered() float64 {
	return 1 / slices.MinFunc(s.order, func(a, b *Stage) int { return cmp.Compare(a.period, b.period) }).period.Seconds()
}

// confirm adopts a placement that holds up in a long run.
func (s *search) confirm(p placement) (*workload.Mapping, error) {
	c, err := s.bind(p, s.confirmingBlocks())
	if c == nil || err != nil {
		return nil, err
	}
	excess, outcome, err := s.simulate(c)
	if err != nil || excess > 1 {
		return nil, err
	}
	m := outcome.Metrics
	mapping := &workload.Mapping{
		Hosts: int(m["hosts_used"]), Price: m["hosts_used_usd"], IsCheapest: s.isComplete, Candidates: s.candidates, Runs: s.runs,
		Blocks: c.Blocks, Offered: s.offered(), Capacity: m["max_blocks_per_s"], LimitedBy: outcome.LimitedBy, MaxLatency: m["max_latency_s"], Deadline: s.Deadline.Seconds(), IsRandom: s.isRandom,
	}
	s.Mapping = c.Mapping
	// The metrics' utilisation is over the whole run, in part of which the pipeline fills and drains.
	steady := slices.Max(outcome.Ends).Seconds() / (float64(c.Blocks) / s.offered())
	hostsByStage := config.NewMapping(s.At())
	for i := range s.Stages {
		stage := &s.Stages[i]
		mapped := workload.MappedStage{Name: stage.Name, Kinds: map[string]int{}, Utilisation: m[stage.Name+".utilisation"] * steady, IsChosen: stage.isAuto()}
		hosts, _ := s.fabric.FindHosts(s.hostsOf(stage)...) // They have been bound.
		for _, host := range hosts {
			mapped.Hosts, mapped.Price = append(mapped.Hosts, s.fabric.Name(host)), mapped.Price+float64(s.nodes.Of(host).Price)
			if kind := s.nodes.KindOf(host); kind != "" {
				mapped.Kinds[kind]++
			}
		}
		mapping.Stages = append(mapping.Stages, mapped)
		if stage.isAuto() {
			names := config.NewScalars(s.At(), mapped.Hosts...)
			for _, name := range names.Items {
				name.Text = config.Literal(name.Text)
			}
			hostsByStage = hostsByStage.With(names, config.Literal(stage.Name))
		}
	}
	mapping.Keys = config.NewMapping(s.At()).With(config.NewScalar(s.Kind, s.At()), "kind").With(hostsByStage, "mapping")
	return mapping, nil
}
