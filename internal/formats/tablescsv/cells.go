package tablescsv

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cutthrough-sim/cutthrough/internal/core/units"
	"github.com/cutthrough-sim/cutthrough/internal/formats/table"
	"github.com/cutthrough-sim/cutthrough/internal/model/config"
)

// A row reads its cells as a model's values. Each method returns nil for an empty cell, and for a bad one, which is the row's Problem.
type row struct {
	*table.Row
	columns map[string]table.Column
}

// A cellReader is one of those methods.
type cellReader func(r row, column string) *config.Node

// cell leaves out the apostrophe by which a spreadsheet's user marks a cell as text.
func (r row) cell(column string) string { return strings.TrimPrefix(r.Text(r.columns[column]), "'") }

func (r row) scalar(text string) *config.Node {
	if text == "" || r.Problem != nil {
		return nil
	}
	value := config.NewScalar(text, r.At)
	value.IsWritten = true
	return value
}

func (r row) name(column string) *config.Node {
	cell := r.Text(r.columns[column])
	if !utf8.ValidString(cell) {
		r.Fail("choose CSV UTF-8 when you save it", "the name in the column %s is not in UTF-8", column)
	}
	return r.scalar(config.Literal(readName(cell)))
}

var scientific = regexp.MustCompile(`^\d+(?:[.,](\d*))?[eE]\+?(\d+)$`)

// count reads a whole number, unless the way in which it was saved leaves any digit in doubt.
func (r row) count(column string) *config.Node {
	cell := r.Text(r.columns[column])
	if cell == "" {
		return nil
	}
	if found := scientific.FindStringSubmatch(cell); found != nil {
		if exponent, _ := strconv.Atoi(found[2]); exponent > len(found[1]) {
			r.Fail("format the column as numbers without decimals, check the value, and save the file again",
				"%s %q is in scientific notation, in which a spreadsheet drops the last digits", column, cell)
		}
	}
	if _, err := (units.Notation{}).Parse(cell); err != nil && !units.IsAmbiguous(cell) {
		r.Fail("write a whole number in digits alone", "%s %q is not a number", column, cell)
	}
	value := r.Count(r.columns[column])
	if units.IsAmbiguous(cell) && value < 1000 && value > 0 && !r.hasDecimals("format") {
		r.Fail("write a whole number in digits alone", "%s %q %s", column, cell, units.ErrAmbiguous)
	}
	return r.scalar(strconv.FormatInt(value, 10))
}

func (r row) hasDecimals(column string) bool { return units.LastMark(r.cell(column)) != 0 }

var withUnit = regexp.MustCompile(`^([-+]?[\d.,' ]*\d(?:[eE][-+]?\d+)?) *(\pL[\pL/]*)$`)

// size reads a number of bytes, or a size with its unit.
func (r row) size(column string) *config.Node {
	if withUnit.MatchString(r.cell(column)) {
		return r.quantity(column)
	}
	if bytes := r.count(column); bytes != nil {
		return r.scalar(bytes.Text + " B")
	}
	return nil
}

// quantity gives a decimal comma its point. What else may be wrong with the cell is left to the check of its key.
func (r row) quantity(column string) *config.Node {
	cell := r.cell(column)
	found := withUnit.FindStringSubmatch(cell)
	if found == nil {
		return r.scalar(cell)
	}
	value, err := r.Notation().Parse(found[1])
	if err != nil {
		if err == units.ErrAmbiguous {
			r.Fail("write it without the mark, in a smaller unit if need be", "%s %q %s", column, cell, err)
		}
		return r.scalar(cell)
	}
	return r.scalar(units.FormatExact(value) + " " + found[2])
}

func (r row) address(column string) *config.Node {
	if cell := strings.ToLower(r.cell(column)); strings.HasPrefix(cell, "0x") {
		return r.scalar(cell)
	}
	return r.count(column)
}

var (
	ports = regexp.MustCompile(`^\d+(\s+\d+)*$`)
	// onePort is a route of one word, which a spreadsheet takes for a number, with decimals. 3,0 may be two words.
	onePort = regexp.MustCompile(`^(\d+)(?:\.0+|,00+)$`)
)

func (r row) route(column string) *config.Node {
	cell := onePort.ReplaceAllString(r.cell(column), "$1")
	if cell == "" {
		return nil
	}
	if !ports.MatchString(cell) {
		r.Fail("write port numbers with spaces between them, as in 3 1; if a spreadsheet made a date of them, format the column as text", "%q is not a route", cell)
		return nil
	}
	return config.NewScalars(r.At, strings.Fields(cell)...)
}
