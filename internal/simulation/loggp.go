package simulation

import (
	"cmp"
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/level/loggp"
)

// FollowsLogGOPS reports whether LogGOPSim's rules give all the costs of a message between hosts. They do at the loggp
// level, if the machine has no topology or states all four values of LogGP.
func (s *Simulation) FollowsLogGOPS() bool {
	return s.Level.Offers(usage.LogGPLevel) && s.givesLogGOPS()
}

func (s *Simulation) givesLogGOPS() bool {
	m := &s.Model.Machine
	statesAll := m.Has("loggp", "L") && m.Has("loggp", "o") && m.Has("loggp", "g") && m.Has("loggp", "G")
	return statesAll || !m.Has("topology")
}

// applyLogGP gives MPI the values that a model states for the loggp level.
func (s *Simulation) applyLogGP(context.Context) error {
	m := &s.Model.Machine
	if !s.Level.Offers(usage.LogGPLevel) || m.LogGP == nil {
		return nil
	}
	if m.LogGP.Has("o") {
		m.MPI.SendOverhead, m.MPI.ReceiveOverhead = m.LogGP.Overhead, m.LogGP.Overhead
	}
	m.MPI.EagerLimit = cmp.Or(m.LogGP.EagerLimit, m.MPI.EagerLimit)
	if !s.FollowsLogGOPS() {
		return nil
	}
	m.LogGP.EagerLimit = m.MPI.EagerLimit
	if m.Has("topology") {
		s.inHost = &model.LogGP{Latency: m.Loopback.Latency, Overhead: m.LogGP.Overhead}
	}
	return nil
}

func (s *Simulation) newLogGP(a *assembly) network.Network {
	m, endpoints := &s.Model.Machine, s.newMessageEndpoints(a)
	if s.FollowsLogGOPS() {
		return loggp.New(a.runtime, a.fabric, endpoints, m.LogGP, s.inHost)
	}
	return loggp.NewRouted(a.runtime, a.fabric, endpoints, m.LogGP, m.Seed)
}
