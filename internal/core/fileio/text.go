package fileio

import (
	"bytes"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

var tidier = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u200b", "", "\ufeff", "")

// Tidy ends every line with LF, and makes no-break spaces plain ones. Each line keeps its number.
func Tidy(text []byte) []byte {
	if !mayHaveOddSpaces(text) && bytes.IndexByte(text, '\r') < 0 {
		return text // A large file is spared two copies.
	}
	return []byte(tidier.Replace(string(text)))
}

// mayHaveOddSpaces looks for the first byte of each space that tidier replaces.
func mayHaveOddSpaces(text []byte) bool {
	return max(bytes.IndexByte(text, 0xc2), bytes.IndexByte(text, 0xe2), bytes.IndexByte(text, 0xef)) >= 0
}

// CheckText refuses binary data, rich text, and what comes along when text is copied from a terminal or a chat.
// The text begins at firstLine of its file.
func CheckText(text []byte, file string, firstLine int) error {
	lineAt := func(offset int) diag.Pos {
		return diag.Pos{File: file, Line: firstLine + bytes.Count(text[:offset], []byte("\n"))}
	}
	if i := bytes.IndexByte(text, 0); i >= 0 {
		return lineAt(i).Errorf("the file has NUL bytes, so it is not plain text: it may be a spreadsheet, an archive, or UTF-16 without a byte-order mark").
			Hint("save it as UTF-8 text or CSV")
	}
	if bytes.HasPrefix(text, []byte(`{\rtf`)) {
		return lineAt(0).Errorf("the file is rich text (RTF), not plain text").Hint("save it as UTF-8 text or CSV")
	}
	if i := bytes.Index(text, []byte("\x1b[")); i >= 0 {
		return lineAt(i).Errorf("this line has a terminal's colour codes").
			Hint(`save the output without colours, or remove them with: perl -pi -e 's/\e\[[0-9;?]*[A-Za-z]//g' %s`, ShellWords([]string{file}))
	}
	if i := bytes.Index(text, []byte("```")); i == 0 || i > 0 && text[i-1] == '\n' {
		return lineAt(i).Errorf("this line is a Markdown fence (```)").Hint("keep only the lines between the two fences")
	}
	return nil
}

// Split returns the lines of a tidy text, without their ends.
func Split(text []byte) (lines []string) {
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// Fields splits a line at spaces, tabs and semicolons.
func Fields(line string) []string { return strings.Fields(strings.ReplaceAll(line, ";", " ")) }
