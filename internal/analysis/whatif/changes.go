package whatif

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/network/routing"
	"github.com/cutthrough-sim/cutthrough/internal/simulation"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// A proposer writes settings for a model's resolved tree.
type proposer struct {
	*simulation.Simulation
	remedies []Remedy
}

func propose(s *simulation.Simulation, hotPort int32, used usage.Set) []Remedy {
	p := &proposer{Simulation: s, remedies: []Remedy{}}
	buffers := p.scale("buffers", 2)
	p.add("links twice as fast", p.scale("link-speed", 2), buffers)
	if used.Has(usage.Work) {
		p.add("nodes twice as fast", []string{"machine.node.slowdown=" + units.FormatExact(s.Model.Machine.Node.Slowdown/2)})
	}
	if used.Has(usage.InHost) || used.Has(usage.Memory) {
		p.addMemory(&s.Model.Machine, used.Has(usage.InHost))
	}
	p.add("half the latency", p.scale("latency", 0.5))
	p.add("half the overhead", slices.DeleteFunc(p.scale("overhead", 0.5), p.isOfUnusedStack))
	p.add("the NIC's bus twice as fast", p.scale("bus-speed", 2))
	if s.Model.Machine.Node.Stream != nil {
		p.addStreamParts(s.Model.Machine.Node.Stream)
	}
	if a := s.Model.Machine.Node.Accelerator; a != nil && a.Cards > 0 {
		p.addCardParts(a)
	}
	if s.MovesPackets() {
		p.add("buffers twice as large", p.largerBuffers(buffers), p.scale("nic-memory", 2))
	}
	if hotPort >= 0 {
		p.addHotLink(hotPort, buffers)
	}
	p.addRoutings()
	if !used.Has(usage.Network) && !used.Has(usage.InHost) {
		return slices.DeleteFunc(p.remedies, func(r Remedy) bool { return !slices.ContainsFunc(r.Set, changesWork) })
	}
	return p.remedies
}

func (p *proposer) isOfUnusedStack(setting string) bool {
	rest, isOfStack := strings.CutPrefix(setting, "machine.stacks.")
	return isOfStack && !strings.HasPrefix(rest, config.Step(p.Model.Machine.Stack)+".") && !strings.HasPrefix(rest, "*.")
}

func changesWork(setting string) bool {
	return strings.HasPrefix(setting, "machine.node") || strings.HasPrefix(setting, "workload.")
}

// add proposes a change, unless the model has nothing for it to change.
func (p *proposer) add(change string, settings ...[]string) {
	if all := slices.Concat(settings...); len(all) > 0 {
		p.remedies = append(p.remedies, Remedy{Change: change, Set: all})
	}
}

// addMemory speeds up a host's memory, and any messages that are copied through it.
func (p *proposer) addMemory(m *model.Machine, hasCopies bool) {
	memory := slices.Concat(doubleRate("node.memory_bandwidth", m.Node.MemoryBandwidth), doubleRate("node.core_memory_bandwidth", m.Node.CoreMemoryBandwidth))
	if hasCopies {
		p.add("memory and intra-node messages twice as fast", doubleRate("loopback.bandwidth", m.Loopback.Bandwidth), memory, p.scale("copy-latency", 0.5))
	} else {
		p.add("memory twice as fast", memory)
	}
}

// doubleRate returns the setting that doubles a bandwidth of the machine's, or none if it is unlimited.
func doubleRate(key string, rate units.Bandwidth) []string {
	if float64(rate) == model.Unlimited {
		return nil
	}
	return []string{"machine." + key + "=" + formatQuantity(units.Quantity{Value: 2 * float64(rate), Dimension: units.Data.Per(units.Time)})}
}

func (p *proposer) addStreamParts(s *model.Stream) {
	double := func(change, key string, value float64) {
		p.add(change, []string{"machine.node.stream." + key + "=" + units.FormatExact(2*value)})
	}
	double("twice the FPUs", "cluster.fpus", float64(s.Cluster.FPUs))
	double("twice the stream registers", "srf_words", float64(s.SRF))
	double("a cache twice as large", "cache.words", float64(s.Cache.Words))
	double("a cache twice as fast", "cache.rate", s.Cache.Rate)
	double("DRAM twice as fast", "dram.rate", s.DRAM.Rate)
}

func (p *proposer) addCardParts(a *model.Accelerator) {
	const at = "machine.node.accelerator."
	p.add("twice the cards", []string{at + "cards=" + strconv.Itoa(2*a.Cards)})
	p.add("twice the chips on a card", []string{at + "chips=" + strconv.Itoa(2*a.Chips)})
	p.add("the cards' bus twice as fast", p.scale("card-bus-speed", 2))
	p.add("the host's packing and summing for the cards twice as fast", p.scale("card-host-speed", 2))
	if !a.Bus.Overlap {
		p.add("a full-duplex bus to the cards", []string{at + "bus.overlap=true"})
	}
}

func (p *proposer) addHotLink(port int32, buffers []string) {
	f := p.Fabric
	// A load that is a share of a host's link would rise with that link.
	loadFollowsLink := config.TaggedPaths(p.Workload, "", scalesTag, "1/link-speed") != nil
	if loadFollowsLink && !f.IsTrunk(port) {
		return
	}
	// Of two entries for one cable the later wins, and a new one comes last.
	name, other, keys := f.PortName(port), f.PortName(f.Peer[port]), p.Model.Resolved.Get("machine", "links").Keys()
	key := name
	if i, j := slices.Index(keys, name), slices.Index(keys, other); i >= 0 && (j < 0 || j > i) {
		key = other
	}
	faster := formatQuantity(units.Quantity{Value: 2 * float64(f.Link[port].Bandwidth), Dimension: units.Data.Per(units.Time)})
	p.add("the hotspot link "+name+" twice as fast", []string{fmt.Sprintf("machine.links.%s.bandwidth=%s", config.Step(key), faster)}, buffers)
}

// largerBuffers doubles explicit buffers and marks, or else the largest that auto chose.
func (p *proposer) largerBuffers(explicit []string) []string {
	if len(explicit) > 0 {
		return explicit
	}
	var largest int64
	for _, w := range p.Fabric.Kinds {
		if !w.ToHost {
			largest = max(largest, w.Buffer)
		}
	}
	if largest == 0 {
		return nil
	}
	return []string{"machine.switch.buffer=" + formatQuantity(units.Quantity{Value: float64(2 * largest), Dimension: units.Data})}
}

func (p *proposer) addRoutings() {
	f := p.Fabric
	// Tables have their routes written in, one switch offers no choice, and only the mapper goes round faults.
	_, isPrerouted := p.Workload.(workload.Prerouted)
	if isPrerouted || f.Switches() < 2 || f.Routing == routing.Mapper || p.Level.Offers(usage.LogGPLevel) {
		return
	}
	usual, _ := routing.Choose(f.Graph, "", p.Model.At())
	for _, name := range []string{usual, routing.Random, routing.Adaptive, routing.UGAL, routing.UpDown} {
		_, unsuited := routing.Choose(f.Graph, name, p.Model.At())
		if name != f.Routing && unsuited == nil && (name != routing.UpDown || f.Kind == "wired") && (name != routing.UGAL || f.Dragonfly != nil) {
			p.remedies = append(p.remedies, Remedy{Change: name + " routing", Set: []string{"machine.routing=" + name}, isRandom: name == routing.Random || routing.Adapts(name)})
		}
	}
}
