package cabling

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

var (
	// By default ibnetdiscover writes a line for each device, and below that one for each cabled port.
	deviceLine = regexp.MustCompile(`(?im)^\s*(Switch|Ca|Hca|Rt)\s+\d+\s+"([^"]+)"\s*(?:#[^"\n]*"(.*)")?`)
	portStart  = regexp.MustCompile(`^\s*\[(?:\d|$)`)
	portLine   = regexp.MustCompile(`^\s*\[(\d{1,3})\][^"]*"([^"]+)"\[(\d{1,3})\]`)
	systemLine = regexp.MustCompile(`(?i)^\s*sysimgguid=0x0*([1-9a-f][\da-f]*)`)
	portRate   = regexp.MustCompile(`(?i)(?:^|[\s#])((?:[1-9]\d*x|\?\?)[\w?]*)`)

	// With -p it writes a line for each port: type, LID, number and GUID; width and speed; the same four of the peer; and both descriptions.
	reportStart = regexp.MustCompile(`(?im)^[ \t]*(CA|SW|RT)[ \t]+\d+[ \t]+\d+[ \t]+0x[\da-f]`)
	reportLine  = regexp.MustCompile(`(?i)^\s*` + reportPort + `\s+(\S+)\s+(\S+)\s+(?:-\s+` + reportPort + `\s+\(\s*'(.*?)'\s+-\s+'(.*)'\s*\)|'.*')\s*$`)
)

const reportPort = `(CA|SW|RT)\s+\d+\s+(\d{1,3})\s+0x([\da-f]{1,16})`

// IsInfiniBand reports whether a file that begins with head is the output of ibnetdiscover.
func IsInfiniBand(head []byte) bool { return deviceLine.Match(head) || reportStart.Match(head) }

// A deviceKind is the letter that ibnetdiscover puts before a GUID.
type deviceKind string

const (
	adapter      deviceKind = "H"
	fabricSwitch deviceKind = "S"
	router       deviceKind = "R"
)

var deviceKinds = map[string]deviceKind{"ca": adapter, "hca": adapter, "switch": fabricSwitch, "sw": fabricSwitch, "rt": router}

type device struct {
	kind deviceKind
	// id is how other devices' ports refer to this one.
	id, guid, description string
	// system is the GUID that the devices on one card share, if the file gives one.
	system string
	at     diag.Pos
	ports  []*cabledPort
}

type cabledPort struct {
	number, peerNumber int
	peer               string
	// rate is the width and speed as in 4xHDR, if the line has them.
	rate string
	at   diag.Pos
	// end has no part if the device is left out.
	end end
}

func readTopologyFile(text []byte, file string) (devices []*device, _ error) {
	system := ""
	for i, line := range fileio.Split(text) {
		at := diag.Pos{File: file, Line: i + 1, Text: line}
		if found := systemLine.FindStringSubmatch(line); found != nil {
			system = found[1]
		}
		if found := deviceLine.FindStringSubmatch(line); found != nil {
			devices = append(devices, &device{
				kind: deviceKinds[strings.ToLower(found[1])], id: found[2], guid: found[2], description: strings.TrimSpace(found[3]), system: system, at: at,
			})
			system = ""
		}
		if !portStart.MatchString(line) || devices == nil {
			continue
		}
		found := portLine.FindStringSubmatch(line)
		if found == nil {
			return nil, at.Errorf("cannot read this port").Hint(`ibnetdiscover writes [1] "S-GUID"[21]; was the file cut short?`)
		}
		port := &cabledPort{number: portNumber(found[1]), peer: found[2], peerNumber: portNumber(found[3]), at: at}
		if rate := portRate.FindStringSubmatch(line[strings.LastIndex(line, `"`):]); rate != nil {
			port.rate = rate[1]
		}
		last := devices[len(devices)-1]
		last.ports = append(last.ports, port)
	}
	return devices, nil
}

func readPortsReport(text []byte, file string) (devices []*device, _ error) {
	byID := map[string]*device{}
	for i, line := range fileio.Split(text) {
		if !reportStart.MatchString(line) {
			continue
		}
		at := diag.Pos{File: file, Line: i + 1, Text: line}
		found := reportLine.FindStringSubmatch(line)
		if found == nil {
			return nil, at.Errorf("cannot read this port").
				Hint("ibnetdiscover -p writes CA 2 1 0xGUID 4x HDR - SW 1 7 0xGUID ( 'n1 HCA-1' - 'leaf' ); was the file cut short?")
		}
		if found[6] == "" {
			continue // The port has no cable.
		}
		here, peer := reportedDevice(found[1:4], found[9], at), reportedDevice(found[6:9], found[10], at)
		if byID[here.id] == nil {
			byID[here.id] = here
			devices = append(devices, here)
		}
		port := &cabledPort{number: portNumber(found[2]), peer: peer.id, peerNumber: portNumber(found[7]), rate: found[4] + found[5], at: at}
		byID[here.id].ports = append(byID[here.id].ports, port)
	}
	return devices, nil
}

// reportedDevice takes a port's type, number and GUID. A switch's ports share one GUID, but an adapter's have
// consecutive ones, so an adapter goes by that of its first port.
func reportedDevice(port []string, description string, at diag.Pos) *device {
	d := &device{kind: deviceKinds[strings.ToLower(port[0])], description: strings.TrimSpace(description), at: at}
	guid, _ := strconv.ParseUint(port[2], 16, 64)
	if d.kind != fabricSwitch {
		guid -= uint64(portNumber(port[1]) - 1)
	}
	d.guid = fmt.Sprintf("%s-%016x", d.kind, guid)
	d.id = fmt.Sprintf("%s (%s)", d.guid, d.description)
	return d
}

// portNumber reads digits that a pattern has matched.
func portNumber(digits string) int {
	number, _ := strconv.Atoi(digits)
	return number
}
