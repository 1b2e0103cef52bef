package cli

import (
	"strings"
	"unicode"

	"github.com/cutthrough-sim/cutthrough/internal/analysis/summary"
	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// render lays a document out for the terminal.
func render(document summary.Document) string {
	var text strings.Builder
	for _, section := range document {
		title := section.Title
		if title != "" {
			text.WriteString("\n")
		}
		for _, block := range section.Blocks {
			switch {
			case block.Table != nil:
				text.WriteString(renderTable(title, block.Table))
			case block.Paragraph.Code:
				text.WriteString(diag.Printable(title) + "\n" + renderCode(block.Paragraph.Text))
			default:
				text.WriteString(paragraph(runIn(title, block.Paragraph.Text)))
			}
			title = ""
		}
	}
	return strings.TrimPrefix(text.String(), "\n")
}

// runIn puts a title at the start of its first paragraph, which saves a line of the screen.
func runIn(title, text string) string {
	switch {
	case title == "":
		return text
	case strings.HasSuffix(title, "?"):
		return title + " " + text
	case strings.IndexFunc(text, unicode.IsUpper) == 0:
		return title + ". " + text
	}
	return title + ": " + text
}

func renderCode(code string) (text string) {
	for line := range strings.SplitSeq(code, "\n") {
		text += diag.Printable(line) + "\n"
	}
	return text
}

func renderTable(title string, table *summary.Table) (text string) {
	shown := len(table.Rows)
	if table.Shown > 0 {
		shown = min(shown, table.Shown)
	}
	if title != "" {
		text = paragraph(listTitle(title, len(table.Rows), shown) + ":")
	}
	var rows [][]string
	if table.Header != nil {
		rows = append(rows, table.Header)
	}
	for _, cells := range table.Rows[:shown] {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = cell.Text
		}
		rows = append(rows, row)
	}
	if !table.Prose {
		return text + columns(rows)
	}
	for _, row := range rows {
		text += "  " + diag.Printable(strings.TrimSpace(strings.Join(row, " "))) + "\n"
	}
	return text
}
