package otf2

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/cutthrough-sim/cutthrough/internal/core/diag"
)

const longestLine = 64 << 20

// readDraft takes the output of otf2-print --show-all: the anchor's content, definitions, and all events in order of time.
func readDraft(ctx context.Context, output io.Reader, at diag.Pos) (*draft, error) {
	d := newDraft(at)
	lines := bufio.NewScanner(output)
	lines.Buffer(make([]byte, 64<<10), longestLine)
	take := d.describe
	for number := 1; lines.Scan(); number++ {
		l := line{rest: lines.Text()}
		var err error
		switch {
		case strings.HasPrefix(l.rest, "=== Global Definitions") && d.ranks == nil:
			take = d.define
		case strings.HasPrefix(l.rest, "=== Events") && d.ranks == nil:
			take, err = d.event, d.begin()
		case l.rest != "" && l.rest[0] != ' ':
			err = take(&l)
		}
		if l.isGarbled {
			return nil, at.Errorf("cannot understand line %d of %s --show-all: %.200q", number, printer, lines.Text()).
				Hint("the archive may be damaged; otherwise try the %s of OTF2 3.0", printer)
		}
		if err == nil && number%(1<<16) == 0 {
			err = ctx.Err()
		}
		if err != nil {
			return nil, err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, at.Errorf("a line from %s passes the limit of 64 MiB", printer).Hint("trace fewer ranks")
	}
	return d, lines.Err()
}

// A line is taken apart in steps, and remembers if any failed.
type line struct {
	rest      string
	isGarbled bool
}

func (l *line) word() (word string) {
	word, l.rest, _ = strings.Cut(l.rest, " ")
	l.rest = strings.TrimLeft(l.rest, " ")
	return word
}

// last takes off the last field with a key such as ", Tag: ", and all after it. Going from the right keeps the commas
// and quotes of a name, which are not escaped, from misleading it.
func (l *line) last(key string) (value string) {
	i := strings.LastIndex(l.rest, key)
	if i < 0 {
		l.isGarbled = true
		return ""
	}
	l.rest, value = l.rest[:i], l.rest[i+len(key):]
	return value
}

// number reads the first word of a value.
func (l *line) number(value string) uint64 {
	if end := strings.IndexAny(value, " ,"); end >= 0 {
		value = value[:end]
	}
	n, err := strconv.ParseUint(value, 10, 64)
	l.isGarbled = l.isGarbled || err != nil
	return n
}

// size is a number of bytes. One that is too large stays so, and safe to add up, for the Builder to refuse.
func (l *line) size(value string) int64 { return int64(min(l.number(value), 1<<60)) }

// reference reads the number in `"name" <7>`.
func (l *line) reference(value string) uint64 {
	return l.number(strings.TrimSuffix(value[strings.LastIndexByte(value, '<')+1:], ">"))
}

// name reads the text in `"name" <7>`.
func name(value string) string {
	_, value, _ = strings.Cut(value, `"`)
	text, _, _ := strings.Cut(value, `" <`)
	return text
}
