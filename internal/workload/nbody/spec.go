// Package nbody is gravity among particles, by direct summation or a Barnes-Hut tree (Nature 324, 1986) with an interaction list
// for each group of particles (Barnes, J. Comput. Phys. 87, 1990). A host's cards do the interactions, and its cores all else.
package nbody

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/host/accel"
	"github.com/cutthrough-sim/cutthrough/internal/host/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/nbody/gravity"
)

const (
	direct = "direct"
	tree   = "tree"

	// mostHeld bounds the particles that the simulator itself must hold.
	mostHeld = 50_000_000
	// mostExecuted is the interactions beyond which a run is only timed, unless it asks otherwise.
	mostExecuted = 4e9
)

var looksLikeCount = regexp.MustCompile(`^[-+]?\d[\d,. _]*([eE][-+]?\d+)?$`)

type Spec struct {
	workload.Ranked
	Particles  Particles   `key:"particles,required" help:"a CSV file with the columns m,x,y,z,vx,vy,vz, or a count for a Plummer sphere"`
	Method     string      `key:"method" default:"direct" oneof:"direct tree" help:"direct summation over all pairs, or a Barnes-Hut tree"`
	Softening  float64     `key:"softening" default:"0.01" max:"1e60" help:"the softening length, whose square is added to the square of each distance"`
	Steps      int         `key:"steps" default:"0" max:"1000000" help:"the number of leapfrog steps, after a first evaluation of the forces"`
	TimeStep   float64     `key:"time_step,positive" default:"0.0078125" max:"1e60" help:"the length of a step, in the particles' units, in which G is 1"`
	Angle      float64     `key:"opening_angle" default:"0.5" max:"2" help:"a tree's cell stands for its particles if its side is under this times its distance"`
	Group      int         `key:"group,positive" default:"1024" max:"1000000000" help:"the most particles that share one interaction list of the tree"`
	HideLists  bool        `key:"hide_lists" default:"false" help:"the host builds the next interaction list while the chips work on the previous one"`
	Kernel     *Kernel     `key:"kernel" help:"a script that defines pair(target, source), in place of Newton's law"`
	TimingOnly bool        `key:"timing_only" help:"predicts the time without computing forces or energies; by default only above 4e9 interactions in all"`
	Counted    units.Flops `key:"counted_flops,positive" max:"1 Gflop" help:"the flops that the metric gflops counts for an interaction; by default the kernel's, plus four for the sums; hard-wired pipelines may state their own"`
	Host       HostCosts   `key:"host"`

	ctx  context.Context
	node *model.Node
	seed uint64
	// A file's particles are on these lines of it. A sphere has no system until one is needed.
	system *gravity.System
	lines  []int
	count  int
	graph  *kernel.Graph
	// pairs is nil without a card.
	pairs *accel.Pairs
	// ranksOnHost counts, for each rank, the ranks on its host.
	ranksOnHost []int

	// evaluations has one for each evaluation of the forces, or else one that stands for all.
	evaluations []evaluation
	metrics     map[string]float64
}

// Particles are a count, or else a file.
type Particles struct {
	count int
	file  config.Path
}

func (Particles) Shape() string { return "whole number or path" }

func (p *Particles) DecodeNode(n *config.Node, name string) error {
	if !looksLikeCount.MatchString(n.Text) {
		return config.Decode(n, name, &p.file)
	}
	err := config.Decode(n, name, &p.count)
	if err == nil && p.count < 2 {
		return n.Pos.Errorf("a sphere has at least 2 particles").Hint("try 16384")
	}
	return err
}

// HostCosts are the flops that a core could do at its full speed in the time of each task.
type HostCosts struct {
	Level units.Flops `key:"level" default:"60 flop" max:"1 Gflop" help:"the host's work to sort a particle into one level of the tree; the default is assumed"`
	Visit units.Flops `key:"visit" default:"100 flop" max:"1 Gflop" help:"the host's work to test a cell against a group; the default is assumed"`
	Entry units.Flops `key:"entry" default:"16 flop" max:"1 Gflop" help:"the host's work to put a particle or a cell on an interaction list; the default is assumed"`
	Step  units.Flops `key:"step" default:"18 flop" max:"1 Gflop" help:"the host's work for a particle's two kicks and its drift; the default is assumed"`
	Pair  units.Flops `key:"pair,positive" max:"1 Gflop" help:"the host's work for an interaction, if it has no card; by default the kernel's flops, plus four for the sums"`
}

