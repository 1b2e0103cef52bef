package collective

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/model"
)

const (
	linear            = "linear"
	binomial          = "binomial"
	ring              = "ring"
	pairwise          = "pairwise"
	bruck             = "bruck"
	dissemination     = "dissemination"
	recursiveDoubling = "recursive-doubling"
	rabenseifner      = "rabenseifner"
	hierarchical      = "hierarchical"
)

// A planner makes one rank's schedule.
type planner struct {
	team
	algorithms *model.Collectives
	group      *Group
}

// Plan returns a rank's schedule by the chosen algorithm. A rank's own part moves without a message.
func Plan(c Call, algorithms *model.Collectives, g *Group, rank int) Schedule {
	p := planner{team{me: rank, size: g.Size}, algorithms, g}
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
		return p.scan(algorithms.Scan.For(c.Bytes, p.size), whole(c.Bytes).combined())
	case Gather, Scatter:
		return p.gatherOrScatter(c)
	case Gatherv:
		return p.toRoot(linear, c.Root, partsOf(c, p.size).load)
	case Scatterv:
		return p.fromRoot(linear, c.Root, partsOf(c, p.size).load)
	case Allgather, Allgatherv:
		return p.allgather(c)
	}
	return p.alltoall(c)
}

// Tuning returns the row of a call's table, if that has costs of its own.
func Tuning(c Call, algorithms *model.Collectives, ranks int) *model.Rule {
	choices := [Alltoallv + 1]model.Choice{
		Barrier: algorithms.Barrier, Bcast: algorithms.Bcast, Reduce: algorithms.Reduce, Allreduce: algorithms.Allreduce,
		ReduceScatter: algorithms.ReduceScatter, Scan: algorithms.Scan, Exscan: algorithms.Scan, Gather: algorithms.Gather,
		Scatter: algorithms.Scatter, Allgather: algorithms.Allgather, Allgatherv: algorithms.Allgatherv,
		Alltoall: algorithms.Alltoall, Alltoallv: algorithms.Alltoallv,
	}
	if c.Parts != nil {
		c.Bytes = partsOf(c, ranks).meanPart()
	}
	if r := choices[c.Op].Rule(c.Bytes, ranks); r != nil && (r.Copies != 1 || r.Efficiency != 1 || r.Overhead != 0) {
		return r
	}
	return nil
}

func (p planner) barrier() Schedule {
	switch algorithm := p.algorithms.Barrier.For(0, p.size); algorithm {
	case linear, binomial:
		return p.toRoot(algorithm, 0, whole(0)).then(p.fromRoot(algorithm, 0, whole(0)))
	case recursiveDoubling:
		return p.allreduceByDoubling(0)
	case hierarchical:
		n := p.group.nodeOf(p.me, 0)
		return n.local.toRoot(binomial, n.leader, whole(0)).then(n.lead(n.leaders.disseminate(whole(0)))).then(n.local.fromRoot(binomial, n.leader, whole(0)))
	}
	return p.disseminate(whole(0))
}

func (p planner) bcast(root int, bytes int64) Schedule {
	switch algorithm := p.algorithms.Bcast.For(bytes, p.size); algorithm {
	case ring:
		slices := buffer{bytes: bytes, parts: p.size}.load
		return p.fromRoot(binomial, root, slices).then(p.circulate(0, slices))
	case hierarchical:
		n := p.group.nodeOf(p.me, root)
		return n.lead(n.leaders.fromRoot(binomial, n.rootNode, whole(bytes))).then(n.local.fromRoot(binomial, n.leader, whole(bytes)))
	default:
		return p.fromRoot(algorithm, root, whole(bytes))
	}
}

func (p planner) reduce(root int, bytes int64) Schedule {
	vector := whole(bytes).combined()
	switch algorithm := p.algorithms.Reduce.For(bytes, p.size); algorithm {
	case rabenseifner:
		return p.reduceByHalving(root, bytes)
	case hierarchical:
		n := p.group.nodeOf(p.me, root)
		return n.local.toRoot(binomial, n.leader, vector).then(n.lead(n.leaders.toRoot(binomial, n.rootNode, vector)))
	default:
		return p.toRoot(algorithm, root, vector)
	}
}

