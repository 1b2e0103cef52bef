// Package goal reads GOAL schedules, the text format of LogGOPSim: each rank's operations, and what each waits for.
package goal

import (
	"context"
	"regexp"
	"slices"

	"github.com/cutthrough-sim/cutthrough/internal/core/dag"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
)

// A Kind is a type of operation. Operations that are ready together are issued in this order.
type Kind uint8

const (
	Send Kind = iota
	Receive
	Calc
)

// Any is the wildcard for a source or a tag.
const Any = -1

// An Op is an operation of a rank: a send, a receive or a computation.
type Op struct {
	// Amount is a message's bytes, or a calc's time.
	Amount int64
	Tag    int32
	// Line is counted from the first line of its block.
	Line     int32
	Kind     Kind
	CPU, NIC uint8
}

type Rank struct {
	*Shape
	// Peers holds the source or destination of each operation.
	Peers []int32
	// Line is where the rank's block begins, or 0 until that is read.
	Line int
}

// A Shape is a rank's operations without their peers. Ranks that are alike share one, which keeps it in the cache.
type Shape struct {
	Ops []Op
	*dag.Graph
}

type Schedule struct {
	Ranks []Rank
	// Ops counts the operations of all ranks. WatchesStarts is set if any edge is from a start.
	Ops           int
	WatchesStarts bool
}

var opening = regexp.MustCompile(`(?im)^\s*(num_ranks\s+\d|rank\s+\d+\s*\{)`)

// IsSchedule reports whether a file that begins with head is a GOAL schedule.
func IsSchedule(head []byte) bool { return opening.Match(head) }

// Read reads a schedule, which was named at a place.
func Read(ctx context.Context, path string, at diag.Pos, warnings *diag.Warnings) (*Schedule, error) {
	r := &reader{line: line{file: path}, labels: map[string]*label{}}
	if err := new(fileio.Scanner).Scan(ctx, path, at, r.readLine); err != nil {
		return nil, err
	}
	r.title.Warn(path, warnings)
	missing := slices.IndexFunc(r.Ranks, func(rank Rank) bool { return rank.Line == 0 })
	switch end := (diag.Pos{File: path, Line: r.number}); {
	case r.inComment:
		return nil, end.Errorf("the file ends inside a comment").Hint("close it with */")
	case r.rank != nil:
		return nil, end.Errorf("the file ends inside the block of line %d", r.rank.Line).Hint("close it with }, or look for where the file was cut short")
	case missing >= 0:
		return nil, end.Errorf("rank %d has no block", missing).Hint("add rank %d { }, or look for where the file was cut short", missing)
	case r.Ops == 0:
		return nil, end.Errorf("the workload is empty: this schedule has no operation").Hint("begin with num_ranks, and give a rank a line such as: calc 1000")
	}
	if r.repeated.File != "" {
		warnings.Addf("%s: a label is defined again; edges refer to its first definition", r.repeated)
	}
	return &r.Schedule, nil
}
