// Package hostlist expands Slurm-style ranges of names, such as "n[0-3,8]" and "rack[1-2]/n[01-16]".
package hostlist

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MaxNames bounds what one pattern may stand for.
const MaxNames = 1 << 21

var errTooMany = fmt.Errorf("stands for more than %d names, which is the limit", MaxNames)

// Expand returns the names in written order; the last bracket varies fastest. Commas outside brackets separate
// patterns. Its errors complete a sentence that begins with the pattern.
func Expand(patterns string) ([]string, error) {
	var names []string
	for _, pattern := range splitOutsideBrackets(patterns) {
		if pattern = strings.TrimSpace(pattern); pattern == "" {
			return nil, errors.New("has an empty name")
		}
		more, err := expandPattern(pattern, MaxNames-len(names))
		if err != nil {
			return nil, err
		}
		names = append(names, more...)
	}
	return names, nil
}

func splitOutsideBrackets(text string) []string {
	var parts []string
	start, inside := 0, false
	for i, c := range text {
		switch {
		case c == '[' || c == ']':
			inside = c == '['
		case c == ',' && !inside:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

func expandPattern(pattern string, room int) ([]string, error) {
	names := []string{""}
	for pattern != "" {
		literal, rest, opened := strings.Cut(pattern, "[")
		ranges, after, closed := strings.Cut(rest, "]")
		if opened != closed || strings.Contains(literal, "]") {
			return nil, errors.New("has an unmatched bracket")
		}
		numbers := []string{""}
		if opened {
			var err error
			if numbers, err = expandRanges(ranges, room/len(names)); err != nil {
				return nil, err
			}
		}
		longer := make([]string, 0, len(names)*len(numbers))
		for _, name := range names {
			for _, number := range numbers {
				longer = append(longer, name+literal+number)
			}
		}
		names, pattern = longer, after
	}
	return names, nil
}

func expandRanges(ranges string, room int) ([]string, error) {
	var numbers []string
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, isSpan := strings.Cut(span, "-")
		if !isSpan {
			to = from
		}
		from, to = strings.TrimSpace(from), strings.TrimSpace(to)
		first, errFirst := strconv.ParseUint(from, 10, 62)
		last, errLast := strconv.ParseUint(to, 10, 62)
		if errFirst != nil || errLast != nil {
			return nil, fmt.Errorf("has %q where a number or a range such as 0-3 belongs", span)
		}
		step, digits := int64(1), len(from)
		if last < first {
			step, digits = -1, len(to)
		}
		count := (int64(last)-int64(first))*step + 1
		if count > int64(room-len(numbers)) {
			return nil, errTooMany
		}
		for i := range count {
			numbers = append(numbers, fmt.Sprintf("%0*d", digits, int64(first)+i*step))
		}
	}
	return numbers, nil
}
