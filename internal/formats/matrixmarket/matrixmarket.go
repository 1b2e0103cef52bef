// Package matrixmarket reads real matrices in NIST's Matrix Market format.
package matrixmarket

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

// A Matrix has its entries sorted by row, then column, both from 0. Repeated entries and zeros are kept.
type Matrix struct {
	Rows, Columns      int
	Row, Column, Value []float64
}

type entry struct {
	row, column int
	value       float64
	// isMirrored is set for the image of an entry that the file gives.
	isMirrored bool
}

type reader struct {
	header
	entries []entry
	// found counts the file's own entries, and next is the place of an array's coming one.
	found int64
	next  entry
	// The values that are ambiguous wait until all others have shown the file's decimal mark.
	notation  units.Notation
	ambiguous []ambiguity
}

// An ambiguity is a value such as 1.024, of some entry.
type ambiguity struct {
	entry int
	word  string
	at    diag.Pos
}

// Read returns the matrix in a file, which was named at a place, with both halves of a symmetric one.
func Read(ctx context.Context, path string, at diag.Pos) (*Matrix, error) {
	r, last := new(reader), diag.Pos{File: path, Line: 1}
	var title diag.Pos
	err := new(fileio.Scanner).Scan(ctx, path, at, func(number int, line []byte) error {
		text := string(line)
		words := fileio.Fields(text)
		if len(words) == 0 || r.format != "" && words[0][0] == '%' {
			return nil
		}
		last.Line, last.Text = number, text
		switch {
		case r.format == "" && !strings.Contains(strings.ToLower(text), "matrixmarket"):
			title = cmp.Or(title, last)
			return nil
		case r.format == "":
			return r.readBanner(last)
		case r.rows == 0:
			return r.readSize(last, words)
		}
		return r.readEntry(last, words)
	})
	switch {
	case err != nil:
		return nil, err
	case r.format == "" && title.File != "":
		return nil, notBanner(title)
	case r.rows == 0:
		return nil, last.Errorf("the file ends before the matrix's size").Hint("give a whole Matrix Market file")
	case r.found < r.count:
		return nil, last.Errorf("the file ends after %d of its %d entries", r.found, r.count).Hint("was it cut short? If not, correct line %d", r.sizeLine)
	}
	for _, a := range r.ambiguous {
		if r.entries[a.entry].value, err = r.value(a.at, a.word); err != nil {
			return nil, err
		}
	}
	return r.matrix(diag.Pos{File: path, Line: r.sizeLine})
}

// matrix mirrors the entries, in whichever triangle the file gives them, and sorts them.
func (r *reader) matrix(at diag.Pos) (*Matrix, error) {
	for _, e := range r.entries {
		if sign := mirrors[r.symmetry]; sign != 0 && e.row != e.column {
			r.entries = append(r.entries, entry{e.column, e.row, sign * e.value, true})
		}
	}
	byPlace := func(a, b entry) int { return cmp.Or(a.row-b.row, a.column-b.column) }
	slices.SortStableFunc(r.entries, byPlace)
	m := &Matrix{Rows: r.rows, Columns: r.columns}
	for i, e := range r.entries {
		if e.isMirrored && i > 0 && !r.entries[i-1].isMirrored && byPlace(r.entries[i-1], e) == 0 {
			return nil, at.Errorf("this %s matrix gives both row %d, column %d and row %[3]d, column %[2]d, so that each would count twice", r.symmetry, e.row+1, e.column+1).
				Hint("give only one triangle, or declare the matrix general")
		}
		m.Row, m.Column, m.Value = append(m.Row, float64(e.row)), append(m.Column, float64(e.column)), append(m.Value, e.value)
	}
	return m, nil
}

func (r *reader) readEntry(at diag.Pos, words []string) (err error) {
	r.found++
	if r.found > r.count {
		return at.Errorf("there are more entries than the %d declared", r.count).Hint("remove the rest, or correct line %d", r.sizeLine)
	}
	if parts := r.parts(); len(words) != len(parts) {
		return at.Errorf("this is not an entry of a %s %s matrix", r.field, r.format).Hint("give just its %s", strings.Join(parts, ", "))
	}
	var e entry
	if r.format == "array" {
		e = r.advance()
	} else if e.row, err = index(at, "row", words[0], r.rows); err != nil {
		return err
	} else if e.column, err = index(at, "column", words[1], r.columns); err != nil {
		return err
	}
	word := words[len(words)-1]
	r.notation.Observe(withExponent(word))
	if r.field != "pattern" && units.IsAmbiguous(word) && isLocalised(at) {
		r.ambiguous = append(r.ambiguous, ambiguity{len(r.entries), word, at})
	} else if e.value, err = r.value(at, word); err != nil {
		return err
	}
	if r.symmetry == "skew-symmetric" && e.row == e.column && strings.ContainsAny(word, "123456789") {
		return at.Errorf("a skew-symmetric matrix has only zeros on its diagonal").Hint("remove the entry, or declare the matrix general")
	}
	r.entries = append(r.entries, e)
	return nil
}

// advance returns the place of an array's entry. Arrays run down each column in turn.
func (r *reader) advance() entry {
	if r.next.row == r.rows {
		r.next = entry{column: r.next.column + 1}
	}
	e := entry{row: max(r.next.row, r.top(r.next.column)), column: r.next.column}
	r.next.row = e.row + 1
	return e
}

func index(at diag.Pos, what, word string, most int) (int, error) {
	n, err := strconv.Atoi(word)
	if err != nil || n < 1 || n > most {
		return 0, at.Errorf("there is no %s %s", what, word).Hint("give a whole number from 1 to %d", most)
	}
	return n - 1, nil
}

// isLocalised reports whether a line has a spreadsheet's commas or semicolons. Otherwise a point is the format's own.
func isLocalised(line diag.Pos) bool { return strings.ContainsAny(line.Text, ",;") }

// withExponent respells Fortran's 1D3.
func withExponent(word string) string { return strings.Replace(strings.ToLower(word), "d", "e", 1) }

func (r *reader) value(at diag.Pos, word string) (float64, error) {
	if r.field == "pattern" {
		return 1, nil
	}
	notation := r.notation
	if !isLocalised(at) {
		notation = units.Notation{Usual: '.'}
	}
	v, err := notation.Parse(withExponent(word))
	if err == units.ErrAmbiguous {
		return 0, at.Errorf("%q %s", word, err).Hint(units.CommaRemedy + ", and separate the words with spaces")
	}
	if err != nil || strings.HasSuffix(r.field, "integer") && v != math.Trunc(v) || r.field == "unsigned-integer" && v < 0 {
		return 0, at.Errorf("%q is no %s value", word, r.field).Hint("give a finite number of the kind that the first line declares")
	}
	return v, nil
}
