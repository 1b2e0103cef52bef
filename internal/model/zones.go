package model

import "github.com/cutthrough-sim/cutthrough/internal/model/config"

// Zoned describes a network as SimGrid does: by the links on each route, with no switches.
type Zoned struct {
	kindKey
	Links config.Map[Link] `key:"links" help:"the links, by name; each carries one direction, unless routes take it both ways"`
	Zones []Zone           `key:"zones,required" help:"the zones, outermost first; hosts are numbered in the order of their zones"`
}

type Zone struct {
	config.Origin
	Name     config.Text   `key:"name,required" help:"the name by which routes and other zones refer to this zone"`
	Inside   config.Text   `key:"inside" help:"the name of the earlier zone that contains this one"`
	Hosts    []config.Text `key:"hosts" help:"the zone's hosts, as names or ranges"`
	Routers  []config.Text `key:"routers" help:"the zone's routers, which are points at which routes meet"`
	Chains   bool          `key:"chains" default:"false" help:"whether routes can be joined end to end, taking the fewest links; otherwise each pair of members needs its own route"`
	Routes   []Route       `key:"routes" help:"the routes between the zone's own hosts, routers and inner zones; a route from a host to itself is for loopback.over_network"`
	Bypasses []Route       `key:"bypasses" help:"routes that replace the usual route between two members, or between two zones at any depth inside; they are never joined to other routes"`
}

type Route struct {
	From        config.Text   `key:"from,required" help:"the host, router or inner zone at which the route begins"`
	To          config.Text   `key:"to,required" help:"the host, router or inner zone at which the route ends"`
	FromGateway config.Text   `key:"from_gateway" help:"the host or router at which the route leaves an inner zone"`
	ToGateway   config.Text   `key:"to_gateway" help:"the host or router at which the route enters an inner zone"`
	Links       []config.Text `key:"links" help:"the links of the route, in order"`
	OneWay      bool          `key:"one_way" default:"false" help:"whether the route leads one way only; otherwise it also leads back, over the same links"`
}
