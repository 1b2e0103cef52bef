package findings

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/explain"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// collision names the trunk that carries most beyond the mean of those parallel to it.
func (f *finder) collision() *suspect {
	const busyAbove, unevenAbove, severalHosts = 0.25, 1.8, 1.5
	g := f.Fabric
	if !f.Used.Has(usage.Trunks) || routing.Adapts(g.Routing) || f.simulation.Level.Offers(usage.LogGPLevel) || !f.simulation.CanRoute(routing.Adaptive) {
		return nil
	}
	var port int32
	var ofOneHost int64
	for i, carried := range f.Meter {
		if g.IsScaleUp(g.Owner[i]) {
			continue // Its routes are not the routing's to choose.
		}
		if !g.IsTrunk(int32(i)) {
			ofOneHost = max(ofOneHost, carried.Bytes)
		} else if !g.IsTrunk(port) || carried.Bytes > f.Meter[port].Bytes {
			port = int32(i)
		}
	}
	if f.Busy(port) < busyAbove*f.Time.Seconds() {
		return nil
	}
	parallel, isEquivalent := g.Parallel(port)
	var mean float64
	for _, other := range parallel {
		mean += float64(f.Meter[other].Bytes) / float64(len(parallel))
	}
	carried := float64(f.Meter[port].Bytes)
	if carried < unevenAbove*mean {
		return nil
	}
	idlest := slices.MinFunc(parallel, func(a, b int32) int { return cmp.Compare(f.Meter[a].Bytes, f.Meter[b].Bytes) })
	s := f.suspect(workload.RouteCollision, g.PortName(port), "routes collide at %s: it carries %s, while %s beside it carries %s",
		explain.Label(g.PortName(port), g.FarName(port)), units.Format(carried, "B"), g.PortName(idlest), units.Format(float64(f.Meter[idlest].Bytes), "B"))
	s.Remedy, s.Set = "adaptive routing", []string{"machine.routing=" + routing.Adaptive}
	f.estimate(s, f.Busy(port)*(1-max(mean, float64(ofOneHost))/carried))
	// One host's traffic alone collides with nothing, and only in a tree can any parallel link take a route's place.
	s.needsProof = s.needsProof || carried < severalHosts*float64(ofOneHost) || !isEquivalent
	return s
}
