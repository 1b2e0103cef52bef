package fileio

import (
	"regexp"
	"slices"
	"strings"
)

// Cell keeps a spreadsheet from reading a user's text as a formula.
func Cell(text string) string {
	if text != "" && strings.ContainsAny(text[:1], "=+-@\t\r") {
		return "'" + text
	}
	return text
}

// plainWord does not begin with =, which zsh expands.
var plainWord = regexp.MustCompile(`^[\w./:,+@%-][\w./:,=+@%-]*$`)

// ShellWords joins words so that a POSIX shell reads them back.
func ShellWords(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
