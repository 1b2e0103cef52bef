package mapper

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/host/sched"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/network"
	"github.com/cutthrough-sim/cutthrough/internal/network/fabric"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
)

// Stats adds up the work of all mappers.
type Stats struct {
	Explorations, Probes int64
	// Remaps holds the time at which each new map was adopted.
	Remaps    []sim.Time
	Takeovers []Takeover
}

// A Service is a network's mappers, and the routes that they have handed out.
type Service struct {
	Stats Stats

	runtime *sched.Runtime
	network network.Network
	fabric  *fabric.Fabric
	spec    *model.Mapper
	// first is the host of the mapper that made the first map, which never stands down.
	first   int32
	mappers []*mapper
	// held is the plan from which each host has its routes, and installed holds the routes that were sent in this run.
	held      []*plan
	installed map[[2]int32][]routing.Hop
	standby

	waking              sim.Kind
	isAsleep, isWaiting bool
	// pending counts the mappers' packets and timers. lastTraffic is when a program last sent a packet.
	pending     int
	lastTraffic sim.Time
}

func newService(runtime *sched.Runtime, net network.Network, f *fabric.Fabric, spec *model.Mapper, first int32) *Service {
	return &Service{
		runtime: runtime, network: net, fabric: f, spec: spec, first: first,
		held: make([]*plan, f.Ends), installed: map[[2]int32][]routing.Hop{}, standby: standby{heard: make([]sim.Time, f.Ends)},
	}
}

// addMapper starts a mapper from the plan that its host holds.
func (s *Service) addMapper(home int32) *mapper {
	m := &mapper{Service: s, home: home, takeover: unlisted, current: s.held[home], outdated: make([]bool, s.fabric.Ends)}
	if m.current != nil && m.current.Home == home {
		m.fitting = m.current.Map
	}
	s.mappers = append(s.mappers, m)
	return m
}

// Monitor keeps exploring for as long as anything else happens in a run. Only an outage can cut a mapper off, so
// without one no host stands by to take over.
func Monitor(runtime *sched.Runtime, net network.Network, f *fabric.Fabric, spec *model.Mapper, start *Start) *Service {
	s := newService(runtime, net, f, spec, start.Map.Home)
	s.held = slices.Repeat([]*plan{start.plan}, int(f.Ends))
	s.isStandingBy, s.takeoverAfter = f.HasOutages(), start.TakeoverAfter
	s.waking = runtime.OnAct(func(_, _ int32) { s.wake() })
	s.addMapper(s.first).pause()
	s.setAlarm()
	return s
}

// Reroute returns the route that a host was last sent, if any.
func (s *Service) Reroute(src, dst int32) []routing.Hop {
	s.lastTraffic = s.runtime.Now()
	if s.isAsleep {
		s.resume()
	}
	return s.installed[[2]int32{src, dst}]
}

// wake starts the explorations and takeovers that are due.
func (s *Service) wake() {
	if s.isAsleep = !s.runtime.IsBusy(); s.isAsleep {
		return
	}
	if s.isWaiting = s.mustWait(); s.isWaiting {
		return
	}
	for _, m := range s.mappers {
		if m.due <= s.runtime.Now() {
			m.explore()
		}
	}
	s.takeOver()
}

// resume restarts all timers, when a run that seemed to be over goes on.
func (s *Service) resume() {
	s.isAsleep = false
	for _, m := range s.mappers {
		if m.due != sim.Never {
			m.pause()
		}
	}
	for host := range s.heard {
		s.heard[host] = s.runtime.Now()
	}
	s.setAlarm()
}

// mustWait reports whether the mappers' own work may be all that keeps the run going. No exploration starts until that
// work is done, or else two mappers would keep each other exploring for ever.
func (s *Service) mustWait() bool {
	return s.isStandingBy && s.pending > 0 && s.runtime.Now()-s.lastTraffic > s.spec.Pause
}

// finishPending counts off a packet or a timer. After the last, it lets the network drain and then looks again at what is due.
func (s *Service) finishPending() {
	s.pending--
	if s.pending == 0 && s.isWaiting {
		s.runtime.AtDaemon(s.runtime.Now()+s.spec.Timeout, s.waking)
	}
}
