package network

import (
	"cmp"
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/routing"
	"github.com/cutthrough-sim/cutthrough/internal/sim"
	"github.com/cutthrough-sim/cutthrough/internal/topology"
)

// A Fabric is a machine's network with every default resolved. Runs share it and do not change it.
type Fabric struct {
	*topology.Graph
	Routing string
	// Wires describes what leaves each port, or is nil for an unused one. Kinds lists the distinct wires.
	Wires, Kinds []*Wire
	Switch       model.Switch
	// Channels is the number of virtual channels on a link, and Classes that of the routing's classes.
	Channels, Classes int
	Startup           sim.Time
	MTU, Header       int64

	slowest sim.Pace
}

func NewFabric(m *model.Machine, g *topology.Graph) (*Fabric, error) {
	algorithm, err := routing.Choose(g, m.Routing, m.At("routing"))
	if err != nil {
		return nil, err
	}
	f := &Fabric{
		Graph: g, Routing: algorithm, Wires: make([]*Wire, len(g.Peer)), Switch: m.Switch,
		Startup: m.NIC.Startup, MTU: cmp.Or(int64(m.NIC.MTU), math.MaxInt64), Header: int64(m.NIC.Header),
	}
	f.Classes = f.NewRouter().Classes()
	f.Channels = cmp.Or(m.Switch.VirtualChannels, f.Classes)
	type kind struct {
		topology.Link
		toHost bool
	}
	wires := map[kind]*Wire{}
	for port, peer := range g.Peer {
		if peer == topology.Unused {
			continue
		}
		k := kind{g.Link[port], g.IsHost(peer)}
		if wires[k] == nil {
			if wires[k], err = f.newWire(k.Link, k.toHost, g.PortName(peer)); err != nil {
				return nil, err
			}
			f.Kinds, f.slowest = append(f.Kinds, wires[k]), max(f.slowest, wires[k].Pace)
		}
		f.Wires[port] = wires[k]
	}
	return f, nil
}

func (f *Fabric) NewRouter() routing.Router {
	return routing.New(f.Graph, f.Routing, f.Switch.VirtualChannels)
}

// ChannelsOf returns the virtual channels of a class, as a set of bits.
func (f *Fabric) ChannelsOf(class int32) uint64 {
	first, end := 0, f.Channels
	if class != routing.AnyClass {
		first, end = int(class)*f.Channels/f.Classes, int(class+1)*f.Channels/f.Classes
	}
	return 1<<end - 1<<first
}
