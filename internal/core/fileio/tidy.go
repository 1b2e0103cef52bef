package fileio

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

var (
	// lookalikes pairs what web pages and other systems put in a text with what was meant.
	lookalikes = [][2]string{{"\r\n", "\n"}, {"\r", "\n"}, {"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "}, {"\u200b", ""}, {"\ufeff", ""}}
	colourCode = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
	fence      = regexp.MustCompile("(?m)^[ \t]*```.*$")
)

// Tidy ends every line with LF, makes every space a plain one, and removes a terminal's colours and a Markdown fence
// that closes the text. Each line keeps its number.
func Tidy(text []byte) []byte {
	for _, pair := range lookalikes {
		if bytes.Contains(text, []byte(pair[0])) {
			text = bytes.ReplaceAll(text, []byte(pair[0]), []byte(pair[1]))
		}
	}
	if bytes.IndexByte(text, '\x1b') >= 0 {
		text = colourCode.ReplaceAll(text, nil)
	}
	if bytes.HasSuffix(bytes.TrimSpace(text), []byte("```")) && len(fence.FindAllIndex(text, 3)) == 2 {
		text = fence.ReplaceAll(text, nil)
	}
	return text
}

// SkipTitle empties the lines of a tidy text above the first that begins its data, if one does, such as a title or a
// job's log. Unless they are comments, a warning says so.
func SkipTitle(text []byte, file string, beginsData func(line []byte) bool, warnings *diag.Warnings) []byte {
	var title Title
	above, rest := 0, text
	for line := range bytes.Lines(text) {
		if beginsData(line) {
			title.Warn(file, warnings)
			if title.first == 0 {
				return text
			}
			return append(bytes.Repeat([]byte("\n"), above), rest...)
		}
		above, rest = above+1, rest[len(line):]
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

// Fields splits a line at spaces, tabs and semicolons.
func Fields(line string) []string { return strings.Fields(strings.ReplaceAll(line, ";", " ")) }
