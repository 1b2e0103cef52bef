package nccl

// A traffic is the flows of all groups under one choice of algorithms and protocols. Sizes with the same choice share it.
type traffic struct {
	parts []part
	// paces has an entry for each group.
	paces [][tiers]pace
	// witnesses are the flows that show how a call fares: in each tier the one with the worst bottleneck, and the
	// worst of the first GPU's.
	witnesses [][]int32
}

type trafficKey struct {
	op Op
	// methods has two bytes for each class.
	methods string
}

// A part is the traffic of one class.
type part struct {
	*routes
	// payload and wire turn a flow's share into its data, and into its bytes on a link, for each byte of the call's size.
	payload float64
	wire    [tiers]float64
}

// A pace says how a group's flows in one tier fare on an otherwise idle network.
type pace struct {
	// perByte is the seconds that the slowest takes to leave for each byte of the call's size, and latency its latency.
	perByte, latency float64
	// totalLatency sums those of so many flows.
	totalLatency float64
	flows        int
}

func (p pace) meanLatency() float64 { return p.totalLatency / float64(max(p.flows, 1)) }

func (c *Communicator) trafficOf(op Op, methods []method) *traffic {
	key := trafficKey{op: op}
	for _, m := range methods {
		key.methods += string([]byte{byte(m.algorithm), byte(m.protocol)})
	}
	if c.traffics[key] != nil {
		return c.traffics[key]
	}
	t := &traffic{paces: make([][tiers]pace, len(c.members))}
	for i, m := range methods {
		p, factor := patternOf(op, m.algorithm, c.classes[i].ranks)
		t.parts = append(t.parts, part{c.routesOf(c.classes[i], p), factor, [tiers]float64{
			factor / c.efficiency(m, scaleUp), factor / c.efficiency(m, scaleOut),
		}})
	}
	c.findBottlenecks(t)
	c.traffics[key] = t
	return t
}

// patternOf also returns the factor of the pattern's shares.
func patternOf(op Op, a algorithm, ranks int) (pattern, float64) {
	switch {
	case op == AllToAll:
		return allToAllPattern, 1
	case op == SendRecv:
		return toNextPattern, 1
	case op == Send:
		return toSecondPattern, 1
	case op == Broadcast:
		return chainFromRoot, 1
	case op == Reduce:
		return chainToRoot, 1
	case a == tree:
		return treePattern, 1
	case a == nvls:
		return nvlsPattern, 1
	case a == pat:
		return patPattern, 1
	}
	return ringPattern, op.BusFactor(ranks)
}

// all visits every flow.
func (t *traffic) all(yield func(*part, *flow) bool) {
	for i := range t.parts {
		for j := range t.parts[i].flows {
			if !yield(&t.parts[i], &t.parts[i].flows[j]) {
				return
			}
		}
	}
}

// A witness is the worst flow so far.
type witness struct {
	perByte float64
	ports   []int32
}

func (w *witness) consider(perByte float64, ports []int32) {
	const roundingError = 1e-9
	if perByte > w.perByte*(1+roundingError) {
		*w = witness{perByte, ports}
	}
}

func (c *Communicator) findBottlenecks(t *traffic) {
	for p, f := range t.all {
		for _, port := range p.portsOf(f) {
			c.loads[c.linkOf(port)] += f.share * p.wire[f.tier]
		}
	}
	var worst, worstOfFirst [tiers]witness
	first := c.fabric.GPUs[c.members[0][0]]
	for p, f := range t.all {
		var perByte float64
		for _, port := range p.portsOf(f) {
			perByte = max(perByte, c.secondsThrough(port, c.loads[c.linkOf(port)], f.share*p.wire[f.tier]))
		}
		own := &t.paces[f.group][f.tier]
		if perByte > own.perByte {
			own.perByte, own.latency = perByte, f.latency
		}
		own.totalLatency, own.flows = own.totalLatency+f.latency, own.flows+1
		worst[f.tier].consider(perByte, p.portsOf(f))
		if f.src == first.End || f.src == first.NIC {
			worstOfFirst[f.tier].consider(perByte, p.portsOf(f))
		}
	}
	clear(c.loads)
	t.witnesses = [][]int32{worst[scaleUp].ports, worst[scaleOut].ports, worstOfFirst[scaleUp].ports, worstOfFirst[scaleOut].ports}
}
