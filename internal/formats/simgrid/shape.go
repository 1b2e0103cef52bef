package simgrid

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/hostlist"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

func (p *platform) readShape(c element) {
	kind, parameters := c.attribute("topology"), c.attribute("topo_parameters")
	parameters.Pos = cmp.Or(parameters.Pos, c.pos)
	switch strings.ToUpper(kind.Value) {
	case "", "FLAT":
		p.set("machine.topology.kind", "star", c.pos)
		p.setQuantity("machine.switch.latency", c.attribute("bb_lat"), times)
		if backbone := c.attribute("bb_bw"); p.quantity(backbone, bandwidths) > 0 && !hasFatPipe(c) {
			p.setQuantity("machine.switch.bandwidth", backbone, bandwidths)
		}
		return
	case "TORUS":
		if shape := p.readParameters(parameters, "the hosts along each dimension", "4,4,2", 1); shape != nil {
			p.checkPlaces(c, parameters, shape[0]...)
			p.set("machine.topology.kind", "torus", kind.Pos)
			p.setNode("machine.topology.shape", config.NewScalars(parameters.Pos, shape[0]...))
			p.set("machine.topology.direct", "true", kind.Pos)
		}
	case "FAT_TREE":
		p.readFatTree(c, parameters)
	case "DRAGONFLY":
		p.readDragonfly(c, parameters)
		return
	default:
		p.fail(kind.Pos.Errorf("the topology %s is not supported", kind.Value).Hint("choose from FLAT, TORUS, FAT_TREE, DRAGONFLY"))
	}
	p.set("machine.routing", "simgrid", kind.Pos)
}

// largestParameter is the most that the keys of a fat tree and a dragonfly take.
const largestParameter = 4096

// readParameters returns so many lists of positive numbers, or nil. A list has its length, if lengths are given.
// They are checked here, and not as a model's keys, so that a remedy can speak of what the user wrote.
func (p *platform) readParameters(parameters config.Text, form, example string, count int, lengths ...int) (lists [][]int) {
	isRight, largest := true, largestParameter
	if count == 1 { // A ring may be as long as it likes.
		largest = hostlist.MaxNames
	}
	for list := range strings.SplitSeq(parameters.Value, ";") {
		var values []int
		for word := range strings.SplitSeq(list, ",") {
			value, err := strconv.ParseInt(strings.TrimSpace(word), 10, 32)
			values, isRight = append(values, int(value)), isRight && err == nil && value > 0 && int(value) <= largest
		}
		lists = append(lists, values)
	}
	if !isRight || len(lists) != count || lengths != nil && !slices.EqualFunc(lists, lengths, func(list []int, length int) bool { return len(list) == length }) {
		p.fail(parameters.Pos.Errorf("topo_parameters must be %s, in whole numbers from 1 to %d", form, largest).Hint("try %q", example))
		return nil
	}
	return lists
}

// checkPlaces checks that the topology has a place for each host of the radical. Only a fat tree may have more.
func (p *platform) checkPlaces(c element, parameters config.Text, sides ...int) {
	places, hosts := 1, hostlist.Count(hostsOf(c).Value)
	for _, side := range sides {
		places *= side
		if places > hostlist.MaxNames {
			p.fail(parameters.Pos.Errorf("topo_parameters pass the limit of %d hosts", hostlist.MaxNames).Hint("model a part of the machine"))
			return
		}
	}
	if hosts > places || hosts > 0 && hosts < places && !strings.EqualFold(c.attribute("topology").Value, "FAT_TREE") {
		p.fail(parameters.Pos.Errorf("topo_parameters have places for %s, but the radical has %d", units.Count(places, "host"), hosts).Hint("make the two agree"))
	}
}

func (p *platform) readFatTree(c element, parameters config.Text) {
	first, _, _ := strings.Cut(parameters.Value, ";")
	levels, _ := strconv.Atoi(strings.TrimSpace(first))
	lists := p.readParameters(parameters, "levels;down;up;cables, with a number for each level", "2;8,8;1,2;1,1", 4, 1, levels, levels, levels)
	if lists == nil {
		return
	}
	p.checkPlaces(c, parameters, lists[1]...)
	if ports := lists[2][0] * lists[3][0]; ports > model.MostPorts {
		p.fail(parameters.Pos.Errorf("topo_parameters give a host %d ports, over the limit of %d", ports, model.MostPorts).
			Hint(`begin their last two lists with smaller numbers, as in "2;8,8;1,2;1,1"`))
	}
	p.set("machine.topology.kind", "fat-tree", parameters.Pos)
	for i, key := range []string{"down", "up", "cables"} {
		p.setNode("machine.topology."+key, config.NewScalars(parameters.Pos, lists[i+1]...))
	}
}

func (p *platform) readDragonfly(c element, parameters config.Text) {
	lists := p.readParameters(parameters, "groups,links;chassis,links;routers,links;nodes", "4,1;2,1;4,1;2", 4, 2, 2, 2, 1)
	if lists == nil {
		return
	}
	groups, chassis, routers, nodes := lists[0], lists[1], lists[2], lists[3]
	p.checkPlaces(c, parameters, groups[0], chassis[0], routers[0], nodes[0])
	times := func(links int) *config.Node {
		speed := units.Quantity{Value: float64(links) * p.quantity(c.attribute("bw"), bandwidths), Dimension: bandwidths.dimension}
		return config.NewMapping(parameters.Pos).With(config.NewScalar(speed.String(), parameters.Pos), "bandwidth")
	}
	p.set("machine.topology.kind", "dragonfly", parameters.Pos)
	p.set("machine.topology.groups", strconv.Itoa(groups[0]), parameters.Pos)
	p.setNode("machine.topology.switches_per_group", config.NewScalars(parameters.Pos, routers[0], chassis[0]))
	p.set("machine.topology.hosts_per_switch", strconv.Itoa(nodes[0]), parameters.Pos)
	p.set("machine.topology.arrangement", model.SimGrid, parameters.Pos)
	p.setNode("machine.topology.local_link", config.NewList(parameters.Pos, times(routers[1]), times(chassis[1])))
	p.setNode("machine.topology.global_link", times(groups[1]))
}
