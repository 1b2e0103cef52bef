package goal

import (
	"math"
	"regexp"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/hostlist"
)

const largestAmount = 1 << 50

type reader struct {
	line
	Schedule
	// rank is nil outside a block. These hold what has been read of it.
	rank       *Rank
	rankNumber int64
	draft
	peers  []int32
	labels labels
	// last is the draft of the last new shape.
	last      draft
	lastShape *Shape
	// isLike is set if the present block fits the pattern. holes are those of the lines that were last skimmed.
	pattern pattern
	isLike  bool
	holes   []hole
	// repeated is where a label was first defined again.
	repeated diag.Pos
	title    fileio.Title
}

type edge struct {
	Edge
	from, line int32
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
		r.IsPlain = true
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
		r.err = r.place().Errorf("rank %d has a block already, in line %d", r.rankNumber, r.rank.Line).Hint("give each rank one")
	}
	r.rank.Line, r.ops, r.edges, r.peers = r.number, r.ops[:0], r.edges[:0], r.peers[:0]
	r.labels.clear()
}

func (r *reader) peer(least int64) int64 { return r.integer(least, int64(len(r.Ranks)-1), "a rank") }

func (r *reader) readStatement() {
	if r.readOperation() {
		return
	}
	label, start := r.word(), r.start
	r.advance()
	switch {
	case r.take(":"):
		if !r.labels.define(label, int32(len(r.ops))) && r.repeated.File == "" {
			r.repeated = diag.Pos{File: r.file, Line: r.number}
		}
		if !r.readOperation() {
			r.refuse("an operation", "choose from send, recv, calc")
		}
	case r.is("requires") || r.is("irequires"):
		e := edge{Edge: Edge(r.lookUp(label, start)) << 1, line: int32(r.number - r.rank.Line)}
		if r.is("irequires") {
			e.Edge, r.WatchesStarts = e.Edge|1, true
		}
		r.advance()
		e.from = r.lookUp(r.word(), r.start)
		r.edges = append(r.edges, e)
		r.advance()
	default:
		r.start, r.end = start, start+len(label)
		r.refuse("a statement", "write send, recv or calc, perhaps after a label and a colon; or: LABEL requires LABEL")
	}
}

func (r *reader) readOperation() bool {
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
		return false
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
			return true
		}
	}
	return true
}

// size reads 1024b, or 1024 b.
func (r *reader) size() int64 {
	if r.end > r.start+1 && r.text[r.end-1] == 'b' {
		r.end--
	}
	size := r.integer(0, largestAmount, "a size of up to 1 PiB")
	r.expect("b", "a size is in bytes, as in 1024b")
	return size
}

func (r *reader) lookUp(label []byte, start int) int32 {
	op, known := r.labels.find(label)
	if !known && r.err == nil {
		r.start, r.end = start, start+len(label)
		r.err = r.place().Errorf("rank %d has no operation labelled %q", r.rankNumber, label).Hint("define a label before an edge names it, in the same block")
	}
	return op
}
