package units

import (
	"regexp"
	"strconv"
	"strings"
)

// CommaRemedy mends ErrComma.
const CommaRemedy = "write decimals with a point, and thousands with nothing"

var thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)

// ParseDecimal reads a number from a file whose columns are not separated by commas. A comma in it is the decimal
// point, unless it may separate thousands: that is ErrComma.
func ParseDecimal(word string) (float64, error) {
	if strings.Contains(word, ",") && thousands.MatchString(word) {
		return 0, ErrComma
	}
	return strconv.ParseFloat(strings.Replace(word, ",", ".", 1), 64)
}
