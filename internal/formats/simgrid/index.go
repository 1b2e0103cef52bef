// Package simgrid reads SimGrid's platform files and its time-independent traces.
package simgrid

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/hostlist"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/simgrid/actions"
)

var (
	actionLine = regexp.MustCompile(`^\s*\d+[ \t;]+([A-Za-z]\w*)`)
	// A title has several words, and does not end as a file's name does.
	titleLike = regexp.MustCompile(`^[-*_]+$|[\s=]`)
	extension = regexp.MustCompile(`\.[A-Za-z]\w*$`)
	// A line with content is neither blank nor a comment.
	contentLine = regexp.MustCompile(`(?m)^[ \t]*[^#\s].*`)
	pathLike    = regexp.MustCompile(`^[^\s:<>{}=,;]*[./\\][^\s:<>{}=,;]+$`)
)

// IsTrace reports whether a file, which begins with head, is a trace's index or holds a trace's lines.
func IsTrace(ctx context.Context, path string, head []byte) bool {
	const longestTitle = 200
	lines := fileio.Split(head)
	return slices.ContainsFunc(lines[:min(len(lines), longestTitle)], func(line string) bool {
		if action := actionLine.FindStringSubmatch(line); action != nil && actionParsers[strings.ToLower(action[1])] != nil {
			return true
		}
		_, found := findRankFile(ctx, path, strings.TrimSpace(line))
		return found
	})
}

// MayBeTrace reports whether a file begins like a trace with an unknown action, or an index whose files are missing.
func MayBeTrace(head []byte) bool {
	first := bytes.TrimSpace(contentLine.Find(head))
	return actionLine.Match(first) || pathLike.Match(first)
}

// findRankFile looks in the index's folder, then in the working directory, as SimGrid does.
func findRankFile(ctx context.Context, index, name string) (string, bool) {
	dir, slashed := filepath.Dir(index), strings.ReplaceAll(name, `\`, "/")
	// SimGrid writes paths from the folder of the recording, so a trace that has been moved keeps only their ends.
	moved := filepath.Join(dir, filepath.Base(filepath.Dir(slashed)), filepath.Base(slashed))
	for _, path := range []string{filepath.Join(dir, slashed), name, moved} {
		if info, err := fileio.Stat(ctx, path); err == nil && !info.IsDir() {
			return path, true
		}
	}
	return "", false
}

// ReadTrace reads an index and its files, or one file with the lines of every rank. The trace was named at a place.
// An element of a derived datatype, whose size SimGrid does not record, counts as derivedSize bytes.
func ReadTrace(ctx context.Context, path string, at diag.Pos, derivedSize int64, warnings *diag.Warnings) (*actions.Trace, error) {
	r := &reader{ctx: ctx, derivedSize: derivedSize, pairs: map[actions.Pair]*pairUse{}, warnings: warnings}
	files, err := r.listFiles(source{path, at})
	if err != nil {
		return nil, err
	}
	ranks := len(files)
	if ranks == 1 {
		if ranks, err = r.countRanks(files[0]); err != nil {
			return nil, err
		}
	}
	r.trace, r.ranks = &actions.Trace{Ranks: make([]actions.Rank, ranks)}, make([]rankState, ranks)
	for rank := range ranks {
		r.trace.Ranks[rank].File = files[rank%len(files)].path
	}
	for i, file := range files {
		r.owner = i
		if len(files) == 1 {
			r.owner = everyRank
		}
		if err := r.readActions(file); err != nil {
			return nil, err
		}
	}
	if r.trace.Actions == 0 {
		return nil, diag.Pos{File: path, Line: 1}.Errorf("the workload is empty: this trace has no action that takes time").
			Hint("record it with smpirun -trace-ti, or write lines such as: 0 compute 1e9")
	}
	r.pairHalves()
	for _, d := range r.repairs {
		warnings.Addf("%s: %s (%s)", d.first, d.text, units.Count(d.lines, "time"))
		r.trace.HasDerivedTypes = r.trace.HasDerivedTypes || d.text == derivedTypes
	}
	return r.trace, nil
}

// A source is a file, and the place that names it.
type source struct {
	path string
	at   diag.Pos
}

var errEnough = errors.New("enough read")

func (r *reader) listFiles(index source) ([]source, error) {
	var files []source
	var title fileio.Title
	// missing is the first line above any file that was found, which may name one.
	var missing error
	listed := map[string]int{}
	err := r.scan(index, func() error {
		name := string(bytes.TrimSpace(r.line.text))
		at := r.line.whole()
		path, found := findRankFile(r.ctx, index.path, name)
		switch {
		case len(files) == 0 && !found && actionLine.MatchString(name):
			files = []source{index}
			return errEnough
		case len(files) == 0 && !found:
			title.Add(at.Line, r.line.text)
			if missing == nil && (!titleLike.MatchString(name) || extension.MatchString(name)) {
				missing = missingFile(at, 0, name)
			}
			return nil
		case missing != nil:
			return missing
		case !found:
			return missingFile(at, len(files), name)
		case listed[path] != 0:
			return at.Errorf("%q is listed twice, first in line %d", name, listed[path]).
				Hint("list one file for each rank, or just the one that holds them all")
		}
		files = append(files, source{path, at})
		listed[path] = at.Line
		return nil
	})
	if err == errEnough {
		return files, nil
	}
	title.Warn(index.path, r.warnings)
	if err == nil && missing != nil {
		return nil, missing
	}
	if err == nil && len(files) == 0 {
		err = diag.Pos{File: index.path, Line: 1}.Errorf("the workload is empty: this index names no file").
			Hint("list one trace file for each rank")
	}
	return files, err
}

func missingFile(at diag.Pos, rank int, name string) error {
	return at.Errorf("the file of rank %d, %q, is missing", rank, name).
		Hint("put it in the index's folder or in the working directory, or correct this line; a remark begins with #")
}

func (r *reader) countRanks(file source) (int, error) {
	ranks := 0
	err := r.scanActions(file, func() error {
		ranks = max(ranks, r.line.integer(0)+1)
		if ranks > hostlist.MaxNames {
			r.line.refuse(0, fmt.Sprintf("passes the limit of %d ranks", hostlist.MaxNames), "ranks count from 0")
		}
		return r.line.err
	})
	return max(ranks, 1), err
}

// scanActions is scan from the first line that has a rank or an action in its place.
func (r *reader) scanActions(file source, visit func() error) error {
	var title fileio.Title
	l, hasBegun := &r.line, false
	return r.scan(file, func() error {
		if !hasBegun {
			if _, err := strconv.Atoi(string(l.word(0))); err != nil && (len(l.words) < firstArg || actionParsers[string(l.word(1))] == nil) {
				title.Add(l.number, l.text)
				return nil
			}
			title.Warn(file.path, r.warnings)
			hasBegun = true
		}
		return visit()
	})
}

// scan calls visit with each line of a file that is neither blank nor a comment in r.line.
func (r *reader) scan(file source, visit func() error) error {
	return r.scanner.Scan(r.ctx, file.path, file.at, func(number int, text []byte) error {
		r.line.file, r.line.number = file.path, number
		if r.line.split(text) {
			return visit()
		}
		return nil
	})
}