func (s *Spec) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (none workload.Demand, err error) {
	s.ctx, s.node, s.seed = ctx, &m.Node, m.Seed
	s.count = s.Particles.count
	if file := s.Particles.file; s.count == 0 {
		if s.system, s.lines, err = gravity.Read(ctx, file.Value, file.Pos, warnings); err != nil {
			return none, err
		}
		s.count = len(s.lines)
	}
	if err := s.traceKernel(warnings); err != nil {
		return none, err
	}
	flops := units.Flops(accel.PairFlops(s.graph))
	s.countAsPipelines(m.Node.Accelerator, warnings)
	s.Counted, s.Host.Pair = cmp.Or(s.Counted, flops), cmp.Or(s.Host.Pair, flops)
	if err := s.prepareCards(m); err != nil {
		return none, err
	}
	if s.Method == tree || s.Steps > 0 {
		if err := workload.NeedSpeed(m, 1); err != nil {
			return none, err
		}
	}
	for _, key := range []string{"opening_angle", "group", "hide_lists"} {
		if s.Has(key) && s.Method != tree {
			warnings.Ignore(s.At(key), "workload."+key, "it is for the method tree")
		}
	}
	if a := m.Node.Accelerator; accel.HasGPUs(a) {
		s.DefaultPerHost(a.Cards)
	}
	need, err := s.Ranked.Prepare(ctx, m, warnings)
	s.DefaultThreads(max(m.Node.Cores/s.PerHost, 1))
	return need, err
}

// countAsPipelines gives the metric gflops and the peak of hard-wired pipelines one count of an interaction's flops.
func (s *Spec) countAsPipelines(a *model.Accelerator, warnings *diag.Warnings) {
	if a == nil || a.Cards == 0 || a.Pipelines == nil {
		return
	}
	if s.Counted != 0 && !a.Has("pipelines", "flops") {
		a.Pipelines.Flops = float64(s.Counted)
	}
	if s.Counted != 0 && float64(s.Counted) != a.Pipelines.Flops {
		warnings.Ignore(s.At("counted_flops"), "workload.counted_flops", fmt.Sprintf("the machine's pipelines count %g flops for an interaction, as their peak does", a.Pipelines.Flops))
	}
	s.Counted = units.Flops(a.Pipelines.Flops)
}

func (s *Spec) prepareCards(m *model.Machine) (err error) {
	switch a := m.Node.Accelerator; {
	case a == nil || a.Cards == 0:
		if !m.HasSpeed() {
			return m.At("node").Errorf("nbody needs a card, or a core's speed").Hint("run it on grape-dr, or add --set 'machine.node.speed=10 Gflop/s'")
		}
	case a.Pipelines != nil && s.Kernel != nil:
		return s.At("kernel").Errorf("hard-wired pipelines cannot run a kernel of your own").
			Hint("remove it, or choose other chips, or leave the work to the cores with --set machine.node.accelerator.cards=0")
	default:
		s.pairs, err = accel.NewPairs(a, s.graph)
	}
	return err
}

// Bind moves the particles through all steps. A run then only simulates their timing.
func (s *Spec) Bind(f *fabric.Fabric, warnings *diag.Warnings) error {
	if err := s.Ranked.Bind(f, warnings); err != nil {
		return err
	}
	if s.Size() > s.count {
		warnings.Addf("%s share %s, so some have nothing to do but pass messages; set workload.ranks", units.Count(s.Size(), "rank"), units.Count(s.count, "particle"))
	}
	onHost := map[int32]int{}
	for _, host := range s.Groups()[0] {
		onHost[host]++
	}
	for _, host := range s.Groups()[0] {
		s.ranksOnHost = append(s.ranksOnHost, onHost[host])
	}
	defer func() { s.system, s.lines = nil, nil }()
	sorted, first, err := s.planFirst()
	if err != nil {
		return err
	}
	s.evaluations = []evaluation{first}
	if all := first.interactions * float64(s.Steps+1); !s.Has("timing_only") && all > mostExecuted {
		s.TimingOnly = true
		warnings.Addf("%.3g interactions are over %g, so they are timed but not computed: there are no energies, and every step costs what the first does; "+
			"set workload.timing_only to choose", all, mostExecuted)
	}
	if s.TimingOnly {
		return nil
	}
	err = s.integrate(sorted)
	if drift := s.metrics["energy_drift"]; drift > 0.01 {
		warnings.Addf("the energy drifts by %.2g of its first value, so the orbits are not to be trusted; shorten workload.time_step, or raise the softening", drift)
	}
	return err
}

func (s *Spec) Footprint() workload.Footprint {
	return s.FootprintByRank("the particles", func(rank int) float64 { return s.evaluations[0].ranks[rank].memory })
}

// Work counts the interactions that direct summation would take. A tree does the same job with fewer.
func (s *Spec) Work(workload.Outcome, float64) workload.Work {
	return workload.Work{Amount: float64(s.count) * float64(s.count) * float64(max(s.Steps, 1)), Unit: "pair"}
}

func (s *Spec) Describe() string {
	what := "the forces among"
	if s.Steps > 0 {
		what = units.Count(s.Steps, "step") + " of"
	}
	how := map[string]string{direct: "direct summation", tree: "a tree"}[s.Method]
	return fmt.Sprintf("%s %s, by %s, on %s", what, units.Count(s.count, "particle"), how, units.Count(s.Size(), "rank"))
}

func (*Spec) MetricNames() []string {
	return []string{
		"interactions", "interactions_per_s", "gflops", "mean_list_length", "pair.interval", "pair.registers",
		"kinetic_energy", "potential_energy", "total_energy", "energy_drift", "median_force_error", "step_s",
	}
}
