package model

// A HyperX joins each switch to all that differ from it in one coordinate.
type HyperX struct {
	Generated
	Shape          []int `key:"shape,required,positive" max:"4096" help:"the number of switches along each dimension, as in [8, 8]; the first dimension varies fastest"`
	Hosts          Hosts `key:"hosts" help:"the hosts; by default one on every port for hosts"`
	HostsPerSwitch int   `key:"hosts_per_switch,positive" default:"1" max:"4096" help:"the number of ports for hosts on each switch"`
}

func (h *HyperX) Validate() error {
	if len(h.Shape) == 0 {
		return h.At("shape").Errorf("the shape is empty").Hint("try shape: [8, 8]")
	}
	return nil
}

// A Dragonfly joins every pair of its groups, each of which is a HyperX.
type Dragonfly struct {
	Generated
	Groups         int    `key:"groups,positive" max:"4096" help:"the number of groups; by default as many as the hosts need"`
	Shape          []int  `key:"switches_per_group,required,positive" max:"4096" help:"the number of switches in a fully connected group; or the shape of a group that is a HyperX, as in [16, 6]"`
	Hosts          Hosts  `key:"hosts" help:"the hosts; by default one on every port for hosts"`
	HostsPerSwitch int    `key:"hosts_per_switch,positive" default:"1" max:"4096" help:"the number of ports for hosts on each switch"`
	GlobalPorts    int    `key:"global_ports,positive" max:"4096" help:"the number of ports on each switch that lead to other groups, which share them evenly; by default enough for one cable to each group"`
	Arrangement    string `key:"arrangement" needs:"trunks" default:"consecutive" oneof:"consecutive simgrid" help:"a group's global ports lead to the other groups in order; with simgrid, the port with the group's own number stays unused"`
	Spreads        bool   `key:"spreads" needs:"trunks" help:"the switches spread traffic as Slingshot's do: a detour inside a group may go by a switch that has no hosts, and at the flow level adaptive and ugal routing take the least busy of several routes"`
	LocalLinks     []Link `key:"local_link" help:"overrides machine.link on the cables inside a group; a list has one entry for each dimension"`
	GlobalLink     Link   `key:"global_link" help:"overrides machine.link on the cables between groups"`
}

func (d *Dragonfly) Validate() error {
	switch {
	case d.Groups == 0 && !d.Has("hosts"):
		return d.At().Errorf(`a dragonfly needs "groups" or "hosts"`).Hint("add groups: 9")
	case len(d.Shape) == 0:
		return d.At("switches_per_group").Errorf("a group has no switches").Hint("try switches_per_group: 16")
	case len(d.LocalLinks) > 1 && len(d.LocalLinks) != len(d.Shape):
		return d.At("local_link").Errorf("there are %d local links for %d dimensions", len(d.LocalLinks), len(d.Shape)).Hint("give one link, or one for each dimension")
	}
	return nil
}
