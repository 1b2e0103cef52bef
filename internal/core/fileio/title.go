package fileio

import (
	"bytes"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// SkipTitle empties the lines of a tidy text that stand above its data, such as a title or a job's log. A warning names
// them, unless they are comments. If no line begins the data, the text stays as it is.
func SkipTitle(text []byte, file string, beginsData func(line []byte) bool, warnings *diag.Warnings) []byte {
	var title Title
	above, rest := 0, text
	for line := range bytes.Lines(text) {
		if beginsData(line) {
			title.Warn(file, warnings)
			return append(bytes.Repeat([]byte("\n"), above), rest...)
		}
		above++
		rest = rest[len(line):]
		title.Add(above, line)
	}
	return text
}

// A Title is the lines above a file's data.
type Title struct{ first, last int }

// Add takes a line into the title, unless it is blank or a comment.
func (t *Title) Add(number int, line []byte) {
	line = bytes.TrimSpace(line)
	if len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) {
		return
	}
	t.last = number
	if t.first == 0 {
		t.first = number
	}
}

// Warn names the lines, since one of them may be data with a slip in it.
func (t Title) Warn(file string, warnings *diag.Warnings) {
	if t.first > 0 {
		warnings.Addf("%s: the text from here to line %d is passed over, as a title or a log", diag.Pos{File: file, Line: t.first}, t.last)
	}
}
