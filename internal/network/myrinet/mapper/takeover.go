package mapper

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
)

// A Takeover is a time for which another host than the first was the mapper of some hosts besides itself.
type Takeover struct {
	Host int32
	// Until is 0 if the host did not stand down.
	From, Until sim.Time
}

// unlisted is the takeover of a mapper that has no entry in the Stats.
const unlisted = -1

// standby is the state of the hosts that wait to take over.
//
// Hosts have a fixed order: the first mapper's host, and then the others as declared. A host starts a mapper when it has
// heard none on an earlier host for long enough. A mapper stands down when it hears one on an earlier host, or finds an
// earlier host. So the earliest host of each part of the network ends as that part's only mapper.
type standby struct {
	isStandingBy  bool
	takeoverAfter sim.Time
	// heard is when each host last had a packet from the mapper of an earlier host.
	heard []sim.Time
	// alarm is when the hosts' deadlines are next looked at.
	alarm sim.Time
}

// place returns how many hosts come before a host.
func (s *Service) place(host int32) int32 {
	switch {
	case host == s.first:
		return 0
	case host < s.first:
		return host + 1
	}
	return host
}

func (s *Service) precedes(a, b int32) bool { return s.place(a) < s.place(b) }

// mapperOn returns nil for a host that runs no mapper.
func (s *Service) mapperOn(host int32) *mapper {
	if i := slices.IndexFunc(s.mappers, func(m *mapper) bool { return m.home == host }); i >= 0 {
		return s.mappers[i]
	}
	return nil
}

// deadline returns when a host takes over, unless it hears a mapper first.
func (s *Service) deadline(host int32) sim.Time {
	if !s.isStandingBy || s.mapperOn(host) != nil {
		return sim.Never
	}
	return s.heard[host] + s.takeoverAfter + sim.Time(s.place(host)-1)*s.spec.TakeoverStep
}

// takeOver starts a mapper on each host whose deadline has come.
func (s *Service) takeOver() {
	for host := range s.fabric.Ends {
		if s.deadline(host) <= s.runtime.Now() {
			s.addMapper(host).explore()
		}
	}
	s.setAlarm()
}

func (s *Service) setAlarm() {
	now, next := s.runtime.Now(), sim.Never
	for host := range s.fabric.Ends {
		next = min(next, s.deadline(host))
	}
	// A deadline that has passed is met when the service next wakes, which it is about to do or waiting to do.
	if next > now && next != sim.Never && (s.alarm <= now || next < s.alarm) {
		s.alarm = next
		s.runtime.AtDaemon(next, s.waking)
	}
}

// heardBy notes that one of the mapper's probes has reached a host.
func (m *mapper) heardBy(host int32) {
	if m.precedes(m.home, host) {
		m.heard[host] = m.runtime.Now()
		if later := m.mapperOn(host); later != nil {
			later.standDown()
		}
	}
}

func (m *mapper) standDown() {
	m.hasStoodDown, m.heard[m.home] = true, m.runtime.Now()
	m.mappers = slices.DeleteFunc(m.mappers, func(other *mapper) bool { return other == m })
	if m.takeover != unlisted {
		m.Stats.Takeovers[m.takeover].Until = m.runtime.Now()
	}
	m.setAlarm()
}

// noteTakeover lists a mapper that has found itself the earliest of several hosts.
func (m *mapper) noteTakeover() {
	if m.home != m.first && m.takeover == unlisted {
		m.takeover = len(m.Stats.Takeovers)
		m.Stats.Takeovers = append(m.Stats.Takeovers, Takeover{Host: m.home, From: m.began})
	}
}
