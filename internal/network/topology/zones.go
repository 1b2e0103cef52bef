package topology

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A Place is a host, a router or a zone of a network that lists its routes. Hosts come first, under their own numbers.
//
// Such a network has no switches. In its graph each link is a node of one port, and it and every host are cabled to
// one hub, which stands for the outermost zone.
type Place struct {
	// Zone is the place that holds it, or -1, and Depth counts those around it.
	Zone, Depth int32
	// Legs lead to other members of its zone. If that zone Chains, they join end to end.
	Legs   []Leg
	Chains bool
	// Bypasses take the place of any other way to their ends.
	Bypasses []Leg
	// Loop is a host's route to itself, or nil.
	Loop *Leg
}

// HasZones reports whether the network lists its routes by zone, and so has links but no switches.
func (g *Graph) HasZones() bool { return g.Places != nil }

// ReachesItself reports whether the network has a route from a host to itself.
func (g *Graph) ReachesItself(host int32) bool { return !g.HasZones() || g.Places[host].Loop != nil }

// A Leg is a route from the host or router Exit, within its place, to the one called Entry within the place To.
type Leg struct {
	To, Exit, Entry int32
	Ports           []int32
}

// Holds reports whether a place is another, or lies anywhere inside it.
func (g *Graph) Holds(outer, inner int32) bool {
	for inner >= 0 && inner != outer {
		inner = g.Places[inner].Zone
	}
	return inner == outer
}

type zoneBuilder struct {
	*builder
	places map[string]int32
	isZone map[int32]bool
	// routed holds where each way is given.
	routed map[way]*diag.Pos
}

type way struct {
	from, to int32
	isBypass bool
}

