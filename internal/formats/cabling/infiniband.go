package cabling

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/textfile"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

var (
	deviceLine = regexp.MustCompile(`(?im)^\s*(Switch|Ca|Hca|Rt)\s+\d+\s+"([^"]+)"\s*(?:#[^"\r\n]*"(.*)")?`)
	portLine   = regexp.MustCompile(`^\s*\[(\d{1,3})\][^"]*"([^"]+)"\[(\d{1,3})\]`)
	linkRate   = regexp.MustCompile(`(?i)\b([1-9]\d*)x([\w?]*)[^"]*$`)
	// A managed switch is described as MF0;NAME:MODEL/U1, with its slot before the unit if it is in a chassis.
	managedSwitch = regexp.MustCompile(`(?i)^MF\d+;([^:]+):[^/]*((?:/[^/]+)*?)(?:/U\d+)?$`)
	// An adapter's own description, before the host has set one, and names that many hosts share.
	anonymous = regexp.MustCompile(`(?i)Mellanox|ConnectX|^(localhost|ubuntu|HCA-\d+|mlx\d)\b|^$`)
	// An adapter is described by its host's name, which may have spaces, and then its own.
	hostAndAdapter = regexp.MustCompile(`(?i)^(.+?)\s+(HCA-|mlx|hfi|qib|mthca)\d`)
	// That is inside a switch.
	aggregationNode = regexp.MustCompile(`(?i)Aggregation\s+Node`)
)

// laneRates gives a lane's data rate in Gb/s, after its line code.
var laneRates = map[string]float64{
	"SDR": 2, "DDR": 4, "QDR": 8, "FDR10": 10, "FDR": 14.0625 * 64 / 66, "EDR": 25, "HDR": 50, "NDR": 100, "XDR": 200,
}

// IsInfiniBand reports whether a file that begins with head is the output of ibnetdiscover.
func IsInfiniBand(head []byte) bool { return deviceLine.Match(head) }

type device struct {
	guid, description string
	at                diag.Pos
	isSwitch          bool
	ports             []cabledPort
	// part is nil for a device that is left out. An adapter's port has the number of its rail.
	part  *part
	rails map[int]int
}

type cabledPort struct {
	number, peerNumber int
	peer, bandwidth    string
	at                 diag.Pos
}

// ReadInfiniBand reads the output of ibnetdiscover. Adapters whose descriptions begin with one name are one host.
func ReadInfiniBand(text []byte, file string, warnings *diag.Warnings) (*document.Node, error) {
	devices, err := readDevices(text, file)
	if err != nil {
		return nil, err
	}
	p, byGUID := newPlan(file), map[string]*device{}
	for _, d := range devices {
		if first := byGUID[d.guid]; first != nil {
			return nil, d.at.Errorf("%s is described twice, first in line %d", d.guid, first.at.Line).Hint("give the output of one run of ibnetdiscover")
		}
		byGUID[d.guid] = d
	}
	p.addAdapters(devices, warnings)
	for _, d := range devices {
		if d.isSwitch {
			d.part = p.add(switchName(d), d.at, false)
		}
	}
	for _, d := range devices {
		for _, port := range d.ports {
			if err := p.addCable(d, port, byGUID[port.peer]); err != nil {
				return nil, err
			}
		}
	}
	return p.tree(), nil
}

func readDevices(text []byte, file string) (devices []*device, _ error) {
	for i, line := range textfile.Split(text) {
		at := diag.Pos{File: file, Line: i + 1, Text: line}
		if found := deviceLine.FindStringSubmatch(line); found != nil {
			devices = append(devices, &device{guid: found[2], description: strings.TrimSpace(found[3]), at: at, isSwitch: strings.EqualFold(found[1], "Switch")})
		}
		if !strings.HasPrefix(strings.TrimSpace(line), "[") || devices == nil {
			continue
		}
		found := portLine.FindStringSubmatch(line)
		if found == nil {
			return nil, at.Errorf("cannot read this port").Hint(`ibnetdiscover writes [1] "S-GUID"[21]; was the file cut short?`)
		}
		port := cabledPort{peer: found[2], at: at}
		port.number, _ = strconv.Atoi(found[1])
		port.peerNumber, _ = strconv.Atoi(found[3])
		var err error
		if port.bandwidth, err = bandwidthIn(at); err != nil {
			return nil, err
		}
		last := devices[len(devices)-1]
		last.ports = append(last.ports, port)
	}
	return devices, nil
}

