package simulation

import (
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// AdviceIfSlow says what would shorten a run that takes too long. A coarser level is not always a faster one.
func (s *Simulation) AdviceIfSlow() string {
	var tries []string
	m := &s.Model.Machine
	// The pieces in which a bus moves a message cost the same at every level.
	networkMatters := s.Hosts() > 1 && m.NIC.Bus == nil
	sharesNICs := s.Demand.Ranks > s.Hosts()
	if s.Model.Sampling == model.SamplingOff {
		tries = append(tries, "--set sampling=auto")
	}
	if s.Model.Solver == model.Exact {
		tries = append(tries, "--set solver=auto")
	}
	if s.Model.Collectives == model.Expanded {
		tries = append(tries, "--set collectives=auto")
	}
	if m.MPI.Expansion == model.Auto && s.Demand.Ranks >= 2048 {
		tries = append(tries, "--set collectives=steady for a rough estimate of a large alltoall")
	}
	if s.Level.EventsPerByte > 0 {
		tries = append(tries, "--network "+model.PacketLevel)
	}
	// The flow level shares a link out anew whenever one of its messages begins or ends, and many ranks bring many of those.
	if networkMatters && s.MovesPackets() && m.NIC.MTU > 0 && !sharesNICs {
		tries = append(tries, "--network "+model.FlowLevel+" if the messages are many packets long")
	}
	// Under LogGOPSim's rules, each message wakes every core that waits for the NIC.
	if networkMatters && !s.Level.Offers(usage.LogGPLevel) && !(sharesNICs && s.givesLogGOPS()) {
		tries = append(tries, "--network "+model.LogGPLevel)
	}
	return "try " + strings.Join(append(tries, "a smaller or shorter workload"), ", or ")
}
