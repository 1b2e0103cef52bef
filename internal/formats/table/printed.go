package table

import (
	"cmp"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// Printed starts a table that a program printed in its log. The log's reader finds the rows, and adds them.
func Printed(header diag.Pos, names ...string) *Table {
	return &Table{Header: header, Names: namesOf(names)}
}

// Add appends a row to a printed table. A program prints decimals, so the last mark in a row is taken for theirs.
func (t *Table) Add(at diag.Pos, words []string) {
	t.rows = append(t.rows, Row{At: at, cells: words, table: t})
	for _, word := range words {
		if isNumber(word) {
			t.notation.Usual = cmp.Or(units.LastMark(word), t.notation.Usual)
		}
	}
}

// Rows returns all rows of a printed table. One that has too few cells has that as its Problem.
func (t *Table) Rows() []Row {
	for i := range t.rows {
		t.rows[i].checkWidth(t.needed)
	}
	return t.rows
}

func (r *Row) checkWidth(needed int) {
	if len(r.cells) < needed {
		r.Fail("complete the line, or remove it", "this line has %s for %d columns: the file seems to be cut short",
			units.Count(len(r.cells), "value"), needed)
	}
}
