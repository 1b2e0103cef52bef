package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// NamedEnd returns the end of a port's cable by which the model names it, or else the lower.
func (s *Simulation) NamedEnd(port int32) int32 {
	f, m := s.Fabric, &s.Model.Machine
	var names []config.Text
	for _, entry := range m.Links {
		names = append(names, entry.Key)
	}
	for _, outage := range m.Faults.Outages {
		if outage.Has("link") {
			names = append(names, outage.Link)
		}
	}
	for _, name := range slices.Backward(names) {
		ports, _ := f.FindCables(name) // It fails only for a cable that has been removed.
		for _, end := range []int32{port, f.Peer[port]} {
			if slices.Contains(ports, end) {
				return end
			}
		}
	}
	if f.HasZones() {
		return port
	}
	return min(port, f.Peer[port])
}

// CableSetting returns the setting that gives one key of a port's cable a value.
func (s *Simulation) CableSetting(port int32, key, value string) string {
	f, entries := s.Fabric, s.Model.Machine.Links
	name, other := f.PortName(port), f.PortName(f.Peer[port])
	// Of the entries for one cable the last wins, and a new one comes last.
	for _, entry := range slices.Backward(entries) {
		ports, _ := f.FindCables(entry.Key)
		if !slices.Contains(ports, port) && !slices.Contains(ports, f.Peer[port]) {
			continue
		}
		if len(ports) == 1 {
			name = entry.Key.Value
		} else if s.Model.Resolved.Get("machine", "links", name) != nil {
			name = other
		}
		break
	}
	return fmt.Sprintf("machine.links.%s.%s=%s", config.Step(name), key, value)
}

// CanRoute reports whether another routing algorithm suits the topology and would change the routes. Tables have their
// routes written in, one switch offers no choice, and only the mapper goes round faults.
func (s *Simulation) CanRoute(algorithm string) bool {
	f := s.Fabric
	_, isPrerouted := s.Workload.(workload.Prerouted)
	_, unsuited := routing.Choose(f.Graph, algorithm, s.Model.At())
	return !isPrerouted && f.ScaleOut().Switches() > 1 && f.Routing != routing.Mapper && algorithm != f.Routing && unsuited == nil
}

// TryWith is RunWith for a remedy, which must not bring routes that can deadlock. It gives no result unless the run ends well.
func (s *Simulation) TryWith(ctx context.Context, settings []string) (*Result, error) {
	changed, err := s.With(ctx, settings)
	if err != nil {
		return nil, err
	}
	if changed.Fabric.Routing != s.Fabric.Routing && changed.Prove().Cycle != nil {
		return nil, errors.New("the new routes can deadlock")
	}
	result, err := changed.Run(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	return result, nil
}
