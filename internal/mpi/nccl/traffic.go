package nccl

// A traffic is the flows of all groups under one choice of algorithms and protocols. Sizes with the same choice share it.
type traffic struct {
	parts []part
	// paces has an entry for each group.
	paces [][tiers]pace
	// witnesses are the ports of the flows that show how a call fares: in each tier the slowest, the farthest, and the
	// slowest of the first GPU's.
	witnesses [][]int32
	// These two are as in a Plan.
	betweenNICs int
	isCongested bool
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

// roundingError is the relative difference up to which two loads are equal.
const roundingError = 1e-9

// A passage says how a flow fares on an otherwise idle network.
type passage struct {
	// perByte is the seconds that it takes to leave, for each byte of the call's size.
	perByte, latency float64
	ports            []int32
}

// A pace says how some flows of one tier fare. A large call waits for the slowest, and a small one for the farthest.
type pace struct {
	slowest, farthest passage
	// totalLatency sums those of so many flows.
	totalLatency float64
	flows        int
}

// add keeps the first of equals.
func (p *pace) add(f passage) {
	isSlower := func(than passage) bool { return f.perByte > than.perByte*(1+roundingError) }
	if isSlower(p.slowest) || f.latency > p.slowest.latency && f.perByte >= p.slowest.perByte*(1-roundingError) {
		p.slowest = f
	}
	if f.latency > p.farthest.latency || f.latency == p.farthest.latency && isSlower(p.farthest) {
		p.farthest = f
	}
	p.totalLatency, p.flows = p.totalLatency+f.latency, p.flows+1
}

func (p *pace) meanLatency() float64 { return p.totalLatency / float64(max(p.flows, 1)) }

// arrival returns the seconds until the flows of a call have arrived.
func (p *pace) arrival(bytes float64) float64 {
	return max(bytes*p.slowest.perByte+p.slowest.latency, bytes*p.farthest.perByte+p.farthest.latency)
}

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
			factor / c.efficiency(m, c.classes[i].shape, scaleUp), factor / c.efficiency(m, c.classes[i].shape, scaleOut),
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

// meanWire returns the bytes that the average flow of each tier puts on a link, for each byte of the call's size.
func (t *traffic) meanWire() (mean [tiers]float64) {
	var flows [tiers]float64
	for p, f := range t.all {
		mean[f.tier] += f.share * p.wire[f.tier]
		flows[f.tier]++
	}
	for tier := range tiers {
		mean[tier] /= max(flows[tier], 1)
	}
	return mean
}

func (c *Communicator) findBottlenecks(t *traffic) {
	for p, f := range t.all {
		for _, port := range p.portsOf(f) {
			c.loads[c.linkOf(port)] += f.share * p.wire[f.tier]
		}
	}
	var ofAll, ofFirst [tiers]pace
	first := c.fabric.GPUs[c.members[0][0]]
	for p, f := range t.all {
		var perByte, atEnds float64
		for _, port := range p.portsOf(f) {
			through := c.secondsThrough(port, c.loads[c.linkOf(port)], f.share*p.wire[f.tier])
			if perByte = max(perByte, through); !c.fabric.IsTrunk(port) {
				atEnds = max(atEnds, through)
			}
		}
		t.isCongested = t.isCongested || f.tier == scaleOut && perByte > atEnds*(1+roundingError)
		own := passage{perByte, f.latency, p.portsOf(f)}
		t.paces[f.group][f.tier].add(own)
		ofAll[f.tier].add(own)
		if f.src == first.End || f.src == first.NIC {
			ofFirst[f.tier].add(own)
		}
	}
	clear(c.loads)
	t.betweenNICs = ofAll[scaleOut].flows
	for tier := range tiers {
		t.witnesses = append(t.witnesses, ofAll[tier].slowest.ports, ofAll[tier].farthest.ports, ofFirst[tier].slowest.ports)
	}
}
