package fileio

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const longestLine = 64 << 20

// A Scanner reads files of any size line by line. Its zero value is ready, and may read many.
type Scanner struct {
	// Skim, if not nil, may take whole lines from the start of some text, which are then not visited. The first of them
	// has a number. It returns their length and how many they are.
	Skim   func(text []byte, number int) (length, lines int)
	buffer []byte
}

// Scan visits each line of a file, made tidy, which was named at a place. A line is good only until visit returns.
func (s *Scanner) Scan(ctx context.Context, path string, at diag.Pos, visit func(number int, line []byte) error) error {
	text, err := Open(ctx, path)
	if err != nil {
		return at.Errorf("cannot read %s: %v", path, Reason(err)).Hint(Unreadable)
	}
	defer text.Close()
	if s.buffer == nil {
		s.buffer = make([]byte, 64<<10)
	}
	source := &watchedReader{text: text}
	lines, number := bufio.NewScanner(source), 1
	lines.Buffer(s.buffer, longestLine)
	lines.Split(Lines)
	if s.Skim != nil {
		lines.Split(func(text []byte, atEOF bool) (int, []byte, error) {
			length, count := s.Skim(text, number)
			number += count
			advance, line, err := Lines(text[length:], atEOF)
			return length + advance, line, err
		})
	}
	for nextPoll := 1; lines.Scan(); number++ {
		if number >= nextPoll {
			nextPoll += 4096
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
		line := lines.Bytes()
		if source.isUntidy {
			line = Tidy(line)
		}
		if bytes.HasPrefix(line, []byte("```")) {
			line = nil
		}
		if err := visit(number, line); err != nil {
			return cmp.Or(source.damage(path, number), err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return diag.Pos{File: path, Line: number}.Errorf("this line passes the limit of %s", units.Bytes(longestLine)).Hint("check that it is the right file")
	}
	return source.damage(path, number)
}

// A watchedReader notes what may need tidying a buffer at a time, so that clean files pay nothing for each line.
// It fills each buffer, since a scanner searches a long line again after every read.
type watchedReader struct {
	text     io.Reader
	isUntidy bool
	err      error
}

func (w *watchedReader) Read(buffer []byte) (n int, _ error) {
	for more := 0; n < len(buffer) && w.err == nil; n += more {
		more, w.err = w.text.Read(buffer[n:])
	}
	for _, lead := range []byte("\x1b\xc2\xe2\xef") {
		w.isUntidy = w.isUntidy || bytes.IndexByte(buffer[:n], lead) >= 0
	}
	return n, w.err
}

// damage returns why the file broke off, if it did. That is also why its last line may be wrong.
func (w *watchedReader) damage(path string, number int) error {
	if err := w.err; err != nil && err != io.EOF {
		return diag.Pos{File: path, Line: number}.Errorf("cannot read on: %v", err).Hint("the file is damaged, or is of another kind")
	}
	return nil
}
