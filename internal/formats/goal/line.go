package goal

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// A line is read word by word. After a fault it keeps the first error.
type line struct {
	file   string
	number int
	text   []byte
	// The present word lies between these, and is empty at the end of the line.
	start, end int
	inComment  bool
	err        error
}

const (
	partOfWord = iota
	space
	mark
)

var classes = [256]uint8{' ': space, '\t': space, ':': mark, '{': mark, '}': mark, '/': mark}

func (l *line) begin(number int, text []byte) {
	l.number, l.text, l.end = number, text, 0
	l.advance()
}

func (l *line) advance() {
	text, i := l.text, l.end
	for i < len(text) && classes[text[i]] == space {
		i++
	}
	l.start = i
	if l.inComment || i < len(text) && text[i] == '/' {
		l.skipComment()
		return
	}
	for i < len(text) && classes[text[i]] == partOfWord {
		i++
	}
	if i == l.start && i < len(text) {
		i++
	}
	l.end = i
}

func (l *line) skipComment() {
	switch rest := l.text[l.start:]; {
	case l.inComment:
		_, after, closed := bytes.Cut(rest, []byte("*/"))
		l.start, l.end, l.inComment = len(l.text), len(l.text)-len(after), !closed
		if closed {
			l.advance()
		}
	case bytes.HasPrefix(rest, []byte("/*")):
		l.end, l.inComment = l.start+2, true
		l.advance()
	case bytes.HasPrefix(rest, []byte("//")):
		l.start, l.end = len(l.text), len(l.text)
	default:
		l.end = l.start + 1
	}
}

func (l *line) word() []byte { return l.text[l.start:l.end] }

// is ignores letter case.
func (l *line) is(keyword string) bool {
	return l.end-l.start == len(keyword) && bytes.EqualFold(l.word(), []byte(keyword))
}

func (l *line) take(word string) bool {
	if !l.is(word) {
		return false
	}
	l.advance()
	return true
}

func (l *line) expect(word, remedy string) {
	if !l.take(word) {
		l.refuse(fmt.Sprintf("%q", word), remedy)
	}
}

// integer returns least after a fault.
func (l *line) integer(least, most int64, what string) int64 {
	value, err := strconv.ParseInt(string(l.word()), 10, 64)
	if err != nil || value < least || value > most {
		l.refuse(what, fmt.Sprintf("write a whole number from %d to %d, in digits alone", least, most))
		return least
	}
	l.advance()
	return value
}

func (l *line) place() diag.Pos {
	return diag.Pos{File: l.file, Line: l.number, Text: string(l.text), Column: utf8.RuneCount(l.text[:l.start]) + 1, Width: utf8.RuneCount(l.word())}
}

func (l *line) refuse(wanted, remedy string) {
	switch {
	case l.err != nil:
	case len(l.word()) == 0:
		l.err = l.place().Errorf("the line ends where %s belongs", wanted).Hint("%s", remedy)
	case l.word()[0] == '#':
		l.err = l.place().Errorf("# does not begin a comment in a GOAL schedule").Hint("use // for a comment")
	default:
		l.err = l.place().Errorf("%q stands where %s belongs", l.word(), wanted).Hint("%s", remedy)
	}
}
