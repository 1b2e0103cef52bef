package tablescsv

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/fileio"
	"github.com/cutthrough-sim/cutthrough/internal/core/units"
)

const month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?`

var (
	// keptNumber is a number that a spreadsheet writes back as it found it.
	keptNumber = regexp.MustCompile(`^(0|[1-9]\d{0,10})$`)
	// converted matches what a spreadsheet takes for a number, a price, a time, a date or a truth value.
	converted = regexp.MustCompile(`(?i)^([$€£(.,]*\d[-+\d.,:/%e )]*([ap]m?|[$€£])?|true|false|\d+[-/. ]*` + month + `[-/. \d]*|` + month + `[-/. ]*\d+)$`)
	// trimmed matches what a reader of CSV takes for a comment or for padding, and the apostrophe that marks a name as text.
	trimmed = regexp.MustCompile(`^['#" ]|[" ]$|" +[,;]`)
	escape  = regexp.MustCompile(`\\u\{[0-9a-f]{1,6}\}`)
)

// SpellName returns the cell for a name. One that would not come back from a spreadsheet as it is gets a leading apostrophe,
// and then has \u{HEX} for each character that could be lost.
func SpellName(name string) string {
	isConverted := converted.MatchString(name) && !keptNumber.MatchString(name)
	isHidden := func(r rune) bool { return !strconv.IsPrint(r) }
	if !isConverted && fileio.Cell(name) == name && !trimmed.MatchString(name) && !strings.ContainsFunc(name, isHidden) {
		return name
	}
	cell := []byte{'\''}
	for i, r := range name {
		if isHidden(r) || r == '"' || r == ' ' && i == len(name)-1 || strings.HasPrefix(name[i:], `\u{`) {
			cell = fmt.Appendf(cell, `\u{%x}`, r)
		} else {
			cell = append(cell, string(r)...)
		}
	}
	return string(cell)
}

func readName(cell string) string {
	name, isMarked := strings.CutPrefix(cell, "'")
	if !isMarked {
		return name
	}
	return escape.ReplaceAllStringFunc(name, func(code string) string {
		r, _ := strconv.ParseInt(strings.Trim(code, `\u{}`), 16, 32)
		return string(rune(r))
	})
}

// SpellQuantity returns the cell for a rate or some work, or "" for 0. With its unit it is text to a spreadsheet, which therefore
// keeps every digit. It never looks like 1.125, whose point some readers take to separate thousands.
func SpellQuantity(value float64, unit string) string {
	if value == 0 {
		return ""
	}
	prefixes := []string{"", "k", "M", "G", "T"}
	for ; value < 1<<53 && math.Mod(value, 1000) == 0 && len(prefixes) > 1; value /= 1000 {
		prefixes = prefixes[1:]
	}
	number := strconv.FormatFloat(value, 'f', -1, 64)
	if units.IsAmbiguous(number) {
		number += "0"
	}
	return number + " " + prefixes[0] + unit
}
