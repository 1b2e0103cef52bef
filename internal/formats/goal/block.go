package goal

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/dag"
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
	dependencies := make([]dag.Dependency, len(d.edges))
	for i, e := range d.edges {
		dependencies[i], leadsBack = e.Dependency, leadsBack || e.To <= e.From
	}
	return &Shape{slices.Clone(d.ops), dag.New(len(d.ops), dependencies)}, leadsBack
}

// findCycle refuses the shape of the present block, which begins in a line, if its edges form a cycle.
func (r *reader) findCycle(s *Shape, line int) error {
	cycle := s.Cycle()
	if cycle == nil {
		return nil
	}
	var lines []string
	for _, op := range cycle {
		lines = append(lines, strconv.Itoa(line+int(s.Ops[op].Line)))
	}
	first := r.edges[slices.IndexFunc(r.edges, func(e edge) bool { return e.To == cycle[0] && e.From == cycle[1%len(cycle)] })]
	return diag.Pos{File: r.file, Line: line + int(first.line)}.
		Errorf("rank %d has a dependency cycle: the operations in lines %s each wait for the next, and the last for the first",
			r.rankNumber, strings.TrimSpace(diag.List(lines, 12))).Hint("remove one of those edges")
}
