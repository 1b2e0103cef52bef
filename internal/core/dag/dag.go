// Package dag holds the dependencies among a program's operations, which are numbered from 0.
package dag

import "slices"

// A Dependency makes one operation wait for the end of another, or only for its start.
type Dependency struct {
	From, To  int32
	FromStart bool
}

// An Edge is a Dependency as its first operation sees it.
type Edge uint32

func (e Edge) To() int32       { return int32(e >> 1) }
func (e Edge) FromStart() bool { return e&1 == 1 }

// A Graph does not change, so programs that are alike may share one.
type Graph struct {
	// First lists the operations that wait for nothing.
	First []int32
	// nodes has one more entry than there are operations, at which the last one's edges end.
	nodes []node
	edges []Edge
}

type node struct{ waits, firstEdge int32 }

// New returns the graph of so many operations. The edges of each keep the order of the dependencies.
func New(operations int, dependencies []Dependency) *Graph {
	g := &Graph{nodes: make([]node, operations+1), edges: make([]Edge, len(dependencies))}
	for _, d := range dependencies {
		g.nodes[d.From].firstEdge++
		g.nodes[d.To].waits++
	}
	var total int32
	for op := range g.nodes {
		total += g.nodes[op].firstEdge
		g.nodes[op].firstEdge = total
		if op < operations && g.nodes[op].waits == 0 {
			g.First = append(g.First, int32(op))
		}
	}
	for _, d := range slices.Backward(dependencies) {
		edge := Edge(d.To) << 1
		if d.FromStart {
			edge |= 1
		}
		g.nodes[d.From].firstEdge--
		g.edges[g.nodes[d.From].firstEdge] = edge
	}
	return g
}

// Len returns the number of operations.
func (g *Graph) Len() int { return len(g.nodes) - 1 }

// Waits counts the edges that lead to an operation.
func (g *Graph) Waits(op int32) int32 { return g.nodes[op].waits }

func (g *Graph) EdgesFrom(op int32) []Edge {
	return g.edges[g.nodes[op].firstEdge:g.nodes[op+1].firstEdge]
}

// Cycle returns operations of which each waits for the next, and the last for the first. It returns nil if there are none.
func (g *Graph) Cycle() (cycle []int32) {
	met, ready := make([]int32, g.Len()), slices.Clone(g.First)
	for i := 0; i < len(ready); i++ {
		for _, e := range g.EdgesFrom(ready[i]) {
			met[e.To()]++
			if met[e.To()] == g.Waits(e.To()) {
				ready = append(ready, e.To())
			}
		}
	}
	if len(ready) == g.Len() {
		return nil
	}
	// Each operation that is left waits for another that is left, so going back from any leads into a cycle.
	awaited, op := make([]int32, g.Len()), int32(0)
	for from := range int32(g.Len()) {
		if met[from] < g.Waits(from) {
			for _, e := range g.EdgesFrom(from) {
				awaited[e.To()], op = from, e.To()
			}
		}
	}
	for range awaited {
		op = awaited[op]
	}
	for at := op; at != op || cycle == nil; at = awaited[at] {
		cycle = append(cycle, at)
	}
	return cycle
}
