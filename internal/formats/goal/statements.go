package goal

import (
	"math"
	"regexp"
	"unicode"

	"github.com/cutthrough-sim/cutthrough/internal/core/dag"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/hostlist"
)

const (
	largestAmount = 1 << 50
	// mostKeptLabels bounds the memory for the labels of earlier blocks.
	mostKeptLabels = 1 << 16
)

type reader struct {
	line
	Schedule
	// rank is nil outside a block. The next three fields hold what has been read of the block.
	rank       *Rank
	rankNumber int64
	draft
	peers []int32
	// labels outlive their blocks, since most blocks use the same ones, and a lookup allocates nothing.
	labels map[string]*label
	// last is the draft of the last new shape.
	last      draft
	lastShape *Shape
	// repeated is where a label was first defined again.
	repeated diag.Pos
	title    fileio.Title
}

// A label names an operation of the last rank that defined it.
type label struct {
	rank *Rank
	op   int32
}

type edge struct {
	dag.Dependency
	line int32
}

// beginsSchedule also matches what may stand only after num_ranks, so that a slip there is no title.
var beginsSchedule = regexp.MustCompile(`(?i)^\s*(/\*|num_?ranks?\b|rank\s+\d+\s*\{)`)

func (r *reader) readLine(number int, text []byte) error {
	if r.Ranks == nil && !r.inComment && !beginsSchedule.Match(text) {
		r.number = number
		r.title.Add(number, text)
		return nil
	}
	for r.begin(number, text); len(r.word()) > 0 && r.err == nil; {
		switch {
		case r.rank == nil:
			r.readHeading()
		case r.take("}"):
			r.err = r.closeBlock()
		default:
			r.readStatement()
			if len(r.word()) > 0 && !r.is("}") {
				r.refuse("the end of the line", "write one statement on each line")
			}
		}
	}
	return r.err
}

func (r *reader) readHeading() {
	if r.Ranks == nil {
		r.expect("num_ranks", "a schedule begins with num_ranks N")
		r.Ranks = make([]Rank, r.integer(1, hostlist.MaxNames, "a number of ranks"))
		return
	}
	r.expect("rank", "operations stand between rank R { and }")
	r.rankNumber = r.peer(0)
	r.expect("{", "write it as: rank 0 {")
	if r.err != nil {
		return
	}
	r.rank = &r.Ranks[r.rankNumber]
	if r.rank.Line != 0 {
		r.err = r.place().Errorf("rank %d has a block already, in line %d", r.rankNumber, r.rank.Line).Hint("give each rank one block")
	}
	r.rank.Line = r.number
	r.ops, r.edges, r.peers = r.ops[:0], r.edges[:0], r.peers[:0]
	if len(r.labels) > mostKeptLabels {
		clear(r.labels)
	}
}

func (r *reader) peer(least int64) int64 { return r.integer(least, int64(len(r.Ranks)-1), "a rank") }

// readStatement tells a label by the word after it, so that a label may be spelt like a keyword.
func (r *reader) readStatement() {
	first, start := r.word(), r.start
	r.advance()
	switch {
	case r.take(":"):
		r.define(first)
		r.readOperation("an operation", "choose from send, recv, calc")
	case r.is("requires") || r.is("irequires"):
		e := edge{dag.Dependency{To: r.lookUp(first, start), FromStart: r.is("irequires")}, int32(r.number - r.rank.Line)}
		r.WatchesStarts = r.WatchesStarts || e.FromStart
		r.advance()
		e.From = r.lookUp(r.word(), r.start)
		r.edges = append(r.edges, e)
		r.advance()
	default:
		r.start, r.end = start, start+len(first)
		r.readOperation("a statement", "write send, recv or calc, perhaps after a label and a colon; or: LABEL requires LABEL")
	}
}

// readOperation takes what to call the missing thing, and the remedy, for a line that has no operation.
func (r *reader) readOperation(wanted, remedy string) {
	op, peer := Op{Line: int32(r.number - r.rank.Line)}, int32(0)
	switch {
	case r.take("send"):
		op.Amount = r.size()
		r.expect("to", "write it as: send 1024b to 1 tag 0")
		peer = int32(r.peer(0))
	case r.take("recv"):
		op.Kind, op.Amount = Receive, r.size()
		r.expect("from", "write it as: recv 1024b from 0 tag 0")
		peer = int32(r.peer(Any))
	case r.take("calc"):
		op.Kind, op.Amount = Calc, r.integer(0, largestAmount, "a time")
	default:
		r.refuse(wanted, remedy)
	}
	for r.err == nil {
		switch {
		case op.Kind != Calc && r.take("tag"):
			op.Tag = int32(r.integer(Any, math.MaxUint32, "a tag"))
		case r.take("cpu"):
			op.CPU = uint8(r.integer(0, math.MaxUint8, "a cpu"))
		case op.Kind != Calc && r.take("nic"):
			op.NIC = uint8(r.integer(0, math.MaxUint8, "a nic"))
		default:
			r.ops, r.peers = append(r.ops, op), append(r.peers, peer)
			return
		}
	}
}

// size reads 1024b, or 1024 b.
func (r *reader) size() int64 {
	if r.end > r.start+1 && unicode.ToLower(rune(r.text[r.end-1])) == 'b' {
		r.end--
	}
	size := r.integer(0, largestAmount, "a size of up to 1 PiB")
	r.expect("b", "a size is in bytes, as in 1024b")
	return size
}

// define gives a label to the coming operation, unless the block has the label already.
func (r *reader) define(name []byte) {
	switch known := r.labels[string(name)]; {
	case known == nil:
		r.labels[string(name)] = &label{r.rank, int32(len(r.ops))}
	case known.rank != r.rank:
		*known = label{r.rank, int32(len(r.ops))}
	case r.repeated.File == "":
		r.repeated = diag.Pos{File: r.file, Line: r.number}
	}
}

// lookUp returns the operation with a label, which stands at start in the line.
func (r *reader) lookUp(name []byte, start int) int32 {
	if known := r.labels[string(name)]; known != nil && known.rank == r.rank {
		return known.op
	}
	if r.err == nil {
		r.start, r.end = start, start+len(name)
		r.err = r.place().Errorf("rank %d has no operation labelled %q", r.rankNumber, name).Hint("define a label before an edge names it, in the same block")
	}
	return 0
}
