package goal

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// InOrder sorts operations that are ready together into the order in which they are issued.
func (s *Shape) InOrder(ready []int32) []int32 {
	if len(ready) > 1 {
		slices.SortStableFunc(ready, func(a, b int32) int { return cmp.Compare(s.Ops[a].Kind, s.Ops[b].Kind) })
	}
	return ready
}

// A draft is a shape as it was written.
type draft struct {
	ops   []Op
	edges []edge
}

// closeBlock stores a rank. One that is like the rank before shares its shape.
func (r *reader) closeBlock() error {
	rank := r.rank
	rank.Peers = slices.Clone(r.peers)
	r.Ops += len(r.peers)
	r.rank = nil
	if r.lastShape == nil || !slices.Equal(r.ops, r.last.ops) || !slices.Equal(r.edges, r.last.edges) {
		shape, leadsBack := r.draft.shape()
		if leadsBack {
			if err := r.findCycle(shape, rank.Line); err != nil {
				return err
			}
		}
		r.lastShape = shape
		r.last, r.draft = r.draft, r.last // The next block reuses the older draft's memory.
	}
	rank.Shape = r.lastShape
	return nil
}

// shape puts the edges in order, and reports whether any leads back to an earlier line.
func (d draft) shape() (_ *Shape, leadsBack bool) {
	s := &Shape{Ops: slices.Clone(d.ops), edges: make([]Edge, len(d.edges))}
	for _, e := range d.edges {
		s.Ops[e.from].firstEdge++
		s.Ops[e.To()].Waits++
	}
	var total int32
	for i := range s.Ops {
		total += s.Ops[i].firstEdge
		s.Ops[i].firstEdge = total
		if s.Ops[i].Waits == 0 {
			s.First = append(s.First, int32(i))
		}
	}
	for _, e := range slices.Backward(d.edges) {
		s.Ops[e.from].firstEdge--
		s.edges[s.Ops[e.from].firstEdge] = e.Edge
		leadsBack = leadsBack || e.To() <= int(e.from)
	}
	s.InOrder(s.First)
	return s, leadsBack
}

// findCycle refuses the shape of the present block, which begins in a line, if its edges form a cycle.
func (r *reader) findCycle(s *Shape, line int) error {
	ops, ready := slices.Clone(s.Ops), slices.Clone(s.First)
	for i := 0; i < len(ready); i++ {
		for _, e := range s.EdgesFrom(int(ready[i])) {
			ops[e.To()].Waits--
			if ops[e.To()].Waits == 0 {
				ready = append(ready, int32(e.To()))
			}
		}
	}
	if len(ready) == len(ops) {
		return nil
	}
	// Each operation that is left waits for another that is left, so going back from any leads into a cycle.
	awaited, op := map[int]edge{}, 0
	for _, e := range r.edges {
		if ops[e.from].Waits > 0 {
			awaited[e.To()], op = e, e.To()
		}
	}
	for range ops {
		op = int(awaited[op].from)
	}
	var lines []string
	for at := op; at != op || lines == nil; at = int(awaited[at].from) {
		lines = append(lines, strconv.Itoa(line+int(ops[at].Line)))
	}
	return diag.Pos{File: r.file, Line: line + int(awaited[op].line)}.
		Errorf("rank %d has a dependency cycle: the operations in lines %s each wait for the next, and the last for the first",
			r.rankNumber, strings.TrimSpace(diag.List(lines, 12))).Hint("remove one of those edges")
}
