package simulation

import (
	"context"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/loggp"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/bytelevel"
	"github.com/cutthrough-sim/cutthrough/internal/network/flow"
	"github.com/cutthrough-sim/cutthrough/internal/network/packet"
	"github.com/cutthrough-sim/cutthrough/internal/routing"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
)

// setAsideUnhonoured names the settings that have no effect at the model's level, and removes those that other
// layers would act on.
func (s *Simulation) setAsideUnhonoured(context.Context) error {
	m := &s.Model.Machine
	ignore := func(why string, paths ...string) {
		for _, path := range paths {
			if keys := strings.Split(path, "."); m.Has(keys...) {
				s.Warnings.Ignore(m.At(keys...), path, why)
			}
		}
	}
	if m.Has("mapper") && m.Mapper == nil {
		ignore("the routing is "+m.Routing, "mapper")
	}
	if m.MPI.AsyncBelow != 0 && m.MPI.Rendezvous != model.SimGrid {
		ignore("it is for rendezvous: simgrid", "mpi.async_below")
	}
	if m.Has("topology") && s.Model.Network != model.LogGPLevel {
		ignore("it is for the loggp level", "loggp")
	} else if !m.Has("topology") && s.Model.Network != model.LogGPLevel {
		s.Warnings.Addf("%s: with no topology, a star stands in: its links have 1 / G and half of L, and MPI has o and S; g and O have no part in it", m.At("loggp"))
	}
	if s.MovesPackets() {
		if m.Switch.FlowControl != model.StopGo {
			ignore("it is for flow_control: stop-go", "switch.stop_at", "switch.go_at")
		}
		ignore("here only cables limit traffic, so the result may be too low; the flow level honours it", "switch.bandwidth")
		if grid, ok := m.Topology.Spec.(*model.Grid); ok && grid.Direct {
			ignore("here a host sends and receives at one link's speed, not on all its links at once as at the flow level", "topology.direct")
		}
		return nil
	}
	level := "the " + s.Model.Network + " level"
	ignore(level+" has no buffers, and nothing in it blocks",
		"switch.buffer", "switch.flow_control", "switch.stop_at", "switch.go_at", "switch.virtual_channels", "switch.gap", "nic.memory")
	ignore(level+" loses no packet", "switch.reset_after", "nic.reliable", "faults", "mapper")
	if s.Model.Network == model.LogGPLevel {
		ignore("at the loggp level messages compete only at their ends", "switch.bandwidth", "nic.stripe")
		ignore("the loggp level has one set of costs for all messages, which it takes from the smallest", "mpi.between_hosts", "mpi.within_host", "mpi.beside_compute")
	}
	if m.Mapper != nil {
		m.Routing = routing.UpDown
	}
	m.Switch.FlowControl, m.Switch.VirtualChannels, m.Switch.ResetAfter = model.Credit, 0, 0
	m.NIC.Memory, m.NIC.Reliable, m.Faults, m.Mapper = 0, nil, model.Faults{}, nil
	return nil
}

func (s *Simulation) MovesPackets() bool {
	return s.Model.Network == model.PacketLevel || s.Model.Network == model.ByteLevel
}

// newLevel returns the model's level for a fabric, and the runtime beside it. If the report has a recorder, it gets the
// level's tallies.
func (s *Simulation) newLevel(k *sim.Kernel, f *network.Fabric, report *Report) (level network.Level, _ *exec.Runtime) {
	m, r := &s.Model.Machine, report.Recorder
	if s.MovesPackets() {
		ends := network.NewInterfaces(k, f, m.Seed, r)
		if r != nil {
			report.Blame, report.finishTallies = &ends.Blame.Tallies, ends.Blame.Finish
		}
		if s.Model.Network == model.ByteLevel {
			level = bytelevel.New(ends)
		} else {
			level = packet.New(ends)
		}
		return level, exec.NewRuntime(k, m, s.nodes, r)
	}
	courier := network.NewCourier(k, f, r)
	report.Blame, report.finishTallies = courier.Tallies, courier.Tallies.Rank
	if s.Model.Network == model.FlowLevel {
		level = flow.New(k, f, courier, m.Seed)
		return level, exec.NewRuntime(k, m, s.nodes, r)
	}
	runtime := exec.NewRuntime(k, m, s.nodes, r)
	return loggp.New(runtime, f, courier, s.far, s.near), runtime
}