func (b *builder) zoned(spec *model.Zoned) error {
	z := &zoneBuilder{b, map[string]int32{}, map[int32]bool{}, map[way]*diag.Pos{}}
	b.ZonesAt = spec.At("zones")
	hosts, err := z.addPlaces(spec.Zones)
	if err != nil {
		return err
	}
	if len(hosts) == 0 {
		return spec.At("zones").Errorf("there are no hosts").Hint("list hosts in at least one zone")
	}
	if err := b.addEnds(model.Hosts{Names: hosts}, len(hosts), len(hosts)); err != nil {
		return err
	}
	links, err := z.addLinks(spec)
	if err != nil {
		return err
	}
	for _, zone := range spec.Zones {
		for list, routes := range [][]model.Route{zone.Routes, zone.Bypasses} {
			for i := range routes {
				if err := z.addRoute(zone.Name.Value, &routes[i], list == 1, links); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (z *zoneBuilder) addPlaces(zones []model.Zone) (hosts []config.Text, err error) {
	var others, patterns []config.Text
	for _, zone := range zones {
		patterns = append(patterns, zone.Hosts...)
	}
	if _, err := model.CountNames(patterns...); err != nil {
		return nil, err
	}
	holders := map[string]config.Text{}
	for i, zone := range zones {
		if _, isEarlier := holders[zone.Inside.Value]; isEarlier == (i == 0) {
			return nil, zone.At("inside").Errorf("zone %s is not inside an earlier zone", zone.Name.Value).Hint(`list the outermost zone first, and give every other zone the key "inside"`)
		}
		own, errHosts := model.Expand(zone.Hosts...)
		routers, errRouters := model.Expand(zone.Routers...)
		if err := cmp.Or(errHosts, errRouters); err != nil {
			return nil, err
		}
		for _, member := range slices.Concat(own, routers) {
			holders[member.Value] = zone.Name
		}
		holders[zone.Name.Value] = zone.Inside
		hosts, others = append(hosts, own...), append(append(others, zone.Name), routers...)
	}
	all := slices.Concat(hosts, others)
	if err := checkUnique(all); err != nil {
		return nil, err
	}
	z.Places = make([]Place, len(all))
	for i, name := range all {
		z.places[name.Value] = int32(i)
	}
	for _, zone := range zones {
		z.isZone[z.places[zone.Name.Value]] = true
		z.Places[z.places[zone.Name.Value]].Chains = zone.Chains
	}
	z.Places[len(hosts)].Zone = -1
	for _, name := range slices.Concat(others[1:], hosts) {
		place, zone := &z.Places[z.places[name.Value]], z.places[holders[name.Value].Value]
		place.Zone, place.Depth = zone, z.Places[zone].Depth+1
		if !z.isZone[zone] {
			return nil, holders[name.Value].Pos.Errorf("%s is not a zone", holders[name.Value].Value).Hint("name an earlier zone")
		}
	}
	return hosts, nil
}

// addLinks returns each link's port. A host's own cable is no limit, but has the fastest link's speed for its load.
func (z *zoneBuilder) addLinks(spec *model.Zoned) (map[string]int32, error) {
	hub, err := z.addSwitch(spec.Zones[0].Name.Value, int(z.Ends)+len(spec.Links))
	if err != nil {
		return nil, err
	}
	ports := map[string]int32{}
	for i, entry := range spec.Links {
		if entry.Value.Bandwidth == 0 {
			return nil, entry.Key.Pos.Errorf(`link %s needs "bandwidth"`, entry.Key.Value).Hint("add bandwidth: 10 Gb/s")
		}
		port := z.Port(z.addNode(entry.Key.Value, 1), 0)
		z.connect(port, z.Port(hub, z.Ends+int32(i)))
		z.changeLink(port, &spec.Links[i].Value)
		ports[entry.Key.Value] = port
		z.hostLink.Bandwidth = max(z.hostLink.Bandwidth, entry.Value.Bandwidth)
	}
	for host := range z.Ends {
		z.connect(host, z.Port(hub, host))
	}
	z.hostLink.Bandwidth = cmp.Or(z.hostLink.Bandwidth, 1)
	return ports, nil
}

func (z *zoneBuilder) addRoute(zone string, route *model.Route, isBypass bool, links map[string]int32) error {
	from, exit, errFrom := z.endOf(zone, route.From, route.FromGateway, isBypass)
	to, entry, errTo := z.endOf(zone, route.To, route.ToGateway, isBypass)
	if err := cmp.Or(errFrom, errTo); err != nil {
		return err
	}
	var ports []int32
	for _, name := range route.Links {
		port, known := links[name.Value]
		if !known {
			return name.Pos.Errorf("there is no link %q", name.Value).Hint("%s", diag.Suggest(name.Value, slices.Sorted(maps.Keys(links))))
		}
		ports = append(ports, port)
	}
	if err := z.addLeg(way{from, to, isBypass}, Leg{to, exit, entry, ports}, route); err != nil || route.OneWay || from == to {
		return err
	}
	back := slices.Clone(ports)
	slices.Reverse(back)
	return z.addLeg(way{to, from, isBypass}, Leg{from, entry, exit, back}, route)
}

func (z *zoneBuilder) addLeg(w way, leg Leg, route *model.Route) error {
	if first, given := z.routed[w]; given {
		return route.From.Pos.Errorf("the route between %s and %s is given twice, first at %s", route.From.Value, route.To.Value, first).
			Hint("keep one; a route also leads back, unless it has one_way: true")
	}
	z.routed[w] = &route.From.Pos
	switch place := &z.Places[w.from]; {
	case w.isBypass:
		place.Bypasses = append(place.Bypasses, leg)
	case w.from == w.to:
		place.Loop = &leg
	default:
		place.Legs = append(place.Legs, leg)
	}
	return nil
}

// endOf returns the member of a zone at which a route ends, and the host or router there. A bypass may end at a zone
// that lies deeper.
func (z *zoneBuilder) endOf(zone string, member, gateway config.Text, isBypass bool) (place, point int32, err error) {
	place, known := z.places[member.Value]
	isDeeper := known && isBypass && z.isZone[place] && z.Holds(z.places[zone], z.Places[place].Zone)
	if !isDeeper && (!known || z.Places[place].Zone != z.places[zone]) {
		return 0, 0, member.Pos.Errorf("zone %s has no member %q", zone, member.Value).Hint("a route joins its own zone's hosts, routers and inner zones")
	}
	if !z.isZone[place] {
		return place, place, nil
	}
	point, known = z.places[gateway.Value]
	if known && !z.isZone[point] && z.Holds(place, point) {
		return place, point, nil
	}
	return 0, 0, cmp.Or(gateway.Pos, member.Pos).Errorf("a route to or from zone %s needs a gateway inside it, not %q", member.Value, gateway.Value).
		Hint("name one of its hosts or routers")
}
