package simulation

import (
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// Outline is Describe with the network's size and without the seed, for a reader who has no other account of the model.
func (s *Simulation) Outline() []Part {
	f := s.Fabric
	switches, cables := f.Parts()
	network := fmt.Sprintf("a %s network of %s, %s and %s", f.Kind, units.Count(len(f.Hosts), "host"), units.Count(switches, "switch"), units.Count(cables, "cable"))
	if f.HasZones() {
		network = fmt.Sprintf("a network of %s and %s, in zones", units.Count(len(f.Hosts), "host"), units.Count(cables, "link"))
	}
	parts := slices.DeleteFunc(s.Describe(), func(p Part) bool { return p.Name == "simulation" })
	return append([]Part{{"level", s.Model.Network}, {"network", network}}, parts...)
}
