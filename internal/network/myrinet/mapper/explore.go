package mapper

import "slices"

// noAnswer is the result of a probe that no host answered.
const noAnswer = -1

// A probe asks whichever host is at the end of its path to answer. If it is a loop, only the mapper's own host counts.
type probe struct {
	path path
	loop bool
}

// A prober sends probes, and continues with the host that answered each.
type prober func(probes []probe, then func(answers []int32))

// An explorer draws a map from the answers to probes, and knows nothing else of the network.
//
// It surveys each switch's ports for hosts and for switches. A switch behind a port may be one that it knows. Every
// path can be retraced, so there is just one place from which a known switch's way home leads home: sending a probe
// through the port and then that way tells for certain whether the two are the same.
type explorer struct {
	sendProbes prober
	reach      int
	found      *Map
	// open lists the ports behind which an unidentified switch is.
	open []Port
	seen map[int32]bool
	// done gets the map, or nil if the answers contradict each other, as they may when probes are lost.
	done func(*Map)
}

// mostSwitches ends an exploration that lost probes have led round in circles.
const mostSwitches = 4096

func explore(home int32, largestSwitch int, sendProbes prober, done func(*Map)) {
	e := &explorer{sendProbes: sendProbes, reach: largestSwitch - 1, found: &Map{Home: home}, seen: map[int32]bool{home: true}, done: done}
	e.survey(Switch{Hosts: map[int]int32{0: home}, Trunks: map[int]Port{}})
}

func (e *explorer) survey(s Switch) {
	index := len(e.found.Switches)
	e.found.Switches = append(e.found.Switches, s)
	var offsets []int
	var probes []probe
	for offset := -e.reach; offset <= e.reach; offset++ {
		if out := slices.Concat(s.Path, path{offset}); offset != 0 {
			offsets = append(offsets, offset)
			probes = append(probes, probe{path: out}, probe{slices.Concat(out, path{0}, out.back()), true})
		}
	}
	e.sendProbes(probes, func(answers []int32) {
		for i, offset := range offsets {
			switch host := answers[2*i]; {
			case e.seen[host] || index == mostSwitches:
				e.done(nil)
				return
			case host != noAnswer:
				s.Hosts[offset], e.seen[host] = host, true
			case answers[2*i+1] != noAnswer:
				e.open = append(e.open, Port{index, offset})
			}
		}
		e.identify()
	})
}

// identify finds the far end of the first open port among the others, or else surveys a new switch there.
func (e *explorer) identify() {
	if len(e.open) == 0 {
		e.done(e.found)
		return
	}
	near, switches := e.open[0], e.found.Switches
	e.open = e.open[1:]
	out := slices.Concat(switches[near.Switch].Path, path{near.Offset})
	var probes []probe
	for _, far := range e.open {
		probes = append(probes, probe{slices.Concat(out, path{-far.Offset}, switches[far.Switch].Path.back()), true})
	}
	e.sendProbes(probes, func(answers []int32) {
		i := slices.Index(answers, e.found.Home)
		if i < 0 {
			switches[near.Switch].Trunks[near.Offset] = Port{len(switches), 0}
			e.survey(Switch{Path: out, Hosts: map[int]int32{}, Trunks: map[int]Port{0: near}})
			return
		}
		far := e.open[i]
		switches[near.Switch].Trunks[near.Offset], switches[far.Switch].Trunks[far.Offset] = far, near
		e.open = slices.Delete(e.open, i, i+1)
		e.identify()
	})
}
