package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/bytelevel"
	"github.com/cutthrough-sim/cutthrough/internal/network/packet"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// A Report is what a run found.
type Report struct {
	workload.Outcome
	Time         sim.Time
	Events, Hops int64
	Warnings     *diag.Warnings
}

// A Watcher hears, now and then, the simulated time and the share of the work that is done.
type Watcher func(now sim.Time, done float64)

// Run simulates the workload. The watcher may be nil.
func (s *Simulation) Run(ctx context.Context, watch Watcher) (*Report, error) {
	if s.Workload == nil {
		return nil, s.Model.At().Errorf("this machine has no workload to run").
			Hint("add one, as in: cutthrough run %s ping-pong", s.Model.At().File)
	}
	k, machine := new(sim.Kernel), &s.Model.Machine
	net := s.newNetwork(k)
	env := &workload.Env{
		Runtime: exec.NewRuntime(k, machine.Node), Machine: machine, Seed: uint64(s.Model.Seed), Warnings: s.Warnings.Clone(),
		Network: net, WithLoopback: network.WithLoopback(net, k, machine.Loopback),
	}
	run := s.Workload.Start(env)
	done := func() float64 { return min(max(run.Progress(), 0), 1) }
	poll := func() error {
		if err := ctx.Err(); err != nil {
			text := fmt.Sprintf("interrupted at %s of simulated time", k.Now())
			if percent := int(100 * done()); percent > 0 {
				text += fmt.Sprintf(", about %d%% of the way", percent)
			}
			return &stopped{text, err}
		}
		if watch != nil {
			watch(k.Now(), done())
		}
		return nil
	}
	k.Fail(poll())
	if err := k.Run(poll); errors.Is(err, sim.ErrHorizon) {
		return nil, s.Model.At("workload").Errorf("%v, after %s", err, k.Now()).Hint("check the units of sizes, speeds and work")
	} else if err != nil {
		return nil, err
	}
	if err := net.Deadlock(); err != nil {
		return nil, err
	}
	outcome, err := run.Finish()
	if err != nil {
		return nil, err
	}
	return &Report{outcome, slices.Max(outcome.Ends), k.Events(), net.Hops(), env.Warnings}, nil
}

func (s *Simulation) newNetwork(k *sim.Kernel) network.Network {
	ends := network.NewInterfaces(k, s.Fabric, uint64(s.Model.Seed))
	if s.Model.Network == model.ByteLevel {
		return bytelevel.New(ends)
	}
	return packet.New(ends)
}

// stopped says how far a run got before its context ended.
type stopped struct {
	text  string
	cause error
}

func (s *stopped) Error() string { return s.text }
func (s *stopped) Unwrap() error { return s.cause }
