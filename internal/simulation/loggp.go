package simulation

import (
	"cmp"
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/routing"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

// routesSampled is how many pairs of hosts stand for all.
const routesSampled = 1024

// deriveLogGP fills in the values that the model leaves out, so that a message alone takes about as long as at the
// other levels.
func (s *Simulation) deriveLogGP(context.Context) error {
	m := &s.Model.Machine
	if s.Model.Network != model.LogGPLevel {
		return nil
	}
	given := cmp.Or(m.LogGP, new(model.LogGP))
	if s.far = given; m.Has("topology") {
		derived, err := s.logGPOfFabric()
		if err != nil {
			return err
		}
		s.far = given.Over(derived)
		s.near = &model.LogGP{Latency: m.Loopback.Latency, Overhead: s.far.Overhead}
		if m.Loopback.Bandwidth != 0 {
			s.near.ByteGap = units.ByteCost(1 / m.Loopback.Bandwidth)
		}
	}
	m.MPI.EagerLimit = s.far.EagerLimit
	return nil
}

func (s *Simulation) logGPOfFabric() (model.LogGP, error) {
	m, f := &s.Model.Machine, s.Fabric
	latency, secondsAByte, err := s.meanRoute()
	headers := sim.FromSeconds(float64(f.Header+int64(m.MPI.Envelope+f.Stack.Header)) * secondsAByte)
	p := model.LogGP{
		Latency: f.Startup + latency + headers, Gap: f.Startup + headers, EagerLimit: m.MPI.EagerLimit,
		Overhead:     (m.MPI.SendOverhead+m.MPI.ReceiveOverhead+f.Stack.Send+f.Stack.Receive)/2 + f.Stack.PerPacket,
		ByteOverhead: f.Stack.PerByte + units.ByteCost(f.Stack.PerPacket.Seconds()/float64(f.MTU)),
		ByteGap:      units.ByteCost(secondsAByte + (f.Startup+headers).Seconds()/float64(f.MTU)),
	}
	if small := m.MPI.BetweenHosts.For(0); small != nil {
		p.Latency, p.Overhead = p.Latency+small.Latency, p.Overhead+(small.Send+small.Receive)/2
	}
	if bus := m.NIC.Bus; bus != nil {
		onBus := 1/float64(bus.Bandwidth) + bus.Setup.Seconds()/float64(f.MTU)
		if bus.Send == model.PIO || bus.Receive == model.PIO {
			onBus = max(onBus, 1/float64(cmp.Or(bus.PIOBandwidth, bus.Bandwidth)))
		}
		p.Latency, p.ByteGap = p.Latency+2*bus.Setup, max(p.ByteGap, units.ByteCost(onBus))
	}
	return p, err
}

// meanRoute returns the mean latency between the workload's hosts, and the mean time for a byte on the slowest link.
func (s *Simulation) meanRoute() (latency sim.Time, secondsAByte float64, err error) {
	f, dice := s.Fabric, sim.NewRandom(0, "sampled routes")
	hosts := f.Hosts[:min(max(s.Hosts(), 2), len(f.Hosts))]
	if len(hosts) == 1 {
		return 0, 0, nil
	}
	routeOf, seconds := f.NewPathFinder(), 0.0
	for range routesSampled {
		from := dice.Below(len(hosts))
		src, dst := hosts[from], hosts[(from+1+dice.Below(len(hosts)-1))%len(hosts)]
		route, err := routeOf(routing.Header{Src: src, Dst: dst, Dice: sim.Random(dice.Uint64())})
		if err != nil {
			return 0, 0, err
		}
		slowest := f.Link[src].Bandwidth
		total := f.Link[src].Latency
		for _, hop := range route {
			total, slowest = total+f.Switch.Latency+f.Link[hop.Port].Latency, min(slowest, f.Link[hop.Port].Bandwidth)
		}
		seconds, secondsAByte = seconds+total.Seconds()/routesSampled, secondsAByte+1/float64(slowest)/routesSampled
	}
	return sim.FromSeconds(seconds), secondsAByte, nil
}
