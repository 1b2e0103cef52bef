package topology

import (
	"cmp"
	"fmt"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A Dragonfly is groups of switches; a HyperX is one group. A switch's ports are those to its hosts, then those to the
// others along each dimension of its group in order, then its global ports.
type Dragonfly struct {
	Shape                            []int32
	Groups, PerGroup, HostsPerSwitch int32
	// Cables join each pair of groups.
	Cables int32
	// Spreads lets a detour go by any switch of its group, and a flow weigh several routes.
	Spreads bool

	globalPorts, firstGlobal int32
	// slots is the number of groups that a group's global ports lead to in turn, itself included if it leaves that one unused.
	slots int32
}

// LocalPort returns the number of the port from one coordinate to another along a dimension.
func (d *Dragonfly) LocalPort(dimension int, from, to int32) int32 {
	number := d.HostsPerSwitch + to
	for _, size := range d.Shape[:dimension] {
		number += size - 1
	}
	if to > from {
		number--
	}
	return number
}

// GlobalPort returns the switch within a group, and the number of its port, that has a cable to another group.
func (d *Dragonfly) GlobalPort(from, to, cable int32) (member, number int32) {
	if to > from && d.slots < d.Groups {
		to--
	}
	index := cable*d.slots + to
	return index / d.globalPorts, d.firstGlobal + index%d.globalPorts
}

func (b *builder) hyperX(spec *model.HyperX) error {
	return b.dragonfly(&model.Dragonfly{Groups: 1, Shape: spec.Shape, Hosts: spec.Hosts, HostsPerSwitch: spec.HostsPerSwitch})
}

func (b *builder) dragonfly(spec *model.Dragonfly) error {
	perGroup := product(spec.Shape...)
	wanted, err := b.endsFor(spec.Hosts)
	if err != nil {
		return err
	}
	groups := cmp.Or(spec.Groups, units.CeilDiv(wanted, perGroup*spec.HostsPerSwitch))
	ends, _ := b.endsWithin(spec.Hosts, product(groups, perGroup, spec.HostsPerSwitch))
	if err := b.addEnds(spec.Hosts, ends, spec.HostsPerSwitch); err != nil {
		return err
	}
	if b.Dragonfly, err = newDragonfly(spec, groups, perGroup); err != nil {
		return err
	}
	d := b.Dragonfly
	if err := b.checkRoom(groups*perGroup, int(d.firstGlobal+d.globalPorts)); err != nil {
		return err
	}
	for i := range groups * perGroup {
		name := fmt.Sprintf("s%d-%d", i/perGroup, i%perGroup)
		if b.Kind == "hyperx" {
			name = fmt.Sprint("s", i)
		}
		if _, err := b.addSwitch(name, int(d.firstGlobal+d.globalPorts)); err != nil {
			return err
		}
	}
	for end := range b.Ends {
		b.connect(end, b.Port(b.Ends+end/d.HostsPerSwitch, end%d.HostsPerSwitch))
	}
	b.connectInsideGroups(spec.LocalLinks)
	b.connectGroups(spec.GlobalLink)
	return nil
}

func newDragonfly(spec *model.Dragonfly, groups, perGroup int) (*Dragonfly, error) {
	d := &Dragonfly{Groups: int32(groups), PerGroup: int32(perGroup), HostsPerSwitch: int32(spec.HostsPerSwitch), slots: int32(groups - 1)}
	d.Spreads, d.firstGlobal = spec.Spreads, d.HostsPerSwitch
	for _, size := range spec.Shape {
		d.Shape = append(d.Shape, int32(size))
		d.firstGlobal = d.firstGlobal + int32(size-1)
	}
	if groups == 1 {
		return d, nil
	}
	if spec.Arrangement == model.SimGrid {
		d.slots++
	}
	least := units.CeilDiv(int(d.slots), perGroup)
	d.globalPorts, d.Cables = int32(least), 1
	if spec.GlobalPorts == 0 {
		return d, nil
	}
	if spec.GlobalPorts < least {
		return nil, spec.At("global_ports").Errorf("a group's %d global ports cannot reach %d other groups", perGroup*spec.GlobalPorts, groups-1).
			Hint("give each switch at least %d", least)
	}
	d.globalPorts, d.Cables = int32(spec.GlobalPorts), int32(product(perGroup, spec.GlobalPorts))/d.slots
	return d, nil
}

func (b *builder) connectInsideGroups(links []model.Link) {
	d, stride := b.Dragonfly, int32(1)
	for dimension, size := range d.Shape {
		for i := range b.Switches() {
			from := i / stride % size
			for to := from + 1; to < size; to++ {
				port := b.Port(b.Ends+i, d.LocalPort(dimension, from, to))
				b.connect(port, b.Port(b.Ends+i+(to-from)*stride, d.LocalPort(dimension, to, from)))
				if len(links) > 0 {
					b.changeLink(port, &links[dimension%len(links)])
				}
			}
		}
		stride *= size
	}
}

func (b *builder) connectGroups(link model.Link) {
	d := b.Dragonfly
	port := func(from, to, cable int32) int32 {
		member, number := d.GlobalPort(from, to, cable)
		return b.Port(b.Ends+from*d.PerGroup+member, number)
	}
	for from := range d.Groups {
		for to := range from {
			for cable := range d.Cables {
				b.connect(port(from, to, cable), port(to, from, cable))
				b.changeLink(port(from, to, cable), &link)
			}
		}
	}
}
