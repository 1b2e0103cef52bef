package simulation

import (
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network/nic"
)

// chooseApproximations tells MPI whether collectives may run as steady flows, and names the choices that the level cannot follow.
func (s *Simulation) chooseApproximations(context.Context) error {
	if s.Model.Solver == model.Exact && !s.Level.Offers(usage.Flows) {
		s.Warnings.Ignore(s.Model.At("solver"), "solver", usage.Flows.Lack())
	}
	rules := &s.Model.Machine.MPI
	rules.Expansion = s.Model.Collectives
	if why := s.whyExpanded(); why != "" {
		if rules.Expansion == model.Steady {
			s.Warnings.Ignore(s.Model.At("collectives"), "collectives", why)
		}
		rules.Expansion = model.Expanded
	}
	return nil
}

// whyExpanded returns what keeps many rounds from behaving as one long round does, or "".
func (s *Simulation) whyExpanded() string {
	switch m := &s.Model.Machine; {
	case !s.Level.Offers(usage.Flows):
		return "only the flow level has steady flows"
	case m.Noise != nil:
		return "noise delays single rounds, which a steady flow would average out"
	case m.MPI.SendBuffer != nil || m.MPI.Burst != nil:
		return "mpi.send_buffer and mpi.burst act on single messages"
	case nic.IsNeeded(m):
		return "a bus or a protocol stack acts on single packets"
	}
	return ""
}
