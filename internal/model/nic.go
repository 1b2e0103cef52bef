package model

import (
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

type NIC struct {
	config.Origin
	Startup  sim.Time    `key:"startup" scales:"overhead" needs:"route-bandwidth network" default:"0" max:"1 h" help:"paid for every packet, after the previous one has left"`
	MTU      units.Bytes `key:"mtu,positive" needs:"fabric network" help:"the most payload in a packet; without it a message is one packet"`
	Header   units.Bytes `key:"header" needs:"route-bandwidth network" default:"0" max:"1 MiB" help:"added to every packet on the wire"`
	Memory   units.Bytes `key:"memory,positive" scales:"nic-memory" needs:"buffers network" max:"1 GiB" help:"SRAM on each of its two sides; when full it holds back the network or the node; unbounded by default"`
	Stripe   units.Bytes `key:"stripe" needs:"fabric rails" default:"16 KiB" help:"with several ports, a message is split over as many as get this much each; with 0 each rank keeps to one"`
	Rotate   bool        `key:"rotate" needs:"fabric rails" default:"false" help:"a host with several ports takes them in turn from message to message, rather than by the sending core"`
	Bus      *Bus        `key:"bus" needs:"fabric network" help:"joins it to the host's memory; without one, data is at the interface already"`
	Reliable *Reliable   `key:"reliable" needs:"losses network" help:"acknowledges packets and resends lost ones; {} takes the defaults"`
}

func (n *NIC) checkMemory() error {
	if n.Memory != 0 && (n.MTU == 0 || n.MTU > n.Memory) {
		return n.At("memory").Errorf("the interface's memory must hold a whole packet").Hint("give it an mtu of at most %s", n.Memory)
	}
	return nil
}

// PIO is programmed I/O, in which a core moves the bytes.
const PIO = "pio"

type Bus struct {
	config.Origin
	Bandwidth    units.Bandwidth `key:"bandwidth,required,positive" scales:"bus-speed" help:"shared by both directions"`
	Setup        sim.Time        `key:"setup" scales:"overhead" default:"0" max:"1 h" help:"for which the bus is held before each packet's DMA"`
	Send         string          `key:"send" default:"dma" oneof:"dma pio" help:"programmed I/O takes a core as well as the bus"`
	Receive      string          `key:"receive" default:"dma" oneof:"dma pio" help:"as for send"`
	PIOBandwidth units.Bandwidth `key:"pio_bandwidth,positive" scales:"bus-speed" help:"of programmed I/O; by default the bus's"`

	// IsMemoryBound is set if Bandwidth is that of the host's memory.
	IsMemoryBound bool
}

// limitToMemory keeps a message between hosts from going faster than the stated memory that it comes from. The limit
// falls on the bus, or else on the hosts' cables. The timings of a calibrated machine hold it already.
func (m *Machine) limitToMemory() {
	memory, bus := m.Node.MemoryBandwidth, m.NIC.Bus
	switch {
	case memory == 0 || !m.Has("topology") || m.Has("calibrated"):
	case bus == nil:
		m.HostCableLimit = memory
	case memory < max(bus.Bandwidth, bus.PIOBandwidth):
		bus.Bandwidth, bus.PIOBandwidth, bus.IsMemoryBound = min(bus.Bandwidth, memory), min(bus.PIOBandwidth, memory), true
	}
}

type Reliable struct {
	Timeout sim.Time `key:"timeout,positive" default:"10 ms" max:"1 h" help:"from a packet's leaving until it is first resent; it then doubles, up to 32 times"`
	Window  int      `key:"window,positive" default:"64" help:"unacknowledged packets in a stream"`
	GiveUp  sim.Time `key:"give_up,positive" default:"5 s" max:"1 h" help:"the run fails if a packet stays unacknowledged so long"`
}

// A Stack is the software between a program and its interface. Its times are spent on a core of the host.
type Stack struct {
	Send      sim.Time       `key:"send" scales:"overhead" default:"0" max:"1 h" help:"for each message sent"`
	Receive   sim.Time       `key:"receive" scales:"overhead" default:"0" max:"1 h" help:"for each message received"`
	PerPacket sim.Time       `key:"per_packet" scales:"overhead" default:"0" max:"1 h" help:"at each end"`
	PerByte   units.ByteCost `key:"per_byte" scales:"overhead" default:"0" help:"at each end, for copies and checksums"`
	Header    units.Bytes    `key:"header" default:"0" max:"1 MiB" help:"added to every packet, on the bus and on the wire"`
}

// ChosenStack returns the stack in use, which costs nothing if there is none.
func (m *Machine) ChosenStack() (Stack, error) {
	var names []string
	for _, entry := range m.Stacks {
		names = append(names, entry.Key.Value)
		if entry.Key.Value == m.Stack {
			return entry.Value, nil
		}
	}
	if m.Stack == "" && names == nil {
		return Stack{}, nil
	}
	if m.Stack == "" {
		return Stack{}, m.At("stacks").Errorf("none of the stacks is chosen").Hint("add stack: %s", names[0])
	}
	return Stack{}, m.At("stack").Errorf("there is no stack %q in machine.stacks", m.Stack).Hint("%s", diag.Suggest(m.Stack, names))
}
