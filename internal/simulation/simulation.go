// Package simulation puts a machine and a workload together, checks them, and runs them.
package simulation

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/myrinet/mapper"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/network/topology"
	"github.com/cutthrough-sim/cutthrough/internal/simulation/loader"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// A Simulation is ready to run any number of times, side by side if need be.
type Simulation struct {
	Model  *model.Model
	Level  *Level
	Fabric *fabric.Fabric
	// Workload is nil for a machine alone.
	Workload workload.Workload
	Demand   workload.Demand
	Warnings *diag.Warnings
	// Mapped is what the mapper found before the workload began, if the machine has one.
	Mapped *mapper.Start
	// Findings are those that hold for every run.
	Findings []workload.Finding

	tree  *config.Node
	nodes cpu.Node
	// By LogGOPSim's rules, inHost is for messages inside a host, unless it is nil.
	inHost *model.LogGP
}

// Options change what the inputs say.
type Options struct {
	Set     []string
	Network string
	Seed    *int64
}

// Load reads and merges inputs, and builds their simulation.
func Load(ctx context.Context, inputs []string, options Options) (*Simulation, error) {
	warnings := new(diag.Warnings)
	tree, err := loader.Merge(ctx, inputs, options.Set, warnings)
	if err != nil {
		return nil, err
	}
	if options.Network != "" {
		tree = tree.With(config.NewScalar(options.Network, diag.Pos{File: "--network"}), "network")
	}
	if options.Seed != nil {
		tree = tree.With(config.NewScalar(strconv.FormatInt(*options.Seed, 10), diag.Pos{File: "--seed"}), "seed")
	}
	return Build(ctx, tree, warnings)
}

// With returns the simulation that further settings would have given.
func (s *Simulation) With(ctx context.Context, settings []string) (*Simulation, error) {
	tree, err := loader.Apply(s.tree, settings)
	if err != nil {
		return nil, err
	}
	return Build(ctx, tree, new(diag.Warnings))
}

// RunWith runs the simulation that further settings would have given.
func (s *Simulation) RunWith(ctx context.Context, settings ...string) (*Result, error) {
	changed, err := s.With(ctx, settings)
	if err != nil {
		return nil, err
	}
	return changed.Run(ctx, nil, nil)
}

