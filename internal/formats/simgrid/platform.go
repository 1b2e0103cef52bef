package simgrid

import (
	"bytes"
	"cmp"
	"maps"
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

// IsPlatform reports whether a file that begins with head is XML.
func IsPlatform(head []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) }

// A platform turns XML into a model's tree. After a fault it keeps the first error.
type platform struct {
	tree     *document.Node
	warnings *diag.Warnings
	err      error
}

// ReadPlatform returns the model of a platform that is one cluster, under SimGrid's rules for MPI.
func ReadPlatform(text []byte, file string, warnings *diag.Warnings) (*document.Node, error) {
	elements, err := readElements(text, file)
	if err != nil {
		return nil, err
	}
	if len(elements) == 0 || elements[0].name != "platform" {
		return nil, diag.Pos{File: file, Line: 1}.Errorf("this XML is not a SimGrid platform").Hint("its root must be <platform>")
	}
	p := &platform{tree: document.NewMapping(elements[0].pos), warnings: warnings}
	var clusters, settings []element
	for _, e := range elements[1:] {
		switch e.name {
		case "zone", "AS", "config":
		case "prop":
			settings = append(settings, e)
		case "cluster":
			clusters = append(clusters, e)
		default:
			return nil, e.pos.Errorf("<%s> is not supported: a platform must be one <cluster>", e.name).
				Hint("describe other cablings in a model file, with a wired topology")
		}
	}
	if len(clusters) != 1 {
		return nil, elements[0].pos.Errorf("this platform has %s", units.Count(len(clusters), "cluster")).
			Hint("keep exactly one <cluster>, or describe the machine in a model file")
	}
	p.set("cutthrough", strconv.Itoa(model.Version), elements[0].pos)
	p.set("network", model.FlowLevel, elements[0].pos)
	p.readCluster(clusters[0])
	p.readSettings(settings, elements[0].pos)
	return p.tree, p.err
}

func (p *platform) set(path, value string, at diag.Pos) {
	p.setNode(path, document.NewScalar(value, at))
}

func (p *platform) setNode(path string, value *document.Node) {
	p.tree = p.tree.With(value, strings.Split(path, ".")...)
}

func (p *platform) fail(err error) { p.err = cmp.Or(p.err, err) }

var clusterAttributes = strings.Fields(`id prefix suffix radical speed bw lat core topology topo_parameters sharing_policy
	bb_bw bb_lat bb_sharing_policy loopback_bw loopback_lat limiter_link router_id power`)

func (p *platform) readCluster(c element) {
	for _, name := range slices.Sorted(maps.Keys(c.attributes)) {
		if !slices.Contains(clusterAttributes, name) {
			p.fail(c.attributes[name].Pos.Errorf("unknown attribute %q of <cluster>", name).Hint("%s", diag.Suggest(name, clusterAttributes)))
		}
	}
	c.attributes["speed"] = cmp.Or(c.attributes["speed"], c.attributes["power"])
	for _, name := range []string{"radical", "speed", "bw", "lat"} {
		if c.attributes[name].Value == "" {
			p.fail(c.pos.Errorf("<cluster> needs %q", name).Hint(`a whole one has radical="0-63" speed="10Gf" bw="10Gbps" lat="1us"`))
		}
	}
	p.setNode("machine", document.NewMapping(c.pos))
	p.setNode("machine.topology", document.NewMapping(c.pos))
	radical := c.attributes["radical"]
	p.set("machine.topology.hosts", c.attributes["prefix"].Value+"["+radical.Value+"]"+c.attributes["suffix"].Value, radical.Pos)
	speed := c.attributes["speed"]
	speed.Value, _, _ = strings.Cut(speed.Value, ",") // The others are power states.
	p.setQuantity("machine.node.speed", speed, flopRates)
	if cores, ok := c.attributes["core"]; ok {
		p.set("machine.node.cores", cores.Value, cores.Pos)
	}
	p.setQuantity("machine.link.bandwidth", c.attributes["bw"], bandwidths)
	p.setQuantity("machine.link.latency", c.attributes["lat"], times)
	p.set("machine.sharing", model.SimGrid, c.pos)
	p.set("machine.nic.mtu", assumedMTU, c.pos)
	p.readLoopback(c)
	p.readShape(c)
	p.warnOfLimits(c)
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
	default:
		p.fail(kind.Pos.Errorf("the topology %s is not supported", kind.Value).Hint("choose from FLAT, TORUS, FAT_TREE"))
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

// warnOfLimits names the limits on sharing that a network of switches and full-duplex cables cannot have.
func (p *platform) warnOfLimits(c element) {
	if policy := c.attributes["sharing_policy"]; !slices.Contains([]string{"", "SPLITDUPLEX", "FULLDUPLEX"}, policy.Value) {
		p.warnings.Ignore(policy.Pos, "sharing_policy="+policy.Value, "every cable is full duplex, and shared in each direction")
	}
	const tooLow = "nothing in the model stands for it, so the result may be too low"
	if limit := c.attributes["limiter_link"]; p.quantity(limit, bandwidths) > 0 {
		p.warnings.Ignore(limit.Pos, "limiter_link", tooLow)
	}
	backbone := p.quantity(c.attributes["bb_bw"], bandwidths)
	if policy := c.attributes["bb_sharing_policy"]; policy.Value == "FATPIPE" && backbone > 0 && backbone < p.quantity(c.attributes["bw"], bandwidths) {
		p.warnings.Ignore(policy.Pos, "bb_sharing_policy=FATPIPE", tooLow)
	}
}
