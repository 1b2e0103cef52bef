package kineto

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/formats/gputrace"
)

// A groupFinder tells who takes part in each of a rank's collectives.
type groupFinder struct {
	*profile
	known    map[[5]word]*gputrace.Group
	warnings *diag.Warnings
}

func (g *groupFinder) findMembers(n *gputrace.Node, args commArgs) error {
	key := [5]word{args.GroupName, args.GroupRanks, args.GroupSize, args.FirstRank, args.RankStride}
	if key == [5]word{} {
		g.warnings.Addf("%s: the trace does not give the groups of its collectives, so each is taken to be among all ranks", g.trace.At())
	}
	if g.known[key] == nil {
		ranks, isKnown := g.ranksOf(args)
		if world := int32(g.distributed.WorldSize); !isKnown || !gputrace.AreRanks(ranks) || world > 0 && ranks != nil && slices.Max(ranks) >= world {
			return g.rank.At().Errorf("%s is of group %q, whose ranks are not given, or are not ranks of this program", n, args.GroupName).
				Hint("profile with PyTorch 2.3 or later, which lists each group's ranks")
		}
		g.known[key] = g.trace.Group(string(cmp.Or(args.GroupName, "0")), ranks)
	}
	if n.Group = g.known[key]; n.Kind == gputrace.Collective {
		return nil
	}
	peer, isGiven := args.Destination.integer()
	if n.Kind == gputrace.Receive {
		peer, isGiven = args.Source.integer()
	}
	switch pair := n.Group.Ranks; {
	case isGiven:
		n.Peer = int32(min(max(peer, -1), gputrace.MostRanks))
	case len(pair) == 2:
		n.Peer = pair[0] + pair[1] - int32(g.rank.Number)
	case pair == nil && g.distributed.WorldSize == 2:
		n.Peer = 1 - int32(g.rank.Number)
	default:
		return g.rank.At().Errorf("%s is unmatched: it is a send or a receive whose peer the trace does not give", n).
			Hint(`profile with a later PyTorch, which writes "Src Rank" and "Dst Rank"`)
	}
	// Each group keeps its own order between two ranks.
	n.Tag, _ = args.GroupName.integer()
	return nil
}

// ranksOf returns a group's ranks, or nil for all. An event's list of a large group has a gap, so there are other ways to tell.
func (g *groupFinder) ranksOf(args commArgs) (ranks []int32, isKnown bool) {
	size, hasSize := args.GroupSize.integer()
	if hasSize && size == int64(g.distributed.WorldSize) {
		return nil, true
	}
	if json.Unmarshal([]byte(args.GroupRanks), &ranks) == nil && len(ranks) > 0 {
		return ranks, true
	}
	var configured []struct {
		Name  word    `json:"pg_name"`
		Ranks []int32 `json:"ranks"`
	}
	if json.Unmarshal(g.distributed.Groups, &configured) == nil {
		for _, group := range configured {
			if group.Name == args.GroupName && len(group.Ranks) > 0 {
				return group.Ranks, true
			}
		}
	}
	first, _ := args.FirstRank.integer()
	stride, _ := args.RankStride.integer()
	if first < 0 || stride <= 0 || size <= 0 || max(first, stride, size) > gputrace.MostRanks || first+stride*(size-1) >= gputrace.MostRanks {
		return nil, !hasSize || g.distributed.WorldSize == 0
	}
	ranks = nil
	for i := range size {
		ranks = append(ranks, int32(first+i*stride))
	}
	return ranks, true
}
