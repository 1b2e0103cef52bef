package simulation

import (
	"cmp"
	"context"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/routing"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/topology"
	"github.com/cutthrough-sim/cutthrough/internal/units"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
	"github.com/cutthrough-sim/cutthrough/internal/workload/jobs"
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
		s.far, s.near = given.Over(derived), logGPInHost(m, given)
	}
	m.MPI.EagerLimit = s.far.EagerLimit
	_, areJobs := s.Workload.(*jobs.Spec)
	s.isPlain = !areJobs && s.near == nil && m.Noise == nil && m.Nodes == nil && m.Node.Spread+m.Node.Variation == 0 &&
		!m.Node.Varies() // The lean engine keeps no busy times.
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
	addSmallest(&p, m.MPI.BetweenHosts)
	if bus := m.NIC.Bus; bus != nil {
		onBus := 1/float64(bus.Bandwidth) + bus.Setup.Seconds()/float64(f.MTU)
		if bus.Send == model.PIO || bus.Receive == model.PIO {
			onBus = max(onBus, 1/float64(cmp.Or(bus.PIOBandwidth, bus.Bandwidth)))
		}
		p.Latency, p.ByteGap = p.Latency+2*bus.Setup, max(p.ByteGap, units.ByteCost(onBus))
	}
	return p, err
}

// logGPInHost returns the values for messages inside a host, which pass neither stack nor interface.
func logGPInHost(m *model.Machine, given *model.LogGP) *model.LogGP {
	p := &model.LogGP{Latency: m.Loopback.Latency, Overhead: (m.MPI.SendOverhead + m.MPI.ReceiveOverhead) / 2}
	p.ByteGap = max(costOfByte(m.Loopback.Bandwidth), costOfByte(m.Node.MemoryBandwidth))
	if addSmallest(p, m.MPI.WithinHost); given.Has("o") {
		p.Overhead = given.Overhead
	}
	return p
}

func addSmallest(p *model.LogGP, pieces model.Pieces) {
	if small := pieces.For(0); small != nil {
		p.Latency, p.Overhead = p.Latency+small.Latency, p.Overhead+(small.Send+small.Receive)/2
	}
}

// costOfByte takes a bandwidth of 0 as unlimited.
func costOfByte(b units.Bandwidth) units.ByteCost {
	return units.ByteCost(workload.Ratio(1, float64(b)))
}

// meanRoute returns the mean latency between the workload's hosts, and the mean time for a byte on the slowest link.
func (s *Simulation) meanRoute() (latency sim.Time, secondsAByte float64, err error) {
	f, seconds := s.Fabric, 0.0
	routeOf, kinds := f.NewPathFinder(), map[topology.Link]bool{}
	for _, header := range samplePairs(s.groups()) {
		header.Src, header.Dst = f.CabledEnd(header.Src), f.CabledEnd(header.Dst)
		route, err := routeOf(header)
		if err != nil {
			return 0, 0, err
		}
		total, slowest := f.Link[header.Src].Latency, f.Link[header.Src].Bandwidth
		for _, hop := range route {
			total, slowest = total+f.Switch.Latency+f.Link[hop.Port].Latency, min(slowest, f.Link[hop.Port].Bandwidth)
		}
		seconds, secondsAByte = seconds+total.Seconds()/routesSampled, secondsAByte+1/float64(slowest)/routesSampled
		kinds[topology.Link{Latency: total, Bandwidth: slowest}] = true
		if f.Places == nil {
			continue
		}
		// A zone's link has no direction: it is shared if the way back, where there is one, takes it too.
		back, _ := routeOf(routing.Header{Src: header.Dst, Dst: header.Src})
		if slices.ContainsFunc(route, func(hop routing.Hop) bool { return slices.Contains(back, hop) }) {
			s.ignoreSharing(s.Model.Machine.Topology.Pos)
		}
	}
	s.RoutesDiffer = len(kinds) > 1
	return sim.FromSeconds(seconds), secondsAByte, nil
}

// groups returns those of the workload, or else all hosts as one.
func (s *Simulation) groups() [][]int32 {
	if grouped, ok := s.Workload.(workload.Grouped); ok {
		return grouped.Groups()
	}
	return [][]int32{s.Fabric.Hosts}
}

func distinctHosts(group []int32) []int32 {
	hosts := slices.Clone(group)
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// samplePairs draws pairs of different hosts of one group, or none if no group has two.
func samplePairs(groups [][]int32) (pairs []routing.Header) {
	var sets [][]int32
	var ends []int
	members, dice := 0, sim.NewRandom(0, "sampled routes")
	for _, group := range groups {
		if hosts := distinctHosts(group); len(hosts) > 1 {
			members += len(hosts)
			sets, ends = append(sets, hosts), append(ends, members)
		}
	}
	for members > 0 && len(pairs) < routesSampled {
		member := dice.Below(members)
		set, _ := slices.BinarySearch(ends, member+1)
		hosts := sets[set]
		from := member - ends[set] + len(hosts)
		to := (from + 1 + dice.Below(len(hosts)-1)) % len(hosts)
		pairs = append(pairs, routing.Header{Src: hosts[from], Dst: hosts[to], Dice: sim.Random(dice.Uint64())})
	}
	return pairs
}
