package collective

const (
	linear            = "linear"
	batched           = "batched"
	sequential        = "sequential"
	direct            = "direct"
	binomial          = "binomial"
	binary            = "binary"
	ring              = "ring"
	pairwise          = "pairwise"
	pairwiseXOR       = "pairwise-xor"
	neighbourExchange = "neighbour-exchange"
	bruck             = "bruck"
	dissemination     = "dissemination"
	recursiveDoubling = "recursive-doubling"
	rabenseifner      = "rabenseifner"
	hierarchical      = "hierarchical"
	scatterAllgather  = "scatter-allgather"
	reduceBcast       = "reduce-bcast"
	reduceScatterv    = "reduce-scatterv"
)

// A planner makes one rank's schedule. An algorithm of several phases costs the sum of their costs.
type planner struct {
	team
	chooser *Chooser
	group   *Group
}

func (p planner) choose(op Op, size int64) string { return p.chooser.algorithm(op, size, p.size) }

// Plan returns a rank's schedule by the chosen algorithm. A rank's own part moves without a message.
func Plan(c Call, chooser *Chooser, g *Group, rank int) Schedule {
	if g.Size == 1 {
		return Schedule{}
	}
	p := planner{team{me: rank, size: g.Size, hasEqualParts: c.hasEqualParts()}, chooser, g}
	switch c.Op {
	case Barrier:
		return p.barrier()
	case Bcast:
		return p.bcast(c.Root, c.Bytes)
	case Reduce:
		return p.reduce(c.Root, c.Bytes)
	case Allreduce:
		return p.allreduce(c.Bytes)
	case ReduceScatter:
		return p.reduceScatter(partsOf(c, p.size))
	case Scan, Exscan:
		return p.scan(p.choose(c.Op, c.Bytes), whole(c.Bytes).combined())
	case Gather, Scatter:
		return p.gatherOrScatter(c)
	case Gatherv:
		return p.toRoot(linear, c.Root, partsOf(c, p.size).payload)
	case Scatterv:
		return p.fromRoot(linear, c.Root, partsOf(c, p.size).payload)
	case Allgather, Allgatherv:
		return p.allgather(c)
	}
	return p.alltoall(c)
}

func (p planner) barrier() Schedule {
	switch algorithm := p.choose(Barrier, 0); algorithm {
	case linear, binomial:
		return p.toRoot(algorithm, 0, whole(0)).blocking().then(p.fromRoot(algorithm, 0, whole(0)))
	case recursiveDoubling:
		return p.allreduceByDoubling(0)
	case hierarchical:
		n := p.nodeOf(0)
		return n.local.toRoot(binomial, n.leader, whole(0)).then(n.lead(n.leaders.disseminate(whole(0)))).then(n.local.fromRoot(binomial, n.leader, whole(0)))
	}
	return p.disseminate(whole(0))
}

// bcast's ring and scatter-allgather are van de Geijn's algorithm. Cost: (lg p + p-1)α or 2 lg p α, + 2(p-1)/p nβ.
func (p planner) bcast(root int, bytes int64) Schedule {
	switch algorithm := p.choose(Bcast, bytes); algorithm {
	case ring:
		slices := buffer{bytes: bytes, parts: p.size}.payload
		return p.fromRoot(binomial, root, slices).then(p.aroundRing(0, slices))
	case scatterAllgather:
		slices := buffer{bytes: bytes, parts: p.size}.payload
		return p.fromRoot(binomial, root, slices).then(p.disseminate(slices))
	case hierarchical:
		n := p.nodeOf(root)
		return n.lead(n.leaders.fromRoot(binomial, n.rootNode, whole(bytes))).then(n.local.fromRoot(binomial, n.leader, whole(bytes)))
	default:
		return p.fromRoot(algorithm, root, whole(bytes))
	}
}

func (p planner) reduce(root int, bytes int64) Schedule {
	vector := whole(bytes).combined()
	switch algorithm := p.choose(Reduce, bytes); algorithm {
	case rabenseifner:
		return p.reduceByHalving(root, bytes)
	case binary:
		return p.upBinaryTree(root, vector)
	case hierarchical:
		n := p.nodeOf(root)
		return n.local.toRoot(binomial, n.leader, vector).then(n.lead(n.leaders.toRoot(binomial, n.rootNode, vector)))
	default:
		return p.toRoot(algorithm, root, vector)
	}
}

