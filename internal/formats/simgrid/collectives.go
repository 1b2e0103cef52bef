package simgrid

import (
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/formats/simgrid/actions"
	"github.com/cutthrough-sim/cutthrough/internal/mpi/collective"
)

// A collectiveForm gives a collective's arguments in order. Those in brackets may be left out, and a name that ends
// in "s" has one word for each rank.
type collectiveForm struct {
	op   collective.Op
	args string
	// size and datatype name the arguments that give the size of its messages.
	size, datatype string
}

var collectiveForms = map[string]collectiveForm{
	"barrier":       {collective.Barrier, "", "", ""},
	"bcast":         {collective.Bcast, "count [root] [datatype]", "count", "datatype"},
	"reduce":        {collective.Reduce, "count work [root] [datatype]", "count", "datatype"},
	"allreduce":     {collective.Allreduce, "count work [datatype]", "count", "datatype"},
	"scan":          {collective.Scan, "count work [datatype]", "count", "datatype"},
	"exscan":        {collective.Exscan, "count work [datatype]", "count", "datatype"},
	"reducescatter": {collective.ReduceScatter, "receive_counts work [datatype]", "receive_counts", "datatype"},
	"alltoall":      {collective.Alltoall, "send_count receive_count [send_type] [receive_type]", "send_count", "send_type"},
	"allgather":     {collective.Allgather, "send_count receive_count [send_type] [receive_type]", "send_count", "send_type"},
	"gather":        {collective.Gather, "send_count receive_count [root] [send_type] [receive_type]", "send_count", "send_type"},
	"scatter":       {collective.Scatter, "send_count receive_count [root] [send_type] [receive_type]", "receive_count", "receive_type"},
	"gatherv":       {collective.Gatherv, "send_count receive_counts [root] [send_type] [receive_type]", "send_count", "send_type"},
	"scatterv":      {collective.Scatterv, "send_counts receive_count [root] [send_type] [receive_type]", "send_counts", "send_type"},
	"allgatherv":    {collective.Allgatherv, "send_count receive_counts [send_type] [receive_type] [displacements]", "receive_counts", "receive_type"},
	"alltoallv":     {collective.Alltoallv, "send_total send_counts receive_total receive_counts [send_type] [receive_type]", "send_counts", "send_type"},
}

// A layout finds a collective's arguments in a line.
type layout struct {
	names    []string
	required int
}

// word returns the index of an argument's first word. With no such argument, it is that after the last one's.
func (l layout) word(name string, ranks int) int {
	i := firstArg
	for _, other := range l.names {
		if other == name {
			break
		}
		i++
		if isVector(other) {
			i += ranks - 1
		}
	}
	return i
}

func isVector(name string) bool { return strings.HasSuffix(name, "s") }

func newLayout(args string) layout {
	l := layout{names: strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(args))}
	l.required = len(l.names) - strings.Count(args, "[")
	return l
}

func (f collectiveForm) parser(immediate bool) actionParser {
	usual := newLayout(f.args)
	garbled := newLayout(strings.Replace(f.args, "send_count receive_count ", "send_count ", 1))
	bare := newLayout(strings.Replace(f.args, "[send_type] [receive_type] [d", "[d", 1))
	return func(r *reader) bool {
		ranks, words, args := len(r.ranks), len(r.line.words), usual
		switch {
		case f.op == collective.ReduceScatter && r.readBlockScatter():
			return r.keepCollective(immediate)
		case len(garbled.names) < len(usual.names) && words == garbled.word("", ranks) && r.lacksReceiveCount(f.op):
			args = garbled
			r.noteRepair(lostCounts)
		case len(bare.names) < len(usual.names) && words == bare.word("", ranks) && words != usual.word("displacements", ranks):
			args = bare
		}
		least := layout{names: args.names[:args.required]}.word("", ranks)
		if !r.takes(least-firstArg, args.word("", ranks)-firstArg, f.args) {
			return false
		}
		r.readCollective(f, args)
		return r.keepCollective(immediate)
	}
}

func (r *reader) keepCollective(immediate bool) bool {
	if immediate {
		r.openRequest(collectiveRequest)
	}
	return true
}

// readBlockScatter reads the line of an MPI_Reduce_scatter_block, if this is one: as many zeros as its count, and
// then its datatype.
func (r *reader) readBlockScatter() bool {
	last := len(r.line.words) - 1
	for i := firstArg; i < last; i++ {
		if string(r.line.word(i)) != "0" {
			return false
		}
	}
	count := last - firstArg
	if count < 1 || count == len(r.ranks) || count == len(r.ranks)+1 {
		return false // It is well formed as it stands, or has no count at all.
	}
	r.noteRepair(blockScatter)
	r.action.Kind, r.action.Call = actions.Collective, collective.Call{Op: collective.ReduceScatter, Bytes: int64(count) * r.elementSize(last)}
	return true
}

// lacksReceiveCount tells whether a line that is one word short lacks its receive count, which SimGrid's writer leaves
// out when it is 0, or its last datatype, as a line written by hand may.
func (r *reader) lacksReceiveCount(op collective.Op) bool {
	first, second := r.line.real(firstArg), r.line.real(firstArg+1)
	if op == collective.Gather {
		// Only a rank that is not the root can have no receive count and still send.
		return first == 0 || second < float64(len(r.ranks)) && int(second) != r.rank
	}
	return first == 0
}

func (r *reader) readCollective(f collectiveForm, args layout) {
	ranks, words, a := len(r.ranks), len(r.line.words), &r.action
	a.Kind, a.Call.Op = actions.Collective, f.op
	if i := args.word("root", ranks); i < words {
		a.Call.Root = r.line.rank(i, ranks)
	}
	if i := args.word("work", ranks); i < words {
		a.Amount = r.line.amount(i)
	}
	size, datatype := args.word(f.size, ranks), args.word(f.datatype, ranks)
	if sendType := args.word("send_type", ranks); datatype >= words && sendType < words {
		datatype = sendType
	}
	// With MPI_IN_PLACE, a gather's root and an alltoall's ranks give their size on the receiving side alone.
	if i := args.word("receive_count", ranks); f.size == "send_count" && i < words && r.line.real(size) <= 0 &&
		(f.op != collective.Gather || r.rank == a.Call.Root) {
		size, datatype = i, args.word("receive_type", ranks)
	}
	switch {
	case size >= words:
	case isVector(f.size):
		elementSize := r.elementSize(datatype)
		a.Call.Parts = make([]int64, ranks)
		for rank := range ranks {
			a.Call.Parts[rank] = r.bytes(size+rank, elementSize)
		}
	default:
		a.Call.Bytes = r.bytes(size, r.elementSize(datatype))
	}
}