func (p planner) allreduce(bytes int64) Schedule {
	switch algorithm := p.algorithms.Allreduce.For(bytes, p.size); algorithm {
	case ring:
		slices := load(buffer{bytes: bytes, parts: p.size}.load)
		return p.circulate(1, slices.combined()).then(p.circulate(0, slices))
	case rabenseifner:
		return p.allreduceByHalving(bytes)
	case linear, binomial:
		return p.toRoot(algorithm, 0, whole(bytes).combined()).then(p.fromRoot(algorithm, 0, whole(bytes)))
	case "reduce-bcast":
		return p.reduce(0, bytes).then(p.bcast(0, bytes))
	case hierarchical:
		n := p.group.nodeOf(p.me, 0)
		return n.local.toRoot(binomial, n.leader, whole(bytes).combined()).
			then(n.lead(n.leaders.allreduceByDoubling(bytes))).then(n.local.fromRoot(binomial, n.leader, whole(bytes)))
	}
	return p.allreduceByDoubling(bytes)
}

func (p planner) reduceScatter(b buffer) Schedule {
	shares := load(b.load).combined()
	switch algorithm := p.algorithms.ReduceScatter.For(b.meanPart(), p.size); algorithm {
	case ring:
		return p.circulate(1, shares)
	case rabenseifner:
		return p.scatterByHalving(b)
	case "reduce-scatterv":
		return p.reduce(0, b.bytes).then(p.fromRoot(linear, 0, b.load))
	default:
		return p.exchange(algorithm, shares)
	}
}

func (p planner) gatherOrScatter(c Call) Schedule {
	choice, along := p.algorithms.Gather, team.toRoot
	if c.Op == Scatter {
		choice, along = p.algorithms.Scatter, team.fromRoot
	}
	b, algorithm := partsOf(c, p.size), choice.For(c.Bytes, p.size)
	if algorithm != hierarchical {
		return along(p.team, algorithm, c.Root, b.load)
	}
	n := p.group.nodeOf(p.me, c.Root)
	inside, between := along(n.local, linear, n.leader, n.ofMembers(b)), n.lead(along(n.leaders, binomial, n.rootNode, n.ofNodes(b)))
	if c.Op == Scatter {
		return between.then(inside)
	}
	return inside.then(between)
}

func (p planner) allgather(c Call) Schedule {
	b := partsOf(c, p.size)
	algorithm := p.algorithms.Allgather.For(b.meanPart(), p.size)
	if c.Op == Allgatherv {
		algorithm = cmp.Or(p.algorithms.Allgatherv.For(b.meanPart(), p.size), algorithm)
	}
	switch algorithm {
	case ring:
		return p.circulate(0, b.load)
	case bruck, dissemination:
		return p.disseminate(b.load)
	case recursiveDoubling:
		return p.gatherByDoubling(b)
	case hierarchical:
		n, b := p.group.nodeOf(p.me, 0), partsOf(p.group.byNode(c), p.size)
		return n.local.toRoot(linear, n.leader, n.ofMembers(b)).
			then(n.lead(n.leaders.circulate(0, n.ofNodes(b)))).then(n.local.fromRoot(binomial, n.leader, whole(b.bytes)))
	}
	return p.exchange(algorithm, func(int, int) Cargo { return b.load(p.me, 1) })
}

func (p planner) alltoall(c Call) Schedule {
	b := partsOf(c, p.size)
	algorithm := p.algorithms.Alltoall.For(c.Bytes, p.size)
	if c.Op == Alltoallv {
		// Ranks know only their own parts, so they could not agree on a row by size.
		algorithm = cmp.Or(p.algorithms.Alltoallv.For(0, p.size), algorithm)
	}
	switch {
	case c.Op == Alltoall && algorithm == bruck:
		return p.alltoallByBruck(c.Bytes)
	case c.Op == Alltoall && algorithm == hierarchical:
		return p.group.nodeOf(p.me, 0).alltoall(c.Bytes)
	}
	return p.exchange(algorithm, func(to, _ int) Cargo { return Cargo{Bytes: b.load(to, 1).Bytes, From: int64(to), Destinations: 1} })
}
