package timings

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/diag"
	"github.com/cutthrough-sim/cutthrough/internal/units"
)

var (
	// eitherWay has one mark, which may be a decimal point or separate thousands.
	eitherWay = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	// grouped has marks between its thousands, and then perhaps another before its decimals.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:\.\d{3})+(?:,\d+)?|(?:,\d{3})+(?:\.\d+)?|(?:[ '’]\d{3})+(?:[.,]\d+)?)$`)
	decimal = regexp.MustCompile(`^\d*[.,]\d+(e[-+]?\d+)?$`)
)

// decimalMark returns the mark that a number shows its file to use for decimals, or "".
func decimalMark(number string, isWhole bool) string {
	last := strings.LastIndexAny(number, ".,")
	if last < 0 {
		return ""
	}
	mark := number[last : last+1]
	switch other := strings.Trim(".,", mark); {
	case eitherWay.MatchString(number) && isWhole && !strings.HasSuffix(number, "000"):
		return other
	case eitherWay.MatchString(number):
		return ""
	case grouped.MatchString(number) && strings.Count(number, mark) > 1:
		return other
	case grouped.MatchString(number) || decimal.MatchString(number):
		return mark
	}
	return ""
}

// A row is the fields of a line. Reading a bad one gives 0 and keeps the first error.
type row struct {
	fields []string
	// marks holds those that the file uses for decimals. Only if it has one can a number such as 1.024 be read.
	marks string
	at    diag.Pos
	err   error
}

func (r *row) number(i int) float64 {
	if r.err != nil {
		return 0
	}
	if i >= len(r.fields) {
		r.err = r.at.Errorf("this line has too few values: the file seems to be cut short").Hint("give the whole output, or remove the line")
		return 0
	}
	text, mark := r.fields[i], decimalMark(r.fields[i], false)
	if eitherWay.MatchString(text) {
		if mark = r.marks; len(mark) != 1 {
			r.err = r.at.Errorf("the mark in %q may be a decimal point or separate thousands, and the file does not show which", text).
				Hint("%s, and separate the columns with commas", units.CommaRemedy)
			return 0
		}
	}
	if grouped.MatchString(text) {
		text = strings.Map(func(c rune) rune {
			if c >= '0' && c <= '9' || string(c) == mark {
				return c
			}
			return -1
		}, text)
	}
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || !(value >= 0 && value < 1<<50) {
		r.err = r.at.Errorf("%q is not a number from 0 up", r.fields[i]).Hint("correct the line, or remove it")
		return 0
	}
	return value
}

func (r *row) positive(i int) float64 {
	value := r.number(i)
	if value < 1e-30 && r.err == nil {
		r.err = r.at.Errorf("a timing of 0 tells nothing").Hint("remove the line, or time more repetitions")
	}
	return value
}

func (r *row) whole(i int) int64 {
	value := r.number(i)
	if value != math.Trunc(value) {
		r.err = r.at.Errorf("%q is not a whole number", r.fields[i]).Hint("write sizes and counts in digits alone")
	}
	return int64(value)
}
