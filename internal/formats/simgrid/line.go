package simgrid

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A line is the words of a trace's line. Reading a bad word gives 0 and keeps the first error.
type line struct {
	file   string
	number int
	text   []byte
	words  []span
	err    error
}

// A span is a word. Its value is -1 unless it is a whole number of up to nine digits, as most are.
type span struct{ start, end, value int }

var separates = [256]bool{' ': true, '\t': true, ';': true}

// split reports whether the text has words and is not a comment.
func (l *line) split(text []byte) bool {
	l.text, l.words, l.err = text, l.words[:0], nil
	for i := 0; i < len(text); i++ {
		if separates[text[i]] {
			continue
		}
		start, value := i, 0
		for ; i < len(text) && text[i]-'0' < 10; i++ {
			value = 10*value + int(text[i]-'0')
		}
		for ; i < len(text) && !separates[text[i]]; i++ {
			value = -1
		}
		if i-start > 9 {
			value = -1
		}
		l.words = append(l.words, span{start, i, value})
	}
	return len(l.words) > 0 && text[l.words[0].start] != '#'
}

func (l *line) word(i int) []byte { return l.text[l.words[i].start:l.words[i].end] }

// between returns the place of the words from first to last.
func (l *line) between(first, last int) diag.Pos {
	start, end := l.words[first].start, l.words[last].end
	return diag.Pos{
		File: l.file, Line: l.number, Text: string(l.text),
		Column: utf8.RuneCount(l.text[:start]) + 1, Width: utf8.RuneCount(l.text[start:end]),
	}
}

func (l *line) whole() diag.Pos { return l.between(0, len(l.words)-1) }

func (l *line) refuse(i int, problem, remedy string) {
	if l.err == nil {
		l.err = l.between(i, i).Errorf("%q %s", l.word(i), problem).Hint("%s", remedy)
	}
}

// real reads a finite number, which may have an exponent.
func (l *line) real(i int) float64 {
	if value := l.words[i].value; value >= 0 {
		return float64(value)
	}
	value, err := strconv.ParseFloat(string(l.word(i)), 64)
	// Among semicolons, even a point may separate thousands.
	if err != nil || bytes.IndexByte(l.text, ';') >= 0 {
		value, err = units.Notation{}.Parse(string(l.word(i)))
	}
	switch {
	case err == units.ErrAmbiguous:
		l.refuse(i, "is ambiguous: its point or comma may separate thousands", units.CommaRemedy+", and separate the words with spaces")
	case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
		l.refuse(i, "is not a number", "write one such as 1024 or 1.5e+06")
		return 0
	}
	return value
}

func (l *line) amount(i int) float64 {
	value := l.real(i)
	if value < 0 {
		l.refuse(i, "is negative", "write 0 or more")
		return 0
	}
	return value
}

func (l *line) integer(i int) int {
	if value := l.words[i].value; value >= 0 {
		return value
	}
	value := l.real(i)
	if value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 {
		l.refuse(i, "is not a 32-bit whole number", "ranks, tags and datatypes are such numbers")
		return 0
	}
	return int(value)
}

func (l *line) rank(i, ranks int) int {
	rank := l.integer(i)
	if rank < 0 || rank >= ranks {
		l.refuse(i, "is not one of the ranks, 0 to "+strconv.Itoa(ranks-1), "give the index that lists every rank's file")
		return 0
	}
	return rank
}
