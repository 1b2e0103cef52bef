package collective

// A Group is the ranks of a communicator.
type Group struct {
	Size   int
	HostOf func(rank int) int32

	// Once an algorithm has asked, order lists the ranks node by node, starts gives where each node begins in that
	// and then its end, and positions finds each rank there.
	order, starts []int
	positions     []position
	// hasUnequalNodes is set if some nodes hold more of the ranks than others.
	hasUnequalNodes bool
}

type position struct{ node, member int }

func (g *Group) findNodes() {
	var nodes [][]int
	index := map[int32]int{}
	for rank := range g.Size {
		node, known := index[g.HostOf(rank)]
		if !known {
			node = len(nodes)
			index[g.HostOf(rank)], nodes = node, append(nodes, nil)
		}
		g.positions = append(g.positions, position{node, len(nodes[node])})
		nodes[node] = append(nodes[node], rank)
	}
	g.starts = []int{0}
	for _, ranks := range nodes {
		g.order = append(g.order, ranks...)
		g.starts = append(g.starts, len(g.order))
		g.hasUnequalNodes = g.hasUnequalNodes || len(ranks) != len(nodes[0])
	}
}

// byNode returns a call with its parts in the order of the nodes.
func (g *Group) byNode(c Call) Call {
	if parts := c.Parts; parts != nil {
		c.Parts = make([]int64, len(parts))
		for i, rank := range g.order {
			c.Parts[i] = parts[rank]
		}
	}
	return c
}

// A node is one rank's view of a hierarchical collective. Each node's leader is its first rank, or the root.
type node struct {
	*Group
	local, leaders   team
	leader, rootNode int
}

func (p planner) nodeOf(root int) node {
	g := p.group
	if g.positions == nil {
		g.findNodes()
	}
	mine, roots := g.positions[p.me], g.positions[root]
	leaderOf := func(node int) int {
		if node == roots.node {
			return roots.member
		}
		return 0
	}
	return node{
		Group: g, leader: leaderOf(mine.node), rootNode: roots.node,
		local:   team{mine.member, g.sizeOf(mine.node), func(member int) int { return g.order[g.starts[mine.node]+member] }, p.hasEqualParts},
		leaders: team{mine.node, len(g.starts) - 1, func(node int) int { return g.order[g.starts[node]+leaderOf(node)] }, p.hasEqualParts && !g.hasUnequalNodes},
	}
}

func (g *Group) sizeOf(node int) int { return g.starts[node+1] - g.starts[node] }

// lead gives a schedule to the leaders alone.
func (n node) lead(s Schedule) Schedule {
	if n.local.me != n.leader {
		return Schedule{}
	}
	return s
}

func (n node) ofMembers(b buffer) payloadFunc {
	return func(first, count int) Payload { return b.payload(n.starts[n.leaders.me]+first, count) }
}

func (n node) ofNodes(b buffer) payloadFunc {
	return func(first, count int) Payload {
		end := first + count
		return b.payload(n.starts[first], end/n.leaders.size*n.Size+n.starts[end%n.leaders.size]-n.starts[first])
	}
}

// alltoall collects a node's parts at its leader, which swaps them with the other leaders and hands them out.
func (n node) alltoall(part int64) Schedule {
	here, each := n.leaders.me, part*int64(n.Size)
	collect := func(int, int) Payload { return Payload{Bytes: each, Destinations: n.Size} }
	swap := func(node, _ int) Payload {
		return Payload{Bytes: part * int64(n.sizeOf(here)*n.sizeOf(node)), From: int64(n.starts[node]), Destinations: n.sizeOf(node)}
	}
	handOut := func(member, _ int) Payload {
		return Payload{Bytes: each, From: int64(n.starts[here] + member), Destinations: 1}
	}
	return n.local.toRoot(linear, n.leader, collect).then(n.lead(n.leaders.exchange(pairwise, swap))).then(n.local.fromRoot(linear, n.leader, handOut))
}
