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
	all, count, err := parse(patterns)
	if err != nil {
		return nil, err
	}
	names := make([]string, 0, count)
	for _, pieces := range all {
		names = appendNames(names, "", pieces)
	}
	return names, nil
}

// Count returns how many names Expand would, without making them; or 0 if it would fail.
func Count(patterns string) int {
	_, count, _ := parse(patterns)
	return count
}

// A piece is a text and the spans in the bracket after it, if there is one.
type piece struct {
	literal string
	spans   []span
}

type span struct {
	first, step, count int64
	digits             int
}

func parse(patterns string) (all [][]piece, total int, _ error) {
	for _, pattern := range splitOutsideBrackets(patterns) {
		pieces, count, err := parsePattern(strings.TrimSpace(pattern))
		if err != nil {
			return nil, 0, err
		}
		all, total = append(all, pieces), total+int(count)
		if total > MaxNames {
			return nil, 0, errTooMany
		}
	}
	return all, total, nil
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

func parsePattern(pattern string) (pieces []piece, count int64, _ error) {
	if pattern == "" {
		return nil, 0, errors.New("has an empty name")
	}
	for count = 1; pattern != ""; {
		literal, rest, opened := strings.Cut(pattern, "[")
		ranges, after, closed := strings.Cut(rest, "]")
		if opened != closed || strings.Contains(literal, "]") {
			return nil, 0, errors.New("has an unmatched bracket")
		}
		next := piece{literal: literal}
		if opened {
			var numbers int64
			for text := range strings.SplitSeq(ranges, ",") {
				s, err := parseSpan(text)
				if err != nil {
					return nil, 0, err
				}
				next.spans, numbers = append(next.spans, s), numbers+s.count
				if numbers > MaxNames/count {
					return nil, 0, errTooMany
				}
			}
			count *= numbers
		}
		pieces, pattern = append(pieces, next), after
	}
	return pieces, count, nil
}

func parseSpan(text string) (span, error) {
	from, to, isSpan := strings.Cut(text, "-")
	if !isSpan {
		to = from
	}
	from, to = strings.TrimSpace(from), strings.TrimSpace(to)
	first, errFirst := strconv.ParseUint(from, 10, 62)
	last, errLast := strconv.ParseUint(to, 10, 62)
	switch {
	case errFirst != nil || errLast != nil:
		return span{}, fmt.Errorf("has %q where a number or a range such as 0-3 belongs", text)
	case last < first:
		return span{int64(first), -1, int64(first-last) + 1, len(to)}, nil
	}
	return span{int64(first), 1, int64(last-first) + 1, len(from)}, nil
}

func appendNames(names []string, prefix string, pieces []piece) []string {
	if len(pieces) == 0 {
		return append(names, prefix)
	}
	prefix += pieces[0].literal
	if pieces[0].spans == nil {
		return append(names, prefix)
	}
	for _, s := range pieces[0].spans {
		for i := range s.count {
			names = appendNames(names, fmt.Sprintf("%s%0*d", prefix, s.digits, s.first+i*s.step), pieces[1:])
		}
	}
	return names
}
