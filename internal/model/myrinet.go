package model

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

type Myrinet struct {
	config.Origin
	Ports string `key:"ports" needs:"packet-bytes" default:"relative" oneof:"relative absolute" help:"whether a route byte is relative to the input port or is an absolute port number; routing tables always give port numbers"`
	Type  int    `key:"type" needs:"packet-bytes" default:"0x0008" max:"32767" help:"the packets' type field: GM is 0x0008, and Ethernet 0x0009"`
}

func (m *Myrinet) Relative() bool { return m.Ports == "relative" }

type Faults struct {
	config.Origin
	BitErrorRate float64  `key:"bit_error_rate" default:"0" max:"0.01" help:"the probability that a bit flips as it crosses one cable"`
	Outages      []Outage `key:"outages" help:"the links and switches that fail, and when"`
}

type Outage struct {
	config.Origin
	Link   config.Text `key:"link" help:"the cables that fail, each named by a host or a switch:port at either end"`
	Switch config.Text `key:"switch" help:"the switches that fail"`
	From   sim.Time    `key:"at" default:"0" help:"the time at which the outage begins"`
	Until  sim.Time    `key:"until,positive" help:"the time at which the outage ends; never by default"`
}

func (o *Outage) Validate() error {
	if o.Has("link") == o.Has("switch") {
		return o.At().Errorf(`an outage needs either "link" or "switch"`).Hint(`try {link: "s0:3", at: 1 ms, until: 5 ms}`)
	}
	if o.Until == 0 {
		o.Until = sim.Never
	}
	if o.Until <= o.From {
		return o.At("until").Errorf("this outage ends before it begins, at %s", o.From).Hint("until is a time, not a duration")
	}
	return nil
}

type Mapper struct {
	config.Origin
	Host          config.Text `key:"host" help:"the host on which the mapper runs, unless it is cut off and another takes over; by default the first"`
	Pause         sim.Time    `key:"pause,positive" default:"50 ms" max:"1 h" help:"the pause between two explorations of the network"`
	ProbeInterval sim.Time    `key:"probe_interval" default:"5 us" max:"1 h" help:"the time from one probe's leaving until the next is sent"`
	Timeout       sim.Time    `key:"timeout,positive" default:"1 ms" max:"1 h" help:"how long the mapper waits for replies after a batch of probes"`
	LargestSwitch int         `key:"largest_switch,positive" default:"16" max:"32" help:"the largest number of ports that the mapper expects a switch to have"`
	TakeoverAfter sim.Time    `key:"takeover_after,positive" needs:"outages" max:"10 h" help:"how long the next host in order hears no mapper before it takes over; by default three times the pause plus three times the first map's duration, which is assumed"`
	TakeoverStep  sim.Time    `key:"takeover_step" needs:"outages" default:"1 ms" max:"1 min" help:"how much longer each further host waits before it takes over; the default is assumed"`
}
