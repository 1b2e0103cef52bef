package model

import "github.com/cutthrough-sim/cutthrough/internal/model/config"

// Zoned describes a network as SimGrid does: by the links on each route, with no switches.
type Zoned struct {
	kinded
	Links config.Map[Link] `key:"links" help:"by name; each carries one direction, unless routes take it both ways"`
	Zones []Zone           `key:"zones,required" help:"the outermost first; hosts are in the order of their zones"`
}

type Zone struct {
	config.Origin
	Name     config.Text   `key:"name,required" help:"by which routes and other zones refer to it"`
	Inside   config.Text   `key:"inside" help:"the earlier zone that holds it"`
	Hosts    []config.Text `key:"hosts" help:"names or ranges"`
	Routers  []config.Text `key:"routers" help:"points at which routes meet"`
	Chains   bool          `key:"chains" default:"false" help:"routes join end to end, by the fewest links; otherwise each pair needs its own"`
	Routes   []Route       `key:"routes" help:"between the zone's own hosts, routers and inner zones; one from a host to itself is for loopback.over_network"`
	Bypasses []Route       `key:"bypasses" help:"routes that take the place of the usual way between two members, or two zones at any depth inside; they join no others"`
}

type Route struct {
	From        config.Text   `key:"from,required" help:"a member of the zone"`
	To          config.Text   `key:"to,required" help:"another"`
	FromGateway config.Text   `key:"from_gateway" help:"the host or router at which it leaves an inner zone"`
	ToGateway   config.Text   `key:"to_gateway" help:"that at which it enters one"`
	Links       []config.Text `key:"links" help:"in order"`
	OneWay      bool          `key:"one_way" default:"false" help:"otherwise it also leads back, over the same links"`
}
