package simulation

import (
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// setAsideUnhonoured removes the settings that have no effect at the model's level, but that other layers would act on.
func (s *Simulation) setAsideUnhonoured(context.Context) error {
	m := &s.Model.Machine
	if !s.Level.Offers(usage.LogGPLevel) {
		s.WarnOfStandIn(s.Warnings)
	}
	if beside := m.MPI.BesideCompute; beside != nil && beside.Slowdown < 1 {
		s.Warnings.Ignore(beside.At("slowdown"), "mpi.beside_compute.slowdown", "a value under 1 would move messages faster than their links")
		beside.Slowdown = 1
	}
	if s.MovesPackets() {
		return nil
	}
	if s.FollowsLogGOPS() {
		for _, part := range []string{"switch", "link"} {
			if m.Has(part, "idle_power") {
				s.Warnings.Ignore(m.At(part, "idle_power"), part+".idle_power", "LogGOPSim's rules follow no bytes through the network, so these parts draw their busy power throughout")
			}
		}
		m.Switch.IdlePower, m.Link.IdlePower = nil, nil
	}
	if m.Mapper != nil {
		m.Routing = routing.UpDown
	}
	m.Switch.FlowControl, m.Switch.VirtualChannels, m.Switch.ResetAfter, m.Switch.Gap = model.Credit, 0, 0, 0
	m.NIC.Memory, m.NIC.Reliable, m.Faults, m.Mapper = 0, nil, model.Faults{}, nil
	return nil
}

// WarnOfStandIn is for a run at another level than loggp.
func (s *Simulation) WarnOfStandIn(warnings *diag.Warnings) {
	if m := &s.Model.Machine; !m.Has("topology") {
		warnings.Addf("%s: with no topology, a star stands in: its links have 1 / G and half of L, and MPI has o and S; g and O have no part in it", m.At("loggp"))
	}
}

// warnOfHugePackets is for a machine without an MTU, whose messages are one packet each, as Myrinet's were.
func (s *Simulation) warnOfHugePackets(report *Result, env *workload.Env) {
	const largestOfRealNetworks = 1 << 20
	if s.MovesPackets() && s.Model.Machine.NIC.MTU == 0 && env.LargestMessage > largestOfRealNetworks && env.Usage.Has(usage.Contention) {
		report.Warnings.Addf("the machine has no nic.mtu, so a message of %s is one packet, which others wait for whole; InfiniBand's MTU is 4 KiB",
			units.Bytes(env.LargestMessage))
	}
}
