// Package table reads tables of numbers as people, spreadsheets and benchmarks write them. A reader names the columns
// that it wants, and then takes the rows.
package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A Table is a header and the rows under it.
type Table struct {
	Header diag.Pos
	// Names holds the columns' names, in lower case and with their words joined: "One way (us)" is one_way_us.
	Names []string

	rows     []Row
	notation units.Notation
	// numeric lists the columns of numbers that the reader wants, and needed is how many cells reach the last of any kind.
	numeric []Column
	needed  int
	// isSpaced is set if spaces separate the cells, so that an empty one leaves no trace.
	isSpaced bool
	err      error
}

// A Column is a place in a row, or Absent.
type Column int

const Absent Column = -1

var nameWord = regexp.MustCompile(`[\pL\d]+`)

func namesOf(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = strings.Join(nameWord.FindAllString(strings.ToLower(cell), -1), "_")
	}
	return names
}

// Printed returns a table that a program printed in its log, with spaces between its cells. The caller has found the
// rows. A program prints decimals and no thousands, so the last mark in the table is taken for the decimal one.
func Printed(header diag.Pos, names []string, rows ...Line) *Table {
	t := &Table{Header: header, Names: namesOf(names)}
	for _, row := range rows {
		words := strings.Fields(row.Text)
		t.rows = append(t.rows, Row{At: row.At, cells: words, table: t})
		for _, word := range words {
			if isNumber(word) {
				t.notation.Usual = cmp.Or(units.LastMark(word), t.notation.Usual)
			}
		}
	}
	return t
}

// A Line is the text of a line in a log, without any label that a launcher put before it.
type Line struct {
	Text string
	At   diag.Pos
}

// Rows returns all rows. A row that has too few cells has that as its Problem.
func (t *Table) Rows() []Row {
	t.failShortRows()
	return t.rows
}

func (t *Table) failShortRows() {
	for i := range t.rows {
		if r := &t.rows[i]; len(r.cells) < t.needed {
			r.Fail("complete the line, or remove it", "this line has %s for %d columns: the file seems to be cut short",
				units.Count(len(r.cells), "value"), t.needed)
		}
	}
}

// Has reports whether there is a column of every name.
func (t *Table) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(t.Names, name) })
}

// Texts returns the column that has any of some names.
func (t *Table) Texts(names ...string) Column {
	found := Absent
	for i, name := range t.Names {
		if !slices.Contains(names, name) {
			continue
		}
		if found != Absent {
			t.err = t.Header.Errorf("there are two columns called %s", names[0]).Hint("remove one, or rename it")
		}
		found = Column(i)
	}
	t.needed = max(t.needed, int(found)+1)
	return found
}

// Numbers is Texts for a column of numbers, which are evidence of the file's decimal mark.
func (t *Table) Numbers(names ...string) Column {
	column := t.Texts(names...)
	if column == Absent {
		return column
	}
	t.numeric = append(t.numeric, column)
	for i := range t.rows {
		t.notation.Observe(t.rows[i].Text(column))
	}
	return column
}

// Counts is Numbers for a column of whole numbers. Among those, 1.024 has thousands. So has 1.000, unless every cell has decimals.
func (t *Table) Counts(names ...string) Column {
	column := t.Numbers(names...)
	hasPlain := slices.ContainsFunc(t.rows, func(r Row) bool { return isNumber(r.Text(column)) && units.LastMark(r.Text(column)) == 0 })
	for i := range t.rows {
		cell := t.rows[i].Text(column)
		if units.IsAmbiguous(cell) && (hasPlain || !strings.HasSuffix(cell, "000")) {
			t.notation.ObserveThousands(cell)
		}
	}
	return column
}

func isNumber(cell string) bool {
	_, err := units.Notation{}.Parse(cell)
	return err == nil || units.IsAmbiguous(cell)
}

// A Row is the cells of one record. Reading a bad cell gives 0, and Problem keeps the first such fault.
type Row struct {
	At      diag.Pos
	Problem *diag.Error
	cells   []string
	table   *Table
}

// Fail notes a fault, unless the row has one already.
func (r *Row) Fail(remedy, format string, args ...any) {
	if r.Problem == nil {
		r.Problem = r.At.Errorf(format, args...).Hint("%s", remedy)
	}
}

// Text returns a cell, or "" if the row has none there.
func (r *Row) Text(column Column) string {
	if column == Absent || int(column) >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// Notation returns how the file writes numbers, for a cell that holds more than a number.
func (r *Row) Notation() units.Notation { return r.table.notation }

// Number returns a cell that is finite.
func (r *Row) Number(column Column) float64 {
	cell := r.Text(column)
	value, err := r.table.notation.Parse(cell)
	switch {
	case cell == "":
		r.Fail("complete the line, or remove it", "the value of %s is missing in this line", r.table.Names[column])
	case err == units.ErrAmbiguous:
		r.Fail(units.CommaRemedy+", and separate the columns with commas", "%q %s", cell, err)
	case err != nil:
		r.Fail("write it as in 1234.5 or 1.2e-3, without a unit; or remove the line", "%q is not a number", cell)
	}
	return value
}

// Amount returns a cell that is not negative, and is small enough to count bytes with.
func (r *Row) Amount(column Column) float64 {
	const limit = 1 << 50
	value := r.Number(column)
	if value < 0 || value >= limit {
		r.Fail("correct the line, or remove it", "%q is not a number from 0 to %.0e", r.Text(column), float64(limit))
		return 0
	}
	return value
}

// Count returns an Amount that is whole.
func (r *Row) Count(column Column) int64 {
	value := r.Amount(column)
	if value != math.Trunc(value) {
		r.Fail("write sizes and counts in digits alone", "%q is not a whole number", r.Text(column))
	}
	return int64(value)
}
