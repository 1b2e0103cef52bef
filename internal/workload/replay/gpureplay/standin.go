package gpureplay

import (
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
)

func everyRank(count int) []int32 {
	ranks := make([]int32, count)
	for i := range ranks {
		ranks[i] = int32(i)
	}
	return ranks
}

// groupsLike returns the groups in which all ranks make the calls that the stand-in makes in one: its copies, shifted to cover them all.
func (r *Replay) groupsLike(g *gputrace.Group) (groups [][]int32, err error) {
	if g.Ranks == nil {
		return [][]int32{everyRank(r.Size())}, nil
	}
	offsets := slices.Sorted(slices.Values(g.Ranks))
	for i := range slices.Backward(offsets) {
		offsets[i] -= offsets[0]
	}
	if stride := dataParallelStride(offsets, r.trace.WorldSize); stride > 0 {
		offsets = everyRank(units.CeilDiv(r.Size(), stride))
		for i := range offsets {
			offsets[i] *= int32(stride)
		}
	}
	isTaken := make([]bool, r.Size())
	for first := range int32(r.Size()) {
		if isTaken[first] {
			continue
		}
		group := make([]int32, len(offsets))
		for i, offset := range offsets {
			if group[i] = first + offset; int(group[i]) >= r.Size() || isTaken[group[i]] {
				return nil, r.cannotCover(g)
			}
			isTaken[group[i]] = true
		}
		groups = append(groups, group)
	}
	return groups, nil
}

// dataParallelStride returns the distance between the members of a group that reaches evenly across all ranks, or else 0.
// Frameworks number the ranks of one replica together, so such a group joins the replicas, and grows with their number.
func dataParallelStride(offsets []int32, ranks int) int {
	stride := ranks / len(offsets)
	for i, offset := range offsets {
		if int(offset) != i*stride {
			return 0
		}
	}
	if stride*len(offsets) != ranks || len(offsets) == 1 && ranks > 1 {
		return 0
	}
	return stride
}

func (r *Replay) cannotCover(g *gputrace.Group) error {
	at, remedy := r.trace.At(), "give the folder with every rank's file"
	if r.isResized() {
		at, remedy = r.At("ranks"), "set workload.ranks to a multiple of the ranks that hold one copy of the model"
	}
	return at.Errorf("one rank cannot stand for %d: they do not divide into groups like its group %q, which has %s from %d to %d",
		r.Size(), g.Name, units.Count(len(g.Ranks), "rank"), slices.Min(g.Ranks), slices.Max(g.Ranks)).Hint("%s", remedy)
}
