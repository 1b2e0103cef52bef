package mpitrace

import (
	"fmt"
	"slices"
)

const mostRanks = 1 << 21

// A Header is what a recording says besides its events.
type Header struct {
	Ranks int `json:"ranks"`
	// Comms lists the world's ranks in each communicator, in order. The first is the world, and is empty.
	Comms [][]int32 `json:"comms"`
	Sites []Site    `json:"sites"`
	// Phases names some of the phases, by their numbers.
	Phases map[int]string `json:"phases,omitempty"`

	// Program is the name of the ranks' executable, without its folder. Users pass traces on, so a Header has no place for
	// a command line, and that of version 1 is never read.
	Program string `json:"program,omitempty"`
	Library string `json:"library,omitempty"`
	// Incomplete says why the events stop short of the program's end, if they do.
	Incomplete string `json:"incomplete,omitempty"`
	// LacksBlocked is set if the time that ranks were blocked, or waited for their threads and children, was not measured.
	LacksBlocked bool `json:"lacks_blocked,omitempty"`
	// Awaited is the part of the events' computing, in seconds over all ranks, that other threads and child processes did
	// while their rank waited for them.
	Awaited float64 `json:"awaited_s,omitempty"`
	// OtherThreads is the rest of their CPU seconds, which the events lack, and OthersQueued is their waiting for a core.
	OtherThreads float64 `json:"other_threads_s,omitempty"`
	OthersQueued float64 `json:"others_queued_s,omitempty"`
	// Polling is the seconds, over all ranks, between the polls of loops that became waits. The events lack them too.
	Polling float64 `json:"polling_s,omitempty"`
	// Threaded lists the ranks in which several threads called MPI.
	Threaded []int32 `json:"threaded,omitempty"`
	// Wildcards is set if a rank received or probed from any source, which the events need not show.
	Wildcards bool `json:"wildcards,omitempty"`

	// IsWallTime and Caveats are for other tools' traces: that computing is not CPU time, and what else to warn of.
	IsWallTime bool     `json:"-"`
	Caveats    []string `json:"-"`
}

// Clock names what computing was measured in.
func Clock(isWallTime bool) string {
	if isWallTime {
		return "wall time"
	}
	return "CPU time"
}

// NewHeader returns a header that has the world's communicator, and no site yet.
func NewHeader(ranks int) *Header { return &Header{Ranks: ranks, Comms: [][]int32{{}}} }

// A Site is a function of MPI, and the place that calls it if that is known.
type Site struct {
	Call  string `json:"call"`
	Place string `json:"place,omitempty"`
	// Spins is set if some rank repeated a test from here with no work in between. A Test from here is always a Wait.
	Spins bool `json:"spins,omitempty"`
}

func (s Site) String() string {
	if s.Place == "" {
		return s.Call
	}
	return s.Call + " at " + Demangle(s.Place)
}

func (h *Header) CommSize(comm int) int {
	if comm == 0 {
		return h.Ranks
	}
	return len(h.Comms[comm])
}

func (h *Header) PhaseName(phase int) string {
	switch name := h.Phases[phase]; {
	case name != "":
		return name
	case phase == 0:
		return "outside the region"
	}
	return fmt.Sprintf("phase %d", phase)
}

func (h *Header) check() error {
	switch {
	case h.Ranks < 1 || h.Ranks > mostRanks:
		return fmt.Errorf("it has %d ranks, where 1 to %d are possible", h.Ranks, mostRanks)
	case len(h.Comms) == 0 || len(h.Comms[0]) > 0:
		return fmt.Errorf("its first communicator is not the world")
	}
	for i, members := range h.Comms[1:] {
		sorted := slices.Compact(slices.Sorted(slices.Values(members)))
		if len(sorted) == 0 || len(sorted) < len(members) || sorted[0] < 0 || int(sorted[len(sorted)-1]) >= h.Ranks {
			return fmt.Errorf("communicator %d is not a set of its ranks", i+1)
		}
	}
	return nil
}