// Build returns the simulation of a merged tree.
func Build(ctx context.Context, tree *config.Node, warnings *diag.Warnings) (*Simulation, error) {
	m, err := model.Decode(ctx, tree, topology.Kinds())
	if err != nil {
		return nil, err
	}
	s := &Simulation{Model: m, Warnings: warnings, tree: tree}
	for _, step := range []func(context.Context) error{
		s.chooseLevel, s.nameUnhonoured, s.setAsideUnhonoured, s.prepareWorkload, s.buildMachine, s.buildNodes, s.bootMapper, s.bindWorkload, s.checkMemory, s.applyLogGP,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Simulation) prepareWorkload(ctx context.Context) error {
	if s.Model.Workload == nil {
		return nil
	}
	var err error
	if s.Workload, err = workload.Kinds(WorkloadKinds).Decode(s.Model.Workload); err != nil {
		return err
	}
	s.Demand, err = s.Workload.Prepare(ctx, &s.Model.Machine, s.Warnings)
	return err
}

func (s *Simulation) buildMachine(context.Context) error {
	machine := &s.Model.Machine
	hosts := s.Demand.Hosts
	if rules := machine.Topology.Rules(); s.Workload == nil && (rules == nil || rules.DefaultHosts == 0) {
		hosts = 2 // So that one which is sized to its workload can be checked.
	}
	graph, err := topology.Build(machine, hosts)
	if err != nil {
		return err
	}
	if graph.Places != nil && (s.MovesPackets() || machine.Myrinet != nil) {
		return s.Model.At("network").Errorf("a network of zones has routes and links but no switches, so it cannot run at the %s level or as a Myrinet", s.Level.Name).
			Hint("use --network flow or loggp; or describe it as one <cluster>, or as a wired topology")
	}
	s.warnOfNoLatency(graph)
	s.warnOfOverriddenLinks(graph, hosts)
	s.warnOfOwnSpeeds(graph)
	isShared := graph.Places != nil || slices.ContainsFunc(graph.Link, func(l topology.Link) bool { return l.Sharing != topology.EachWay })
	if isShared && !s.Level.Offers(usage.Flows) {
		s.Warnings.Ignore(machine.At("link", "sharing"), "sharing of links", "only at the flow level is a cable anything but full duplex")
	}
	if s.Fabric, err = fabric.New(machine, graph); err != nil {
		return err
	}
	s.warnOfRerouting()
	if err := s.Fabric.CheckMyrinet(s.Warnings); err != nil || s.Level.Check == nil {
		return err
	}
	return s.Level.Check(s.Fabric)
}

// warnOfRerouting says what removing cables changes beyond the routes that used them.
func (s *Simulation) warnOfRerouting() {
	f, at := s.Fabric, s.Model.Machine.At("links")
	if f.Whole == nil {
		return
	}
	if routing.GoesUpAndDown(f.Routing) {
		s.Warnings.Addf("%s: %s routing finds all routes anew without the removed cables, so those that never used them may change too", at, f.Routing)
	}
	if before := routing.New(f.Whole, f.Routing, f.Switch.VirtualChannels, nil).Classes(); before != f.Classes && s.MovesPackets() {
		s.Warnings.Addf("%s: to go round the removed cables, routing divides the virtual channels into %d classes rather than %d, which may change other routes' times too",
			at, f.Classes, before)
	}
}

func (s *Simulation) buildNodes(context.Context) error {
	changes := map[int32]*model.NodeChange{}
	for _, entry := range s.Model.Machine.Nodes {
		hosts, err := s.Fabric.FindHosts(entry.Key)
		if err != nil {
			return err
		}
		if count := len(entry.Value.Slowdown); entry.Value.Has("slowdown") && count != 1 && count != s.Model.Machine.Node.Sockets {
			return entry.Value.At("slowdown").Errorf("there are %d slowdowns for %s", count, units.Count(s.Model.Machine.Node.Sockets, "socket")).Hint("give one, or one for each")
		}
		for _, host := range hosts {
			changes[host] = cmp.Or(changes[host], new(model.NodeChange))
			config.Overlay(entry.Value.Origin, &entry.Value, changes[host])
		}
	}
	s.nodes = cpu.New(&s.Model.Machine.Node, changes, s.Model.Machine.Seed)
	return nil
}

func (s *Simulation) bootMapper(ctx context.Context) (err error) {
	m := &s.Model.Machine
	if m.Mapper == nil {
		return nil
	}
	engine, sound := new(sim.Engine), s.Fabric.WithoutFaults()
	if sound.Rails != nil {
		return m.At("routing").Errorf("the mapper knows only hosts with one port").Hint("use routing: up-down")
	}
	level, runtime := s.newLevel(engine, sound, new(Result))
	if s.Mapped, err = mapper.Boot(runtime, level, sound, m.Mapper, func() error { return engine.Run(ctx.Err) }); err == nil {
		s.Fabric.Mapped = s.Mapped.Routes
	}
	return err
}

func (s *Simulation) bindWorkload(context.Context) error {
	if s.Workload == nil {
		return nil
	}
	if s.Demand.TakesFewer {
		s.Demand.Hosts = min(s.Demand.Hosts, len(s.Fabric.Hosts))
	}
	if hosts, need := len(s.Fabric.Hosts), s.Demand; need.Hosts > hosts {
		problem := s.Model.Machine.At("topology", "hosts").Errorf("the workload's %s need %s, but the machine has %d",
			units.Count(need.Ranks, "rank"), units.Count(need.Hosts, "host"), hosts)
		if need.Ranks <= 2 {
			return problem.Hint("add hosts")
		}
		return problem.Hint("add hosts, or share them with --set machine.ranks_per_host=%d", units.CeilDiv(need.Ranks, hosts))
	}
	return s.Workload.Bind(s.Fabric, s.Warnings)
}
