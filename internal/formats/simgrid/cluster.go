package simgrid

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// assumedMTU lets messages share a link in small turns, which is nearest to SimGrid's flows. A platform states none.
const assumedMTU = "2 KiB"

func (p *platform) checkCluster(c element) {
	c = c.withSpeed()
	for _, name := range []string{"radical", "speed", "bw", "lat"} {
		if c.attribute(name).Value == "" {
			p.fail(c.pos.Errorf("<cluster> needs %q", name).Hint(`a whole one has radical="0-63" speed="10Gf" bw="10Gbps" lat="1us"`))
		}
	}
}

func (p *platform) readCluster(c element) {
	p.checkCluster(c)
	p.setNode("machine", config.NewMapping(c.pos))
	p.setNode("machine.topology", config.NewMapping(c.pos))
	p.setNode("machine.topology.hosts", scalar(hostsOf(c)))
	p.setQuantity("machine.node.speed", p.speedOf(c), flopRates)
	if cores := c.attribute("core"); cores.Pos.Line > 0 {
		p.set("machine.node.cores", strconv.Itoa(p.count(cores, 1)), cores.Pos)
	}
	p.setQuantity("machine.link.bandwidth", c.attribute("bw"), bandwidths)
	p.setQuantity("machine.link.latency", c.attribute("lat"), times)
	p.set("machine.sharing", model.SimGrid, c.pos)
	p.set("machine.nic.mtu", assumedMTU, c.pos)
	p.set("machine.mpi.deployment", deploymentOf(c), c.pos)
	p.readLoopback(c)
	p.readShape(c)
	if sharing := p.sharing(c.attribute("sharing_policy"), "SPLITDUPLEX"); sharing != "split" {
		p.set("machine.link.sharing", sharing, c.attribute("sharing_policy").Pos)
	}
	if limit := c.attribute("limiter_link"); p.quantity(limit, bandwidths) > 0 {
		p.warnings.Ignore(limit.Pos, "limiter_link", "only a FLAT cluster has it here, so the result may be too low")
	}
}

// deploymentOf returns smpirun's own for a flat cluster. In any other the order of names (n1, n10, n2) would scatter
// neighbouring ranks, so ranks follow the radical, as they do with a host file that lists it.
func deploymentOf(c element) string {
	if isFlat(c) {
		return model.ByName
	}
	return model.InTurn
}

func (p *platform) readLoopback(c element) {
	bandwidth, latency := c.attribute("loopback_bw"), c.attribute("loopback_lat")
	if bandwidth.Value != "" || latency.Value != "" {
		p.setQuantity("machine.loopback.bandwidth", bandwidth, bandwidths)
		p.setQuantity("machine.loopback.latency", latency, times)
		return
	}
	if !strings.EqualFold(c.attribute("topology").Value, "TORUS") {
		p.set("machine.loopback.over_network", "true", c.pos)
		return
	}
	// In a torus SimGrid has no route from a host to itself. One link there and back is assumed.
	p.setQuantity("machine.loopback.bandwidth", c.attribute("bw"), bandwidths)
	roundTrip := units.Quantity{Value: 2 * p.quantity(c.attribute("lat"), times), Dimension: units.Time}
	p.set("machine.loopback.latency", roundTrip.String(), c.attribute("lat").Pos)
}

func isFlat(c element) bool {
	return strings.EqualFold(cmp.Or(c.attribute("topology").Value, "FLAT"), "FLAT")
}

func hasFatPipe(c element) bool {
	return strings.EqualFold(c.attribute("bb_sharing_policy").Value, "FATPIPE")
}

func hostsOf(c element) config.Text {
	radical := c.attribute("radical")
	return config.Text{Value: c.attribute("prefix").Value + "[" + radical.Value + "]" + c.attribute("suffix").Value, Pos: radical.Pos}
}

// hasLimits reports whether a cluster has limits that a network of switches and cables cannot have.
func (p *platform) hasLimits(c element) bool {
	backbone := p.quantity(c.attribute("bb_bw"), bandwidths)
	return p.quantity(c.attribute("limiter_link"), bandwidths) > 0 ||
		hasFatPipe(c) && backbone > 0 && backbone < p.quantity(c.attribute("bw"), bandwidths)
}
