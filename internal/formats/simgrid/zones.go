package simgrid

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A zoneReader turns a platform of hosts, links and routes into a topology of zones.
type zoneReader struct {
	*platform
	zones, links, speeds *config.Node
	// declared holds each link's line, by its id.
	declared map[string]int
	// stated holds the line of each thing that a platform may say only once.
	stated map[string]int
	// The first host has this speed. All have at least so many cores.
	speed float64
	cores int
	// hasLoops is set once a host has a route to itself.
	hasLoops bool
}

// A zone is one that is being read. Its lists are filled in place.
type zone struct {
	name                             string
	hosts, routers, routes, bypasses *config.Node
	// In a cluster's zone, every route leads up to one point, over any backbone, and down from another.
	isCluster bool
	backbone  []string
	attached  []attachment
}

func (z *zone) top() string    { return z.name + "/up" }
func (z *zone) bottom() string { return z.name + "/down" }

func (p *platform) readZones(root element) {
	z := &zoneReader{platform: p, zones: config.NewList(root.pos), links: config.NewMapping(root.pos), speeds: config.NewMapping(root.pos),
		declared: map[string]int{}, stated: map[string]int{}}
	p.setNode("machine", config.NewMapping(root.pos))
	p.set("machine.mpi.deployment", model.ByName, root.pos)
	root.attributes = []attribute{{"id", config.Text{Value: "(platform)", Pos: root.pos}}, {"routing", config.Text{Value: "Full"}}}
	if outer := slices.DeleteFunc(slices.Clone(root.children), func(e element) bool { return !e.isZone() }); len(outer) == 1 && outer[0].name != "cluster" {
		root = outer[0]
	}
	z.readZone(root, "")
	if z.hasLoops {
		p.set("machine.loopback.over_network", "true", root.pos)
	} else {
		p.set("machine.loopback.bandwidth", model.SimGridLoopback.String(), root.pos)
	}
	p.set("machine.topology.kind", "zones", root.pos)
	p.setNode("machine.topology.links", z.links)
	p.setNode("machine.topology.zones", z.zones)
	p.setNode("machine.nodes", z.speeds)
	p.set("machine.sharing", model.SimGrid, root.pos)
	p.set("machine.node.cores", strconv.Itoa(max(z.cores, 1)), root.pos)
}

func (e element) isZone() bool { return e.name == "zone" || e.name == "AS" || e.name == "cluster" }

func (z *zoneReader) once(e element, what, remedy string) {
	if first, taken := z.stated[what]; taken {
		z.fail(e.pos.Errorf("%s is given twice, first in line %d", what, first).Hint("%s", remedy))
	}
	z.stated[what] = e.pos.Line
}

func (z *zoneReader) open(e element, inside string, chains bool) *zone {
	z.need(e, "id")
	id := e.attribute("id")
	own := &zone{name: id.Value, hosts: config.NewList(e.pos), routers: config.NewList(e.pos), routes: config.NewList(e.pos), bypasses: config.NewList(e.pos)}
	node := config.NewMapping(e.pos).With(scalar(id), "name").With(own.hosts, "hosts").With(own.routers, "routers").
		With(own.routes, "routes").With(own.bypasses, "bypasses").With(config.NewScalar(strconv.FormatBool(chains), e.pos), "chains")
	if inside != "" {
		node = node.With(config.NewScalar(inside, e.pos), "inside")
	}
	z.zones.Items = append(z.zones.Items, node)
	return own
}

func scalar(text config.Text) *config.Node { return config.NewScalar(text.Value, text.Pos) }

func (z *zoneReader) readZone(e element, inside string) {
	routing := e.attribute("routing")
	if !slices.Contains([]string{"full", "floyd", "dijkstra", "dijkstracache", "cluster", "none"}, strings.ToLower(routing.Value)) {
		z.fail(cmp.Or(routing.Pos, e.pos).Errorf("the routing %q is not supported", routing.Value).Hint("choose from Full, Floyd, Dijkstra, DijkstraCache, Cluster, None"))
	}
	own := z.open(e, inside, !strings.EqualFold(routing.Value, "Full"))
	if strings.EqualFold(routing.Value, "Cluster") {
		own.makeCluster(e.pos)
	}
	for _, child := range e.children {
		z.readMember(own, child)
	}
	if own.isCluster {
		z.closeCluster(own, e.pos, "")
	}
}

func (z *zone) makeCluster(at diag.Pos) {
	z.isCluster = true
	z.routers.Items = append(z.routers.Items, config.NewScalar(z.top(), at), config.NewScalar(z.bottom(), at))
}

func (z *zoneReader) readMember(in *zone, e element) {
	id := e.attribute("id")
	for _, name := range []string{"speed_file", "state_file", "bandwidth_file", "latency_file", "availability_file", "coordinates"} {
		if value := e.attribute(name); value.Value != "" && !slices.Contains(z.warnings.Ignored, name) {
			z.warnings.Ignore(value.Pos, name, "hosts and links keep their stated speeds")
		}
	}
	switch e.name {
	case "zone", "AS":
		z.readZone(e, in.name)
	case "cluster":
		z.readFlatCluster(e, in.name)
	case "host":
		z.need(e, "id")
		z.addHosts(in, id, e)
	case "router":
		z.need(e, "id")
		in.addRouter(id)
	case "link":
		z.need(e, "id", "bandwidth")
		z.addLink(id.Value, e, "bandwidth", "latency", e.attribute("sharing_policy"), "SHARED")
	case "backbone":
		z.need(e, "id", "bandwidth")
		z.addLink(id.Value, e, "bandwidth", "latency", config.Text{}, "SHARED")
		z.once(e, "the backbone of "+in.name, "keep one")
		in.backbone = []string{id.Value}
	case "host_link":
		z.need(e, "id", "up", "down")
		z.once(e, "the host_link of "+id.Value, "keep one")
		in.attach(attachment{host: id.Value, pos: e.pos, up: e.attribute("up").Value, down: e.attribute("down").Value})
	case "cabinet":
		z.addRack(in, e)
	case "route", "zoneRoute", "ASroute":
		z.readRoute(in, e)
	case "bypassRoute", "bypassZoneRoute", "bypassASroute":
		z.readBypass(in, e)
	case "prop", "config", "disk", "actor", "process", "trace", "trace_connect":
	case "peer", "include":
		z.fail(e.pos.Errorf("<%s> is not supported", e.name).Hint("write it with host, link, route and zoneRoute"))
	default:
		z.warnings.Ignore(e.pos, "<"+e.name+">", "nothing in the model stands for it")
	}
}

