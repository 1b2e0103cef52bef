package simulation

import (
	"context"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/exec"
	"github.com/cutthrough-sim/cutthrough/internal/loggp"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/bytelevel"
	"github.com/cutthrough-sim/cutthrough/internal/network/flow"
	"github.com/cutthrough-sim/cutthrough/internal/network/packet"
	"github.com/cutthrough-sim/cutthrough/internal/routing"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/jobs"
)

// setAsideUnhonoured names the settings that have no effect at the model's level, and removes those that other
// layers would act on.
func (s *Simulation) setAsideUnhonoured(context.Context) error {
	m := &s.Model.Machine
	ignore := func(why string, paths ...string) {
		for _, path := range paths {
			if keys := strings.Split(path, "."); m.Has(keys...) && !slices.Contains(s.Warnings.Ignored, path) {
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
	} else if s.Model.Network != model.LogGPLevel {
		s.WarnOfStandIn(s.Warnings)
	} else if !m.Has("topology") {
		ignore("with no topology, machine.loggp gives all the costs of a message",
			"link.bandwidth", "link.latency", "link.length", "host_link", "links", "switch.latency", "routing", "myrinet", "stack", "loopback",
			"nic.startup", "nic.header", "nic.mtu", "nic.bus",
			"mpi.send_overhead", "mpi.receive_overhead", "mpi.envelope", "mpi.eager_limit", "mpi.between_hosts", "mpi.within_host")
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
		ignore("at the loggp level messages compete only at their ends", "switch.bandwidth", "nic.stripe", "nic.rotate", "sharing", "mpi.beside_compute", "mpi.burst")
		ignore("at the loggp level a message never waits for its receive before it travels", "mpi.rendezvous", "mpi.async_below", "mpi.send_buffer")
		ignore("the loggp level has one latency and one overhead for all sizes, which it takes from the smallest", "mpi.between_hosts", "mpi.within_host")
		ignore("the loggp level follows no bytes through the network, so these parts draw their busy power throughout", "switch.idle_power", "link.idle_power")
		m.Switch.IdlePower, m.Link.IdlePower = nil, nil
	}
	if m.Mapper != nil {
		m.Routing = routing.UpDown
	}
	m.Switch.FlowControl, m.Switch.VirtualChannels, m.Switch.ResetAfter = model.Credit, 0, 0
	m.NIC.Memory, m.NIC.Reliable, m.Faults, m.Mapper = 0, nil, model.Faults{}, nil
	return nil
}

// WarnOfStandIn is for a run at another level than loggp.
func (s *Simulation) WarnOfStandIn(warnings *diag.Warnings) {
	if m := &s.Model.Machine; !m.Has("topology") {
		warnings.Addf("%s: with no topology, a star stands in: its links have 1 / G and half of L, and MPI has o and S; g and O have no part in it", m.At("loggp"))
	}
}

func (s *Simulation) ignoreSharing(at diag.Pos) {
	if setting := "sharing of links"; !slices.Contains(s.Warnings.Ignored, setting) {
		s.Warnings.Ignore(at, setting, "only at the flow level is a cable anything but full duplex")
	}
}

// warnOfSharedHosts says if the messages between ranks on one host are not priced as a user would expect.
func (s *Simulation) warnOfSharedHosts(context.Context) error {
	m, isLogGP := &s.Model.Machine, s.Model.Network == model.LogGPLevel
	_, isMPI := s.Workload.(workload.MPI)
	_, areJobs := s.Workload.(*jobs.Spec)
	switch {
	case !isMPI && !areJobs, !slices.ContainsFunc(s.groups(), func(group []int32) bool { return len(distinctHosts(group)) < len(group) }):
	case isLogGP && !m.Has("topology"):
		if m.Node.MemoryBandwidth != 0 {
			s.Warnings.Ignore(m.At("node", "memory_bandwidth"), "node.memory_bandwidth", "with no topology it limits only computing, and messages inside a host cost what others do")
		}
	case m.Loopback.Bandwidth == 0 && m.Node.MemoryBandwidth == 0 && (isLogGP || len(m.MPI.WithinHost) == 0):
		s.Warnings.Addf("bytes between ranks on one host take no time, since the machine has no loopback.bandwidth or node.memory_bandwidth: " +
			"try --set 'machine.loopback={bandwidth: 10 GB/s, latency: 200 ns}'")
	}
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
		if ends.Meter = report.meter; r != nil {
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
	report.Blame, report.finishTallies, courier.Meter = courier.Tallies, courier.Tallies.Rank, report.meter
	if s.Model.Network == model.FlowLevel {
		level = flow.New(k, f, courier, m.Seed)
		return level, exec.NewRuntime(k, m, s.nodes, r)
	}
	runtime := exec.NewRuntime(k, m, s.nodes, r)
	return loggp.New(runtime, f, courier, s.far, s.near, costOfByte(m.Node.MemoryBandwidth)), runtime
}
