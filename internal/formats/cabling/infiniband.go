package cabling

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

var (
	// A managed switch is described as MF0;NAME:MODEL/U1, with its slot before the unit if it is in a chassis.
	managedSwitch = regexp.MustCompile(`(?i)^MF\d+;([^:]+):[^/]*((?:/[^/]+)*?)(?:/U\d+)?$`)
	// An aggregation node is an adapter inside a switch.
	aggregationNode = regexp.MustCompile(`(?i)Aggregation\s+Node`)
)

// laneCounts gives the lanes of each width, and laneRates a lane's data rate in Gb/s, after its line code.
var (
	laneCounts = map[string]float64{"1": 1, "2": 2, "4": 4, "8": 8, "12": 12}
	laneRates  = map[string]float64{
		"SDR": 2, "DDR": 4, "QDR": 8, "FDR10": 10, "FDR": 14.0625 * 64 / 66, "EDR": 25, "HDR": 50, "NDR": 100, "XDR": 200,
	}
)

// A subnet makes a plan of the devices that ibnetdiscover found.
type subnet struct {
	*plan
	devices map[string]*device
	ports   map[portID]*cabledPort
	// disputed holds both ends of each cable whose ends give different rates.
	disputed [][2]*cabledPort
}

type portID struct {
	device string
	number int
}

// ReadInfiniBand reads the output of ibnetdiscover, with or without -p.
func ReadInfiniBand(text []byte, file string, warnings *diag.Warnings) (*config.Node, error) {
	readDevices := readPortsReport
	if deviceLine.Match(text) {
		readDevices = readTopologyFile
	}
	devices, err := readDevices(text, file)
	if err != nil {
		return nil, err
	}
	s := &subnet{plan: newPlan(file), devices: map[string]*device{}, ports: map[portID]*cabledPort{}}
	if err := s.index(devices); err != nil {
		return nil, err
	}
	byKind := map[deviceKind][]*device{}
	for _, d := range devices {
		if d.kind != adapter || len(d.ports) > 0 && !aggregationNode.MatchString(d.description) {
			byKind[d.kind] = append(byKind[d.kind], d)
		}
	}
	s.addHosts(byKind[adapter], warnings)
	s.addSwitches(byKind[fabricSwitch])
	if routers := byKind[router]; routers != nil {
		warnings.Addf("%s: the machine leaves out %s to other subnets, such as %s", routers[0].at, units.Count(len(routers), "router"), routers[0].guid)
	}
	for _, d := range devices {
		for _, port := range d.ports {
			if err := s.addCable(d, port); err != nil {
				return nil, err
			}
		}
	}
	if s.disputed != nil {
		here, there := s.disputed[0][0], s.disputed[0][1]
		warnings.Addf("%s: the ends of %s disagree, as %s does here with %s in line %d; the slower of the known speeds is taken",
			here.at, units.Count(len(s.disputed), "cable"), here.rate, there.rate, there.at.Line)
	}
	return s.finish(warnings), nil
}

func (s *subnet) index(devices []*device) error {
	const remedy = "give the output of one run of ibnetdiscover"
	for _, d := range devices {
		if first := s.devices[d.id]; first != nil {
			return d.at.Errorf("%s is described twice, first in line %d", d.id, first.at.Line).Hint(remedy)
		}
		s.devices[d.id] = d
		for _, port := range d.ports {
			id := portID{d.id, port.number}
			if first := s.ports[id]; first != nil {
				return port.at.Errorf("port %d of %s is described twice, first in line %d", port.number, d.id, first.at.Line).Hint(remedy)
			}
			s.ports[id] = port
		}
	}
	return nil
}

// addSwitches names each switch by its description, or by its GUID if others have the same description.
func (p *plan) addSwitches(switches []*device) {
	uses := countDescriptions(switches)
	for _, d := range switches {
		name := d.description
		if found := managedSwitch.FindStringSubmatch(name); found != nil {
			name = found[1] + found[2]
		} else if name == "" || uses[name] > 1 {
			name = d.guid
		}
		added := p.add(name, d.at, false)
		for _, port := range d.ports {
			port.end = end{added, port.number}
		}
	}
}

func countDescriptions(devices []*device) map[string]int {
	uses := map[string]int{}
	for _, d := range devices {
		uses[d.description]++
	}
	return uses
}

// addCable adds a port's cable, if this is the first of its two lines and neither of its devices is left out.
func (s *subnet) addCable(d *device, port *cabledPort) error {
	peer, back := s.devices[port.peer], s.ports[portID{port.peer, port.peerNumber}]
	switch {
	case port.end.part == nil, back != nil && back.end.part == nil:
		return nil
	case back == nil && aggregationNode.MatchString(port.at.Text):
		return nil
	case peer == nil:
		return port.at.Errorf("this port leads to %s, which the file does not describe", port.peer).Hint("give the whole output of ibnetdiscover; was it cut short?")
	case back == nil || back.peer != d.id || back.peerNumber != port.number:
		return port.at.Errorf("port %d of %s, in line %d, does not lead back to this one", port.peerNumber, port.peer, peer.at.Line).
			Hint("give the whole output of one run of ibnetdiscover, unedited")
	case back.at.Line <= port.at.Line:
		return nil
	}
	bandwidth, err := s.bandwidthBetween(port, back)
	if err != nil {
		return err
	}
	s.join(port.end, back.end, port.at, map[string]string{"bandwidth": bandwidth})
	return nil
}

// bandwidthBetween returns the slower of the known speeds at a cable's ends, or "" if neither line has a rate.
func (s *subnet) bandwidthBetween(here, there *cabledPort) (string, error) {
	var known []float64
	var unknown *cabledPort
	for _, port := range []*cabledPort{here, there} {
		width, speed, _ := strings.Cut(strings.ToUpper(port.rate), "X")
		switch gigabits := laneCounts[width] * laneRates[speed]; {
		case gigabits > 0:
			known = append(known, gigabits)
		case strings.Contains(port.rate, "??"):
			unknown = cmp.Or(unknown, port)
		case port.rate != "":
			return "", unknownSpeed(port)
		}
	}
	switch {
	case known == nil && unknown != nil:
		return "", unknownSpeed(unknown)
	case known == nil:
		return "", nil
	case unknown != nil || slices.Min(known) != slices.Max(known):
		s.disputed = append(s.disputed, [2]*cabledPort{here, there})
	}
	return fmt.Sprint(slices.Min(known), " Gb/s"), nil
}

func unknownSpeed(port *cabledPort) error {
	problem := port.at.Errorf("unknown speed %q", port.rate).
		Hint("write 1x, 2x, 4x, 8x or 12x and one of %s", strings.Join(slices.Sorted(maps.Keys(laneRates)), ", "))
	if strings.Contains(port.rate, "??") {
		problem.Remedy = "ibnetdiscover writes ?? for a width or speed that is newer than itself: run a newer one, or " + problem.Remedy
	}
	return problem
}