// bandwidthIn reads a speed such as 4xHDR in a port's line. It returns "" if there is none.
func bandwidthIn(line diag.Pos) (string, error) {
	found := linkRate.FindStringSubmatch(line.Text)
	if found == nil {
		return "", nil
	}
	lanes, _ := strconv.Atoi(found[1])
	rate := laneRates[strings.ToUpper(found[2])]
	if rate == 0 || !slices.Contains([]int{1, 2, 4, 8, 12}, lanes) {
		return "", line.Errorf("unknown speed %q", found[1]+"x"+found[2]).
			Hint("write 1x, 2x, 4x, 8x or 12x and one of %s; or delete it at both ends, and machine.link gives the speed",
				strings.Join(slices.Sorted(maps.Keys(laneRates)), ", "))
	}
	return fmt.Sprint(float64(lanes)*rate, " Gb/s"), nil
}

func switchName(d *device) string {
	if found := managedSwitch.FindStringSubmatch(d.description); found != nil {
		return found[1] + found[2]
	}
	if anonymous.MatchString(d.description) {
		return d.guid
	}
	return d.description
}

// addAdapters adds hosts in the order of their names, and each one's ports in the order of their adapters' names.
func (p *plan) addAdapters(devices []*device, warnings *diag.Warnings) {
	adapters := slices.DeleteFunc(slices.Clone(devices), func(d *device) bool {
		return d.isSwitch || len(d.ports) == 0 || aggregationNode.MatchString(d.description)
	})
	hostOf := func(d *device) string {
		if anonymous.MatchString(d.description) {
			return d.guid
		}
		if found := hostAndAdapter.FindStringSubmatch(d.description); found != nil {
			return found[1]
		}
		return strings.Fields(d.description)[0]
	}
	sortKey := func(d *device) string {
		return fmt.Sprint(anonymous.MatchString(d.description), " ", naturalOrder(hostOf(d)), " ", naturalOrder(d.description))
	}
	keys := map[*device]string{}
	for _, d := range adapters {
		keys[d] = sortKey(d)
	}
	slices.SortStableFunc(adapters, func(a, b *device) int { return cmp.Compare(keys[a], keys[b]) })
	var unnamed []*device
	for i, d := range adapters {
		if i > 0 && hostOf(d) == hostOf(adapters[i-1]) {
			d.part = adapters[i-1].part
		} else {
			d.part = p.add(hostOf(d), d.at, true)
		}
		d.rails = map[int]int{}
		for _, port := range d.ports {
			d.rails[port.number], d.part.ports = d.part.ports, d.part.ports+1
		}
		if anonymous.MatchString(d.description) {
			unnamed = append(unnamed, d)
		}
	}
	if unnamed != nil {
		warnings.Addf("%s: the host of %s is not named, so each counts as a host of its own, under its GUID and after the others",
			unnamed[0].at, units.Count(len(unnamed), "adapter"))
	}
}

var digits = regexp.MustCompile(`\d+`)

// naturalOrder returns a text that sorts n9 before n10.
func naturalOrder(name string) string {
	return digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%024s", number) })
}

func (p *plan) addCable(d *device, port cabledPort, peer *device) error {
	if peer == nil {
		if aggregationNode.MatchString(port.at.Text) {
			return nil
		}
		return port.at.Errorf("this port leads to %s, which the file does not describe", port.peer).Hint("give the whole output of ibnetdiscover; was it cut short?")
	}
	i := slices.IndexFunc(peer.ports, func(back cabledPort) bool { return back.number == port.peerNumber })
	switch {
	case d.part == nil || peer.part == nil && aggregationNode.MatchString(peer.description):
	case i < 0 || peer.ports[i].peer != d.guid || peer.ports[i].peerNumber != port.number:
		return port.at.Errorf("port %d of %s, in line %d, does not lead back to this one", port.peerNumber, port.peer, peer.at.Line).
			Hint("give the whole output of one run of ibnetdiscover, unedited")
	case port.bandwidth != "" && cmp.Or(peer.ports[i].bandwidth, port.bandwidth) != port.bandwidth:
		return port.at.Errorf("this cable has %s here, but %s in line %d", port.bandwidth, peer.ports[i].bandwidth, peer.ports[i].at.Line).
			Hint("give both ends one speed, or change it by machine.links")
	case port.at.Line < peer.ports[i].at.Line:
		p.join(d.end(port.number), peer.end(port.peerNumber), port.at, map[string]string{"bandwidth": cmp.Or(port.bandwidth, peer.ports[i].bandwidth)})
	}
	return nil
}

func (d *device) end(number int) end {
	if d.isSwitch {
		return end{d.part, number}
	}
	return end{d.part, d.rails[number]}
}
