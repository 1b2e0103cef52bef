package simgrid

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/document"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

// assumedMTU lets messages share a link in small turns, which is nearest to SimGrid's flows. A platform states none.
const assumedMTU = "2 KiB"

func (p *platform) checkCluster(c element) {
	c.attributes["speed"] = cmp.Or(c.attributes["speed"], c.attributes["power"])
	for _, name := range []string{"radical", "speed", "bw", "lat"} {
		if c.attributes[name].Value == "" {
			p.fail(c.pos.Errorf("<cluster> needs %q", name).Hint(`a whole one has radical="0-63" speed="10Gf" bw="10Gbps" lat="1us"`))
		}
	}
}

func (p *platform) readCluster(c element) {
	p.checkCluster(c)
	p.setNode("machine", document.NewMapping(c.pos))
	p.setNode("machine.topology", document.NewMapping(c.pos))
	p.setNode("machine.topology.hosts", scalar(hostsOf(c)))
	p.setQuantity("machine.node.speed", p.speedOf(c), flopRates)
	if cores, ok := c.attributes["core"]; ok {
		p.set("machine.node.cores", cores.Value, cores.Pos)
	}
	p.setQuantity("machine.link.bandwidth", c.attributes["bw"], bandwidths)
	p.setQuantity("machine.link.latency", c.attributes["lat"], times)
	p.set("machine.sharing", model.SimGrid, c.pos)
	p.set("machine.nic.mtu", assumedMTU, c.pos)
	p.readLoopback(c)
	p.readShape(c)
	if sharing := p.sharing(c.attributes["sharing_policy"], "SPLITDUPLEX"); sharing != "split" {
		p.set("machine.link.sharing", sharing, c.attributes["sharing_policy"].Pos)
	}
	if limit := c.attributes["limiter_link"]; p.quantity(limit, bandwidths) > 0 {
		p.warnings.Ignore(limit.Pos, "limiter_link", "only a FLAT cluster has it here, so the result may be too low")
	}
}

func (p *platform) readLoopback(c element) {
	bandwidth, latency := c.attributes["loopback_bw"], c.attributes["loopback_lat"]
	if bandwidth.Value != "" || latency.Value != "" {
		p.setQuantity("machine.loopback.bandwidth", bandwidth, bandwidths)
		p.setQuantity("machine.loopback.latency", latency, times)
		return
	}
	// Without a loopback, a host reaches itself over its own link and back.
	p.setQuantity("machine.loopback.bandwidth", c.attributes["bw"], bandwidths)
	roundTrip := units.Quantity{Value: 2 * p.quantity(c.attributes["lat"], times), Dimension: units.Time}
	p.set("machine.loopback.latency", roundTrip.String(), c.attributes["lat"].Pos)
}

func (p *platform) readShape(c element) {
	kind, parameters := c.attributes["topology"], c.attributes["topo_parameters"]
	parameters.Pos = cmp.Or(parameters.Pos, c.pos)
	switch strings.ToUpper(kind.Value) {
	case "", "FLAT":
		p.set("machine.topology.kind", "star", c.pos)
		p.setQuantity("machine.switch.latency", c.attributes["bb_lat"], times)
		if backbone := c.attributes["bb_bw"]; p.quantity(backbone, bandwidths) > 0 && c.attributes["bb_sharing_policy"].Value != "FATPIPE" {
			p.setQuantity("machine.switch.bandwidth", backbone, bandwidths)
		}
		return
	case "TORUS":
		p.set("machine.topology.kind", "torus", kind.Pos)
		p.setNode("machine.topology.shape", numbers(parameters.Value, parameters.Pos))
		p.set("machine.topology.direct", "true", kind.Pos)
	case "FAT_TREE":
		parts := strings.Split(parameters.Value, ";")
		if len(parts) != 4 || strings.TrimSpace(parts[0]) != strconv.Itoa(strings.Count(parts[1], ",")+1) {
			p.fail(parameters.Pos.Errorf("topo_parameters must be levels;down;up;cables, with a number for each level").
				Hint(`try "2;8,8;1,2;1,1"`))
			return
		}
		p.set("machine.topology.kind", "fat-tree", kind.Pos)
		for i, key := range []string{"down", "up", "cables"} {
			p.setNode("machine.topology."+key, numbers(parts[i+1], parameters.Pos))
		}
	case "DRAGONFLY":
		p.readDragonfly(c, parameters)
		return
	default:
		p.fail(kind.Pos.Errorf("the topology %s is not supported", kind.Value).Hint("choose from FLAT, TORUS, FAT_TREE, DRAGONFLY"))
	}
	p.set("machine.routing", "simgrid", kind.Pos)
}

func numbers(text string, at diag.Pos) *document.Node {
	list := &document.Node{Kind: document.List, Pos: at}
	for number := range strings.SplitSeq(text, ",") {
		list.Items = append(list.Items, document.NewScalar(strings.TrimSpace(number), at))
	}
	return list
}

func (p *platform) readDragonfly(c element, parameters document.Text) {
	var counts []int
	for number := range strings.SplitSeq(strings.ReplaceAll(parameters.Value, ";", ","), ",") {
		counts = append(counts, p.count(document.Text{Value: number, Pos: parameters.Pos}, 0))
	}
	if len(counts) != 7 || slices.Contains(counts, 0) {
		p.fail(parameters.Pos.Errorf("topo_parameters must be groups,links;chassis,links;routers,links;nodes").Hint(`try "4,1;2,1;4,1;2"`))
		return
	}
	times := func(links int) *document.Node {
		speed := units.Quantity{Value: float64(links) * p.quantity(c.attributes["bw"], bandwidths), Dimension: bandwidths.dimension}
		return document.NewMapping(parameters.Pos).With(document.NewScalar(speed.String(), parameters.Pos), "bandwidth")
	}
	p.set("machine.topology.kind", "dragonfly", parameters.Pos)
	p.set("machine.topology.groups", strconv.Itoa(counts[0]), parameters.Pos)
	p.setNode("machine.topology.switches_per_group", numbers(fmt.Sprint(counts[4], ",", counts[2]), parameters.Pos))
	p.set("machine.topology.hosts_per_switch", strconv.Itoa(counts[6]), parameters.Pos)
	p.set("machine.topology.arrangement", model.SimGrid, parameters.Pos)
	p.setNode("machine.topology.local_link", document.NewList(parameters.Pos, times(counts[5]), times(counts[3])))
	p.setNode("machine.topology.global_link", times(counts[1]))
}

func isFlat(c element) bool {
	return strings.EqualFold(cmp.Or(c.attributes["topology"].Value, "FLAT"), "FLAT")
}

func hostsOf(c element) document.Text {
	radical := c.attributes["radical"]
	return document.Text{Value: c.attributes["prefix"].Value + "[" + radical.Value + "]" + c.attributes["suffix"].Value, Pos: radical.Pos}
}

// hasLimits reports whether a cluster has limits that a network of switches and cables cannot have.
func (p *platform) hasLimits(c element) bool {
	backbone := p.quantity(c.attributes["bb_bw"], bandwidths)
	return p.quantity(c.attributes["limiter_link"], bandwidths) > 0 ||
		c.attributes["bb_sharing_policy"].Value == "FATPIPE" && backbone > 0 && backbone < p.quantity(c.attributes["bw"], bandwidths)
}
