package simulation

import (
	"context"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/bytelevel"
	"github.com/cutthrough-sim/cutthrough/internal/network/flow"
	"github.com/cutthrough-sim/cutthrough/internal/network/packet"
	"github.com/cutthrough-sim/cutthrough/internal/routing"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/timeline"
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
	if s.Model.Network != model.FlowLevel {
		if m.Switch.FlowControl != model.StopGo {
			ignore("it is for flow_control: stop-go", "switch.stop_at", "switch.go_at")
		}
		ignore("here only cables limit traffic, so the result may be too low; the flow level honours it", "switch.bandwidth")
		if grid, ok := m.Topology.Spec.(*model.Grid); ok && grid.Direct {
			ignore("here a host sends and receives at one link's speed, not on all its links at once as at the flow level", "topology.direct")
		}
		return nil
	}
	ignore("the flow level has no buffers, and nothing in it blocks",
		"switch.buffer", "switch.flow_control", "switch.stop_at", "switch.go_at", "switch.virtual_channels", "switch.gap", "nic.memory")
	ignore("the flow level loses no packet", "switch.reset_after", "nic.reliable", "faults", "mapper")
	if m.Mapper != nil {
		m.Routing = routing.UpDown
	}
	m.Switch.FlowControl, m.Switch.VirtualChannels, m.Switch.ResetAfter = model.Credit, 0, 0
	m.NIC.Memory, m.NIC.Reliable, m.Faults, m.Mapper = 0, nil, model.Faults{}, nil
	return nil
}

// newLevel returns the model's level for a fabric, with its tallies and what completes them if it is recorded.
func (s *Simulation) newLevel(k *sim.Kernel, f *network.Fabric, r *timeline.Recorder) (_ network.Level, tallies *network.Tallies, finish func()) {
	seed := uint64(s.Model.Seed)
	if s.Model.Network == model.FlowLevel {
		courier := network.NewCourier(k, f, r)
		return flow.New(k, f, courier, seed), courier.Tallies, courier.Tallies.Rank
	}
	ends := network.NewInterfaces(k, f, seed, r)
	if r != nil {
		tallies = &ends.Blame.Tallies
	}
	if s.Model.Network == model.ByteLevel {
		return bytelevel.New(ends), tallies, ends.Blame.Finish
	}
	return packet.New(ends), tallies, ends.Blame.Finish
}
