// Package streammd is one evaluation of the forces in a box of water, as a stream program on any number of nodes.
package streammd

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"github.com/cutthrough-sim/cutthrough/internal/collective"
	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/kernel"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/node"
	"github.com/cutthrough-sim/cutthrough/internal/node/stream"
	"github.com/cutthrough-sim/cutthrough/internal/topology"
	"github.com/cutthrough-sim/cutthrough/internal/units"
	"github.com/cutthrough-sim/cutthrough/internal/water"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/streams"
)

//go:embed water.star
var source string

const (
	expanded = "expanded"
	fixed    = "fixed"
	blocked  = "blocked"

	nanometre = 1e-9
)

type Spec struct {
	workload.Ranked
	Molecules  *document.Node `key:"molecules,required" help:"a .gro or .xyz file, or a count for a generated box"`
	Variant    string         `key:"variant" default:"expanded" oneof:"expanded fixed variable blocked" help:"how the program is written"`
	Neighbours int            `key:"neighbours,positive" default:"8" max:"128" help:"of a centre in one record, for fixed"`
	Block      int            `key:"block,positive" default:"4" max:"12" help:"molecules in a spatial cluster, for blocked"`
	WaterModel string         `key:"water_model" default:"spc" oneof:"spc spce" help:"its charges and its Lennard-Jones terms"`
	ForceModel string         `key:"force_model" default:"plain" oneof:"plain screened" help:"Coulomb's law, or the real-space term of Ewald's sum, which costs more"`
	Cutoff     units.Metres   `key:"cutoff,positive" default:"1 nm" help:"between oxygens"`
	Strip      int            `key:"strip,positive" max:"1048576" help:"records in a strip; by default as many as let two strips fit, or about 1 MiB for a card"`
	MostWhole  int            `key:"execute_up_to" default:"30000" help:"molecules; a larger box is timed by a sample"`

	evaluation
	ctx     context.Context
	node    *model.Node
	program *document.Program
	main    starlark.Callable
	// flopsAPair is those of a pair by itself, which are the useful ones in every variant.
	flopsAPair float64
	// box is nil if it is to be generated.
	box    *water.Box
	count  int
	cutoff float64
	seed   uint64
}

func (s *Spec) Prepare(ctx context.Context, m *model.Machine, warnings *diag.Warnings) (none workload.Demand, err error) {
	s.ctx, s.node, s.cutoff, s.seed = ctx, &m.Node, float64(s.Cutoff)/nanometre, m.Seed
	if err := streams.CheckNode(m, warnings); err != nil {
		return none, err
	}
	if cards := stream.Cards(s.node); cards != nil && cards.SIMD != nil && !s.isPadded() {
		return none, s.At("variant").Errorf("the variant %s needs conditional streams, but the elements of a SIMD chip cannot pass words to each other", s.Variant).
			Hint("the variants expanded and fixed need none: try --set workload.variant=expanded")
	}
	if err := s.readMolecules(ctx); err != nil {
		return none, err
	}
	if err := s.loadProgram(); err != nil {
		return none, err
	}
	if s.Has("block") && s.Variant != blocked {
		warnings.Ignore(s.At("block"), "workload.block", "it is for the variant blocked")
	}
	if s.Has("strip") && streams.IsOnCore(s.node) {
		warnings.Ignore(s.At("strip"), "workload.strip", "a core is charged the useful flops, however the program is written")
	}
	need, err := s.Ranked.Prepare(ctx, m, warnings)
	if err == nil && m.Node.Stream != nil && s.PerHost > 1 {
		err = s.At("ranks_per_host").Errorf("%d ranks cannot share a stream processor", s.PerHost).Hint("set ranks_per_host to 1")
	}
	return need, err
}

func (s *Spec) isPadded() bool { return s.Variant == expanded || s.Variant == fixed }

func (s *Spec) readMolecules(ctx context.Context) (err error) {
	if _, isNumber := strconv.ParseFloat(s.Molecules.Text, 64); isNumber == nil {
		if err = document.Decode(s.Molecules, "molecules", &s.count); err == nil && (s.count < 2 || s.count > 1e12) {
			err = s.Molecules.Pos.Errorf("a box has from 2 to a million million molecules").Hint("try 900")
		}
		return err
	}
	var path document.Path
	if err := document.Decode(s.Molecules, "molecules", &path); err != nil {
		return err
	}
	if s.box, err = water.Read(ctx, path.Value, path.Pos); err == nil {
		s.count = len(s.box.Molecules)
	}
	return err
}

func (s *Spec) loadProgram() error {
	m := water.Models[s.WaterModel]
	params, err := document.Parse(fmt.Appendf(nil, "{charge: %g, sigma: %g, epsilon: %g, coulomb: %g, cutoff: %g, variant: %s, force_model: %s}",
		m.Charge, m.Sigma, m.Epsilon, water.Coulomb, s.cutoff, s.Variant, s.ForceModel), "water.star", "")
	if err != nil {
		return err
	}
	if s.program, err = document.LoadText("water.star", source, params, streams.Builtins()); err != nil {
		return err
	}
	name := "listed"
	if s.isPadded() {
		name = "padded"
	}
	if s.main, err = s.program.Function(name, "lists"); err != nil {
		return err
	}
	onePair, err := s.program.Function("pairs", "centre", "shift", "neighbours")
	if err != nil {
		return err
	}
	alone, err := kernel.Trace(new(starlark.Thread), onePair, slices.Repeat([]kernel.Port{{Width: moleculeWords}}, 3))
	if err == nil {
		s.flopsAPair = float64(alone.Flops())
	}
	return err
}

