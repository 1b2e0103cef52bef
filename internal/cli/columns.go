package cli

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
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
		line := fmt.Sprintf("  %-*s ", width, diag.Printable(row[0]))
		for i, word := range strings.Fields(diag.Printable(row[1])) {
			if i > 0 && utf8.RuneCountInString(line+word) >= screenWidth {
				table.WriteString(line + "\n")
				line = strings.Repeat(" ", width+3)
			}
			line += " " + word
		}
		table.WriteString(line + "\n")
	}
	return table.String()
}
