package table

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

// spreadsheetError is what a spreadsheet writes for a formula that failed. It begins as a comment does.
var spreadsheetError = regexp.MustCompile(`(?i)^#(n/a|[\pL/0]+[!?])$`)

// ReadCSV returns the table in a tidy text, or nil if no line has names that isHeader accepts. The header shows which of
// some separators the file uses. What stands above the header is skipped, as are comments, empty rows and repeated headers.
func ReadCSV(content []byte, file, separators string, isHeader func(names []string) bool) (*Table, error) {
	text := string(content)
	header, isFound := findHeader(text, separators, isHeader)
	if !isFound {
		return nil, nil
	}
	t := &Table{isSpaced: header.separator == ' '}
	t.notation.Usual = '.'
	if header.separator == ';' {
		t.notation.Usual = ','
	}
	text = normalise(text[header.offset:], header.separator)
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = header.separator, -1
	reader.LazyQuotes, reader.TrimLeadingSpace = true, header.separator != '\t'
	var headings []string
	for {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if err != nil { // With lazy quotes, only the end of the text is an error.
			return t, nil
		}
		line, _ := reader.FieldPos(0)
		record := strings.Trim(text[start:reader.InputOffset()], "\n")
		firstLine, _, hasMoreLines := strings.Cut(record, "\n")
		at := diag.Pos{File: file, Line: header.line + line - 1, Text: firstLine}
		if hasMoreLines && hasStrayQuote(record, cells) {
			return nil, at.Errorf("a quotation mark in this line is not closed at the end of its cell").Hint(`close it, and double any " inside the cell`)
		}
		switch cells := trim(cells); {
		case headings == nil:
			t.Header, t.Names = at, namesOf(cells)
			headings = cells
		case !isBlankOrComment(cells) && !slices.Equal(cells, headings):
			t.rows = append(t.rows, Row{At: at, cells: cells, table: t})
		}
	}
}

// normalise removes the blanks after a closing quote, with which a cell would run on, and makes tabs among spaces alike.
func normalise(text string, separator rune) string {
	blanks := `[ \t]+`
	switch separator {
	case ' ':
		return strings.ReplaceAll(text, "\t", " ")
	case '\t':
		blanks = ` +`
	}
	return regexp.MustCompile(`"`+blanks+`([\n`+string(separator)+`])`).ReplaceAllString(text, `"$1`)
}

// hasStrayQuote tells a cell of several lines, which the record has in proper quotes, from a stray quote that has
// swallowed the rows below it.
func hasStrayQuote(record string, cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		return strings.Contains(cell, "\n") && !strings.Contains(record, `"`+strings.ReplaceAll(cell, `"`, `""`)+`"`)
	})
}

func trim(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, " \t\n\"")
	}
	return cells
}

func isEmpty(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

func isBlankOrComment(cells []string) bool {
	return isEmpty(cells) || strings.HasPrefix(cells[0], "#") && !spreadsheetError.MatchString(cells[0])
}

// A header is where the names of the columns begin.
type header struct {
	offset, line int
	separator    rune
	isComment    bool
}

// findHeader takes the last line with the right names above the first row of numbers, since a title may have those
// words too. NumPy writes its header as a comment, which serves if there is no other.
func findHeader(text, separators string, isHeader func([]string) bool) (found header, isFound bool) {
	end, number := 0, 0
	for line := range strings.Lines(text) {
		end, number = end+len(line), number+1
		rest, isComment := strings.CutPrefix(strings.TrimLeft(line, " "), "#")
		if isFound && !isComment && hasNumbers(split(line, found.separator)) {
			break
		}
		if isFound && isComment && !found.isComment {
			continue
		}
		for _, separator := range separators {
			if isHeader(namesOf(split(rest, separator))) {
				found, isFound = header{end - len(rest), number, separator, isComment}, true
				break
			}
		}
	}
	return found, isFound
}

// split is good enough to find the header by. It does not heed quotes.
func split(line string, separator rune) []string {
	if separator == ' ' {
		return strings.Fields(line)
	}
	return trim(strings.Split(line, string(separator)))
}

func hasNumbers(cells []string) bool {
	first := slices.IndexFunc(cells, isNumber)
	return first >= 0 && slices.ContainsFunc(cells[first+1:], isNumber)
}

// Each visits the rows of a CSV file that hold data, once its columns have been named, and stops at the first Problem.
// A spreadsheet's totals are left out, with a warning. The noun says what a row stands for.
func (t *Table) Each(noun string, warnings *diag.Warnings, visit func(*Row)) error {
	if t.err == nil && len(t.rows) > 0 {
		// A row may leave out notes at its end. If it leaves out a number, any of its cells may be in the wrong column.
		for i, cell := range t.rows[0].cells[:min(t.named(), len(t.rows[0].cells))] {
			if t.isSpaced || isNumber(cell) {
				t.needed = max(t.needed, i+1)
			}
		}
		t.rows = t.withoutTotals(warnings)
		t.failShortRows()
	}
	return t.EachAsWritten(noun, visit)
}

// EachAsWritten is Each for a reader that tells data from totals itself, and whose rows may leave out empty cells at their ends.
func (t *Table) EachAsWritten(noun string, visit func(*Row)) error {
	if t.err != nil {
		return t.err
	}
	if len(t.rows) == 0 {
		return t.Header.Errorf("no %s follows this header: the file is empty, or was cut short", noun).Hint("give the whole file, with a line for each %s", noun)
	}
	for i := range t.rows {
		r := &t.rows[i]
		if len(r.cells) > len(t.Names) && !isEmpty(r.cells[t.named():]) {
			r.Fail("write decimals with a point, or separate the columns with semicolons", "this line has more values than there are columns")
		}
		visit(r)
		if r.Problem != nil {
			return r.Problem
		}
	}
	return nil
}

// named counts the columns up to the last that has a name.
func (t *Table) named() int {
	count := len(t.Names)
	for count > 0 && t.Names[count-1] == "" {
		count--
	}
	return count
}
