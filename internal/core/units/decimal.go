package units

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// CommaRemedy is the remedy for ErrComma and ErrAmbiguous.
const CommaRemedy = "write decimals with a point, and thousands with nothing"

// ErrAmbiguous is returned for a number such as 1.024 in a file that does not show its decimal mark.
var ErrAmbiguous = errors.New("has a mark that may be a decimal point or separate thousands, and the file does not show which")

var (
	ambiguous = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}[.,]\d{3}$`)
	// grouped has marks between its thousands, and then perhaps another before its decimals.
	grouped = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}(?:(?:\.\d{3})+(?:,\d+)?|(?:,\d{3})+(?:\.\d+)?|(?:[ '’]\d{3})+(?:[.,]\d+)?)$`)
)

// IsAmbiguous reports whether a number has one mark, which may be a decimal point or separate thousands.
func IsAmbiguous(number string) bool {
	return len(number) > 4 && strings.IndexByte(".,", number[len(number)-4]) >= 0 && ambiguous.MatchString(number)
}

func otherMark(mark byte) byte {
	if mark == '.' {
		return ','
	}
	return '.'
}

// LastMark returns the last point or comma in a text, or 0.
func LastMark(text string) byte {
	if i := max(strings.LastIndexByte(text, '.'), strings.LastIndexByte(text, ',')); i >= 0 {
		return text[i]
	}
	return 0
}

// A Notation learns from the numbers of a file whether its decimals have a point or a comma.
type Notation struct {
	// Usual is the decimal mark that needs no evidence, such as the comma in a file of semicolons.
	Usual byte
	// shown is the decimal mark that numbers have shown, or 0. If they have shown both, it is the last.
	shown   byte
	isMixed bool
}

// Observe notes the decimal mark that a number shows, if it shows one.
func (n *Notation) Observe(number string) {
	mark := decimalMark(number)
	if mark == 0 || mark == n.shown || IsAmbiguous(number) {
		return
	}
	if _, err := ParseWithMark(mark, number); err == nil {
		n.note(mark)
	}
}

// ObserveThousands notes that the mark in an ambiguous number is known to separate thousands.
func (n *Notation) ObserveThousands(number string) { n.note(otherMark(LastMark(number))) }

func (n *Notation) note(decimalMark byte) {
	n.isMixed = n.isMixed || n.shown == otherMark(decimalMark)
	n.shown = decimalMark
}

// Parse reads a finite number of the file, once all have been observed.
func (n Notation) Parse(number string) (float64, error) {
	switch {
	case !IsAmbiguous(number):
		return ParseWithMark(decimalMark(number), number)
	case !n.isMixed && (n.shown != 0 || LastMark(number) == n.Usual):
		return ParseWithMark(cmp.Or(n.shown, n.Usual), number)
	}
	return 0, ErrAmbiguous
}

// decimalMark is for a number that is not ambiguous. A mark that is repeated separates thousands.
func decimalMark(number string) byte {
	mark := LastMark(number)
	if mark != 0 && strings.IndexByte(number, mark) != strings.LastIndexByte(number, mark) {
		return otherMark(mark)
	}
	return mark
}

// ParseWithMark reads a finite number whose decimal mark is known.
func ParseWithMark(decimalMark byte, number string) (float64, error) {
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || decimalMark == ',' {
		value, err = strconv.ParseFloat(plain(decimalMark, number), 64)
	}
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, strconv.ErrSyntax
	}
	return value, nil
}

// plain spells a number with a hyphen, a decimal point, and nothing between its thousands.
func plain(decimalMark byte, number string) string {
	if grouped.MatchString(number) {
		for _, separator := range " '’" + string(otherMark(decimalMark)) {
			number = strings.ReplaceAll(number, string(separator), "")
		}
	}
	return strings.Replace(strings.ReplaceAll(number, "−", "-"), ",", ".", 1)
}
