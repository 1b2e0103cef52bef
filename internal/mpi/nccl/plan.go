package nccl

import (
	"math"

	"github.com/cutthrough-sim/cutthrough/internal/core/sim"
	"github.com/cutthrough-sim/cutthrough/internal/core/usage"
	"github.com/cutthrough-sim/cutthrough/internal/model"
)

// A Plan is one call by all groups of a communicator. It does not change.
type Plan struct {
	Op Op
	// Size is that of nccl-tests' size column.
	Size int64
	// Algorithm, Protocol and Channels are those of the slowest group. A channel occupies a multiprocessor.
	Algorithm, Protocol string
	Channels            int
	// Messages counts the flows of all groups, and Bytes their payload.
	Messages, Bytes int64
	// FlowsBetweenNICs is the part of Messages that leaves a domain. IsCongested is set if a link between switches slows any of them.
	FlowsBetweenNICs int
	IsCongested      bool

	library *Library
	// traffic is nil if the groups have one member each.
	traffic      *traffic
	seconds      float64
	groupSeconds []float64
	// The flows start after latency, and the call ends no sooner than copying after that.
	latency, copying sim.Time
	// host is that of the slowest group's first member.
	host int32
	uses usage.Set
}

// Plan returns that of a call. Its size is the whole gathered or unscattered buffer, and for an all-to-all all that one rank sends.
func (c *Communicator) Plan(op Op, bytes int64) *Plan {
	key := callKey{op, bytes}
	if c.plans[key] == nil {
		p := &Plan{Op: op, Size: bytes, library: c.Library, groupSeconds: make([]float64, len(c.members))}
		if len(c.members) > 0 && len(c.members[0]) > 1 {
			c.fill(p)
		}
		c.plans[key] = p
	}
	return c.plans[key]
}

// Seconds returns the call's time on an otherwise idle network, which is that of its slowest group.
func (p *Plan) Seconds() float64 { return p.seconds }

// GroupSeconds returns the time of one group while all run.
func (p *Plan) GroupSeconds(group int) float64 { return p.groupSeconds[group] }

func (c *Communicator) fill(p *Plan) {
	if c.classes == nil {
		c.classify()
	}
	bytes, methods := float64(p.Size), make([]method, len(c.classes))
	for i, class := range c.classes {
		methods[i] = c.choose(p.Op, class.shape, bytes)
		c.markUses(&p.uses, methods[i], class.shape)
	}
	p.traffic = c.trafficOf(p.Op, methods)
	p.FlowsBetweenNICs, p.IsCongested = p.traffic.betweenNICs, p.traffic.isCongested
	var flows, copying, payload float64
	for i, class := range c.classes {
		m := methods[i]
		for _, g := range class.groups {
			t := c.timingOf(p.Op, m, class.shape, bytes, &p.traffic.paces[g.number])
			p.groupSeconds[g.number], flows, copying = t.whole, max(flows, t.flows), max(copying, t.copying)
			if t.whole > p.seconds || p.Channels == 0 {
				p.seconds, p.host = t.whole, c.fabric.GPUs[g.members[0]].Host
				p.Algorithm, p.Protocol, p.Channels = m.algorithm.String(), m.protocol.String(), c.channels(p.Op, m, class.shape, bytes)
				if m.algorithm == nvls && class.domains > 1 {
					p.Algorithm = "nvls-tree"
				}
			}
		}
		part := &p.traffic.parts[i]
		p.Messages, payload = p.Messages+int64(len(part.flows)), payload+part.totalShare*part.payload*bytes
	}
	p.Bytes = wholeBytes(payload)
	p.latency, p.copying = sim.FromSeconds(max(p.seconds-max(flows, copying), 0)), sim.FromSeconds(copying)
}

// wholeBytes rounds, and stops short of overflow.
func wholeBytes(bytes float64) int64 { return int64(min(math.Round(bytes), 1<<62)) }

func (l *Library) markUses(uses *usage.Set, m method, s shape) {
	uses.Mark(usage.NCCL)
	uses.MarkIf(l.settings.Algorithm == m.algorithm.String() || l.settings.Algorithm == model.Auto, usage.NCCLAlgorithm)
	uses.MarkIf(l.settings.Protocol == m.protocol.String() || l.settings.Protocol == model.Auto, usage.NCCLProtocol)
	uses.MarkIf(m.algorithm != direct, usage.NCCLCollectives)
	uses.MarkIf(m.algorithm == direct, usage.NCCLExchanges)
	uses.MarkIf(m.algorithm == nvls, usage.NVLS)
	uses.MarkIf(s.widest > 1, usage.NCCLScaleUp)
	uses.MarkIf(s.domains > 1, usage.NCCLScaleOut)
}