func (z *zone) addRouter(id config.Text) {
	z.routers.Items = append(z.routers.Items, scalar(id))
	if z.isCluster {
		z.addRoute(id.Value, z.top(), id.Pos)
		z.addRoute(z.bottom(), id.Value, id.Pos)
	}
}

func (z *zoneReader) addHosts(in *zone, names config.Text, e element) {
	e = e.withSpeed()
	z.need(e, "speed")
	speed := z.speedOf(e)
	if z.speed == 0 {
		z.speed = z.quantity(speed, flopRates)
		z.setQuantity("machine.node.speed", speed, flopRates)
	} else if z.quantity(speed, flopRates) != z.speed {
		z.speeds.Fields = append(z.speeds.Fields, config.Field{Key: scalar(names), Value: config.NewMapping(e.pos).With(z.quantityNode(speed, flopRates), "speed")})
	}
	cores := z.count(e.attribute("core"), 1)
	if z.cores != 0 && cores != z.cores && !slices.Contains(z.warnings.Ignored, "core") {
		z.warnings.Ignore(e.pos, "core", "the hosts have different numbers of cores, and all get the smallest")
	}
	z.cores = min(cmp.Or(z.cores, cores), cores)
	in.hosts.Items = append(in.hosts.Items, scalar(names))
}

// addLink returns the names of a link's two directions, which are one unless it is split.
func (z *zoneReader) addLink(id string, e element, bandwidth, latency string, policy config.Text, usual string) (up, down string) {
	link := config.NewMapping(e.pos).With(z.quantityNode(e.attribute(bandwidth), bandwidths), "bandwidth").With(z.quantityNode(e.attribute(latency), times), "latency")
	names := []string{id}
	switch sharing := z.sharing(policy, usual); sharing {
	case "split":
		names = []string{id + "_UP", id + "_DOWN"}
	case "none":
		link = link.With(config.NewScalar(sharing, e.pos), "sharing")
	}
	for _, name := range names {
		if first, taken := z.declared[name]; taken {
			z.fail(e.pos.Errorf("link %s is declared twice, first in line %d", name, first).Hint("rename one of them"))
		}
		z.links.Fields = append(z.links.Fields, config.Field{Key: config.NewScalar(name, e.pos), Value: link})
		z.declared[name] = e.pos.Line
	}
	return names[0], names[len(names)-1]
}

// addRack adds the hosts of a cluster or a cabinet, each with its own link.
func (z *zoneReader) addRack(in *zone, e element) {
	z.need(e, "id", "radical", "bw", "lat")
	pattern := hostsOf(e)
	hosts, err := model.Expand(pattern)
	z.fail(err)
	z.addHosts(in, pattern, e)
	for _, host := range hosts {
		number := strings.TrimSuffix(strings.TrimPrefix(host.Value, e.attribute("prefix").Value), e.attribute("suffix").Value)
		id := fmt.Sprintf("%s_link_%s", e.attribute("id").Value, number)
		if e.name == "cabinet" {
			id = "link_" + host.Value // As in SimGrid, so cabinets may share an id.
		}
		a := attachment{host: host.Value, pos: e.pos}
		a.up, a.down = z.addLink(id, e, "bw", "lat", e.attribute("sharing_policy"), "SPLITDUPLEX")
		if z.quantity(e.attribute("limiter_link"), bandwidths) > 0 {
			limiter, _ := z.addLink(id+"_limiter", e, "limiter_link", "", config.Text{}, "SHARED")
			a.limiter = []string{limiter}
		}
		in.attach(a)
	}
}

func (z *zoneReader) readFlatCluster(e element, inside string) {
	z.checkCluster(e)
	if !isFlat(e) {
		z.fail(e.attribute("topology").Pos.Errorf("only a FLAT cluster has a router by which to join other zones").Hint("keep this cluster alone in its platform"))
	}
	own := z.open(e, inside, true)
	own.makeCluster(e.pos)
	own.addRouter(cmp.Or(e.attribute("router_id"), config.Text{Value: e.attribute("prefix").Value + own.name + "_router" + e.attribute("suffix").Value, Pos: e.pos}))
	z.addRack(own, e)
	if z.quantity(e.attribute("bb_bw"), bandwidths) > 0 {
		backbone, _ := z.addLink(own.name+"_backbone", e, "bb_bw", "bb_lat", e.attribute("bb_sharing_policy"), "SHARED")
		own.backbone = []string{backbone}
	}
	loopback := ""
	if z.quantity(e.attribute("loopback_bw"), bandwidths) > 0 {
		loopback, _ = z.addLink(own.name+"_loopback", e, "loopback_bw", "loopback_lat", config.Text{}, "FATPIPE")
	}
	z.closeCluster(own, e.pos, loopback)
}
