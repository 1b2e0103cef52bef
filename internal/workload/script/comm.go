package script

import (
	"cmp"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/cutthrough-sim/cutthrough/internal/host/cpu"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
	"github.com/cutthrough-sim/cutthrough/internal/mpi"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

// A comm is one member's handle on a communicator.
type comm struct {
	config.Opaque
	*mpi.Comm
	member, splits int
	// members is nil for the world. Otherwise it gives the member that each of the world's ranks is.
	members map[int]int
}

func (c *comm) Type() string        { return "comm" }
func (c *comm) String() string      { return fmt.Sprintf("<comm of %d ranks>", c.Size) }
func (c *comm) AttrNames() []string { return []string{"rank", "ranks"} }

func (c *comm) Attr(name string) (starlark.Value, error) {
	return map[string]starlark.Value{"rank": starlark.MakeInt(c.member), "ranks": starlark.MakeInt(c.Size)}[name], nil
}

func (c *comm) memberOf(rank int) int {
	if c.members == nil {
		return rank
	}
	return c.members[rank]
}

func (c *call) collective(op collective.Op) *request {
	var size starlark.Value
	called, pairs := collective.Call{Op: op}, []any{"size", &size}
	if op == collective.Barrier {
		pairs = nil
	} else if op.HasRoot() {
		pairs = append(pairs, "root?", &called.Root)
	}
	if !c.unpack(append(pairs, "comm?", &c.in)...) {
		return nil
	}
	c.rank(called.Root, 0)
	needsList := op == collective.Allgatherv || op == collective.Alltoallv || op == collective.Scatterv
	switch list, isList := size.(starlark.Indexable); {
	case size == nil:
	case isList && size.Type() != "string" && (needsList || op == collective.ReduceScatter):
		called.Parts = c.parts(list)
	case needsList:
		c.refuse("the size must be a list, with a part for each rank")
	default:
		called.Bytes = c.bytes(size)
	}
	return c.startCollective(called)
}

func (c *call) parts(list starlark.Indexable) (parts []int64) {
	if list.Len() != c.in.Size {
		c.refuse("there are %d parts for %d ranks", list.Len(), c.in.Size)
		return nil
	}
	for i := range list.Len() {
		parts = append(parts, c.bytes(list.Index(i)))
	}
	return parts
}

func (c *call) startCollective(called collective.Call) *request {
	return c.issue(func(_ *request, token int) { c.in.Collective(c.task, token, c.in.member, called, cpu.Work{}) })
}

type splitID struct {
	of     *mpi.Comm
	number int
}

// A split gathers what each member asks for. The first to finish the gathering makes the communicators.
type split struct {
	args   []splitArgs
	made   map[int]*comm
	served int
}

type splitArgs struct{ colour, key, member int }

// split takes the time of an allgather of each rank's colour and key.
func (c *call) split() starlark.Value {
	var mine splitArgs
	if !c.unpack("colour", &mine.colour, "key?", &mine.key, "comm?", &c.in) {
		return nil
	}
	c.in.splits++
	id := splitID{c.in.Comm, c.in.splits}
	s := cmp.Or(c.splits[id], &split{})
	mine.member = c.in.member
	c.splits[id] = s
	s.args = append(s.args, mine)
	c.finish(c.startCollective(collective.Call{Op: collective.Allgather, Bytes: 8}))
	if len(s.args) < c.in.Size {
		c.refuse("only %d of %d ranks call it here", len(s.args), c.in.Size)
	}
	if c.err != nil {
		return nil
	}
	if s.made == nil {
		s.make(c.world, c.in.Comm)
	}
	s.served++
	if s.served == c.in.Size {
		delete(c.splits, id)
	}
	own := *s.made[mine.colour]
	own.member = own.members[int(c.task.ID)]
	return &own
}

func (s *split) make(w *mpi.World, of *mpi.Comm) {
	slices.SortFunc(s.args, func(a, b splitArgs) int {
		return cmp.Or(cmp.Compare(a.colour, b.colour), cmp.Compare(a.key, b.key), a.member-b.member)
	})
	s.made = map[int]*comm{}
	for rest := s.args; len(rest) > 0; {
		var ranks []int32
		colour, members := rest[0].colour, map[int]int{}
		for ; len(rest) > 0 && rest[0].colour == colour; rest = rest[1:] {
			rank := of.Rank(rest[0].member)
			members[rank] = len(ranks)
			ranks = append(ranks, int32(rank))
		}
		s.made[colour] = &comm{Opaque: "comm", Comm: w.NewComm(ranks), members: members}
	}
}