// allreduce's ring is a reduce-scatter and an allgather (Patarasuk and Yuan, JPDC, 2009). Cost: 2(p-1)α + (p-1)/p n(2β + γ).
func (p planner) allreduce(bytes int64) Schedule {
	switch algorithm := p.choose(Allreduce, bytes); algorithm {
	case ring:
		slices := payloadFunc(buffer{bytes: bytes, parts: p.size}.payload)
		return p.aroundRing(1, slices.combined()).then(p.aroundRing(0, slices))
	case rabenseifner:
		return p.allreduceByHalving(bytes)
	case linear, binomial:
		return p.toRoot(algorithm, 0, whole(bytes).combined()).then(p.fromRoot(algorithm, 0, whole(bytes)))
	case likeSimGrid:
		return p.toRoot(linear, 0, whole(bytes).combined()).then(p.fromRoot(binomial, 0, whole(bytes)))
	case reduceBcast:
		return p.reduce(0, bytes).then(p.bcast(0, bytes))
	case hierarchical:
		n := p.nodeOf(0)
		return n.local.toRoot(binomial, n.leader, whole(bytes).combined()).
			then(n.lead(n.leaders.allreduceByDoubling(bytes))).then(n.local.fromRoot(binomial, n.leader, whole(bytes)))
	}
	return p.allreduceByDoubling(bytes)
}

func (p planner) reduceScatter(b buffer) Schedule {
	parts := payloadFunc(b.payload).combined()
	switch algorithm := p.choose(ReduceScatter, b.meanPart()); algorithm {
	case ring:
		return p.aroundRing(1, parts)
	case rabenseifner:
		return p.reduceScatterByHalving(b)
	case likeSimGrid:
		return p.reduceScatterLikeSimGrid(b)
	case reduceScatterv:
		return p.reduce(0, b.bytes).then(p.fromRoot(linear, 0, b.payload))
	default:
		return p.exchange(algorithm, parts)
	}
}

func (p planner) gatherOrScatter(c Call) Schedule {
	along := team.toRoot
	if c.Op == Scatter {
		along = team.fromRoot
	}
	b, algorithm := partsOf(c, p.size), p.choose(c.Op, c.Bytes)
	if algorithm != hierarchical {
		return along(p.team, algorithm, c.Root, b.payload)
	}
	n := p.nodeOf(c.Root)
	inside, between := along(n.local, linear, n.leader, n.ofMembers(b)), n.lead(along(n.leaders, binomial, n.rootNode, n.ofNodes(b)))
	if c.Op == Scatter {
		return between.then(inside)
	}
	return inside.then(between)
}

func (p planner) allgather(c Call) Schedule {
	b := partsOf(c, p.size)
	algorithm := p.choose(c.Op, b.meanPart())
	switch algorithm {
	case neighbourExchange:
		return p.exchangeWithNeighbours(b.payload)
	case ring:
		return p.aroundRing(0, b.payload)
	case bruck, dissemination:
		return p.disseminate(b.payload)
	case recursiveDoubling:
		return p.allgatherByDoubling(b)
	case hierarchical:
		n, b := p.nodeOf(0), partsOf(p.group.byNode(c), p.size)
		return n.local.toRoot(linear, n.leader, n.ofMembers(b)).
			then(n.lead(n.leaders.aroundRing(0, n.ofNodes(b)))).then(n.local.fromRoot(binomial, n.leader, whole(b.bytes)))
	}
	return p.exchange(algorithm, func(int, int) Payload { return b.payload(p.me, 1) })
}

func (p planner) alltoall(c Call) Schedule {
	b := partsOf(c, p.size)
	// In an alltoallv Bytes is 0: ranks know only their own parts, so they could not agree on an algorithm by size.
	algorithm := p.choose(c.Op, c.Bytes)
	switch {
	case c.Op == Alltoall && algorithm == bruck:
		return p.alltoallByBruck(c.Bytes)
	case c.Op == Alltoall && algorithm == hierarchical:
		return p.nodeOf(0).alltoall(c.Bytes)
	}
	return p.exchange(algorithm, func(to, _ int) Payload {
		return Payload{Bytes: b.payload(to, 1).Bytes, From: int64(to), Destinations: 1}
	})
}
