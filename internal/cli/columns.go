package cli

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

const screenWidth = 110

// columns lines up names and their texts, and wraps the texts.
func columns(rows [][2]string) string {
	width := 0
	for _, row := range rows {
		width = max(width, utf8.RuneCountInString(row[0]))
	}
	var table strings.Builder
	for _, row := range rows {
		table.WriteString(wrap(fmt.Sprintf("  %-*s  ", width, diag.Printable(row[0])), row[1]))
	}
	return table.String()
}

// wrap writes a text after a label, in lines that are indented to match.
func wrap(label, text string) (lines string) {
	line := label
	for i, word := range strings.Fields(diag.Printable(text)) {
		switch {
		case i == 0:
		case utf8.RuneCountInString(line+word) >= screenWidth:
			lines, line = lines+line+"\n", strings.Repeat(" ", utf8.RuneCountInString(label))
		default:
			line += " "
		}
		line += word
	}
	return lines + line + "\n"
}
