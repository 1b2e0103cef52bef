package gputrace

import (
	"cmp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const sameRun = "check that all files come from one run, and cover the same steps"

// Match joins the ranks' collectives, sends and receives into calls, and checks that the trace can run to its end.
func (t *Trace) Match(warnings *diag.Warnings) error {
	if err := t.checkRanks(); err != nil {
		return err
	}
	m := &matcher{Trace: t, calls: map[channel][]int32{}}
	for _, r := range t.Ranks {
		if err := m.addRank(r); err != nil {
			return err
		}
	}
	if err := cmp.Or(m.checkAllJoined(), t.checkNotEmpty()); err != nil {
		return err
	}
	if t.Calls == nil {
		t.WorldSize = max(t.WorldSize, 1)
	}
	t.groups, t.names = nil, nil
	return t.checkOrder(warnings)
}

// checkRanks puts the ranks in order, and settles how many there are.
func (t *Trace) checkRanks() error {
	slices.SortStableFunc(t.Ranks, func(a, b *Rank) int { return cmp.Compare(a.Number, b.Number) })
	for _, g := range t.Groups {
		if g.Ranks != nil {
			t.WorldSize = max(t.WorldSize, int(slices.Max(g.Ranks))+1)
		}
	}
	if isNamedAlone := t.IsLone() && t.Ranks[0].File == t.Path; !isNamedAlone && (!t.IsLone() || t.Ranks[0].Number != 0) {
		t.WorldSize = max(t.WorldSize, t.Ranks[len(t.Ranks)-1].Number+1)
		for i := range max(t.WorldSize, len(t.Ranks)) {
			switch {
			case i == len(t.Ranks) || t.Ranks[i].Number > i:
				return t.At().Errorf("rank %d is missing: the program has %s, and the folder has files for %d", i, units.Count(t.WorldSize, "rank"), len(t.Ranks)).
					Hint("add the missing files, or name one rank's file, which then stands for all ranks")
			case t.Ranks[i].Number < i:
				return t.Ranks[i].At().Errorf("this file and %s are both of rank %d", t.Ranks[i-1].File, i-1).Hint("keep one file of each rank in the folder, or name one file")
			}
		}
	}
	for _, g := range t.Groups {
		if g.Ranks == nil {
			for rank := range int32(t.WorldSize) {
				g.Ranks = append(g.Ranks, rank)
			}
		}
	}
	return nil
}

func (t *Trace) checkNotEmpty() error {
	for _, r := range t.Ranks {
		for _, n := range r.Nodes {
			if n.Kind.Communicates() && t.Calls[n.Call].Moves() || !n.Kind.Communicates() && n.Seconds > 0 || n.NeedsPrice() {
				return nil
			}
		}
	}
	return t.At().Errorf("the trace is empty: no node has a duration, work for a GPU, or data for another rank").
		Hint("give its nodes durations, or the attributes num_ops, tensor_size or comm_size")
}

// Moves reports whether a call uses the network.
func (c Call) Moves() bool { return len(c.Group.Ranks) != 1 && (c.Size > 0 || c.Op == Barrier) }

// A channel is a sequence of calls that all its members make in the same order.
type channel struct {
	group *Group
	tag   int64
}

// A place is a node of a rank.
type place struct {
	rank *Rank
	*Node
}

type matcher struct {
	*Trace
	calls map[channel][]int32
	// For each call, first holds its first member's node, and joined counts its members.
	first  []place
	joined []int
}

func (m *matcher) addRank(r *Rank) error {
	made := map[channel]int{}
	for i := range r.Nodes {
		at := place{r, &r.Nodes[i]}
		if !at.Kind.Communicates() {
			continue
		}
		if at.Kind != Collective {
			if err := m.findEnds(at); err != nil {
				return err
			}
		}
		on := channel{at.Group, at.Tag}
		if ranks := at.Group.Ranks; made[on] == 0 && ranks != nil && !slices.Contains(ranks, int32(r.Number)) {
			return r.At().Errorf("%s is a collective of group %q, of which rank %d is no member", at, at.Group.Name, r.Number).Hint("correct the group's list of ranks")
		}
		if made[on] == len(m.calls[on]) {
			m.calls[on] = append(m.calls[on], int32(len(m.Calls)))
			m.Calls, m.first, m.joined = append(m.Calls, Call{at.Op, at.Group, at.Size}), append(m.first, at), append(m.joined, 0)
		}
		at.Call = m.calls[on][made[on]]
		made[on]++
		if err := m.join(at, made[on]); err != nil {
			return err
		}
	}
	return nil
}

// findEnds makes a send or a receive the transfer of a group, which is its sender and its receiver.
func (m *matcher) findEnds(at place) error {
	ends := []int32{int32(at.rank.Number), at.Peer}
	switch {
	case m.IsLone():
		return at.rank.At().Errorf("%s is unmatched: it %s rank %d, whose file is missing", at, direction(at.Kind), at.Peer).
			Hint("give the folder with every rank's file: one rank cannot stand for the other stages of a pipeline")
	case at.Peer == ends[0]:
		return at.rank.At().Errorf("%s is unmatched: it %s its own rank", at, direction(at.Kind)).Hint("name another rank as its peer")
	case at.Peer < 0 || int(at.Peer) >= m.WorldSize:
		return at.rank.At().Errorf("%s is unmatched: it %s rank %d, which is missing from the trace's %s", at, direction(at.Kind), at.Peer, units.Count(m.WorldSize, "rank")).
			Hint("add the missing files, or correct the peer")
	case at.Kind == Receive:
		slices.Reverse(ends)
	}
	at.Op, at.Group = Transfer, m.Group("", ends)
	return nil
}

func direction(k Kind) string {
	if k == Send {
		return "sends to"
	}
	return "receives from"
}

// join checks a member's node, its nth on a channel, against that of the call's first member.
func (m *matcher) join(at place, nth int) error {
	call, first := &m.Calls[at.Call], m.first[at.Call]
	mayBeUneven := call.Op == AllToAll || call.Op == Gather || call.Op == Scatter || call.Op == Barrier
	switch {
	case at.Op == Transfer && at.Size != first.Size:
		return at.rank.At().Errorf("%s has the size %d, but its other end, %s of rank %d, has %d", at, at.Size, first, first.rank.Number, first.Size).Hint(sameRun)
	case at.Op != first.Op || at.Size != first.Size && !mayBeUneven:
		return at.rank.At().Errorf("the members of group %q disagree on its collective number %d: here %s is %s of size %d, but on rank %d %s is %s of size %d",
			at.Group.Name, nth, at, at.Op, at.Size, first.rank.Number, first, first.Op, first.Size).Hint(sameRun)
	}
	call.Size = max(call.Size, at.Size)
	m.joined[at.Call]++
	return nil
}

func (m *matcher) checkAllJoined() error {
	for i, call := range m.Calls {
		if m.IsLone() || m.joined[i] == len(call.Group.Ranks) {
			continue
		}
		at := m.first[i]
		if call.Op == Transfer {
			lacking := map[Kind]string{Send: "receive", Receive: "send"}[at.Kind]
			return at.rank.At().Errorf("%s is unmatched: it %s rank %d with tag %d, and that rank has no %s for it", at, direction(at.Kind), at.Peer, at.Tag, lacking).
				Hint("check the peers and tags of both ranks; " + sameRun)
		}
		absent := slices.IndexFunc(call.Group.Ranks, func(rank int32) bool {
			return !slices.ContainsFunc(m.Ranks[rank].Nodes, func(n Node) bool { return n.Kind == Collective && n.Call == int32(i) })
		})
		r := m.Ranks[call.Group.Ranks[absent]]
		return r.At().Errorf("rank %d never joins the %s that is %s of rank %d: it has fewer collectives in group %q", r.Number, call.Op, at, at.rank.Number, call.Group.Name).
			Hint("if the file was cut short, copy it again; " + sameRun)
	}
	return nil
}

// AreRanks reports whether a list could be the members of a group.
func AreRanks(ranks []int32) bool {
	sorted := slices.Compact(slices.Sorted(slices.Values(ranks)))
	return len(sorted) == len(ranks) && (len(ranks) == 0 || sorted[0] >= 0 && sorted[len(sorted)-1] < MostRanks)
}
