package simgrid

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/formats/simgrid/actions"
)

// SimGrid's special ranks and tags.
const (
	undefined = -333
	anyTag    = -444
	anySource = -555
	procNull  = -666
)

const (
	everyRank    = -1
	largestBytes = 1 << 50
	// firstArg is the word after the rank and the action.
	firstArg = 2
)

// typeSizes gives the bytes of each datatype on x86-64 Linux, by its number.
var typeSizes = [...]int64{
	8, 4, 1, 2, 8, 4, 1, 8, 1, 1, 2, 4, 8, 8, 16, 4, 1, 1, 2, 4,
	8, 1, 2, 4, 8, 8, 16, 32, 8, 8, 8, 16, 16, 8, 8, 8, 16, 16, 4, 4,
	8, 16, 8, 16, 16, 4, 2, 4, 8, 16, 32, 1, 8, 16, 32, 0, 0, 1, 8, 8,
}

type reader struct {
	ctx     context.Context
	scanner fileio.Scanner
	line    line
	trace   *actions.Trace
	ranks   []rankState
	// owner is the rank of the file being read, and rank that of the line.
	owner, rank int
	// doubleByDefault is set by an init with an argument, for all ranks.
	doubleByDefault bool
	derivedSize     int64
	pairs           map[actions.Pair]*pairUse
	repairs         []repair
	action          actions.Action
	warnings        *diag.Warnings
}

// An actionParser turns the present line into r.action, and reports whether there is one to keep.
type actionParser func(r *reader) bool

// actionParsers has each action by SimGrid's spelling, and in lower case.
var actionParsers = newActionParsers()

func newActionParsers() map[string]actionParser {
	nothing := func(*reader) bool { return false }
	all := map[string]actionParser{
		"init":     func(r *reader) bool { r.doubleByDefault = len(r.line.words) > firstArg; return false },
		"compute":  amount(actions.Compute, "flops"),
		"sleep":    amount(actions.Sleep, "seconds"),
		"send":     send(actions.Send, false),
		"isend":    send(actions.Send, true),
		"Ssend":    send(actions.SyncSend, false),
		"ISsend":   send(actions.SyncSend, true),
		"bsend":    send(actions.BufferedSend, false),
		"ibsend":   send(actions.BufferedSend, true),
		"recv":     receive(false),
		"irecv":    receive(true),
		"sendRecv": (*reader).exchange,
		"wait":     (*reader).wait,
		"waitall":  (*reader).waitAll,
		"waitAny":  (*reader).waitAny,
	}
	for name := range strings.FieldsSeq("finalize comm_size comm_split comm_dup location test") {
		all[name] = nothing
	}
	for name := range strings.FieldsSeq("testall testany testsome") {
		all[name] = func(r *reader) bool { r.noteRepair(unrecordedTests); return false }
	}
	for name := range strings.FieldsSeq(`Start Startall IO migrate Put Get Accumulate Get_accumulate Compare_and_swap
		Rput Rget Raccumulate Rget_accumulate Win_fence Win_post Win_start Win_complete Win_wait Win_lock Win_unlock
		Win_lock_all Win_unlock_all Win_flush Win_flush_local Win_flush_all Win_flush_local_all`) {
		all[name] = func(r *reader) bool { r.noteRepair(name + notModelled); return false }
	}
	for name, form := range collectiveForms {
		all[name], all["i"+name] = form.parser(false), form.parser(true)
	}
	for name, read := range maps.Clone(all) {
		all[strings.ToLower(name)] = read
	}
	return all
}

func (r *reader) readActions(file source) error {
	l, lines := &r.line, 0
	err := r.scanActions(file, func() error {
		lines++
		r.rank = l.rank(0, len(r.ranks))
		if l.err != nil {
			return l.err
		}
		if r.owner != everyRank && r.rank != r.owner {
			return l.between(0, 0).Errorf("this line is for rank %d, in the file of rank %d", r.rank, r.owner).
				Hint("list the files in order of rank in the index")
		}
		if len(l.words) < firstArg {
			return l.whole().Errorf("this line has no action").Hint("write it as: rank action arguments")
		}
		read := actionParsers[string(l.word(1))]
		if read == nil && !slices.Contains(oldNames, string(l.word(1))) {
			read = actionParsers[strings.ToLower(string(l.word(1)))]
		}
		if read == nil {
			return r.unknownAction()
		}
		r.action = actions.Action{Line: l.number}
		if keep := read(r); !keep || l.err != nil {
			return l.err
		}
		return r.trace.Append(r.rank, &r.action)
	})
	if err == nil && lines == 0 {
		return file.at.Errorf("the workload is empty in %s: the file has no lines of actions", file.path).
			Hint("was the recording cut short? A rank that does nothing still has init and finalize")
	}
	return err
}

// oldNames are the actions' names before SimGrid 3.20, when they had other arguments.
var oldNames = strings.Fields("Isend Irecv waitAll allReduce allToAll allToAllV allGather allGatherV gatherV scatterV reduceScatter")

func (r *reader) unknownAction() error {
	name := string(r.line.word(1))
	problem := r.line.between(1, 1).Errorf("unknown trace action %q", name)
	if nearest, ok := diag.Nearest(name, slices.Sorted(maps.Keys(actionParsers))); ok && strings.EqualFold(name, nearest) {
		return problem.Hint("did you mean %q? Traces from before SimGrid 3.20 spell it so and lack tags: upgrade those first", nearest)
	} else if ok {
		return problem.Hint("did you mean %q?", nearest)
	}
	return problem.Hint("actions include compute, send, isend, recv, irecv, wait, waitall, barrier, bcast and allreduce")
}

// takes checks that the line has from least to most arguments.
func (r *reader) takes(least, most int, usage string) bool {
	l := &r.line
	if given := len(l.words) - firstArg; given < least || given > most {
		l.err = l.whole().Errorf("%s has the wrong number of arguments, %d", l.word(1), given).
			Hint("write it as: rank %s %s", l.word(1), usage)
	}
	return l.err == nil
}

// elementSize returns the bytes of the datatype in a word, which the line may lack.
func (r *reader) elementSize(i int) int64 {
	if i >= len(r.line.words) {
		if r.doubleByDefault {
			return 8
		}
		return 1
	}
	switch datatype := r.line.integer(i); {
	case datatype == -1:
		r.noteRepair(derivedTypes)
		return r.derivedSize
	case datatype < 0 || datatype >= len(typeSizes):
		r.line.refuse(i, "is not one of SimGrid's datatypes", "use 0 for a double, 1 for an int or 6 for a byte")
		return 0
	default:
		return typeSizes[datatype]
	}
}

// bytes returns the size of the count in a word.
func (r *reader) bytes(i int, elementSize int64) int64 {
	count := r.line.amount(i)
	if count*float64(max(elementSize, 1)) > largestBytes {
		r.line.refuse(i, "elements pass the limit of 1 PiB for a message", "check the count and its datatype")
		return 0
	}
	return int64(count) * elementSize
}

func amount(kind actions.Kind, usage string) actionParser {
	return func(r *reader) bool {
		if r.takes(1, 1, usage) {
			r.action.Kind, r.action.Amount = kind, r.line.amount(firstArg)
		}
		return true
	}
}
