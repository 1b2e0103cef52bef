package model

import (
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

type Machine struct {
	document.Origin
	Topology      Topology                 `key:"topology" help:"the hosts, switches and cables, as in {kind: star, hosts: 16}; only a machine with loggp can do without"`
	Modules       *document.Node           `key:"modules" help:"reusable groups of hosts, switches and other modules, by name"`
	Routing       string                   `key:"routing" oneof:"minimal dimension-order destination-mod-k random ecmp adaptive valiant ugal simgrid up-down mapper" help:"how packets find their way; each kind of topology has its default"`
	Sharing       string                   `key:"sharing" default:"max-min" oneof:"max-min simgrid" help:"at the flow level, simgrid lets latency pass first, and weights each flow by 1 / its latency"`
	Node          Node                     `key:"node"`
	Nodes         document.Map[NodeChange] `key:"nodes" help:"what differs on single hosts, by name or range"`
	Noise         *Noise                   `key:"noise" help:"the operating system's interruptions; none by default"`
	RanksPerHost  int                      `key:"ranks_per_host,positive" max:"1048576" help:"rank i runs on host i / ranks_per_host; by default the node's cores"`
	Link          PricedLink               `key:"link" help:"the speed of every cable, as in {bandwidth: 100 Gb/s, latency: 50 ns}"`
	HostLink      Link                     `key:"host_link" help:"what differs on the cables of hosts"`
	Links         document.Map[Link]       `key:"links" help:"what differs on single cables, each named by a host or a switch:port at either end"`
	Switch        Switch                   `key:"switch"`
	NIC           NIC                      `key:"nic"`
	Stacks        document.Map[Stack]      `key:"stacks" help:"protocol stacks by name, such as direct, udp and tcp"`
	Stack         string                   `key:"stack" help:"the one that messages go through"`
	Myrinet       *Myrinet                 `key:"myrinet" help:"gives packets Myrinet's route bytes, type and CRC; {} takes the defaults"`
	Mapper        *Mapper                  `key:"mapper" help:"the mapper's settings; it makes mapper the default routing"`
	Faults        Faults                   `key:"faults"`
	Loopback      Loopback                 `key:"loopback"`
	MPI           MPI                      `key:"mpi"`
	LinearAlgebra LinearAlgebra            `key:"linear_algebra"`
	LogGP         *LogGP                   `key:"loggp" help:"for the loggp level; what it leaves out is derived from the rest of the machine, or without a topology is 0"`
	Economics     Economics                `key:"economics"`
	Calibrated    Calibrated               `key:"calibrated"`

	// Seed is the model's.
	Seed  uint64
	scope *document.Scope
}

func (m *Machine) Validate() error {
	switch {
	case m.Has("topology"):
	case m.LogGP == nil:
		return m.At().Errorf(`machine needs "topology"`).Hint("add topology: {kind: star, hosts: 16}, or give loggp values")
	default:
		m.standIn()
	}
	if wired, ok := m.Topology.Spec.(*Wired); ok && m.NIC.MTU == 0 {
		m.NIC.MTU = wired.AssumedMTU
	}
	if err := m.NIC.checkMemory(); err != nil {
		return err
	}
	if err := m.checkIdlePowers(); err != nil {
		return err
	}
	if m.RanksPerHost == 0 {
		m.RanksPerHost = m.Node.Cores
	}
	switch {
	case m.Routing == "" && m.Mapper != nil:
		m.Routing = "mapper"
	case m.Routing == "mapper" && m.Mapper == nil:
		m.Mapper = new(Mapper)
		return document.Decode(document.NewMapping(m.At("routing")), "mapper", m.Mapper)
	case m.Routing != "mapper":
		m.Mapper = nil
	}
	return nil
}

type PricedLink struct {
	Link
	Cost
}

// The kinds of flow control.
const (
	Credit = "credit"
	StopGo = "stop-go"
)

type Switch struct {
	document.Origin
	Latency         sim.Time        `key:"latency" default:"0" max:"1 h" help:"from a byte's arrival until it may leave"`
	Gap             sim.Time        `key:"gap" default:"0" max:"1 h" help:"idle time after each packet, on its input and on its output"`
	FlowControl     string          `key:"flow_control" default:"credit" oneof:"credit stop-go" help:"how a full buffer holds back its sender"`
	Buffer          units.Bytes     `key:"buffer,positive,auto" default:"auto" help:"for each virtual channel of each input; auto sizes it and its marks to the link"`
	StopAt          units.Bytes     `key:"stop_at,positive,auto" default:"auto" help:"with stop-go, the fill at which a buffer sends STOP"`
	GoAt            units.Bytes     `key:"go_at,positive,auto" default:"auto" help:"with stop-go, the fill at which it sends GO"`
	ResetAfter      sim.Time        `key:"reset_after,positive" max:"1 h" help:"a packet whose head has waited so long in a switch is dropped; never by default"`
	Bandwidth       units.Bandwidth `key:"bandwidth,positive" help:"at the flow level, the most that passes through a switch in all; unlimited by default"`
	VirtualChannels int             `key:"virtual_channels,positive,auto" default:"auto" max:"64" help:"on each link; auto gives as many as the routing needs to be free of deadlock"`
	Cost
}

func (s *Switch) Validate() error {
	if s.ResetAfter != 0 && s.ResetAfter < 100*sim.Nanosecond {
		return s.At("reset_after").Errorf("reset_after is under the limit of 100 ns").Hint("Myrinet's is about 50 ms")
	}
	return nil
}

type Loopback struct {
	document.Origin
	Bandwidth units.Bandwidth `key:"bandwidth,positive" help:"of each message between ranks on one host; all of them share node.memory_bandwidth; without either their bytes take no time"`
	Latency   sim.Time        `key:"latency" default:"0" max:"1 h" help:"of each message between ranks on one host"`
}