// blameKeys moves an error from the program, which is not the user's, to the keys that are.
func (s *Spec) blameKeys(err error) error {
	problem, ok := errors.AsType[*diag.Error](err)
	if !ok || problem.Pos.File != s.program.Line(1).File {
		return err
	}
	key, remedy := map[string]string{fixed: "neighbours", blocked: "block"}[s.Variant], "give machine.node.stream more of them"
	if s.node.Stream == nil {
		remedy = strings.TrimPrefix(problem.Remedy, "split the kernel, or ")
	}
	if _, isStrip := errors.AsType[stream.StripError](err); isStrip && s.Has("strip") {
		key = "strip"
	}
	if key == "" {
		return s.At("variant").Errorf("%s", problem.Message).Hint("%s", remedy)
	}
	return s.At(key).Errorf("%s", problem.Message).Hint("%s, or lower workload.%s", remedy, key)
}

// Bind executes the program. A run then only takes its steps in time.
func (s *Spec) Bind(f *network.Fabric, warnings *diag.Warnings) error {
	if err := s.Ranked.Bind(f, warnings); err != nil {
		return err
	}
	side := math.Cbrt(float64(s.count) / water.Density)
	g, size := grid(topology.Factor(s.Size(), 3)), water.Vector{side, side, side}
	if s.shares = make([]share, s.Size()); s.box != nil {
		size = s.box.Size
	}
	if shortest := slices.Min(size[:]); s.cutoff > shortest/2*(1+1e-12) {
		return s.At("cutoff").Errorf("a cutoff of %.4g nm is over half the box, whose shortest side is %.4g nm", s.cutoff, shortest).
			Hint("lower it to %.3f nm or less, or give more molecules", math.Floor(500*shortest)/1000)
	}
	s.cutoff = min(s.cutoff, slices.Min(size[:])/2)
	if s.count > s.MostWhole {
		warnings.Addf("%d molecules are over workload.execute_up_to, so a sample of one node's strips is timed for all: the counts are estimates, "+
			"there are no energies, and the cache does better than on a domain of over 4,000 molecules", s.count)
		return s.evaluateSample(size, g)
	}
	if err := s.checkEffort(size, size); err != nil {
		return err
	}
	if s.box == nil {
		s.box = water.Generate(s.count, size, s.seed)
	}
	return s.evaluateWhole(s.box, g)
}

func (s *Spec) Describe() string {
	return fmt.Sprintf("the forces among %s of water, %s, on %s", units.Count(s.count, "molecule"), s.Variant, units.Count(s.Size(), "rank"))
}

func (s *Spec) Start(env *workload.Env) workload.Run {
	w := env.NewWorld()
	exchange := func(t *exec.Task, tag int, from, to []border) {
		for _, b := range from {
			w.Receive(t, 0, mpi.Receive{From: b.peer, Tag: tag})
		}
		for _, b := range to {
			w.Send(t, 0, mpi.Send{To: b.peer, Tag: tag, Bytes: b.bytes})
		}
	}
	const positions, forces = 0, 1
	return run{s, env, s.Repeat(w, 1,
		func(t *exec.Task, _ int) { exchange(t, positions, s.shares[t.ID].imports, s.shares[t.ID].exports) },
		func(t *exec.Task, _ int) {
			if streams.IsOnCore(s.node) {
				t.Compute(0, node.Work{Flops: s.shares[t.ID].flops})
			} else {
				streams.Play(t, env, s.shares[t.ID].passes, s.times, min(s.PerHost, s.Size()))
			}
		},
		func(t *exec.Task, _ int) { exchange(t, forces, s.shares[t.ID].exports, s.shares[t.ID].imports) },
		func(t *exec.Task, _ int) {
			w.Collective(t, 0, collective.Call{Op: collective.Allreduce, Bytes: 2 * model.WordBytes})
		})}
}

type run struct {
	spec *Spec
	env  *workload.Env
	workload.Run
}

func (r run) Finish() (workload.Outcome, error) {
	outcome, err := r.Run.Finish()
	s := r.spec
	hosts := s.HostsNeeded()
	outcome.Metrics = map[string]float64{"pairs": s.pairs}
	if maps.Copy(outcome.Metrics, s.energies); streams.IsOnCore(s.node) {
		streams.AddUsefulRate(&outcome, r.env, s.profile.Useful, hosts)
		return outcome, err
	}
	outcome.Metrics["words_per_iteration"] = workload.Ratio(s.profile.Memory, s.computed)
	streams.AddFigures(&outcome, r.env, &s.profile, hosts)
	return outcome, err
}
