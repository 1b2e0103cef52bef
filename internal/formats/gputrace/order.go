package gputrace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/dag"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// Graph returns the dependencies among a rank's nodes.
func (r *Rank) Graph() *dag.Graph {
	var dependencies []dag.Dependency
	for to, n := range r.Nodes {
		for _, from := range n.After {
			dependencies = append(dependencies, dag.Dependency{From: from, To: int32(to)})
		}
	}
	return dag.New(len(r.Nodes), dependencies)
}

// WaitsForCommunication reports whether any other node depends on one that communicates.
func (r *Rank) WaitsForCommunication() bool {
	return slices.ContainsFunc(r.Nodes, func(n Node) bool {
		return !n.Kind.Communicates() && slices.ContainsFunc(n.After, func(before int32) bool { return r.Nodes[before].Kind.Communicates() })
	})
}

// checkOrder refuses a cycle of dependencies, within a rank or through the calls that join ranks.
func (t *Trace) checkOrder(warnings *diag.Warnings) error {
	const eachWaits = "in which each node waits for the next and the last for the first"
	for _, r := range t.Ranks {
		var cycle []place
		for _, node := range r.Graph().Cycle() {
			cycle = append(cycle, place{r, &r.Nodes[node]})
		}
		if cycle != nil {
			return r.At().Errorf("the dependencies form a cycle, %s: %s", eachWaits, spell(cycle)).Hint("remove one of these dependencies")
		}
	}
	cycle := t.findDeadlock()
	if i := slices.IndexFunc(cycle, func(at place) bool { return at.Kind == Send }); i >= 0 {
		t.postReceivesEarly()
		if t.findDeadlock() == nil {
			warnings.Addf("%s: %s would deadlock if it waited for its receive, as in NCCL; so all sends are taken to be buffered", cycle[i].rank.At(), cycle[i])
			return nil
		}
	}
	if cycle != nil {
		return cycle[0].rank.At().Errorf("the ranks would deadlock in a cycle, %s: %s", eachWaits, spell(cycle)).
			Hint("give the ranks their collectives, sends and receives in an order on which they agree")
	}
	return nil
}

// findDeadlock returns the communication on a cycle through several ranks, or nil. In the graph of all ranks, a node that
// communicates is only the arrival at its call, and the nodes after it wait for the call.
func (t *Trace) findDeadlock() (cycle []place) {
	var dependencies []dag.Dependency
	places := make([]place, len(t.Calls))
	for _, r := range t.Ranks {
		first := int32(len(places))
		for i := range r.Nodes {
			n, to := &r.Nodes[i], first+int32(i)
			places = append(places, place{r, n})
			if n.Kind.Communicates() {
				dependencies = append(dependencies, dag.Dependency{From: to, To: n.Call})
			}
			for _, node := range n.After {
				from := first + node
				if before := &r.Nodes[node]; before.Kind.Communicates() {
					from = before.Call
				}
				dependencies = append(dependencies, dag.Dependency{From: from, To: to})
			}
		}
	}
	vertices := dag.New(len(places), dependencies).Cycle()
	for i, vertex := range vertices {
		if int(vertex) >= len(t.Calls) {
			continue
		}
		// The cycle comes to a call from a rank that waits in it, and goes on to a rank that has yet to arrive.
		rank := places[vertices[(i+len(vertices)-1)%len(vertices)]].rank
		waiting := slices.IndexFunc(rank.Nodes, func(n Node) bool { return n.Kind.Communicates() && n.Call == vertex })
		cycle = append(cycle, place{rank, &rank.Nodes[waiting]}, places[vertices[(i+1)%len(vertices)]])
	}
	return cycle
}

// postReceivesEarly lets every send go ahead without its receiver, as the generators of some traces expect.
func (t *Trace) postReceivesEarly() {
	for _, r := range t.Ranks {
		if r.Threads == nil {
			r.Threads = []string{"host"}
		}
		for i, n := range r.Nodes {
			if n.Kind == Receive {
				r.Nodes[i] = Node{Name: n.Name, ID: n.ID, After: append(n.After, int32(len(r.Nodes)))}
				n.After = nil
				r.Nodes = append(r.Nodes, n)
			}
		}
	}
}

func spell(cycle []place) string {
	const shown = 6
	var names []string
	for _, at := range cycle[:min(len(cycle), shown)] {
		names = append(names, fmt.Sprintf("%s of rank %d", at, at.rank.Number))
	}
	if len(cycle) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(cycle)-shown))
	}
	return strings.Join(names, ", ")
}
